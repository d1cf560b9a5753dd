"""The interface of a file format. To add a format, subclass Format, and list it in registry.py.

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
    """Anything that lists materials: a format, a texture set, or a native material."""

    def read_materials(self, context: ImportContext) -> Iterator[PendingMaterial]:
        """List the materials in `context.path`. Each is built later, so that one failure does not stop the rest."""


@runtime_checkable
class Checkable(Protocol):
    """A reader that can check a file against its format's rules. Only `validate` does so."""

    def check(self, checker: Checker) -> None:
        """Report what is wrong with `checker.context.path` as it is written, and list its textures."""


class Format:
    """A file format. It overrides the methods for which it has suffixes or targets, and may be Checkable."""

    suffixes: ClassVar[tuple[str, ...]] = ()
    """The suffixes of the files that `read_materials` reads."""
    indirect_suffixes: ClassVar[tuple[str, ...]] = ()
    """The `suffixes` of files that only refer to a material library, as OBJ does. These are skipped in a folder."""
    model_suffixes: ClassVar[tuple[str, ...]] = ()
    """The suffixes of the files that `read_meshes` reads."""
    has_up_axis: ClassVar[bool] = False
    """Whether the format defines which way is up, in which case a camera's `up_axis` does not apply."""
    holds_one_material: ClassVar[bool] = False
    """Whether each file is exactly one material, which then takes the file's key."""
    has_graphs: ClassVar[bool] = False
    """Whether its materials may get generated shaders. Like a user's shaders, those may loop for ever."""
    targets: ClassVar[Mapping[str, Target]] = {}
    """The output formats that `write` produces, by the names that `convert` accepts."""

    def read_materials(self, context: ImportContext) -> Iterator[PendingMaterial]:
        """List the materials in `context.path`. Each is built later, so that one failure does not stop the rest."""
        raise NotImplementedError

    def read_meshes(self, context: ImportContext, *, with_materials: bool) -> Iterator[MeshPart]:
        """List the meshes in `context.path`, with their transforms."""
        raise NotImplementedError

    def write(self, surface: Surface, context: ExportContext) -> bytes:
        """Return one material's document. Its textures and any further files go through `context`."""
        raise NotImplementedError

    def preload(self) -> None:
        """Import the modules that are not safe to import while other threads run."""
