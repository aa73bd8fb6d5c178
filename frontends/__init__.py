"""Readers of kernels, contracts and PyTorch code. Each lowers to `equikern.ir`."""
