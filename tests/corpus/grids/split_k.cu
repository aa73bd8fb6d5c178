// C += A B, with 64 values of k to each block along z.
extern "C" __global__ void split_k(const float* A, const float* B, float* C, int N, int K) {
    const int row = blockIdx.y * 16 + threadIdx.y, col = blockIdx.x * 16 + threadIdx.x;
    float sum = 0.0f;
    for (int k = blockIdx.z * 64; k < blockIdx.z * 64 + 64; ++k) sum += A[row * K + k] * B[k * N + col];
#if defined(BLOCK_SCOPE)
    atomicAdd_block(C + row * N + col, sum);
#else
    atomicAdd(C + row * N + col, sum);
#endif
}
