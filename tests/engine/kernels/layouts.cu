// Kernels for `describe` and for flat grids. layouts.ptx: nvcc -ptx -O3 -arch=sm_80 layouts.cu
#define KERNEL extern "C" __global__ void

// q and o are [query, head, 4]; k is [head / 2, 4, key]; v is [key, head / 2, 4]. A query sees the keys of its chunk.
KERNEL chunked_attention(const float* q, const float* k, const float* v, float* o, int keys, int chunk, int odd) {
    const int query = blockIdx.x, head = blockIdx.y, heads = gridDim.y, e = threadIdx.x;
    const int first = query / chunk * chunk;
    float total = 0, sum = 0;
#pragma unroll 1
    for (int j = first; j < first + chunk - (query == odd); ++j) {
        float s = 0;
        for (int d = 0; d < 4; ++d) s += q[(query * heads + head) * 4 + d] * k[(head / 2 * 4 + d) * keys + j];
        const float p = __expf(s * 0.3f);
        total += p;
        sum += p * v[(j * (heads / 2) + head / 2) * 4 + e];
    }
    o[(query * heads + head) * 4 + e] = sum / total;
}

// y is x transposed, after a softmax along the rows of x.
KERNEL transposed_softmax(const float* x, float* y) {
    float total = 0;
#pragma unroll 1
    for (int j = 0; j < blockDim.x; ++j) total += __expf(x[blockIdx.x * blockDim.x + j]);
    y[threadIdx.x * gridDim.x + blockIdx.x] = __expf(x[blockIdx.x * blockDim.x + threadIdx.x]) / total;
}

// x is [batch, 6, 4], in groups of 2 channels.
KERNEL group_norm(const float* x, const float* w, float* y) {
    const float* group = x + blockIdx.x * 8;
    float mean = 0, variance = 0;
    for (int j = 0; j < 8; ++j) mean += group[j] / 8;
    for (int j = 0; j < 8; ++j) variance += (group[j] - mean) * (group[j] - mean) / 8;
    const int i = blockIdx.x * 8 + threadIdx.x;
    y[i] = (x[i] - mean) * rsqrtf(variance + 1e-6f) * w[i / 4 % 6];
}

#define OUTER(name, type, width)                                                          \
    KERNEL name(const float* r, const float* c, float* y, int rows, int columns) {        \
        const type i = (type)blockIdx.x * blockDim.x + threadIdx.x;                       \
        if (i < (type)rows * width) y[i] = r[i / width] * c[i % width];                   \
    }
OUTER(outer_int, int, columns)
OUTER(outer_long, long long, columns)
OUTER(outer_int_1000, int, 1000)
OUTER(outer_unsigned_4095, unsigned, 4095)
OUTER(outer_size_1000, size_t, 1000)

// Not flat, though it looks so at first: one block does otherwise.
KERNEL outer_but_one(const float* r, const float* c, float* y, int rows, int columns) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < rows * columns) y[i] = blockIdx.x == 20 ? 0.0f : r[i / columns] * c[i % columns];
}
