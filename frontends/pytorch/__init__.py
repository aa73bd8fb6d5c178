"""Triton wrappers and PyTorch functions."""
