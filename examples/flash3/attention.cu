// Attention in the style of FlashAttention-3, for heads of 128. One warpgroup fetches tiles with TMA into a ring of
// stages. Two others take 64 queries each, and run the softmax of one tile while the product with the last is in flight.
#include <cuda_fp16.h>
#include "hopper.cuh"

constexpr int kRows = 64, kStages = 2, kConsumers = 2;
constexpr float kScale = 1.4426950408889634 / 11.313708498984761;  // log2(e) / sqrt(128)

struct Tile { __half halves[2][kRows][64]; };  // 64 rows of 128, as two swizzled boxes

struct Ring {
  uint64_t full[kStages], empty[kStages];

  DEVICE void wait_full(int tile) { barrier_wait(&full[tile % kStages], tile / kStages % 2); }
  DEVICE void wait_empty(int tile) { barrier_wait(&empty[tile % kStages], (tile / kStages + 1) % 2); }
  DEVICE void release(int tile) { if (threadIdx.x % 128 == 0) barrier_arrive(&empty[tile % kStages]); }
};

struct Shared {
  Tile q[kConsumers], k[kStages], v[kStages];
  Ring keys, values;
  uint64_t q_full[kConsumers];
};

DEVICE void fetch(Tile& tile, const CUtensorMap* map, int row, uint64_t* barrier) {
  barrier_expect(barrier, sizeof(Tile));
  for (int half = 0; half < 2; ++half) load_box(tile.halves[half], map, 64 * half, row, blockIdx.y, barrier);
}

DEVICE void start_scores(float (&scores)[32], const Tile& q, const Tile& k) {
  pin(scores);
  products_fence();
  multiply_shared<0>(scores, descriptor(q.halves, 0), descriptor(k.halves, 0));
#pragma unroll
  for (int step = 1; step < 8; ++step)
    multiply_shared<1>(scores, descriptor(&q.halves[step / 4][0][step % 4 * 16], 0), descriptor(&k.halves[step / 4][0][step % 4 * 16], 0));
  products_commit();
}

DEVICE void start_outputs(float (&out)[64], const float (&fade)[2], uint32_t (&weights)[16], const Tile& v) {
  pin(out);
#pragma unroll
  for (int i = 0; i < 64; ++i) out[i] *= fade[i / 2 % 2];
  pin(out);
  pin(weights);
  products_fence();
#pragma unroll
  for (int step = 0; step < 4; ++step) multiply_held(out, weights + 4 * step, descriptor(v.halves[0][16 * step], sizeof(v.halves[0])));
  products_commit();
}

// A thread holds parts of two rows: element i belongs to row i / 2 % 2. Leaves in `fade` what the old sums shrink by.
DEVICE void softmax(float (&scores)[32], float (&top)[2], float (&total)[2], float (&fade)[2]) {
  pin(scores);
#pragma unroll
  for (int row = 0; row < 2; ++row) {
    float most = top[row];
#pragma unroll
    for (int i = 0; i < 32; ++i) if (i / 2 % 2 == row) most = fmaxf(most, scores[i]);
    most = fmaxf(most, __shfl_xor_sync(0xffffffff, most, 1));
    most = fmaxf(most, __shfl_xor_sync(0xffffffff, most, 2));
    fade[row] = exp2f((top[row] - most) * kScale);
    top[row] = most;
    total[row] *= fade[row];
#pragma unroll
    for (int i = 0; i < 32; ++i) if (i / 2 % 2 == row) total[row] += scores[i] = exp2f((scores[i] - most) * kScale);
  }
}

DEVICE uint32_t packed(float low, float high) {
  const __half2 pair = __floats2half2_rn(low, high);
  return reinterpret_cast<const uint32_t&>(pair);
}

DEVICE void narrow(uint32_t (&weights)[16], const float (&scores)[32]) {
#pragma unroll
  for (int i = 0; i < 16; ++i) weights[i] = packed(scores[2 * i], scores[2 * i + 1]);
}

// The output leaves through the consumer's own tile of queries.
DEVICE void write_out(Tile& tile, const float (&out)[64], float (&total)[2], const CUtensorMap* map, int consumer) {
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32 % 4;
#pragma unroll
  for (int row = 0; row < 2; ++row) {
    total[row] += __shfl_xor_sync(0xffffffff, total[row], 1);
    total[row] += __shfl_xor_sync(0xffffffff, total[row], 2);
    const float share = 1.0f / total[row];
    const int line = 16 * warp + 8 * row + lane / 4;
#pragma unroll
    for (int chunk = 0; chunk < 16; ++chunk) {
      __half* place = &tile.halves[chunk / 8][line][(chunk % 8 ^ line % 8) * 8 + lane % 4 * 2];
      *reinterpret_cast<uint32_t*>(place) = packed(out[4 * chunk + 2 * row] * share, out[4 * chunk + 2 * row + 1] * share);
    }
  }
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  asm volatile("bar.sync %0, 128;" ::"r"(1 + consumer) : "memory");
  if (threadIdx.x % 128 == 0) {
    for (int half = 0; half < 2; ++half) store_box(tile.halves[half], map, 64 * half, (blockIdx.x * kConsumers + consumer) * kRows, blockIdx.y);
    asm volatile("cp.async.bulk.commit_group;" ::: "memory");
    asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
  }
}

extern "C" __global__ void __launch_bounds__(128 * (1 + kConsumers), 1)
attention(const __grid_constant__ CUtensorMap q, const __grid_constant__ CUtensorMap k,
          const __grid_constant__ CUtensorMap v, const __grid_constant__ CUtensorMap o, int tiles) {
  extern __shared__ __align__(1024) char memory[];
  Shared& s = *reinterpret_cast<Shared*>(memory);
  if (threadIdx.x == 0) {
    for (int c = 0; c < kConsumers; ++c) barrier_init(&s.q_full[c], 1);
    for (int stage = 0; stage < kStages; ++stage) {
      barrier_init(&s.keys.full[stage], 1);
      barrier_init(&s.values.full[stage], 1);
      barrier_init(&s.keys.empty[stage], kConsumers);
      barrier_init(&s.values.empty[stage], kConsumers);
    }
  }
  __syncthreads();

  if (threadIdx.x < 128) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    if (threadIdx.x < 32 && elected()) {
      for (int c = 0; c < kConsumers; ++c) fetch(s.q[c], &q, (blockIdx.x * kConsumers + c) * kRows, &s.q_full[c]);
#pragma unroll 1
      for (int tile = 0; tile < tiles; ++tile) {
        s.keys.wait_empty(tile);
        fetch(s.k[tile % kStages], &k, tile * kRows, &s.keys.full[tile % kStages]);
        s.values.wait_empty(tile);
        fetch(s.v[tile % kStages], &v, tile * kRows, &s.values.full[tile % kStages]);
      }
    }
  } else {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
    const int consumer = threadIdx.x / 128 - 1;
    float scores[32] = {}, out[64] = {}, top[2] = {-INFINITY, -INFINITY}, total[2] = {}, fade[2];
    uint32_t weights[16];
    barrier_wait(&s.q_full[consumer], 0);
    s.keys.wait_full(0);
    start_scores(scores, s.q[consumer], s.k[0]);
    products_wait<0>();
    s.keys.release(0);
    softmax(scores, top, total, fade);
    narrow(weights, scores);
#pragma unroll 1
    for (int tile = 1; tile < tiles; ++tile) {
      s.keys.wait_full(tile);
      start_scores(scores, s.q[consumer], s.k[tile % kStages]);
      s.values.wait_full(tile - 1);
      start_outputs(out, fade, weights, s.v[(tile - 1) % kStages]);
      products_wait<1>();
      s.keys.release(tile);
      softmax(scores, top, total, fade);
      products_wait<0>();
      s.values.release(tile - 1);
      pin(scores);
      narrow(weights, scores);
    }
    s.values.wait_full(tiles - 1);
    start_outputs(out, fade, weights, s.v[(tiles - 1) % kStages]);
    products_wait<0>();
    pin(out);
    write_out(s.q[consumer], out, total, &o, consumer);
  }
}
