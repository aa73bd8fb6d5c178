import triton
import triton.language as tl
from triton.language.extra import libdevice


@triton.jit
def ocml_kernel(x_ptr, y_ptr):
    i = tl.arange(0, 64)
    x = tl.load(x_ptr + i)
    tl.store(y_ptr + i, libdevice.tanh(x))
    tl.store(y_ptr + 64 + i, tl.erf(x))
    tl.store(y_ptr + 128 + i, libdevice.rsqrt(x))
    tl.store(y_ptr + 192 + i, tl.sin(x))
    tl.store(y_ptr + 256 + i, tl.cos(x))
