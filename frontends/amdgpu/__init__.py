"""LLVM IR and MLIR for AMD GPUs."""
