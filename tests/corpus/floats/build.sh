#!/bin/sh
# Rebuilds kernels.ptx with nvcc 13.
set -e
cd "$(dirname "$0")"
nvcc -ptx -O3 -arch=sm_80 -lineinfo kernels.cu -o kernels.ptx
sed -i 's|^\(\t\.file\t[0-9]* "\)[^"]*/|\1|' kernels.ptx
