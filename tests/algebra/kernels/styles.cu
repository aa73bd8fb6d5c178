// Kernels in styles that the corpus lacks. build.sh compiles them twice: plainly, and under --use_fast_math.
#include <cuda_fp16.h>
#include <math.h>
#include <stdint.h>

#define KERNEL extern "C" __global__ void

__device__ __forceinline__ float warp_sum(float v) {
#pragma unroll
    for (int mask = 16; mask; mask >>= 1) v += __shfl_xor_sync(0xffffffffu, v, mask);
    return v;
}

__device__ __forceinline__ float warp_max(float v) {
#pragma unroll
    for (int mask = 16; mask; mask >>= 1) v = fmaxf(v, __shfl_xor_sync(0xffffffffu, v, mask));
    return v;
}

// One warp for each query; a lane holds one of 32 features. `score` adjusts a scaled dot product.
template <class Score>
__device__ __forceinline__ float attend(const float* q, const float* k, const float* v, int keys, Score score) {
    float m = -INFINITY, l = 0.0f, acc = 0.0f;
#pragma unroll 1
    for (int t = 0; t < keys; ++t) {
        const float s = score(warp_sum(q[threadIdx.x] * k[t * 32 + threadIdx.x]) * rsqrtf(32.0f), t);
        const float top = fmaxf(m, s), shrink = expf(m - top), p = expf(s - top);
        l = l * shrink + p;
        acc = acc * shrink + p * v[t * 32 + threadIdx.x];
        m = top;
    }
    return acc / l;
}

KERNEL gqa(const float* q, const float* k, const float* v, float* o, int keys) {
    const int head = blockIdx.x, shared = head / 4 * keys * 32;
    o[head * 32 + threadIdx.x] = attend(q + head * 32, k + shared, v + shared, keys, [](float s, int) { return s; });
}

KERNEL alibi(const float* q, const float* k, const float* v, const float* slope, float* o) {
    const int query = blockIdx.x;
    auto biased = [=](float s, int t) { return s - slope[0] * (query - t); };
    o[query * 32 + threadIdx.x] = attend(q + query * 32, k, v, query + 1, biased);
}

KERNEL soft_cap(const float* q, const float* k, const float* v, float* o, int keys) {
    auto capped = [](float s, int) { return 50.0f * tanhf(s * (1.0f / 50.0f)); };
    o[blockIdx.x * 32 + threadIdx.x] = attend(q + blockIdx.x * 32, k, v, keys, capped);
}

// Rescales only when the maximum has grown by more than 8, and starts from a sink's logit.
KERNEL lazy_sink(const float* q, const float* k, const float* v, const float* sink, float* o, int keys) {
    const float mine = q[blockIdx.x * 32 + threadIdx.x] * 0.25f;
    float m = sink[blockIdx.x], l = 1.0f, acc = 0.0f;
#pragma unroll 1
    for (int t = 0; t < keys; ++t) {
        const float s = warp_sum(mine * k[t * 32 + threadIdx.x]);
        if (s - m > 8.0f) {
            const float shrink = expf(m - s);
            l *= shrink, acc *= shrink, m = s;
        }
        const float p = expf(s - m);
        l += p, acc += p * v[t * 32 + threadIdx.x];
    }
    o[blockIdx.x * 32 + threadIdx.x] = acc / l;
}

KERNEL masked_softmax(const float* x, const uint8_t* keep, float* y) {
    const int first = blockIdx.x * 64 + threadIdx.x;
    const float a = keep[first] ? x[first] : -INFINITY, b = keep[first + 32] ? x[first + 32] : -INFINITY;
    const float m = warp_max(fmaxf(a, b)), ea = expf(a - m), eb = expf(b - m), scale = 1.0f / warp_sum(ea + eb);
    y[first] = ea * scale, y[first + 32] = eb * scale;
}

// Groups of 3 channels by 32 pixels, from the moments, with the affine map folded and a SiLU after it.
KERNEL group_norm(const float* x, const float* gamma, const float* beta, float* y) {
    const int first = (blockIdx.y * gridDim.x + blockIdx.x) * 96 + threadIdx.x;
    float sum = 0.0f, squares = 0.0f;
    for (int c = 0; c < 3; ++c) sum += x[first + c * 32], squares += x[first + c * 32] * x[first + c * 32];
    const float mean = warp_sum(sum) / 96, variance = fmaxf(warp_sum(squares) / 96 - mean * mean, 0.0f);
#pragma unroll 1
    for (int c = 0; c < 3; ++c) {
        const float a = gamma[blockIdx.x * 3 + c] * rsqrtf(variance + 1e-6f), b = beta[blockIdx.x * 3 + c] - a * mean;
        const float z = a * x[first + c * 32] + b;
        y[first + c * 32] = z / (1.0f + expf(-z));
    }
}

// A row of 256 four-bit weights, with a scale for each 8 of them.
KERNEL int4_gemv(const uint32_t* w, const half* scale, const half* x, float* y) {
    const int word = blockIdx.x * 32 + threadIdx.x;
    float acc = 0.0f;
#pragma unroll
    for (int i = 0; i < 8; ++i) acc += (int((w[word] >> 4 * i) & 15) - 8) * __half2float(x[threadIdx.x * 8 + i]);
    acc = warp_sum(acc * __half2float(scale[word]));
    if (threadIdx.x == 0) y[blockIdx.x] = acc;
}

KERNEL int8_gemv(const int8_t* w, const float* scale, const float* x, float* y, int n) {
    float acc = 0.0f;
    for (int i = threadIdx.x; i < n; i += 32) acc += w[blockIdx.x * n + i] * x[i];
    acc = warp_sum(acc);
    if (threadIdx.x == 0) y[blockIdx.x] = acc * scale[blockIdx.x];
}

KERNEL quantise(const float* x, float* y) {
    const float v = x[blockIdx.x * 32 + threadIdx.x], step = fmaxf(warp_max(fabsf(v)), 1e-6f) * (1.0f / 127.0f);
    y[blockIdx.x * 32 + threadIdx.x] = floorf(v / step + 0.5f) * step;
}

// 3x3 over two channels of 8x8, padded, with a batch norm folded into the weights, and ReLU6.
KERNEL conv(const float* x, const float* w, const float* mu, const float* sigma2, float* y) {
    const int row = threadIdx.x / 8, col = threadIdx.x % 8, out = blockIdx.x;
    const float gain = 1.0f / sqrtf(sigma2[out] + 1e-3f);
    float acc = -mu[out] * gain;
#pragma unroll 1
    for (int tap = 0; tap < 18; ++tap) {
        const int r = row + tap % 9 / 3 - 1, c = col + tap % 3 - 1;
        if (r >= 0 && r < 8 && c >= 0 && c < 8) acc += x[tap / 9 * 64 + r * 8 + c] * (w[out * 18 + tap] * gain);
    }
    y[out * 64 + threadIdx.x] = acc < 0.0f ? 0.0f : acc > 6.0f ? 6.0f : acc;
}

KERNEL mish(const float* x, float* y) {
    const float v = x[threadIdx.x], e = expf(v), n = e * e + 2.0f * e;
    y[threadIdx.x] = v * n / (n + 2.0f);
}

KERNEL gelu_by_sigmoid(const float* x, float* y) {
    const float v = x[threadIdx.x];
    y[threadIdx.x] = v / (1.0f + expf(-2.0f * (v * (0.7978845608f + 0.0356774081f * v * v))));
}

KERNEL logistic_loss(const float* x, const float* target, float* loss) {
    const float v = x[blockIdx.x * 32 + threadIdx.x], t = target[blockIdx.x * 32 + threadIdx.x];
    const float total = warp_sum(fmaxf(v, 0.0f) - v * t + logf(1.0f + expf(-fabsf(v))));
    if (threadIdx.x == 0) loss[blockIdx.x] = total / 32;
}

KERNEL huber(const float* x, const float* target, float* loss) {
    const float d = fabsf(x[blockIdx.x * 32 + threadIdx.x] - target[blockIdx.x * 32 + threadIdx.x]);
    const float near = fminf(d, 1.0f), total = warp_sum(near * (d - 0.5f * near));
    if (threadIdx.x == 0) loss[blockIdx.x] = total;
}

KERNEL cosine(const float* a, const float* b, float* y) {
    const float p = a[blockIdx.x * 32 + threadIdx.x], q = b[blockIdx.x * 32 + threadIdx.x];
    const float value = warp_sum(p * q) * rsqrtf(warp_sum(p * p) * warp_sum(q * q));
    if (threadIdx.x == 0) y[blockIdx.x] = value;
}

KERNEL layer_norm_backward(const float* x, const float* dy, float* dx) {
    const int i = blockIdx.x * 32 + threadIdx.x;
    const float mean = warp_sum(x[i]) / 32, r = rsqrtf(warp_sum(x[i] * x[i]) / 32 - mean * mean + 1e-5f);
    const float db = warp_sum(dy[i]), b = (db * mean - warp_sum(dy[i] * x[i])) * r * r * r / 32;
    dx[i] = r * dy[i] + b * x[i] - b * mean - db * r / 32;
}
