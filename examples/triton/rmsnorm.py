import torch
import triton
import triton.language as tl

import equikern as ek


@triton.jit
def rmsnorm_kernel(X, W, Y, hidden, BLOCK: tl.constexpr):
    start = tl.program_id(0) * hidden
    col = tl.arange(0, BLOCK)
    x = tl.load(X + start + col, mask=col < hidden, other=0.0).to(tl.float32)
    w = tl.load(W + col, mask=col < hidden).to(tl.float32)
    y = x * tl.rsqrt(tl.sum(x * x) / hidden + 1e-6) * w
    tl.store(Y + start + col, y, mask=col < hidden)


@ek.implements(
    lambda x, w: x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-6) * w,
    tensors={"x": "bf16[T, H]", "w": "bf16[H]"},
    domain={"T": (1, 1 << 22), "H": 1024},
)
def rmsnorm(x, w):
    tokens, hidden = x.shape
    y = torch.empty_like(x)
    rmsnorm_kernel[(tokens,)](x, w, y, hidden, BLOCK=triton.next_power_of_2(hidden))
    return y
