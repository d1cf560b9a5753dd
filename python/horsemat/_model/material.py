"""Materials, and their instances."""

from __future__ import annotations

import copy
import functools
import os
from collections.abc import Iterable, Iterator, Mapping, MutableMapping
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType
from typing import Any

from horsemat import _native
from horsemat._base.diagnostic import Diagnostic
from horsemat._base.errors import InputError, NotFoundError, UsageError, did_you_mean
from horsemat._base.files import StrPath, absolute, as_list, as_path, display_path, file_stamp

from .binding import TextureBinding
from .definition import Definition, submit_document, warn_about_parameters
from .document import Document, document_text, parameter_entry, save_document
from .generated import GeneratedShader, generated_shader, store_shader
from .handle import MaterialHandle
from .image import Image, image_hash
from .load_options import LoadOptions
from .resolved import ParameterValue, ResolvedMaterial
from .shader import Shader, include_paths_of, info_of
from .shader_info import Parameter, ShaderInfo
from .texture import texture_from_binding


class Material(MutableMapping[str, Any]):
    """A shader together with values for its parameters.

    A material is a mutable mapping from the name of each shader parameter to its current value. Deleting a parameter
    restores the value that it had overridden. Jupyter displays a material as a thumbnail.

    Two materials are equal if their shaders, values, keywords, states and metadata are equal.

    Args:
        shader: The name of a built-in shader, the path of a `.matershader` file, or a `Shader`.
        name: The material's name, which `save` writes to the file.
        keywords: The shader keywords to turn on. A texture turns on its own keyword automatically.
        states: Render states, such as `{"blend_mode": "alpha"}`.
        metadata: Any data that JSON can hold. `save` keeps it.
        **parameters: Values for the shader's parameters. A colour is 3 or 4 linear numbers, or sRGB `"#rrggbb"`. A
            texture is a `Texture`, a path, an array or an image. A matrix is 4 rows of 4 numbers.

    Raises:
        UsageError: A parameter, keyword or state is unknown, or has an invalid value.
        InputError: The shader cannot be loaded.

    Example:
        ```python
        import horsemat as hm

        gold = hm.Material("PBR", albedo=(1.0, 0.77, 0.34), metallic=1, roughness=0.3)
        gold["roughness"] = 0.2
        gold.states["cull_mode"] = "none"
        gold.save("gold.material.json")
        ```
    """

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
        info = info_of(shader)
        document = {
            "name": name,
            "shader": info.reference if info.is_built_in else Path(info.reference),
            "parameters": _parameter_entries(info, parameters),
            "keywords": as_list(keywords) or None,
            "states": (dict(states) if isinstance(states, Mapping) else states) or None,
            "metadata": metadata,
        }
        document = {key: value for key, value in document.items() if value is not None}
        found: list[Diagnostic] = []
        options = LoadOptions(include_paths=include_paths_of(shader))
        self._attach(Definition.from_document(document, options, found))
        warn_about_parameters(found, parameters)

    def _attach(self, definition: Definition, overrides: Document | None = None) -> None:
        self._definition = definition
        self._handle = MaterialHandle(definition.handle)
        self._overrides = overrides  # None unless it is an instance

    def instance(self, /, **parameters: Any) -> Material:
        """Make an instance: a material that overrides some parameters, and follows this material for the rest.

        Later changes to this material show in the instance. An instance made from another instance starts with a copy
        of that instance's overrides.

        Args:
            **parameters: The values to override.

        Example:
            ```python
            import horsemat as hm

            base = hm.Material("PBR", roughness=0.3)
            rough = base.instance(roughness=0.8)
            base["metallic"] = 1
            assert (rough["roughness"], rough["metallic"]) == (0.8, 1)
            ```
        """
        instance = Material.__new__(Material)
        instance._attach(self._definition, {})
        instance._set_entries(
            {**(self._overrides or {}), **_parameter_entries(self._handle.shader(), parameters)}, parameters
        )
        return instance

    def copy(self) -> Material:
        """Make an independent material with the same values.

        The first `save` of the copy needs a path, so that it cannot overwrite the original's file by accident.
        """
        return material_from_document(copy.deepcopy(document_of(self)), self._definition.options)

    __copy__ = copy

    # ---- Parameters

    def __getitem__(self, name: str) -> Any:
        shader, given = self._handle.parameters()
        if name not in shader.parameters:
            raise NotFoundError(
                f"{shader.name} has no parameter {name!r}; {did_you_mean(name, shader.parameters)}"
            )
        return _public_value(shader.parameters[name], given.get(name))

    def __setitem__(self, name: str, value: Any) -> None:
        self.update({name: value})

    def __delitem__(self, name: str) -> None:
        """Remove a parameter's value, so that it comes from the base material, the parent or the shader's default."""
        self[name]  # raises for an unknown name
        self._reset([name])

    def __contains__(self, name: object) -> bool:
        return name in self._handle.parameters()[0].parameters

    def __iter__(self) -> Iterator[str]:
        return iter(self._handle.parameters()[0].parameters)

    def __len__(self) -> int:
        return len(self._handle.parameters()[0].parameters)

    def __bool__(self) -> bool:
        return True  # even if its shader has no parameters

    def update(self, other: Any = (), /, **parameters: Any) -> None:
        """Set several parameters at once. If any value is invalid, nothing changes.

        Args:
            other: A mapping from parameter names to values, or pairs of them.
            **parameters: More values, by name.

        Raises:
            UsageError: A parameter is unknown, or has an invalid value.
        """
        values = dict(other, **parameters)
        entries = _parameter_entries(self._handle.shader(), values)
        self._set_entries(entries, values)
        self._reset(values.keys() - entries.keys())

    def clear(self) -> None:
        """Remove every value that this material sets itself. Inherited values and defaults remain."""
        self._reset(self._own_entries())

    def popitem(self) -> tuple[str, Any]:
        """Remove the value that was added to this material last.

        Returns:
            The parameter's name, and the value that it had.

        Raises:
            NotFoundError: The material sets no parameter itself.
        """
        for name in reversed(self._own_entries()):
            return name, self.pop(name)
        raise NotFoundError("this material sets no parameter itself")

    @property
    def parameters(self) -> Mapping[str, Any]:
        """A read-only snapshot of every parameter's value, defaults included. An unset texture property is None."""
        shader, given = self._handle.parameters()
        return MappingProxyType(
            {name: _public_value(each, given.get(name)) for name, each in shader.parameters.items()}
        )

    def _own_entries(self) -> Document:
        return self._definition.document.get("parameters", {}) if self._overrides is None else self._overrides

    def _set_entries(self, entries: Document, changed: Iterable[str]) -> None:
        if not entries:
            return
        if self._overrides is None:
            self._definition.replace(
                {**self._definition.document, "parameters": self._own_entries() | entries}, changed
            )
            return
        found: list[Diagnostic] = []
        call = functools.partial(_native.call, "instance_set_json", self._handle.instance)
        submit_document({"parameters": entries}, self._definition.options, call, found)
        self._overrides |= entries
        warn_about_parameters(found, changed)

    def _reset(self, names: Iterable[str]) -> None:
        own = self._own_entries()
        names = own.keys() & names
        if self._overrides is not None:
            for name in names:
                _native.call("instance_reset", self._handle.instance, name)
                del own[name]
        elif names:
            self._set_key("parameters", {name: entry for name, entry in own.items() if name not in names})

    # ---- The rest of the document

    def _set_key(self, key: str, value: Any) -> None:
        if self._overrides is not None:
            raise UsageError(f"an instance shares the {key} of its material; set them there, or on a copy()")
        document = {**self._definition.document, key: value}
        if value is None:
            del document[key]
        self._definition.replace(document)

    @property
    def name(self) -> str:
        """The material's name. It defaults to the file's name without `.material.json`, or else to `"material"`."""
        return self._handle.name() if _is_named(self) else "material"

    @property
    def path(self) -> Path | None:
        """The material file that it was loaded from, or None."""
        return self._definition.options.path

    @property
    def shader(self) -> str:
        """The name of the built-in shader, or the absolute path of the shader file."""
        return self._handle.shader().reference

    @property
    def keywords(self) -> tuple[str, ...]:
        """The keywords that the material lists. Assign a list to change them.

        Keywords that a value or a texture turns on automatically are not included. `variant` gives those too.
        """
        return self._handle.keywords()[1]

    @keywords.setter
    def keywords(self, names: Iterable[str]) -> None:
        self._set_key("keywords", as_list(names))

    @property
    def states(self) -> MutableMapping[str, Any]:
        """The render states that the material and its parents set, as a mutable mapping.

        Set or delete one state by its key, or assign a mapping to replace all of the material's own states.
        """
        return _States(self)

    @states.setter
    def states(self, states: Mapping[str, Any] | None) -> None:
        self._set_key("states", (dict(states) if isinstance(states, Mapping) else states) or None)

    @property
    def metadata(self) -> Any:
        """Free-form JSON data, which `save` keeps. If there is none, this is an empty dict that you can add to."""
        return self._definition.metadata

    @metadata.setter
    def metadata(self, value: Any) -> None:
        self._set_key("metadata", value)

    # ---- For custom renderers

    def pack(self) -> bytes:
        """Return the bytes of the material's uniform block, in the std140 layout that `Shader.reflection` describes."""
        return self._handle.pack()

    def variant(self) -> dict[str, Any]:
        """Return the settings that select the material's pipeline in a renderer of your own.

        Returns:
            A dict that has the enabled `"keywords"` and every render state.
        """
        return dict(_native.call_for_json("instance_variant", self._handle.instance))

    # ---- Files

    def save(self, path: StrPath | None = None) -> None:
        """Write the material to a file, atomically.

        The parent, the metadata and the order of keys are kept. Paths are rewritten relative to the new file.
        Textures that exist only in memory, and a generated shader, are written beside it.

        Args:
            path: The file to write, named `NAME.material.json`. The default is the file that the material was loaded
                from, or else the one that it was last saved to.

        Raises:
            UsageError: There is no default path, or `path` is not a JSON file, or is one of the material's ancestors.
            InputError: The file cannot be written, or no path is given and something else has changed the file.
        """
        path = self._default_save_path() if path is None else as_path(path)
        if path.suffix.lower() != ".json":
            raise UsageError(f"a material is saved as NAME.material.json, not as {path.name}")
        document = document_of(self)
        if document.get("metadata"):  # validate it, since changes made in place were not checked
            Material("Unlit", metadata=document["metadata"])
        resolved = resolve_material(self)
        if os.path.realpath(path) in map(os.path.realpath, resolved.ancestors):
            raise UsageError(f"{path} is an ancestor of this material, which would become its own parent")
        is_moved = not self.path or os.path.realpath(self.path.parent) != os.path.realpath(path.parent)
        save_document(document, resolved, path, is_moved=is_moved)
        if self._overrides is None:
            self._definition.mark_stored(path, file_stamp(path))

    def _default_save_path(self) -> Path:
        """Return the file that `save` writes by default, or raise if there is none or it has changed on disk."""
        stored = self._definition.stored if self._overrides is None else {}
        if not stored:
            raise UsageError("this material has no file of its own; give save() a path")
        path = self.path if self.path in stored else next(reversed(stored))
        assert path
        if file_stamp(path) not in ((), stored[path].stamp):
            raise InputError(f"{path} has changed since it was read; give save() its path to overwrite it")
        return path

    # ---- Python's protocols

    def __eq__(self, other: object) -> bool:
        """Compare shaders, values, keywords, states and metadata. Names and parents are ignored."""
        if isinstance(other, Material):
            return self is other or _comparable(self) == _comparable(other)
        return super().__eq__(other)

    def __getstate__(self) -> tuple[Document, LoadOptions, GeneratedShader | None]:
        return document_of(self), self._definition.options, generated_shader(self.shader)

    def __setstate__(self, state: tuple[Document, LoadOptions, GeneratedShader | None]) -> None:
        document, options, generated = state
        if generated:
            document = {**document, "shader": store_shader(*generated)}
        self._attach(Definition.from_document(document, options, []))

    def _repr_png_(self) -> bytes | None:
        from horsemat._ui.html import material_png

        return material_png(self)

    def _repr_html_(self) -> str:
        from horsemat._ui.html import material_html

        return material_html(self)

    def __repr__(self) -> str:
        values = "".join(f", {name}={self[name]!r}" for name in self._handle.parameters()[1])
        return f"Material({self.shader!r}, name={self.name!r}{values})"


class _States(MutableMapping[str, Any]):
    """A live view of a material's render states. Deleting a state restores the parent's or the shader's value."""

    def __init__(self, material: Material) -> None:
        self._material = material

    def _given(self) -> dict[str, Any]:
        return self._material._handle.states()[1]

    def _own(self) -> dict[str, Any]:
        return dict(self._material._definition.document.get("states", {}))

    def __getitem__(self, name: str) -> Any:
        return self._given()[name]

    def __setitem__(self, name: str, value: Any) -> None:
        self._material.states = self._own() | {name: value}

    def __delitem__(self, name: str) -> None:
        own = self._own()
        if name not in own:
            raise NotFoundError(f"this material does not set {name!r} itself")
        del own[name]
        self._material.states = own

    def clear(self) -> None:
        self._material.states = {}

    def __or__(self, other: Mapping[str, Any]) -> dict[str, Any]:
        return {**self, **other}

    def __iter__(self) -> Iterator[str]:
        return iter(self._given())

    def __len__(self) -> int:
        return len(self._given())

    def __repr__(self) -> str:
        return repr(self._given())


def _parameter_entries(shader: ShaderInfo, values: Mapping[str, Any]) -> Document:
    """Convert Python values to entries of a document's "parameters". None for a texture property is left out."""
    entries = {}
    for name, value in values.items():
        parameter = shader.parameters.get(name)
        if parameter is None:  # a placeholder, so that the C library reports the unknown name
            entries[name] = {"type": "scalar", "value": 0}
        elif value is not None or not parameter.is_texture:
            entries[name] = parameter_entry(parameter, value)
    return entries


def _is_named(material: Material) -> bool:
    return material.path is not None or "name" in material._definition.document


def _public_value(parameter: Parameter, value: ParameterValue | None) -> Any:
    if isinstance(value, TextureBinding):
        return texture_from_binding(value)
    return parameter.default if value is None and not parameter.is_texture else value


def _comparable(material: Material) -> tuple[Any, ...]:
    """Return the values that `==` compares. An image in memory is represented by a hash of its contents."""

    def by_contents(value: ParameterValue) -> Any:
        if not isinstance(value, TextureBinding):
            return value
        layers = [image_hash(each) if isinstance(each, Image) else absolute(each) for each in value.layers]
        return layers, value.options()

    resolved = resolve_material(material)
    values = [by_contents(resolved[name]) for name in resolved.shader.parameters]
    return resolved.shader.reference, values, resolved.keywords, resolved.states, material.metadata


# ---- For the rest of the package


def _from_definition(definition: Definition) -> Material:
    material = Material.__new__(Material)
    material._attach(definition)
    return material


def material_from_document(document: Document, options: LoadOptions) -> Material:
    return _from_definition(Definition.from_document(document, options, []))


def material_from_file(options: LoadOptions) -> Material:
    """Load the material file at `options.path`."""
    return _from_definition(Definition.from_file(options))


def definition_of(material: Material) -> Definition:
    return material._definition


def handle_of(material: Material) -> MaterialHandle:
    return material._handle


def is_instance(material: Material) -> bool:
    return material._overrides is not None


def document_of(material: Material) -> Document:
    """Return the document that a material would save: its definition's, with an instance's overrides."""
    document = dict(material._definition.document)
    if material._overrides:
        document["parameters"] = document.get("parameters", {}) | material._overrides
    return document


def resolve_material(material: Material, file: str | None = None) -> ResolvedMaterial:
    """Take a snapshot of a material. `file` is its name in messages.

    A material that differs from its file, or has none, gets no line numbers for its own values.
    """
    is_on_disk = material.path and not material._overrides and not material._definition.is_edited
    file = file or (display_path(material.path) if material.path else f"<{material.name}>")
    resolved = material._handle.resolve(file, None if is_on_disk else document_text(document_of(material)))
    return resolved if _is_named(material) else replace(resolved, name=material.name)
