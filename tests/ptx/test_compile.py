import importlib.util
import shutil

import pytest
from ptx_snippets import instructions

from equikern.frontends.ptx import lower
from equikern.frontends.ptx.compile import compile_cuda
from equikern.ir.ops import Op
from equikern.ir.source import InputError

HAS_NVRTC = bool(importlib.util.find_spec("cuda") and importlib.util.find_spec("cuda.bindings"))


@pytest.fixture(params=["nvcc", "nvrtc"])
def source(request, tmp_path, monkeypatch):
    if not (shutil.which("nvcc") if request.param == "nvcc" else HAS_NVRTC):
        pytest.skip(f"{request.param} is not installed")
    if request.param == "nvrtc":
        monkeypatch.setenv("PATH", "")
    return tmp_path / "my kernel.cu"


def test_a_source_is_compiled_with_its_macros_and_lines(source):
    source.write_text("#include <cuda_fp16.h>\n__global__ void k(int *y) {\n  *y = VALUE;\n}\n")
    (kernel,) = lower(compile_cuda(source, {"VALUE": "(3 << 2)"}), "k.ptx").kernels
    *_, copy, store = (i for i in instructions(kernel) if i.operation.op in (Op.COPY, Op.STORE))
    assert (copy.operands[0].bits, store.span.source.file, store.span.source.line) == (12, str(source), 3)


def test_a_compilers_error_has_its_line(source):
    source.write_text("__global__ void k() {\n  missing = 1;\n}\n")
    with pytest.raises(InputError, match="missing") as error:
        compile_cuda(source, {})
    assert (error.value.span.file, error.value.span.line) == (str(source), 2)


@pytest.mark.parametrize("defines", [{"A": "$HOME"}, {"A": "1,B=2"}, {"A": '"'}, {"-o": 1}])
def test_a_macro_cannot_carry_options(tmp_path, defines):
    (tmp_path / "k.cu").touch()
    with pytest.raises(InputError, match="cannot define"):
        compile_cuda(tmp_path / "k.cu", defines)


@pytest.mark.skipif(HAS_NVRTC, reason="NVRTC is installed")
def test_without_a_compiler_the_message_says_what_to_install(tmp_path, monkeypatch):
    (tmp_path / "k.cu").touch()
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match=r"equikern\[nvrtc\]"):
        compile_cuda(tmp_path / "k.cu", {})
