#!/bin/sh
set -e
cd "$(dirname "$0")"
nvcc -ptx -arch=sm_80 -O3 styles.cu -o plain.ptx
nvcc -ptx -arch=sm_80 -O3 --use_fast_math styles.cu -o fast_math.ptx
