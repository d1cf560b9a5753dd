"""Importing the optional packages."""

from __future__ import annotations

import importlib.util
from typing import Any

from .errors import InputError, UsageError

_EXTRAS = {
    "MaterialX": ("materialx", "MaterialX"),
    "pxr": ("usd", "USD"),
    "imagecodecs": ("codecs", "a deep TIFF file that is compressed this way"),
    "psd_tools": ("codecs", "a Photoshop document of 16 or 32 bits"),
    "opengl_basisu": ("codecs", "Basis Universal"),
    "meshopt": ("codecs", "meshopt compression"),
    "DracoPy": ("draco", "Draco compression"),
    "etcpak": ("compress", "BC compression"),
}


class MissingExtra(UsageError):
    """An optional package is not installed. This stops a whole export, but during an import only the one source."""


class MissingDecoder(InputError):
    """Decoding an image needs an optional package. This stops only the materials that use the image."""


def install_advice(module: str) -> str:
    extra, what = _EXTRAS[module.partition(".")[0]]
    return f"{what} needs an optional package: pip install 'horsemat[{extra}]'"


def require_extra(module: str) -> Any:
    """Import a module of an optional package, or raise MissingExtra with the command that installs it."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise MissingExtra(install_advice(module)) from None


def has_extra(module: str) -> bool:
    """Tell whether an optional package is installed, without importing it."""
    return importlib.util.find_spec(module) is not None
