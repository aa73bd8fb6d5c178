// Runs the kernel on an H100 or H200, and holds its output against attention in double precision:
//   nvcc -gencode=arch=compute_90a,code=sm_90a check.cu -o check && ./check
#include <cudaTypedefs.h>
#include <cmath>
#include <cstdio>
#include <random>
#include <vector>
#include "attention.cu"

constexpr int kHeads = 4, kLength = 512, kWidth = 128, kCount = kHeads * kLength * kWidth;

static CUtensorMap map_of(__half* data) {
  void* function;
  cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 12000, cudaEnableDefault);
  const cuuint64_t shape[] = {kWidth, kLength, kHeads}, strides[] = {2 * kWidth, 2 * kWidth * kLength};
  const cuuint32_t box[] = {64, kRows, 1}, steps[] = {1, 1, 1};
  CUtensorMap map;
  reinterpret_cast<PFN_cuTensorMapEncodeTiled_v12000>(function)(
      &map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 3, data, shape, strides, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
      CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return map;
}

int main() {
  std::vector<__half> host(4 * kCount);
  std::mt19937 random;
  std::normal_distribution<float> normal;
  for (__half& x : host) x = __float2half(normal(random));
  __half* device;
  cudaMalloc(&device, 2 * host.size());
  cudaMemcpy(device, host.data(), 2 * host.size(), cudaMemcpyHostToDevice);
  cudaFuncSetAttribute(attention, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Shared));
  attention<<<dim3(kLength / 128, kHeads), 384, sizeof(Shared)>>>(
      map_of(device), map_of(device + kCount), map_of(device + 2 * kCount), map_of(device + 3 * kCount), kLength / kRows);
  if (cudaError_t error = cudaMemcpy(host.data(), device, 2 * host.size(), cudaMemcpyDeviceToHost))
    return std::printf("%s\n", cudaGetErrorString(error)), 2;

  auto at = [&](int tensor, int row, int column) { return double(__half2float(host[tensor * kCount + row * kWidth + column])); };
  double worst = 0;
  for (int query = 0; query < kHeads * kLength; ++query) {
    double total = 0, out[kWidth] = {};
    for (int key = query / kLength * kLength, end = key + kLength; key < end; ++key) {
      double score = 0;
      for (int i = 0; i < kWidth; ++i) score += at(0, query, i) * at(1, key, i);
      const double weight = std::exp(score / std::sqrt(kWidth));
      total += weight;
      for (int i = 0; i < kWidth; ++i) out[i] += weight * at(2, key, i);
    }
    for (int i = 0; i < kWidth; ++i)
      if (double error = std::abs(out[i] / total - at(3, query, i)); !(error <= worst)) worst = std::isnan(error) ? INFINITY : error;
  }
  std::printf("greatest error: %.2g\n", worst);
  return worst < 1e-3 ? 0 : 1;
}
