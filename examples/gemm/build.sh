#!/bin/sh
# Rebuilds the PTX. The committed files came from nvcc 13.0.
set -eu
cd "$(dirname "$0")"
for source in *.cu; do
    nvcc -ptx -O3 -lineinfo -arch=sm_80 "$source" -o - | sed "s|$PWD/||" >"${source%.cu}.ptx"
done
