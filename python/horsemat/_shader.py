"""Shaders, as far as they can be known without a GPU."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import Any, TypeVar

from . import _native
from ._files import StrPath, as_path, as_several

SUFFIX = ".matershader"

_T = TypeVar("_T")


@dataclass(frozen=True, kw_only=True)
class Parameter:
    """One of a shader's properties. `offset` and `size` are bytes in its std140 block; a texture has none."""

    name: str
    type: str
    default: Any
    range: tuple[float | None, float | None]
    offset: int | None
    size: int | None
    takes_texture: bool
    label: str | None
    group: str | None
    help: str | None


def _parameter(facts: dict[str, Any]) -> Parameter:
    default = facts["default"]
    return Parameter(
        default=tuple(default) if isinstance(default, list) else default,
        range=(facts.get("min"), facts.get("max")),
        takes_texture="sampler" in facts,
        **{key: facts.get(key) for key in ("name", "type", "offset", "size", "label", "group", "help")},  # type: ignore[arg-type]
    )


class Shader:
    """A built-in shader such as "PBR", or a .matershader file.

    >>> hm.Shader("PBR").parameters["roughness"].range
    (0, 1)
    """

    def __init__(self, source: StrPath, *, include_paths: Iterable[StrPath] = ()) -> None:
        self._include_paths = [as_path(each).absolute() for each in as_several(include_paths)]
        with _native.reporting([]) as report:
            desc = _native.Struct(
                "load_desc",
                path=as_path(source),
                include_paths=self._include_paths,
                include_path_count=len(self._include_paths),
                report=report,
            )
            self._handle = _native.create("shader", "shader_load", desc)

    @classmethod
    def _of(cls, material: _native.Handle) -> Shader:
        shader = cls.__new__(cls)
        shader._include_paths, shader._handle = [], _native.create("shader", "material_shader", material)
        return shader

    def _for_variant(
        self, call: Callable[[_native.Struct], _T], keywords: Iterable[str], **fields: Any
    ) -> _T:
        names = as_several(keywords)
        with _native.reporting([]) as report:
            return call(
                _native.Struct(
                    "variant_desc", keywords=names, keyword_count=len(names), report=report, **fields
                )
            )

    def reflection(self, *, keywords: Iterable[str] = (), blend_mode: str | None = None) -> dict[str, Any]:
        """All that is known of it, and where one variant's blocks and textures bind, ready for `json.dump`."""
        call = functools.partial(_native.call_for_json, "shader_reflect", self._handle)
        return dict(self._for_variant(call, keywords, blend_mode=blend_mode))

    def check(self, *, keywords: Iterable[str] = (), blend_mode: str | None = None) -> None:
        """Raises InputError if the variant's GLSL does not compile. It needs no GPU."""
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
        """One variant, by stage, as "glsl", "essl", "spirv", "hlsl" or "msl"; or "source", the GLSL that we run.

        >>> hm.Shader("PBR").compile("spirv", keywords=["USE_NORMAL_MAP"]).keys()
        dict_keys(['vert', 'frag'])
        """
        number = _native.choice("target", target)
        stages = self._for_variant(
            lambda variant: _native.call_for_stages("shader_compile", self._handle, variant, number),
            keywords,
            blend_mode=blend_mode,
            glsl_version=glsl_version,
        )
        return dict(zip(self._facts["stages"], stages, strict=True))

    def c_header(self) -> str:
        """Its uniform block as a C struct, with static assertions and its defaults."""
        return _native.call_for_bytes("shader_c_header", self._handle).decode()

    def schema(self) -> dict[str, Any]:
        """The JSON Schema of its materials."""
        return dict(_native.call_for_json("shader_schema", self._handle))

    @functools.cached_property
    def _facts(self) -> dict[str, Any]:
        return self.reflection()

    @property
    def name(self) -> str:
        return str(self._facts["name"])

    @functools.cached_property
    def parameters(self) -> Mapping[str, Parameter]:
        """By name, in the order of the Properties block."""
        return MappingProxyType({facts["name"]: _parameter(facts) for facts in self._facts["parameters"]})

    @property
    def keywords(self) -> tuple[str, ...]:
        return tuple(self._facts["keywords"])

    @property
    def files(self) -> tuple[Path, ...]:
        """Its own file and all that it includes, but for those that are built in."""
        paths = map(Path, [self._facts["shader"], *(edge["file"] for edge in self._facts["includes"])])
        return tuple(dict.fromkeys(path for path in paths if path.is_absolute()))

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(Shader, include_paths=self._include_paths), (self._facts["shader"],)

    def _repr_html_(self) -> str:
        from ._html import of_shader

        return of_shader(self)

    def __repr__(self) -> str:
        return f"Shader({self._facts['shader']!r})"


@functools.cache
def built_in(name: str) -> Shader:
    return Shader(name)


def base_schema() -> dict[str, Any]:
    """The JSON Schema of all materials."""
    return dict(_native.call_for_json("shader_schema", {"id": 0}))
