// Gathers and scatters whose indices are data.

// Rows of a table, with negative indices counted from its end.
extern "C" __global__ void embedding(const int* ids, const float* table, float* y, int width, int rows) {
    int id = ids[blockIdx.x];
    if (id < 0) id += rows;
    for (int c = threadIdx.x; c < width; c += blockDim.x) y[blockIdx.x * width + c] = table[id * width + c];
}

// Each token's heads go to its slot in a cache laid out as [page, head, 4 slots, 32].
extern "C" __global__ void paged_store(const float* k, const int* slots, float* cache) {
    const int slot = slots[blockIdx.x], heads = blockDim.y, head = threadIdx.y;
    if (slot < 0) return;
    cache[((slot / 4 * heads + head) * 4 + slot % 4) * 32 + threadIdx.x] = k[(blockIdx.x * heads + head) * 32 + threadIdx.x];
}

// The same, by a cache whose pages are taken to be [4 slots, head, 32].
extern "C" __global__ void paged_store_slot_major(const float* k, const int* slots, float* cache) {
    const int slot = slots[blockIdx.x], heads = blockDim.y, head = threadIdx.y;
    if (slot < 0) return;
    cache[(slot * heads + head) * 32 + threadIdx.x] = k[(blockIdx.x * heads + head) * 32 + threadIdx.x];
}

// One thread per element.
extern "C" __global__ void put(const float* x, const int* places, float* y) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[places[i]] = x[i];
}

// One thread per segment.
extern "C" __global__ void segment_sum(const float* x, const int* offsets, float* y) {
    float sum = 0.0f;
    for (int j = offsets[threadIdx.x]; j < offsets[threadIdx.x + 1]; ++j) sum += x[j];
    y[threadIdx.x] = sum;
}
