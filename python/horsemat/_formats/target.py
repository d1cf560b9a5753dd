"""One way to write a format."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple


class Sidecars(NamedTuple):
    """The files in which an engine keeps each asset's import settings, and perhaps an ID that documents refer to."""

    suffix: str
    find_settings: Callable[[str], dict[str, slice]]
    """Finds where each setting's value stands in a sidecar's text."""
    of_material: bytes = b""
    """The settings of every material. A texture's come with its attachment."""
    identify: Callable[[str, str], str] | None = None
    """Gives the ID for a place in an output folder, from that folder's absolute path and the place."""
    compose: Callable[[str, bytes], bytes] = lambda _, settings: settings
    """Makes a sidecar from an ID and some settings."""


class Target(NamedTuple):
    """One way to write a format, which `convert` offers by name."""

    suffix: str
    image_suffixes: tuple[str, ...]
    """The kinds of image that its files may refer to."""
    quote_path: Callable[[str], str] = str
    """Spells a relative path as its files do."""
    allows_spaces: bool = False
    """Whether its textures' names may have spaces. Many readers of other programs stop at one."""
    needs: str | None = None
    """The module of an optional package that writing it takes."""
    sidecars: Sidecars | None = None
