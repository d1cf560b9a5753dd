"""The optional packages."""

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
    """An optional package is not installed. That stops a run that writes with it, but only one source that is read."""


class MissingDecoder(InputError):
    """An image needs an optional package. That stops only the materials that use it."""


def install_advice(module: str) -> str:
    extra, what = _EXTRAS[module.partition(".")[0]]
    return f"{what} needs an optional package: pip install 'horsemat[{extra}]'"


def require_extra(module: str) -> Any:
    """Import a module of an optional package, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise MissingExtra(install_advice(module)) from None


def has_extra(module: str) -> bool:
    """Tell whether an optional package is installed, without importing it."""
    return importlib.util.find_spec(module) is not None
