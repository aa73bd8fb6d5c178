// The second harmonic of a positional encoding, from the sine and cosine of the first.
extern "C" __global__ void double_angle(const float* angle, float* y) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = 2.0f * __sinf(angle[i]) * __cosf(angle[i]);
}
