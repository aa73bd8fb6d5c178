"""LLVM IR and MLIR for AMD GPUs."""

from equikern.frontends.amdgpu.kernel import lower

__all__ = ["lower"]
