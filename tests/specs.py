"""Spec expressions over a few small tensors, and what NumPy itself makes of them."""

import math

import numpy as np
from hypothesis import strategies as st

from equikern.frontends import tensors
from equikern.frontends.contracts.language import parse
from equikern.ir.tensor import Given, Size, whole
from equikern.ir.types import DTYPES

SIZES = {"m": 4, "n": 6}
RANGES = {"m": range(4, 5), "n": range(6, 9)}
TENSORS = {
    "x": ("f32", "m n"), "y": ("f16", "m n"), "w": ("f32", "n"), "t": ("f64", "2 m n"), "s": ("f32", ""),
    "i": ("i32", "m"), "j": ("i64", "2 m"), "k": ("i8", "m n"), "u": ("u32", "n"),
}  # fmt: skip
INDEX_RANGE = (-4, 3)  # of i and j

EXPRESSIONS = """
x + y * w - s; x / (1 + y * y); -x; +x; x ** 2; x ** 3; x ** -2; abs(x) ** 0.5; abs(x) ** -1.5; abs(x) ** 0.3; 2 ** x
10000 ** (arange(n) / n); x ** m; k ** 3; 2 ** arange(n); x // 0.25; x % 0.75; k // 7; k % 7; k // -3; k % -3; u // 5
u % 9
k // (abs(i)[:, None] + 1); (arange(n) - 3) // 2; (arange(n) - 3) % -4; k + k; k * 3; k + u; k / 2; i + 0.5
u * 739982445
(u ^ (u >> 15)) & 255; k >> 2; k << 3; ~k; k | 1; abs(k); -u; u << 40; k < 300; u > -1; u >= k; x <= y; x != x
k == k[0]
(x > 0) & (y < 0) | ~(w > 0); (x > 0) + (y > 0); (x > 0) * x; (x > 0) ^ True; sum(x > 0, 0); max(x > 0, 1)
where(k, x, 0)
exp(x); exp2(x); log(abs(x)); log2(abs(x)); log1p(abs(x)); expm1(x); sqrt(abs(x)); rsqrt(abs(x)); tanh(x); erf(x)
sigmoid(x); silu(x); relu(x); relu(k); sin(x) * cos(pi * x); floor(x); floor(k); maximum(x, w); minimum(k, 3)
fma(x, y, w)
clip(x, -0.5, 0.5); clip(k, None, 4); where(x > 0, 1, 0); where(x > 0, x, -inf); cast(x * 9, "i32"); cast(k, "u8")
cast(u, "i16"); cast(k, "f32") / n; cast(x, "f16") + 1; x * sqrt(n); x / (m * n); x * (1 / 3); x + (0.1 + 0.2)
sum(x); sum(x, 0); sum(x, axis=-1, keepdims=True); sum(t, (0, 2)); sum(k, 1); sum(u); prod(x, 1); prod(k, 0); sum(s)
max(x, 1); min(t, axis=(1, 2), keepdims=True); max(k); mean(x, 0); mean(k); var(x, 1); var(t, axis=0, ddof=1)
logsumexp(x, 1); softmax(x, 0); softmax(x); cumsum(x, 1); cumsum(k, 0); cumsum(x); argmax(x, 1); argmax(k % 3, 0)
argmax(x)
sum(x[:, :0], 1); sum(x / w[0] * y / s, 1); sum(x / w, 1); sum(cumsum(x, 1) / sum(abs(x), 1, keepdims=True), 1)
x @ w; x @ y.T; w @ w; i @ x; t @ x.T; k @ k.T; softmax(x @ y.T / sqrt(n), -1) @ y
softmax(where(tril(x @ y.T) != 0, x @ y.T, -inf)) @ y
softmax(where(arange(m)[None] <= arange(m)[:, None], x @ y.T, -inf), -1) @ y
softmax(x - abs(arange(n) - arange(m)[:, None]))
einsum("bij,ij->bi", t, x); einsum("ij,kj", x, y); einsum("ii", x @ y.T); einsum("...j,j->...", t, w)
einsum("i,j->ji", w, i)
einsum("ij,j,ij->", x, w, y); einsum("bij->jb", t); einsum("ii->i", x[:, :m]); einsum("ij,ij->i", x, y[:, :1])
x[1]; x[-1]; x[:, n - 1]; x[1:]; x[:-1, 2:]; x[::2, 1::3]; x[::-1]; x[3:0:-2, -2::-1]; x[:99]; x[-99:2]; x[3:1]
w[n // 2:]
x[None, :, None]; t[..., 1]; t[1, ..., None]; w[n - 7:]; w[:n // 2] + w[1:n // 2 + 1]; x[i]; x[:, i]; x[j]; x[i, i]
t[0, :, i]
t[:, j, i]; t[:, i, None, i]; t[[0, 1], :, [2, 3]]; x[arange(m), i]; x[i[i]]; (x + 1)[i]; sum(x, 1)[j]
w[arange(n)[::-1]]
x[arange(m), argmax(x, 1)]; (x @ y.T)[argmax(y, 1) % m]; w[arange(2 * n) // 2]; w[arange(n) - 2]; pad(w, 1)[i]
t[0, ..., i, 1]
where(i >= 0, w[i], 0); sum(where(i[:, None] == arange(m), 1, 0), 0); sum(i[None] <= arange(n)[:, None], 1)
x[cumsum(i * 0)]
x.T; t.T; transpose(t, (1, 0, 2)); swapaxes(t, -1, 0); reshape(x, (n, m)); reshape(t, -1); reshape(t, (2, 2, 2, n))
reshape(x, (1, m, 1, n, 1)); reshape(x.T, (2, -1)); reshape(reshape(t, (n, -1)), (2 * m, n)); reshape(s, (1, 1))
x.reshape(2, 2 * n).sum(0)
concatenate([x, y, x], 1); concatenate([w[1:], w[:1]]); stack([x, y], -1); stack([s, 1]); [1.0, 2.0] * t.T
repeat(x, 3, 0); repeat(w, 2)
repeat(x, 2); pad(x, 1); pad(x, (1, 2)); pad(x, [[0, 1], [2, 0]]); pad(w[1:], [[0, 1]]); pad(w, 2, constant_values=-1)
arange(n); arange(2, n); arange(n, 0, -2); arange(1, n, 3) * s; tril(x); triu(x, 1); tril(t, -1); triu(w)
w[:x.shape[0]]
"""
EXPRESSIONS = [text.strip() for line in EXPRESSIONS.strip().splitlines() for text in line.split(";")]

# Each keeps a matrix a matrix, so that they can be chained.
STEPS = """
A.T; A[::-1]; A[:, ::2]; pad(A, [[1, 0], [0, 2]]); concatenate([A, -A], 0); concatenate([A * 2, A], 1)
reshape(A.T, A.shape); repeat(A, 2, 1); tril(A); triu(A, 1); cumsum(A, 1); A - mean(A, 0)
softmax(clip(A, -9, 9), 1); A @ A.T; A + arange(A.shape[1]); where(A > 0.1, A, A[:1]); sum(A, 1, keepdims=True) * w
A[i % A.shape[0]]; max(A, 0, keepdims=True) - A; tanh(A); reshape(stack([A, A + 1], -1), (A.shape[0], -1))
"""
STEPS = [text.strip() for line in STEPS.strip().splitlines() for text in line.split(";")]
chains = st.lists(st.sampled_from(STEPS), min_size=1, max_size=5)


def built(texts, ranged=False):
    """The tensor of the last expression. Each is `A` to the next, and the first has x for that."""
    sizes = {"m": whole(4), "n": Size("n") if ranged else whole(6), "2": whole(2)}
    names = sizes | {
        name: Given(name, tuple(sizes[extent] for extent in shape.split()), DTYPES[dtype])
        for name, (dtype, shape) in TENSORS.items()
    }
    names["A"] = names["x"]
    with tensors.scope(RANGES):
        for text in texts:
            names["A"] = tensors.tensor(parse(text, names))
    return names["A"]


def shape_of(name):
    return tuple(SIZES.get(extent, 2) for extent in TENSORS[name][1].split())


def numpy_type(name):
    return np.dtype(f"{name[0]}{int(name[1:]) // 8}")


def arrays():
    rng = np.random.default_rng(0)
    result = {}
    for name, (dtype, _) in TENSORS.items():
        kind, shape = numpy_type(dtype), shape_of(name)
        if kind.kind == "f":
            result[name] = rng.standard_normal(shape).astype(kind)
        else:
            low, high = INDEX_RANGE if name in "ij" else (np.iinfo(kind).min, np.iinfo(kind).max)
            result[name] = rng.integers(low, high, shape, kind, endpoint=True)
    return result


def by_numpy(texts, exact=True):
    """NumPy's value; if `exact`, with every float in float64."""

    def widened(array):
        return array.astype(np.float64) if exact and array.dtype.kind == "f" else array

    def cast(x, dtype):
        return x.astype(np.float64 if exact and dtype[0] == "f" else numpy_type(dtype))

    names = dict(vars(np)) | SIZES | {name: widened(array) for name, array in arrays().items()}
    names |= {
        "erf": lambda x: np.vectorize(math.erf)(x).astype(x.dtype),
        "rsqrt": lambda x: 1 / np.sqrt(x),
        "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
        "silu": lambda x: x / (1 + np.exp(-x)),
        "relu": lambda x: np.maximum(x, 0),
        "fma": lambda a, b, c: a * b + c,
        "softmax": lambda x, axis=-1: np.exp(x) / np.exp(x).sum(axis, keepdims=True),
        "logsumexp": lambda x, axis: np.log(np.exp(x).sum(axis)),
        "cast": cast,
        "A": names["x"],
    }
    for text in texts:
        names["A"] = np.asarray(eval(text, names))
    return names["A"]


def assert_same(found, wanted):
    assert found.shape == wanted.shape
    if wanted.dtype.kind == "f":
        np.testing.assert_allclose(found, wanted, rtol=1e-9, atol=1e-9)
    else:
        np.testing.assert_array_equal(found, wanted)
