"""Contracts for the kernels in engine/kernels/layouts.cu."""

import json
from pathlib import Path

KERNELS = Path(__file__).parent / "engine" / "kernels" / "layouts.ptx"


def write(folder, entry, shapes, grid, block, numbers=(), spec=None):
    """The last tensor is the output."""
    tensors = [f'{name} = {{ dtype = "f32", shape = {list(shape)} }}' for name, shape in shapes.items()]
    tensors[-1] = tensors[-1].replace(" }", ', role = "out" }')
    launch = {"file": str(KERNELS), "entry": entry, "grid": grid, "block": [block], "args": [*shapes, *numbers]}
    lines = ["[tensors]", *tensors, "[kernel]", *(f"{key} = {json.dumps(value)}" for key, value in launch.items())]
    path = folder / "contract.toml"
    path.write_text("\n".join(lines + (["[spec]", f'{[*shapes][-1]} = "{spec}"'] if spec else [])) + "\n")
    return path
