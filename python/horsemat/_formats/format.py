"""What a file format gives horsemat. To add one, subclass Format, and list it in registry.py.

A format's class must be quick to import, since every command asks for its suffixes. So its methods import the
modules that do the work.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, ClassVar, Protocol, runtime_checkable

from .target import Target

if TYPE_CHECKING:
    from .checker import Checker
    from .export_context import ExportContext
    from .geometry import MeshPart
    from .import_context import ImportContext, PendingMaterial
    from .surface import Surface


class Reader(Protocol):
    """Anything that lists materials: a format, a texture set, or a material of our own."""

    def read_materials(self, context: ImportContext) -> Iterator[PendingMaterial]:
        """List the materials in `context.path`, each to be built later so that it can fail alone."""


@runtime_checkable
class Checkable(Protocol):
    """A reader that knows its format's own rules. Only `validate` asks for them."""

    def check(self, checker: Checker) -> None:
        """Report what is wrong with `checker.context.path` as it is written, and list its textures."""


class Format:
    """A file format. It overrides the methods for which it has suffixes or targets, and may be Checkable."""

    suffixes: ClassVar[tuple[str, ...]] = ()
    """The files that hold materials, for `read_materials`."""
    indirect_suffixes: ClassVar[tuple[str, ...]] = ()
    """Those among them that only name the file that holds their materials, and so are skipped in a folder."""
    model_suffixes: ClassVar[tuple[str, ...]] = ()
    """The files that hold meshes, for `read_meshes`."""
    has_up_axis: ClassVar[bool] = False
    """Whether its models say which way is up, so that a camera's `up_axis` is not for them."""
    holds_one_material: ClassVar[bool] = False
    """Whether a file is one material, whose key is then the file's own."""
    has_graphs: ClassVar[bool] = False
    """Whether its materials may get generated shaders, which like any of a user's may never end."""
    targets: ClassVar[Mapping[str, Target]] = {}
    """The ways to write it, for `write`."""

    def read_materials(self, context: ImportContext) -> Iterator[PendingMaterial]:
        """List the materials in `context.path`, each to be built later so that it can fail alone."""
        raise NotImplementedError

    def read_meshes(self, context: ImportContext, *, with_materials: bool) -> Iterator[MeshPart]:
        """List the meshes in `context.path`, each where the file places it."""
        raise NotImplementedError

    def write(self, surface: Surface, context: ExportContext) -> bytes:
        """Return one material's document. Its textures and any further files go through `context`."""
        raise NotImplementedError

    def preload(self) -> None:
        """Import whatever is not safe to import while other threads run."""
