"""Wavefront MTL, with the PBR extension."""

from .read import read
from .write import write

__all__ = ["read", "write"]
