"""Loading, inspecting and cross-compiling shaders. None of this needs a GPU."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, TypeVar

from horsemat import _native
from horsemat._base.files import StrPath, as_list, as_path

from .load_options import LoadOptions
from .shader_info import Parameter, ShaderInfo

_T = TypeVar("_T")

_MAX_REFLECTIONS = 256
_reflections: dict[int, ShaderInfo] = {}


class Shader:
    """A shader, which you can inspect, check and cross-compile without a GPU.

    Args:
        source: The name of a built-in shader, such as `"PBR"`, or the path of a `.matershader` file.
        include_paths: More folders in which to look for the files that the shader includes.

    Raises:
        InputError: The shader cannot be found, or has errors.

    Example:
        ```python
        import horsemat as hm

        assert hm.Shader("PBR").parameters["roughness"].range == (0, 1)
        ```
    """

    def __init__(self, source: StrPath, *, include_paths: Iterable[StrPath] = ()) -> None:
        self._load(LoadOptions.from_arguments(include_paths=include_paths).at(as_path(source)))

    def _load(self, options: LoadOptions) -> None:
        self._include_paths = options.include_paths
        with _native.reporting([]) as report:
            self._handle = _native.create("shader", "shader_load", options.desc(report))

    @functools.cached_property
    def _info(self) -> ShaderInfo:
        return reflect(self._handle)

    def _for_variant(
        self, call: Callable[[_native.Struct], _T], keywords: Iterable[str], **fields: Any
    ) -> _T:
        names = as_list(keywords)
        with _native.reporting([]) as report:
            return call(
                _native.Struct(
                    "variant_desc", keywords=names, keyword_count=len(names), report=report, **fields
                )
            )

    def reflection(self, *, keywords: Iterable[str] = (), blend_mode: str | None = None) -> dict[str, Any]:
        """Describe the shader's parameters, and where one variant's uniform blocks and textures are bound.

        Args:
            keywords: The keywords that are on in the variant.
            blend_mode: The variant's blend mode, such as `"alpha"`. The default is the shader's own.

        Returns:
            The contents of the `NAME.reflect.json` file that `compile_shaders` writes.
        """
        call = functools.partial(_native.call_for_json, "shader_reflect", self._handle)
        return dict(self._for_variant(call, keywords, blend_mode=blend_mode))

    def check(self, *, keywords: Iterable[str] = (), blend_mode: str | None = None) -> None:
        """Check that one variant's GLSL compiles.

        Args:
            keywords: The keywords that are on in the variant.
            blend_mode: The variant's blend mode, such as `"alpha"`. The default is the shader's own.

        Raises:
            InputError: The variant does not compile.
        """
        self._for_variant(
            functools.partial(_native.call, "shader_check", self._handle), keywords, blend_mode=blend_mode
        )

    def compile(
        self,
        target: str,
        *,
        keywords: Iterable[str] = (),
        blend_mode: str | None = None,
        glsl_version: int | None = None,
    ) -> dict[str, bytes]:
        """Cross-compile one variant of the shader.

        Args:
            target: `"glsl"`, `"essl"`, `"spirv"`, `"hlsl"` or `"msl"`. `"source"` gives the GLSL that horsemat runs.
            keywords: The keywords that are on in the variant.
            blend_mode: The variant's blend mode, such as `"alpha"`. The default is the shader's own.
            glsl_version: The version for the `"glsl"` target. The default is the lowest that works, from 330.

        Returns:
            The code of each stage, by the stage's name, such as `"vert"` and `"frag"`.

        Raises:
            InputError: The variant does not compile.

        Example:
            ```python
            import horsemat as hm

            stages = hm.Shader("Unlit").compile("spirv")
            assert list(stages) == ["vert", "frag"]
            ```
        """
        number = _native.choice("target", target)
        stages = self._for_variant(
            lambda variant: _native.call_for_stages("shader_compile", self._handle, variant, number),
            keywords,
            blend_mode=blend_mode,
            glsl_version=glsl_version,
        )
        return dict(zip(self._info.stages, stages, strict=True))

    def c_header(self) -> str:
        """Return a C header that declares the shader's uniform block as a struct, with its default values."""
        return _native.call_for_bytes("shader_c_header", self._handle).decode()

    def schema(self) -> dict[str, Any]:
        """Return the JSON Schema for material files that use this shader."""
        return dict(_native.call_for_json("shader_schema", self._handle))

    @property
    def name(self) -> str:
        """The shader's name."""
        return self._info.name

    @property
    def parameters(self) -> Mapping[str, Parameter]:
        """The shader's parameters by name, in the order of its `Properties` block."""
        return MappingProxyType(self._info.parameters)

    @property
    def keywords(self) -> tuple[str, ...]:
        """The names of the keywords that select the shader's variants."""
        return self._info.keywords

    @property
    def files(self) -> tuple[Path, ...]:
        """The shader's file and every file that it includes. Built-in files are left out."""
        return self._info.files

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(Shader, include_paths=self._include_paths), (self._info.reference,)

    def _repr_html_(self) -> str:
        from horsemat._ui.html import shader_html

        return shader_html(self)

    def __repr__(self) -> str:
        return f"Shader({self._info.reference!r})"


def reflect(shader: _native.Handle) -> ShaderInfo:
    """Describe the shader behind a handle. The result is cached, since many materials share each shader."""
    identity = _native.call_for_int("shader_hash", shader, kind="uint64_t")
    info = _reflections.get(identity)
    if info is None:
        if len(_reflections) >= _MAX_REFLECTIONS:
            _reflections.clear()
        reflection = _native.call_for_json("shader_reflect", shader, None)
        info = _reflections[identity] = ShaderInfo.from_reflection(reflection)
    return info


def load_shader(options: LoadOptions) -> Shader:
    """Load the shader at `options.path`, reading only inside `options.boundary`."""
    shader = Shader.__new__(Shader)
    shader._load(options)
    return shader


def info_of(shader: Shader) -> ShaderInfo:
    return shader._info


def include_paths_of(shader: Shader) -> tuple[Path, ...]:
    return shader._include_paths


@functools.cache
def built_in_shader(name: str) -> ShaderInfo:
    return Shader(name)._info


def material_schema() -> dict[str, Any]:
    """Return the JSON Schema of all materials."""
    return dict(_native.call_for_json("shader_schema", {"id": 0}))
