#!/bin/sh
# Rebuilds the PTX. The committed files came from nvcc 13.0.
set -eu
cd "$(dirname "$0")"
for source in *.cu; do
    nvcc -ptx -O3 -lineinfo -arch=sm_80 "$source" -o - | sed -E 's|^(\s*\.file\s+[0-9]+\s+")[^"]*/|\1|' >"${source%.cu}.ptx"
done
