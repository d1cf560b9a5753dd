"""Material files. A converted one stands alone: its parents are folded in, and its shader is copied."""

from __future__ import annotations

import os
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from ... import _document
from ..._files import absolute
from ..._material import load_from
from ..._origin import Origin
from ..._resolved import Resolved, map_of
from ..bake import pack, pack_normal, single
from ..bundle import Writing
from ..engine import Use
from ..names import safe
from ..options import Options
from ..picture import Picture
from ..reading import Note, Pending, Reading
from ..surface import Surface
from ..value import Placement, Tap, Value, as_normal, tidy

Entry: TypeAlias = dict[str, Any]
Refer: TypeAlias = Callable[[Picture, Use], Any]
"""Gives what an entry holds for a picture."""

_NO_LIMIT = 1e30
_ORM = ("ao", "roughness", "metallic")


def value_of(entry: Entry, facts: dict[str, Any], find: Callable[[str], Picture]) -> Value:
    """A colour comes with its alpha."""
    if entry["type"] != "texture":
        return Value(*(entry["value"] if isinstance(entry["value"], list) else [entry["value"]]))
    map_ = map_of(entry, facts)
    options = {**map_.options, **map_.options["transform"]}
    given: Entry = {key: options[key] for key in Placement.__dataclass_fields__}
    given |= {key: tuple(given[key]) for key in ("offset", "scale", "wrap")}
    placement = Placement(**given)
    texel = Value.texel(find(map_.file), options["srgb"], placement)
    if options["channel"] or map_.type == "Float":
        texel = Value(texel["rgba".index(options["channel"] or "r")].widened(3), 1)
    if options["invert"]:
        texel = Value(1 - texel[:3], texel[3])
    if map_.is_normal:
        return as_normal(texel, options["factor"], options["convention"] == "directx")
    if map_.type != "Float":
        return texel * Value(*options["factor"])
    factor = float(options["factor"])
    return (texel[0] - 1) * factor + 1 if map_.name == "ao" else texel[0] * factor


def set_entries(surface: Surface, entries: dict[str, Entry], find: Callable[[str], Picture]) -> None:
    alpha = Value(1)
    for name, entry in entries.items():
        if surface.width(name):
            surface[name] = value = value_of(entry, surface.facts[name], find)
            alpha = value[3] if name == "albedo" and len(value) == 4 and surface.is_built_in else alpha
        elif entry["type"] == "texture":
            files = entry["value"]
            pictures = list(map(find, files)) if isinstance(files, list) else find(files)
            surface.entries[name] = {**entry, "value": pictures}
        else:
            surface.entries[name] = entry
    if alpha != Value(1) and surface.blend_mode != "opaque":
        tap = alpha.channels[0]
        is_solid = isinstance(tap, Tap) and not tap.picture.is_absent and not tap.picture.has_alpha
        surface["opacity"] *= tap.scale if isinstance(tap, Tap) and is_solid else alpha


def read(reading: Reading, origin: Origin) -> Iterator[Pending]:
    resolved = Resolved(load_from(replace(origin, missing_texture="magenta")))
    given = resolved.document

    def build() -> Surface:
        surface = Surface(resolved.shader, states=given["states"], keywords=given["keywords"])
        surface.metadata = resolved.material.metadata
        set_entries(surface, given["parameters"], reading.picture)
        return surface

    reading.used.update(resolved.ancestors)
    yield Pending(given["name"], build)


def _texture(reference: Any, placement: Placement, **options: Any) -> Entry:
    wrap_u, wrap_v = placement.wrap
    options |= {
        "uv_set": placement.uv_set,
        "transform": placement.transform,
        "wrap": wrap_u if wrap_u == wrap_v else [wrap_u, wrap_v],
        "filter": placement.filter,
        "anisotropy": placement.anisotropy,
    }
    defaults = {"uv_set": 0, "transform": {}, "wrap": "repeat", "filter": "linear", "anisotropy": 1}
    defaults |= {"factor": 1, "invert": False, "convention": "opengl"}
    changed = {key: each for key, each in options.items() if each is not None and each != defaults.get(key)}
    return {"type": "texture", "value": reference, **changed}


def _upright(value: Value) -> tuple[Value, bool]:
    """Undoes f * (1 - texel), if all its colours are that."""
    colors = [each for each in value.channels[:3] if each != 0]
    if colors and all(
        isinstance(each, Tap) and each.bias and tidy(each.bias + each.scale) == 0 for each in colors
    ):
        turned = (replace(c, scale=c.bias, bias=0) if isinstance(c, Tap) else c for c in value.channels[:3])
        return Value(*turned, value[3:]), True
    return value, False


class Entries:
    """Makes a material file's entries from a surface's values."""

    def __init__(self, surface: Surface, refer: Refer, options: Options, note: Note) -> None:
        self._surface, self._refer, self._options, self._note = surface, refer, options, note

    def _normal(self, name: str, value: Value) -> Entry:
        packed = pack_normal(value, name, self._note, convention=self._options.normals)
        reference = self._refer(packed.picture, Use(is_normal=True))
        convention = "directx" if packed.is_directx else "opengl"
        return _texture(reference, packed.placement, factor=packed.factors[0], convention=convention)

    def _number(self, name: str, value: Value) -> Entry:
        def options_for(tap: Tap) -> dict[str, Any] | None:
            if name == "ao":
                fits = tidy(tap.bias + max(tap.scale, 0)) == 1
                return {"invert": tap.scale < 0, "factor": tidy(abs(tap.scale))} if fits else None
            upright, invert = _upright(Value(tap))
            return (
                None
                if tidy(upright.taps[0].bias)
                else {"invert": invert, "factor": tidy(upright.taps[0].scale)}
            )

        def accepts(tap: Tap) -> bool:
            is_packed = self._options.channels == "separate" and (tap.channel or not tap.picture.is_grey)
            return options_for(tap) is not None and (tap.picture.is_absent or not is_packed)

        tap = single(value, name, self._note, accepts, 0 if name == "ao" else _NO_LIMIT)
        reference = self._refer(tap.picture, Use(frozenset([tap.channel]), tap.srgb))
        channel = "rgba"[tap.channel] if tap.channel else None
        return _texture(
            reference, tap.placement, channel=channel, **self._space(name, tap.srgb), **options_for(tap) or {}
        )

    def _space(self, name: str, srgb: bool) -> dict[str, Any]:
        return {} if srgb == self._surface.facts[name]["srgb"] else {"srgb": srgb}

    def _color(self, name: str, given: Value) -> Entry:
        value, invert = _upright(given)
        first, colors = value.taps[0], [each for each in value.channels[:3] if each != 0]
        is_plain = all(isinstance(each, Tap) for each in colors)
        srgb = first.srgb if is_plain else self._surface.facts[name]["srgb"]
        greys = (isinstance(c, Tap) and c == replace(first, scale=c.scale, bias=0) for c in colors)
        if len(colors) > 1 and all(greys) and not value[3:].taps:
            picture, placement, channel = first.picture, first.placement, "rgba"[first.channel]
            factors = [tidy(each.scale if isinstance(each, Tap) else each) for each in value.channels]  # type: ignore[arg-type]
            use = Use(frozenset([first.channel]), srgb)
        else:
            ceiling = 1 if self._surface.facts[name].get("hdr") is False else _NO_LIMIT
            ceiling = max([ceiling, *(each.scale for each in colors if isinstance(each, Tap))])
            packed = pack([*value.channels, None][: max(len(value), 3)], srgb, name, self._note, ceiling)
            picture, placement, channel, factors = packed.picture, packed.placement, None, packed.factors
            use = Use(frozenset(range(len(value))), srgb, is_cutout=name == "albedo" and bool(value[3:].taps))
        factors = factors[
            : 3 if factors[3:] == [1] and self._surface.facts[name]["type"] == "Color" else len(value)
        ]
        factor = None if set(factors) == {1} else factors
        options = {"factor": factor, "channel": channel, "invert": invert, **self._space(name, srgb)}
        return _texture(self._refer(picture, use), placement, **options)

    def of(self, name: str, value: Value) -> Entry:
        facts = self._surface.facts[name]
        if not value.taps:
            return _document.to_entry(
                name, value.numbers if len(value) > 1 else value.numbers[0], facts["type"]
            )
        if facts["normal"]:
            return self._normal(name, value)
        return self._number(name, value) if len(value) == 1 else self._color(name, value)

    def _as_it_is(self, name: str, entry: Entry) -> Entry:
        if entry["type"] != "texture":
            return entry
        facts, given = self._surface.facts[name], entry["value"]
        use = Use(frozenset(range(4)), entry.get("srgb", facts["srgb"]), facts["normal"])
        files = (
            [self._refer(each, use) for each in given] if isinstance(given, list) else self._refer(given, use)
        )
        return {**entry, "value": files}

    def _pack_orm(self, values: dict[str, Value]) -> None:
        """Constants go in too, so that an engine can read all three. A map that lies otherwise stays apart."""
        taps = Value(*(self._surface[name] for name in reversed(_ORM))).taps
        if not taps or any(tap.picture.is_absent for tap in taps):
            return
        fitting = [
            n for n in _ORM if all(tap.placement == taps[0].placement for tap in self._surface[n].taps)
        ]
        if any(self._surface[name].taps for name in fitting):
            channels = [self._surface[name].channels[0] if name in fitting else None for name in _ORM]
            packed = pack(channels, False, "orm", self._note, 0)
            texel = Value.texel(packed.picture, False, packed.placement)
            values |= {name: texel[_ORM.index(name)] for name in fitting if self._surface[name].taps}

    def all(self) -> dict[str, Entry]:
        surface, values = self._surface, dict(self._surface.values)
        if self._options.channels == "orm" and surface.kind == "PBR":
            self._pack_orm(values)
        if (
            surface.is_built_in
            and surface.blend_mode != "opaque"
            and (taps := values.get("albedo", Value()).taps)
        ):
            # The albedo's alpha counts as opacity, whether or not the source meant it to.
            alpha, opacity = (
                replace(taps[0], channel=3, srgb=False, scale=1, bias=0),
                surface["opacity"].channels[0],
            )
            is_alpha = isinstance(opacity, Tap) and opacity == replace(alpha, scale=opacity.scale)
            values["albedo"] = Value(values["albedo"], alpha if is_alpha else 1)
            if isinstance(opacity, Tap) and is_alpha:
                values["opacity"] = Value(opacity.scale)
                if opacity.scale == 1:
                    del values["opacity"]
        entries = {name: self.of(name, value) for name, value in values.items()}
        entries |= {name: self._as_it_is(name, entry) for name, entry in surface.entries.items()}
        return {name: entries[name] for name in surface.facts if name in entries}


def document_of(surface: Surface, refer: Refer, options: Options, note: Note) -> dict[str, Any]:
    document = {
        "name": surface.name,
        "shader": surface.kind,
        "parameters": Entries(surface, refer, options, note).all(),
        "keywords": surface.keywords,
        "states": surface.states,
    }
    given = {key: value for key, value in document.items() if value}
    return given if surface.metadata is None else {**given, "metadata": surface.metadata}


def _copy_shader(surface: Surface, writing: Writing) -> str:
    """With what it includes, laid out as they are. The folder is named for their contents, so that none clash."""
    listed = (surface.kind, *surface.shader._facts["includes"])
    files = {Path(absolute(each)): Path(each).read_bytes() for each in listed if Path(each).is_absolute()}
    top = os.path.commonpath([each.parent for each in files])
    folder = f"shaders/{safe(surface.shader.name)}-{zlib.crc32(b''.join(files.values())):08x}"
    copies = [
        writing.file(f"{folder}/{each.relative_to(top).as_posix()}", text) for each, text in files.items()
    ]
    return copies[0]


def write(surface: Surface, writing: Writing) -> bytes:
    document = document_of(surface, writing.picture, writing.options, writing.note)
    if not surface.is_built_in:
        document["shader"] = _copy_shader(surface, writing)
    return _document.pretty(document).encode(errors="surrogateescape")
