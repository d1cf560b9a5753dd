"""MaterialX, through the MaterialX package."""

from .read import read
from .write import write

__all__ = ["read", "write"]
