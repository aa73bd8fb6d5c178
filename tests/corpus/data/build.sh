#!/bin/sh
# Regenerates every .ptx in this folder. The files in the corpus came from nvcc 13.0.
set -eu
cd "$(dirname "$0")"

ptx() {  # output name, source name, extra flags
    out=$1.ptx source=$2.cu
    shift 2
    nvcc -ptx -O3 -lineinfo -arch=sm_80 "$@" "$source" -o "$out"
    sed -i -E 's|^([[:space:]]*\.file[[:space:]]+[0-9]+[[:space:]]+")[^"]*/|\1|' "$out"
}

ptx indexed indexed
ptx masked_softmax masked_softmax
ptx masked_softmax_unguarded masked_softmax -DUNGUARDED
ptx packed_attention packed_attention
ptx packed_attention_sees_next packed_attention -DSEES_NEXT_SEQUENCE
