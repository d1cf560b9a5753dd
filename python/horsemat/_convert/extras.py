"""The optional packages."""

from __future__ import annotations

import importlib
from typing import Any

from .._errors import UsageError

_EXTRAS = {
    "MaterialX": ("materialx", "MaterialX"),
    "pxr": ("usd", "USD"),
    "etcpak": ("compress", "BC compression"),
}


class MissingExtra(UsageError):
    """A whole run stops at this if it is for the output. A source that needs it fails alone."""


def require(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        extra, what = _EXTRAS[module.partition(".")[0]]
        raise MissingExtra(f"{what} needs an optional package: pip install 'horsemat[{extra}]'") from None
