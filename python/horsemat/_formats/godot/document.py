"""A .tres or .tscn file: the resources that it holds, those that it names, and what to call its materials."""

from __future__ import annotations

import contextlib
import functools
import posixpath
import re

from horsemat._base.errors import InputError
from horsemat._base.image_files import IMAGE_SUFFIXES
from horsemat._base.location import Lines, Place
from horsemat._formats.import_context import ImportContext

from .project import Project, ProjectPath
from .project_file import BINARY_ADVICE, BINARY_SIGNATURES, BINARY_SUFFIXES
from .properties import MATERIAL_TYPES
from .syntax import Reference, Section, parse_sections, parse_value

_NEWEST_FORMAT = 4
_KINDS = {"ext_resource": "ExtResource", "sub_resource": "SubResource"}
_SHADER_TYPE = re.compile(r"\bshader_type\s+(\w+)")
_SUB_RESOURCE = re.compile(r'SubResource\(\s*"([^"\n]*)"')
_MAX_OWNERS = 4  # from a material to a node: a first pass, a mesh, a multimesh


class Document:
    """The file that a context is reading."""

    def __init__(self, context: ImportContext) -> None:
        self.context = context
        self.project = Project(context)
        data = context.contents()
        if data.startswith(BINARY_SIGNATURES):
            raise context.error("horsemat does not read Godot's binary resources", BINARY_ADVICE)
        self._lines = Lines(context.text(data))
        self._sections = parse_sections(self._lines, context)
        self._check_outline()
        self._declared = {
            Reference(_KINDS[each.tag], each.attribute("id")): each
            for each in self._sections
            if each.tag in _KINDS
        }

    def _check_outline(self) -> None:
        if not self._sections or self._sections[0].tag not in ("gd_resource", "gd_scene"):
            raise self.context.error("a Godot file starts with [gd_resource or [gd_scene", line=1)
        head = self._sections[0]
        version = parse_value(head.attribute("format"))
        if isinstance(version, float) and version > _NEWEST_FORMAT:
            message = f"this is format {version:g}, and horsemat reads up to {_NEWEST_FORMAT}"
            raise self.context.error(message, code="unsupported-version", **self.place(head, "format"))
        if head.tag == "gd_resource" and self._sections[-1].tag != "resource":
            raise self.context.error(
                "it ends before its [resource] section", **self.place(self._sections[-1])
            )

    def place(self, section: Section, key: str = "") -> Place:
        """Find a section's property or attribute, or else its heading."""
        entry = section.properties.get(key) or section.attributes.get(key)
        return self._lines.place(entry.offset if entry else section.offset)

    def type_of(self, section: Section) -> str:
        return (self._sections[0] if section.tag == "resource" else section).attribute("type")

    def resources(self, *types: str) -> list[Section]:
        """List the resources of these types that the file itself holds."""
        held = (each for each in self._sections if each.tag in ("resource", "sub_resource"))
        return [each for each in held if self.type_of(each) in types]

    def target(self, section: Section, key: str) -> Section | None:
        """Return the section that a property refers to, and raise if the file has no such section."""
        reference = section.get(key)
        if not isinstance(reference, Reference):
            return None
        if reference not in self._declared:
            message = f'{key} refers to the {reference.kind} "{reference.id[:80]}", which is not declared'
            raise self.context.error(message, **self.place(section, key))
        return self._declared[reference]

    def path_of(self, external: Section) -> ProjectPath:
        return self.project.locate(external.attribute("path"), external.attribute("uid"))

    def is_image(self, resource: Section) -> bool:
        """Tell an image file from a texture that the engine makes, such as noise, a gradient or an SVG."""
        suffix = posixpath.splitext(resource.attribute("path"))[1].lower()
        return resource.tag == "ext_resource" and (not suffix or suffix in IMAGE_SUFFIXES)

    def images(self) -> list[Section]:
        """List the image files that it names, whether for materials or for anything else."""
        return [
            each for each in self._sections if "Texture" in each.attribute("type") and self.is_image(each)
        ]

    def describe(self, resource: Section) -> str:
        """Word a resource for a message: by its path, or else by its type and its name."""
        if resource.tag == "ext_resource":
            return f'"{resource.attribute("path") or resource.attribute("uid")}"'
        return f'the {self.type_of(resource)} "{self.name_of(resource)}"'

    @functools.cached_property
    def _owners(self) -> dict[str, tuple[Section, str]]:
        """Map the id of each sub-resource to the first section and property that use it."""
        owners: dict[str, tuple[Section, str]] = {}
        for section in self._sections:
            for key, entry in section.properties.items():
                for used in _SUB_RESOURCE.findall(entry.text):
                    owners.setdefault(used, (section, key))
        return owners

    def name_of(self, resource: Section) -> str:
        """Return a resource's own name, or else that of its file, or of the node or the mesh that uses it."""
        section, suffix = resource, ""
        for _ in range(_MAX_OWNERS):
            name = section.attribute("name") if section.tag == "node" else section.get("resource_name")
            if name and isinstance(name, str):
                return name + suffix
            if section.tag == "resource":
                return self.context.path.stem + suffix
            if section.attribute("id") not in self._owners:
                break
            section, key = self._owners[section.attribute("id")]
            suffix = f"_{key}{suffix}" if key == "next_pass" else suffix
        return resource.attribute("id")

    def _is_for_3d(self, shader: Section) -> bool:
        """Tell a surface's shader from one for 2D, particles, fog or the sky. One that cannot be read may be."""
        code = shader.get("code")
        if shader.tag == "ext_resource" and (file := self.project.existing(self.path_of(shader))):
            with contextlib.suppress(InputError):
                code = self.context.contents(file, first=1 << 16).decode(errors="replace")
        found = _SHADER_TYPE.search(code) if isinstance(code, str) else None
        return not found or found[1] == "spatial"

    def unread_materials(self) -> list[tuple[Section, str]]:
        """List the 3D materials of other types than MATERIAL_TYPES, each with the reason why it is not read."""
        reason = "it is from Godot 3, so open and save it in Godot 4"
        found = [(each, reason) for each in self.resources("SpatialMaterial")]
        for material in self.resources("ShaderMaterial"):
            shader = self.target(material, "shader")
            if shader and self._is_for_3d(shader):
                found.append((material, f"it has a custom shader, {self.describe(shader)}"))
        return found

    def binary_materials(self) -> list[Section]:
        """List the references to materials that are saved in Godot's binary format."""
        return [
            each
            for each in self._sections
            if each.tag == "ext_resource"
            and each.attribute("type") in ("Material", *MATERIAL_TYPES)
            and each.attribute("path").lower().endswith(BINARY_SUFFIXES)
        ]

    def materials(self) -> list[Section]:
        return self.resources(*MATERIAL_TYPES)
