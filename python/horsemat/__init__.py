"""Validate material libraries and render physically based thumbnails, with no display.

>>> import horsemat as hm
>>> gold = hm.Material("PBR", albedo=(1.0, 0.77, 0.34), metallic=1, roughness=0.3)
>>> hm.render(gold, size=256).save("gold.png")
"""

from typing import TYPE_CHECKING as _TYPE_CHECKING

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.errors import DeviceError, Error, InputError, NotFoundError, UsageError
from horsemat._model.image import Image, RenderStats
from horsemat._model.material import Material
from horsemat._model.mesh import Mesh
from horsemat._model.scene import Scene
from horsemat._model.shader import Shader
from horsemat._model.shader_info import Parameter
from horsemat._model.texture import Texture
from horsemat._model.watcher import Reloaded, Watcher
from horsemat._render.camera import Camera
from horsemat._render.lights import DirectionalLight, PointLight, SpotLight
from horsemat._render.renderer import Device, Renderer, render
from horsemat._report.report import Report
from horsemat._sources.library import Library, presets
from horsemat._sources.load import load

from ._native import VERSION as _VERSION

if _TYPE_CHECKING:
    from horsemat._tools.compile import compile_shaders
    from horsemat._tools.convert import convert
    from horsemat._tools.diff import diff
    from horsemat._tools.diff.result import Change, Detail, Diff
    from horsemat._tools.gallery import gallery
    from horsemat._tools.grids import channels, compare, sweep
    from horsemat._tools.thumbnails import thumbnails
    from horsemat._tools.validate import validate
    from horsemat._ui.notebook import browse, edit

# Imported when first used, so that a command or a worker starts quickly.
_LAZY = {
    "Change": "_tools.diff",
    "Detail": "_tools.diff",
    "Diff": "_tools.diff",
    "browse": "_ui.notebook",
    "channels": "_tools.grids",
    "compare": "_tools.grids",
    "compile_shaders": "_tools.compile",
    "convert": "_tools.convert",
    "diff": "_tools.diff",
    "edit": "_ui.notebook",
    "gallery": "_tools.gallery",
    "sweep": "_tools.grids",
    "thumbnails": "_tools.thumbnails",
    "validate": "_tools.validate",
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
