"""A formal verifier for GPU kernels."""
