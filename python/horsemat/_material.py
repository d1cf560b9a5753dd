"""Materials, and their instances."""

from __future__ import annotations

import contextlib
import copy
import json
import os
import warnings
import weakref
from collections.abc import Iterable, Iterator, KeysView, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, ClassVar

from . import _document, _native
from ._errors import DeviceError, InputError, NotFoundError, UsageError, did_you_mean
from ._files import StrPath, as_path, as_several, is_folder, stamp_of
from ._origin import MissingTexture, Origin
from ._shader import Shader


class Material:
    """A shader with values for its parameters. It shows as a thumbnail in Jupyter.

    A colour is linear numbers or "#rrggbb"; a texture is a Texture or a path; a matrix is 4 x 4.

    >>> gold = hm.Material("PBR", albedo=(1.0, 0.77, 0.34), metallic=1, roughness=0.3)
    >>> gold["roughness"] = 0.2
    >>> rough = gold.instance(roughness=0.8)
    """

    _from_files: ClassVar[weakref.WeakKeyDictionary[Material, tuple[int, ...]]] = weakref.WeakKeyDictionary()
    """Those whose document is still their file's, with the stamp that it had."""

    def __init__(
        self,
        /,
        shader: StrPath | Shader = "PBR",
        *,
        name: str | None = None,
        keywords: Iterable[str] = (),
        states: Mapping[str, Any] | None = None,
        metadata: Any = None,
        **parameters: Any,
    ) -> None:
        shader = shader if isinstance(shader, Shader) else Shader(shader)
        reference = shader._facts["shader"]
        document = {
            "name": name,
            "shader": Path(reference) if Path(reference).is_absolute() else reference,
            "parameters": _entries(shader, parameters),
            "keywords": as_several(keywords),
            "states": copy.copy(states) or None,
            "metadata": metadata,
        }
        given = {key: value for key, value in document.items() if value is not None and value != []}
        self._build(given, Origin(include_paths=tuple(shader._include_paths)), parameters)

    def _build(self, document: dict[str, Any], origin: Origin, about: Iterable[str] = ()) -> None:
        definition = origin.submit(
            document, lambda desc: _native.create("material", "material_load", desc), about
        )
        self._attach(definition, document, origin)

    @classmethod
    def _of(cls, document: dict[str, Any], origin: Origin) -> Material:
        material = cls.__new__(cls)
        material._build(document, origin)
        return material

    @classmethod
    def _only_to_draw(cls, origin: Origin) -> Material:
        """Without its document, which is most of what loading costs."""
        material = cls.__new__(cls)
        try:
            definition = _native.create("material", "material_load", origin.desc(None))
        except InputError:
            return load_from(origin)  # which has the diagnostics
        material._instance = _native.create("instance", "instance_create", definition)
        return material

    def _attach(self, definition: _native.Handle, document: dict[str, Any], origin: Origin) -> None:
        # Instances share these three with the material that they came from.
        self._definition, self._document, self._origin = definition, document, origin.absolute()
        self._instance = _native.create("instance", "instance_create", definition)
        self._overrides: dict[str, Any] | None = None
        self._original: Material | None = None
        # For editors: its own files as they were last read or written, and its document at that time.
        self._stamps: dict[Path, tuple[int, ...]] = {}
        self._stored: dict[str, Any] | None = None

    def instance(self, /, **parameters: Any) -> Material:
        """A material that holds only its overrides, and follows later changes to the rest.

        An instance of an instance starts with a copy of its overrides.
        """
        instance = Material.__new__(Material)
        instance._attach(self._definition, self._document, self._origin)
        instance._overrides = {}
        instance._original = self  # which keeps their document up to date
        instance._set({**(self._overrides or {}), **_entries(self._shader(), parameters)}, parameters)
        return instance

    def _shader(self) -> Shader:
        return Shader._of(self._definition)

    def _resolved(self) -> dict[str, Any]:
        return dict(_native.call_for_json("instance_describe", self._instance))

    def _variant(self) -> dict[str, Any]:
        """Every state, and the keywords with those that textures turn on."""
        return dict(_native.call_for_json("instance_variant", self._instance))

    def _ancestors(self) -> list[str]:
        return list(_native.call_for_json("material_ancestors", self._definition))

    def _set(self, entries: dict[str, Any], about: Iterable[str]) -> None:
        if self._overrides is None:
            self._replace({**self._document.get("parameters", {}), **entries}, about)
        elif entries:
            self._origin.submit(
                {"parameters": entries},
                lambda desc: _native.call("instance_set_json", self._instance, desc),
                about,
            )
            self._overrides.update(entries)

    def _replace(self, entries: dict[str, Any], about: Iterable[str] = ()) -> None:
        self._rewrite({**self._document, "parameters": entries}, about)

    def _rewrite(self, document: dict[str, Any], about: Iterable[str] = ()) -> None:
        self._origin.submit(
            document, lambda desc: _native.call("material_replace", self._definition, desc), about
        )
        self._document.clear()  # in place, since instances share it
        self._document.update(document)
        self._from_files.pop(self, None)

    @classmethod
    def _reread_all(cls) -> None:
        """After a reload, so that `save` and `metadata` follow the files too. A broken edit changes nothing."""
        for each, stamp in list(cls._from_files.items()):
            if each.path and stamp_of(each.path) != stamp:
                with contextlib.suppress(InputError):
                    fresh = load_from(each._origin)
                    each._document.clear()  # in place, since instances share it
                    each._document.update(fresh._document)
                    cls._from_files[each] = cls._from_files.pop(fresh)

    @property
    def name(self) -> str:
        return str(self._resolved()["name"]) if self.path or "name" in self._document else "material"

    @property
    def path(self) -> Path | None:
        """The file that it was loaded from."""
        return self._origin.path

    @property
    def shader(self) -> str:
        """A built-in shader's name, or a file's absolute path."""
        return str(self._resolved()["shader"])

    @property
    def parameters(self) -> Mapping[str, Any]:
        """The value of every parameter now, defaults included. A texture property that has none is None."""
        values = {p.name: None if p.offset is None else p.default for p in self._shader().parameters.values()}
        given = {name: _document.from_entry(entry) for name, entry in self._resolved()["parameters"].items()}
        return MappingProxyType(values | given)

    @property
    def keywords(self) -> tuple[str, ...]:
        """Those that are on, but for the ones that textures turn on."""
        return tuple(self._resolved()["keywords"])

    @property
    def states(self) -> Mapping[str, Any]:
        """Those that the material and its parents give."""
        return MappingProxyType(self._resolved()["states"])

    @property
    def metadata(self) -> Any:
        """Free-form data, which `save` keeps. None if there is none."""
        return self._document.get("metadata")

    @metadata.setter
    def metadata(self, value: Any) -> None:
        if self._overrides is not None:
            raise UsageError("an instance has the metadata of its material; set it there")
        self._rewrite({**self._document, "metadata": value})

    def _require(self, name: str) -> None:
        shader = self._shader()
        if name not in shader.parameters:
            raise NotFoundError(
                f"{shader.name} has no parameter {name!r}; {did_you_mean(name, shader.parameters)}"
            )

    def __getitem__(self, name: str) -> Any:
        self._require(name)
        return self.parameters[name]

    def __setitem__(self, name: str, value: Any) -> None:
        self._set(_entries(self._shader(), {name: value}), [name])

    def __delitem__(self, name: str) -> None:
        """Goes back to the value underneath: the original's, the parent's or the shader's."""
        self._require(name)
        if self._overrides is None:
            self._replace(
                {key: entry for key, entry in self._document.get("parameters", {}).items() if key != name}
            )
        else:
            _native.call("instance_reset", self._instance, name)
            self._overrides.pop(name, None)

    def __iter__(self) -> Iterator[str]:
        return iter(self._shader().parameters)

    def keys(self) -> KeysView[str]:
        """The parameters' names, so that `dict(material)` works."""
        return self._shader().parameters.keys()

    def _own_document(self) -> dict[str, Any]:
        if not self._overrides:
            return dict(self._document)
        return {**self._document, "parameters": self._document.get("parameters", {}) | self._overrides}

    def save(self, path: StrPath) -> None:
        """Writes it atomically, with its parent, metadata and key order, and with paths relative to the new file.

        Textures from memory are written beside it.
        """
        path = as_path(path)
        if path.suffix.lower() != ".json":
            raise UsageError(f"a material is saved as NAME.material.json, not as {path.name}")
        ancestors = self._ancestors()
        if os.path.realpath(path) in map(os.path.realpath, ancestors):
            raise UsageError(f"{path} is an ancestor of this material, which would become its own parent")
        resolved = {**self._resolved(), "parent": ancestors[0] if ancestors else None}
        moved = not self.path or os.path.realpath(self.path.parent) != os.path.realpath(path.parent)
        _document.save(self._own_document(), resolved, path, moved=moved)
        self._stamps[path.absolute()], self._stored = stamp_of(path), self._own_document()

    def __getstate__(self) -> tuple[dict[str, Any], Origin]:
        return self._own_document(), self._origin

    def __setstate__(self, state: tuple[dict[str, Any], Origin]) -> None:
        self._build(*state)

    def _repr_png_(self) -> bytes | None:
        from ._renderer import render

        try:
            return render(self)._repr_png_()
        except DeviceError:
            return None  # Jupyter then shows the text

    def _repr_html_(self) -> str:
        from ._html import of_material

        return of_material(self)

    def __repr__(self) -> str:
        given = self._resolved()["parameters"].items()
        values = "".join(f", {name}={_document.from_entry(entry)!r}" for name, entry in given)
        return f"Material({self.shader!r}, name={self.name!r}{values})"


def _entries(shader: Shader, values: Mapping[str, Any]) -> dict[str, Any]:
    types = {name: parameter.type for name, parameter in shader.parameters.items()}
    return {name: _document.to_entry(name, value, types.get(name)) for name, value in values.items()}


def load_from(origin: Origin) -> Material:
    assert origin.path
    stamp = stamp_of(origin.path)
    with _native.reporting([]) as report:
        definition = _native.create("material", "material_load", origin.desc(report))
    try:
        document = json.loads(origin.path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"{origin.path} changed while it was being read: {error}") from None
    material = Material.__new__(Material)
    material._attach(definition, document, origin)
    material._stamps[origin.path.absolute()], material._stored = stamp, dict(document)
    Material._from_files[material] = stamp
    return material


def load(
    path: StrPath,
    *,
    root: StrPath | None = None,
    include_paths: Iterable[StrPath] = (),
    missing_texture: MissingTexture = "error",
) -> Material:
    """Loads one material file, or raises InputError with all that is wrong with it.

    Anything that `convert` takes will do too, if it holds one material.

    Its paths are tried beside it and then under `root`, which defaults to the nearest folder above that holds
    horsemat.toml. With `missing_texture="magenta"`, a texture that is absent or unreadable is drawn in magenta.

    >>> copper = hm.load("worn_copper.material.json")
    """
    origin, advice = (
        Origin.of(path, root, include_paths, missing_texture),
        f"hm.Library({os.fspath(path)!r}) opens",
    )
    if not origin.is_foreign:
        if is_folder(path):
            raise UsageError(f"{path} is a folder; {advice} all its materials")
        return load_from(origin)
    from ._convert.in_memory import list_materials

    listed, report = list_materials(origin)
    if len(listed) > 1:
        raise UsageError(f"{path} holds {len(listed)} materials; {advice} them all")
    material = listed[0].load()
    if report.errors:
        raise InputError("\n".join(map(str, report.errors)), report.diagnostics)
    for each in (each for each in report.warnings if each.code != "texture-stand-in"):
        warnings.warn(str(each), stacklevel=2)
    return material


def as_material(given: Material | StrPath) -> Material:
    if not isinstance(given, Material | str | os.PathLike):
        raise UsageError(f"expected a Material or a material file, not {given!r}")
    return given if isinstance(given, Material) else load(given)
