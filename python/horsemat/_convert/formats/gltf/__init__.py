"""glTF 2.0, as .gltf and .glb."""

from .read import read
from .write import write

__all__ = ["read", "write"]
