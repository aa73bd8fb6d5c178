// Small kernels, each about one question of floating point.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define KERNEL extern "C" __global__ void
#define INDEX const unsigned i = blockIdx.x * blockDim.x + threadIdx.x

__device__ __forceinline__ float warp_sum(float v) {
  for (int step = 16; step > 0; step >>= 1) v += __shfl_xor_sync(0xffffffffu, v, step);
  return v;
}

__device__ __forceinline__ float warp_max(float v) {
  for (int step = 16; step > 0; step >>= 1) v = fmaxf(v, __shfl_xor_sync(0xffffffffu, v, step));
  return v;
}

// mul and add with no rounding modifier, which ptxas may fuse.
__device__ __forceinline__ float loose(float a, float b, float c) {
  float d;
  asm("{ .reg .f32 p; mul.f32 p, %1, %2; add.f32 %0, p, %3; }" : "=f"(d) : "f"(a), "f"(b), "f"(c));
  return d;
}

KERNEL muladd_loose(const float* x, float* y) { INDEX; y[i] = loose(x[i], x[i], x[i]); }
KERNEL muladd_fused(const float* x, float* y) { INDEX; y[i] = __fmaf_rn(x[i], x[i], x[i]); }

#define ROW_LOOP(name, T, step)                          \
  KERNEL name(const T* x, float* y) {                    \
    INDEX;                                               \
    float acc = 0.0f;                                    \
    _Pragma("unroll 1") for (int c = 0; c < 256; ++c) {  \
      const float v = x[i * 256 + c];                    \
      acc = step;                                        \
    }                                                    \
    y[i] = acc;                                          \
  }

ROW_LOOP(half_squares_loose, __half, loose(v, v, acc))
ROW_LOOP(half_squares_fused, __half, __fmaf_rn(v, v, acc))
ROW_LOOP(bf16_squares_rounded, __nv_bfloat16, __fadd_rn(__fmul_rn(v, v), acc))
ROW_LOOP(bf16_squares_fused, __nv_bfloat16, __fmaf_rn(v, v, acc))
ROW_LOOP(clamped_sum_max, float, fmaxf(__fadd_rn(acc, v), 0.0f))
ROW_LOOP(clamped_sum_compare, float, (acc = __fadd_rn(acc, v), __uint_as_float(__float_as_uint(acc) & -(unsigned)(acc > 0.0f))))
ROW_LOOP(sum_in_f32, float, acc + v)
ROW_LOOP(sum_in_bf16, float, __bfloat162float(__float2bfloat16_rn(acc + v)))

KERNEL max_serial(const float* x, float* y) {
  float top = x[blockIdx.x * 32];
  for (int c = 1; c < 32; ++c) top = fmaxf(top, x[blockIdx.x * 32 + c]);
  if (threadIdx.x == 0) y[blockIdx.x] = top;
}

KERNEL max_butterfly(const float* x, float* y) {
  INDEX;
  const float top = warp_max(x[i]);
  if (threadIdx.x == 0) y[blockIdx.x] = top;
}

KERNEL sum_atomic(const float* x, float* y) {
  INDEX;
  const float total = warp_sum(x[i]);
  if (threadIdx.x == 0) atomicAdd(y, total);
}

// A first guess from the bits, and one step of Newton's method.
KERNEL rsqrt_by_bits(const float* x, float* y) {
  INDEX;
  const float v = x[i], guess = __uint_as_float(0x5f3759df - (__float_as_uint(v) >> 1));
  y[i] = guess * (1.5f - 0.5f * v * guess * guess);
}

// exp(x) for x in [-87, 0]: a cubic on the fraction, and the whole part added to the exponent.
__device__ __forceinline__ float cubic_exp(float x) {
  const float t = x * 1.44269504f, shifted = __fadd_rd(t, 12582912.0f), f = t - (shifted - 12582912.0f);
  const float p = fmaf(fmaf(fmaf(0.0771190897f, f, 0.227564394f), f, 0.695146143f), f, 1.0f);
  return __int_as_float(__float_as_int(p) + (__float_as_int(shifted) << 23));
}

KERNEL softmax_cubic(const float* x, float* y) {
  INDEX;
  const float e = cubic_exp(x[i] - warp_max(x[i]));
  y[i] = e / warp_sum(e);
}

KERNEL softmax_library(const float* x, float* y) {
  INDEX;
  const float e = expf(x[i] - warp_max(x[i]));
  y[i] = e / warp_sum(e);
}

KERNEL softplus(const float* x, float* y) { INDEX; y[i] = x[i] > 20.0f ? x[i] : __logf(1.0f + __expf(x[i])); }

KERNEL leaky_sum(const float* x, float* y) {
  INDEX;
  const float total = warp_sum(x[i]);
  if (threadIdx.x == 0) y[blockIdx.x] = total > 0.0f ? total : 0.125f * total;
}

KERNEL step_of_sum(const float* x, float* y) {
  INDEX;
  const float total = warp_sum(x[i]);
  if (threadIdx.x == 0) y[blockIdx.x] = total > 0.0f ? 1.0f : 0.0f;
}

KERNEL gelu_of_sum(const float* x, float* y) {
  INDEX;
  const float v = warp_sum(x[i]);
  if (threadIdx.x == 0) y[blockIdx.x] = 0.5f * v * (1.0f + tanhf(0.7978845608f * (v + 0.044715f * v * v * v)));
}

KERNEL midpoint(const float* x, float* y) { INDEX; y[i] = 0.5f * (x[2 * i] + x[2 * i + 1]); }
