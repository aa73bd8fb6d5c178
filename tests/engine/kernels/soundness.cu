// nvcc -arch=sm_80 -ptx soundness.cu

// The lanes of one load point into two tensors.
extern "C" __global__ void two_sources(const float *a, const float *b, float *y) {
  const float *source = threadIdx.x < 16 ? a : b;
  y[blockIdx.x * 32 + threadIdx.x] = source[blockIdx.x * 16 + threadIdx.x % 16];
}

// A loop keeps its state in a module variable.
__device__ int cursor;
extern "C" __global__ void counts_in_a_variable(const float *x, float *y, int n) {
  cursor = 0;
#pragma unroll 1
  for (int i = 0; i < n; i++) {
    __syncthreads();
    cursor += 1;
    __syncthreads();
  }
  y[0] = x[cursor];
}

// Block 0 stores to one place whichever way the data goes, and block 1 where the data says.
extern "C" __global__ void same_place_both_ways(const int *d, const float *x, float *y) {
  int k = d[0];
  if (blockIdx.x == 0) y[700] = x[min(k, 100)];
  else y[k] = x[101];
}

// Blocks are compared with a size where only some lanes are active. Late ones read before the start of x.
extern "C" __global__ void blocks_under_a_mask(const float *x, float *y, int n, int reach) {
  float v = 0;
  if (threadIdx.x < n) {
    v = x[threadIdx.x];
    asm volatile("" : "+f"(v));
    if ((int)blockIdx.x >= n - 5 && n > 5) v += x[(int)threadIdx.x - reach];
  }
  y[blockIdx.x * 32 + threadIdx.x] = v;
}
