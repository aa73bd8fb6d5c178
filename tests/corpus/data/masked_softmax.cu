// Online softmax of logits in which -inf is a mask, 32 columns at a time. One warp per row; 32 divides cols.
#include "warp.cuh"

extern "C" __global__ void masked_softmax(const float* __restrict__ x, float* __restrict__ y, int cols) {
    const float* in = x + blockIdx.x * cols;
    float top = -INFINITY, total = 0.0f;
    for (int c = threadIdx.x; c - threadIdx.x < cols; c += 32) {
        const float new_top = fmaxf(top, warp_max(in[c]));
#ifdef UNGUARDED
        const float shift = new_top;
#else
        const float shift = new_top == -INFINITY ? 0.0f : new_top;
#endif
        total = total * __expf(top - shift) + warp_sum(__expf(in[c] - shift));
        top = new_top;
    }
    for (int c = threadIdx.x; c < cols; c += 32) y[blockIdx.x * cols + c] = __expf(in[c] - top) / total;
}
