// Attention within each of the sequences that are packed end to end. One warp per sequence, one lane per feature.
#include "warp.cuh"

extern "C" __global__ void packed_attention(const float* __restrict__ q, const float* __restrict__ k,
                                            const float* __restrict__ v, const int* __restrict__ offsets,
                                            float* __restrict__ o, int total) {
    const int lane = threadIdx.x, first = offsets[blockIdx.x], after = offsets[blockIdx.x + 1];
    for (int i = first; i < after; ++i) {
        const float mine = q[i * 32 + lane];
        float top = -INFINITY, mass = 0.0f, acc = 0.0f;
#ifdef SEES_NEXT_SEQUENCE
        for (int j = first; j < min(after + 1, total); ++j) {
#else
        for (int j = first; j < after; ++j) {
#endif
            const float score = warp_sum(mine * k[j * 32 + lane]), new_top = fmaxf(top, score);
            const float shrink = __expf(top - new_top), weight = __expf(score - new_top);
            mass = mass * shrink + weight;
            acc = acc * shrink + weight * v[j * 32 + lane];
            top = new_top;
        }
        o[i * 32 + lane] = acc / mass;
    }
}
