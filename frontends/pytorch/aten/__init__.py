"""ATen's operations as tensor expressions. PyTorch's own decompositions reduce the others to these."""

from equikern.frontends.pytorch.aten import elementwise, indexing, reductions, windows
from equikern.frontends.pytorch.aten.rules import RULES

__all__ = ["RULES", "elementwise", "indexing", "reductions", "windows"]
