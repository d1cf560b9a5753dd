"""Validate material libraries and render physically based thumbnails, with no display.

Example:
    ```python
    import horsemat as hm

    gold = hm.Material("PBR", albedo=(1.0, 0.77, 0.34), metallic=1, roughness=0.3)
    hm.render(gold, size=256).save("gold.png")
    ```
"""

from typing import TYPE_CHECKING as _TYPE_CHECKING

from ._base.errors import DeviceError, Error, InputError, NotFoundError, UsageError

if _TYPE_CHECKING:
    from ._base.diagnostic import Diagnostic
    from ._model.image import Image, RenderStats
    from ._model.material import Material
    from ._model.mesh import Mesh
    from ._model.scene import Scene
    from ._model.shader import Shader
    from ._model.shader_info import Parameter
    from ._model.texture import Texture
    from ._model.watcher import Reloaded, Watcher
    from ._render.camera import Camera
    from ._render.frame_resources import brdf_table, environment_atlas, studio_light, uniform_blocks_c_header
    from ._render.lights import DirectionalLight, PointLight, SpotLight
    from ._render.renderer import Device, Renderer, render
    from ._report.report import MaterialOutputs, Report
    from ._sources.library import Library, presets
    from ._sources.load import load
    from ._tools.bake import bake
    from ._tools.compile import compile_shaders
    from ._tools.convert import convert
    from ._tools.cook import cook
    from ._tools.diff import diff
    from ._tools.diff.result import Change, Detail, Diff
    from ._tools.gallery import gallery
    from ._tools.grids import channels, compare, sweep
    from ._tools.thumbnails import thumbnails
    from ._tools.validate import validate
    from ._ui.notebook import browse, edit

    __version__: str

# Each name is imported when it is first used, so that a command or a worker loads only what it needs.
_NAMES_BY_MODULE = {
    "_base.diagnostic": "Diagnostic",
    "_model.image": "Image RenderStats",
    "_model.material": "Material",
    "_model.mesh": "Mesh",
    "_model.scene": "Scene",
    "_model.shader": "Shader",
    "_model.shader_info": "Parameter",
    "_model.texture": "Texture",
    "_model.watcher": "Reloaded Watcher",
    "_render.camera": "Camera",
    "_render.frame_resources": "uniform_blocks_c_header brdf_table environment_atlas studio_light",
    "_render.lights": "DirectionalLight PointLight SpotLight",
    "_render.renderer": "Device Renderer render",
    "_report.report": "MaterialOutputs Report",
    "_sources.library": "Library presets",
    "_sources.load": "load",
    "_tools.bake": "bake",
    "_tools.compile": "compile_shaders",
    "_tools.convert": "convert",
    "_tools.cook": "cook",
    "_tools.diff": "diff",
    "_tools.diff.result": "Change Detail Diff",
    "_tools.gallery": "gallery",
    "_tools.grids": "channels compare sweep",
    "_tools.thumbnails": "thumbnails",
    "_tools.validate": "validate",
    "_ui.notebook": "browse edit",
}
_MODULES = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names.split()}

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
    "MaterialOutputs",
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
    "bake",
    "brdf_table",
    "browse",
    "channels",
    "compare",
    "compile_shaders",
    "convert",
    "cook",
    "diff",
    "edit",
    "environment_atlas",
    "gallery",
    "load",
    "presets",
    "render",
    "studio_light",
    "sweep",
    "thumbnails",
    "uniform_blocks_c_header",
    "validate",
]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__, "__version__"})


if not _TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name == "__version__":
            return import_module(f"{__name__}._native").VERSION
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals().setdefault(name, getattr(import_module(f"{__name__}.{_MODULES[name]}"), name))


for _kind in (Error, DeviceError, InputError, NotFoundError, UsageError):
    _kind.__module__ = __name__  # so that a traceback shows the public name, such as horsemat.InputError
