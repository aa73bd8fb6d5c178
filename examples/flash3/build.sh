#!/bin/sh
# Regenerates attention.ptx with nvcc 13.
set -eu
cd "$(dirname "$0")"
nvcc -ptx -O3 -lineinfo -arch=sm_90a attention.cu -o attention.ptx
sed -i -E 's|^(\s*\.file\s+[0-9]+\s+")[^"]*/|\1|; /(begin|end) inline asm/d; /^\s*$/d' attention.ptx
