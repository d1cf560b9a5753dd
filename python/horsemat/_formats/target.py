"""The description of an output format of `convert`."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple


class Sidecars(NamedTuple):
    """The files in which an engine keeps each asset's import settings, and perhaps an ID that documents refer to."""

    suffix: str
    find_settings: Callable[[str], dict[str, slice]]
    """Returns the span of each setting's value in a sidecar's text."""
    of_material: bytes = b""
    """The settings that every material gets. A texture's settings are in its Attachment."""
    identify: Callable[[str, str], str] | None = None
    """Returns a file's ID, given the output folder's absolute path and the file's path within it."""
    compose: Callable[[str, bytes], bytes] = lambda _, settings: settings
    """Makes a sidecar from an ID and some settings."""


class Target(NamedTuple):
    """An output format that `convert` offers by name. One Format may have several, such as gltf and glb."""

    suffix: str
    image_suffixes: tuple[str, ...]
    """The image formats that its documents may refer to."""
    quote_path: Callable[[str], str] = str
    """Escapes a relative path for use in its documents."""
    allows_spaces: bool = False
    """Whether texture names may have spaces. Many programs' parsers end a name at the first space."""
    needs: str | None = None
    """The optional package's module that the writer needs."""
    sidecars: Sidecars | None = None
