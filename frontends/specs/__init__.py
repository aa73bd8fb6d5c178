"""The spec library: specs by key, as data."""

from equikern.frontends.specs.library import Spec, find, load

__all__ = ["Spec", "find", "load"]
