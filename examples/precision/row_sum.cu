// Sums of rows of 32: by a warp's butterfly, and by one thread from left to right.
extern "C" __global__ void butterfly(const float* x, float* y) {
  float total = x[blockIdx.x * 32 + threadIdx.x];
  for (int step = 16; step > 0; step >>= 1) total += __shfl_xor_sync(0xffffffffu, total, step);
  if (threadIdx.x == 0) y[blockIdx.x] = total;
}

extern "C" __global__ void serial(const float* x, float* y) {
  float total = x[blockIdx.x * 32];
  for (int column = 1; column < 32; ++column) total += x[blockIdx.x * 32 + column];
  y[blockIdx.x] = total;
}
