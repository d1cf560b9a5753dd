"""Validate material libraries and render physically based thumbnails, with no display.

>>> import horsemat as hm
>>> gold = hm.Material("PBR", albedo=(1.0, 0.77, 0.34), metallic=1, roughness=0.3)
>>> hm.render(gold, size=256).save("gold.png")
"""

from typing import TYPE_CHECKING as _TYPE_CHECKING

from ._errors import DeviceError, Error, InputError, NotFoundError, UsageError
from ._image import Image, RenderStats
from ._library import Library, presets
from ._material import Material, load
from ._mesh import Mesh
from ._native import VERSION as _VERSION
from ._renderer import Device, Renderer, render
from ._report import Diagnostic, Report
from ._scene import Scene
from ._shader import Parameter, Shader
from ._stage import Camera, DirectionalLight, PointLight, SpotLight
from ._texture import Texture
from ._watcher import Reloaded, Watcher

if _TYPE_CHECKING:
    from ._batch import thumbnails
    from ._compile import compile_shaders
    from ._convert import convert
    from ._diff import Change, Detail, Diff, diff
    from ._gallery import gallery
    from ._grids import channels, compare, sweep
    from ._live import browse, edit
    from ._validate import validate

# Imported when first used, so that a command or a worker starts quickly.
_LAZY = {
    "Change": "_diff",
    "Detail": "_diff",
    "Diff": "_diff",
    "browse": "_live",
    "channels": "_grids",
    "compare": "_grids",
    "compile_shaders": "_compile",
    "convert": "_convert",
    "diff": "_diff",
    "edit": "_live",
    "gallery": "_gallery",
    "sweep": "_grids",
    "thumbnails": "_batch",
    "validate": "_validate",
}

__version__: str = _VERSION

__all__ = [
    "Camera",
    "Change",
    "Detail",
    "Device",
    "DeviceError",
    "Diagnostic",
    "Diff",
    "DirectionalLight",
    "Error",
    "Image",
    "InputError",
    "Library",
    "Material",
    "Mesh",
    "NotFoundError",
    "Parameter",
    "PointLight",
    "Reloaded",
    "RenderStats",
    "Renderer",
    "Report",
    "Scene",
    "Shader",
    "SpotLight",
    "Texture",
    "UsageError",
    "Watcher",
    "browse",
    "channels",
    "compare",
    "compile_shaders",
    "convert",
    "diff",
    "edit",
    "gallery",
    "load",
    "presets",
    "render",
    "sweep",
    "thumbnails",
    "validate",
]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


if not _TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return globals().setdefault(name, getattr(import_module(f"{__name__}.{_LAZY[name]}"), name))


for _kind in (Error, DeviceError, InputError, NotFoundError, UsageError):
    _kind.__module__ = __name__  # so that tracebacks give the name to catch
