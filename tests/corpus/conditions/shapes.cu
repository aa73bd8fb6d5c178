// Small kernels, each of which is right at some sizes only.

// The element count is an int.
extern "C" __global__ void double_rows(const float* x, float* y, int rows, int cols) {
    const long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    const int count = rows * cols;
    if (i < count) y[i] = 2.0f * x[i];
}

// The count is passed as an int, though the index is wide.
extern "C" __global__ void double_all(const float* x, float* y, int n) {
    const long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = 2.0f * x[i];
}

// No thread is turned away.
extern "C" __global__ void double_tiles(const float* x, float* y, int cols) {
    const int i = (blockIdx.y * 8 + threadIdx.y) * cols + blockIdx.x * 32 + threadIdx.x;
    y[i] = 2.0f * x[i];
}

// Both matrices are given the pitch of x.
extern "C" __global__ void transpose(const float* x, float* y, int rows, int cols) {
    if (threadIdx.x < cols) y[threadIdx.x * cols + blockIdx.x] = x[blockIdx.x * cols + threadIdx.x];
}

// Short inputs have a path of their own, and long ones lose their tail.
extern "C" __global__ void double_by_length(const float* x, float* y, int n) {
    const int end = n <= 48 ? n : n / 32 * 32;
    for (int i = threadIdx.x; i < end; i += 32) y[i] = 2.0f * x[i];
}

// The guard stops one short.
extern "C" __global__ void double_but_last(const float* x, float* y, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i + 1 >= n) return;
    y[i] = 2.0f * x[i];
}

// A hash, which is meant to wrap, beside an index that is not.
extern "C" __global__ void hash_rows(const unsigned* x, unsigned* y, int pitch) {
    const int at = blockIdx.x * pitch + threadIdx.x;
    y[at] = x[at] * 2654435761u >> 8;
}

// The sum of two ints need not be one.
extern "C" __global__ void midpoint(const int* a, const int* b, int* y) {
    y[threadIdx.x] = (a[threadIdx.x] + b[threadIdx.x]) / 2;
}
