"""The optional packages."""

from __future__ import annotations

import importlib
from typing import Any

from .errors import UsageError

_EXTRAS = {
    "MaterialX": ("materialx", "MaterialX"),
    "pxr": ("usd", "USD"),
    "etcpak": ("compress", "BC compression"),
}


class MissingExtra(UsageError):
    """An optional package is not installed. That stops a run that writes with it, but only one source that is read."""


def require_extra(module: str) -> Any:
    """Import a module of an optional package, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError:
        extra, what = _EXTRAS[module.partition(".")[0]]
        raise MissingExtra(f"{what} needs an optional package: pip install 'horsemat[{extra}]'") from None
