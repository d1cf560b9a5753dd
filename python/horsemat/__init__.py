"""Validate material libraries and render physically based thumbnails, with no display.

>>> import horsemat as hm
>>> gold = hm.Material("PBR", albedo=(1.0, 0.77, 0.34), metallic=1, roughness=0.3)
>>> hm.render(gold, size=256).save("gold.png")
"""

from ._batch import thumbnails
from ._compile import compile_shaders
from ._convert import convert
from ._diff import Change, Diff, diff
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
from ._validate import validate

__version__: str = _VERSION

__all__ = [
    "Camera",
    "Change",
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
    "RenderStats",
    "Renderer",
    "Report",
    "Scene",
    "Shader",
    "SpotLight",
    "Texture",
    "UsageError",
    "compile_shaders",
    "convert",
    "diff",
    "load",
    "presets",
    "render",
    "thumbnails",
    "validate",
]

# Tracebacks, help and pickles then use the public names, so the private modules are free to move.
for _name in __all__:
    if callable(globals()[_name]):
        globals()[_name].__module__ = __name__
