"""PyTorch and Triton code, run on tensors without data and lowered to contracts.

Production code imports `annotation`, so this package imports nothing itself. `loader` is the way in.
"""
