// Blelloch's exclusive scan of 256 integers a block.
extern "C" __global__ void scan(const int* x, int* y) {
    __shared__ int s[256];
    const int t = threadIdx.x, base = blockIdx.x * 256;
    s[2 * t] = x[base + 2 * t];
    s[2 * t + 1] = x[base + 2 * t + 1];
    int step = 1;
    for (int active = 128; active; active >>= 1, step *= 2) {
        __syncthreads();
        if (t < active) s[step * (2 * t + 2) - 1] += s[step * (2 * t + 1) - 1];
    }
    if (t == 0) s[255] = 0;
    for (int active = 1; active < 256; active *= 2) {
        step >>= 1;
        __syncthreads();
        if (t < active) {
            const int a = step * (2 * t + 1) - 1, b = step * (2 * t + 2) - 1, left = s[a];
            s[a] = s[b];
            s[b] += left;
        }
    }
    __syncthreads();
    y[base + 2 * t] = s[2 * t];
    y[base + 2 * t + 1] = s[2 * t + 1];
}
