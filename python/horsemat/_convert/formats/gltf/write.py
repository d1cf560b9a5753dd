"""From a surface to a glTF file. What glTF has no place for goes to extras.horsemat, which the reader knows."""

from __future__ import annotations

import math
import struct
from typing import Any
from urllib.parse import quote

from ...._document import pretty
from ...bake import pack, pack_normal, single
from ...bundle import Writing
from ...engine import Use
from ...names import Names, safe
from ...picture import Picture
from ...surface import Surface, as_standard
from ...value import Channel, Placement, Tap, Value, taps_of, tidy
from .. import native
from . import slots
from .sphere import sphere

_WRAP_CODES = {name: code for code, name in slots.WRAPS.items()}
_ALPHA_MODES = {mode: name for name, mode in slots.BLEND_MODES.items()}


def _index_in(items: list[Any], item: Any) -> int:
    if item not in items:
        items.append(item)
    return items.index(item)


class _Builder:
    def __init__(self, surface: Surface, writing: Writing) -> None:
        self.surface, self.writing = surface, writing
        self.material: dict[str, Any] = {"name": surface.name}
        self.lists: dict[str, list[Any]] = {"textures": [], "samplers": []}
        self.extensions: set[str] = set()
        self.held: set[str] = set()
        self.images: dict[Picture, tuple[str, Use]] = {}
        self._image_names = Names()

    def owner(self, path: tuple[str, ...]) -> dict[str, Any]:
        members = self.material
        for key in path:
            members = members.setdefault(key, {})
        self.extensions.update(path[1:])
        return members

    def image_name(self, picture: Picture, use: Use) -> str:
        name, known = self.images.get(picture) or (self._image_names.claim(safe(picture.stem, "image")), use)
        self.images[picture] = name, known | use
        return name

    def texture(self, picture: Picture, placement: Placement, use: Use) -> dict[str, Any]:
        self.image_name(picture, use)
        is_smooth = placement.filter == "linear"
        sampler = {
            "magFilter": slots.LINEAR if is_smooth else slots.NEAREST,
            "minFilter": slots.LINEAR_MIPMAP_LINEAR if is_smooth else slots.NEAREST_MIPMAP_NEAREST,
            "wrapS": _WRAP_CODES[placement.wrap[0]],
            "wrapT": _WRAP_CODES[placement.wrap[1]],
        }
        texture = {
            "source": list(self.images).index(picture),
            "sampler": _index_in(self.lists["samplers"], sampler),
        }
        info: dict[str, Any] = {"index": _index_in(self.lists["textures"], texture)}
        if placement.uv_set:
            info["texCoord"] = placement.uv_set
        if placement.transform:
            info["extensions"] = {"KHR_texture_transform": placement.transform}
            self.extensions.add("KHR_texture_transform")
        return info

    def factors(
        self, path: tuple[str, ...], key: str, channels: list[Channel | None], srgb: bool, ceiling: float = 1
    ) -> list[float]:
        """Adds the texture, if one is needed, and returns what multiplies each channel."""
        if not taps_of(channels):
            return Value(*(1 if each is None else each for each in channels)).clamped(0, ceiling).numbers
        packed = pack(channels, srgb, key.removesuffix("Texture"), self.writing.note, ceiling)
        read = frozenset(index for index, each in enumerate(channels) if each is not None)
        use = Use(read, srgb, is_cutout=key == "baseColorTexture" and 3 in read)
        self.owner(path)[key] = self.texture(packed.picture, packed.placement, use)
        return packed.factors

    def add_base(self) -> None:
        surface, mode = self.surface, self.surface.blend_mode
        alpha = None if mode == "opaque" else surface["opacity"].channels[0]
        factors = self.factors(slots.CORE, "baseColorTexture", [*surface["albedo"].channels, alpha], True)
        self.owner(slots.CORE)["baseColorFactor"] = factors
        if mode != "opaque":
            self.material["alphaMode"] = _ALPHA_MODES.get(mode, "BLEND")
            self.held |= {"opacity", "blend_mode"} if mode in _ALPHA_MODES else {"opacity"}
        if mode == "mask" and not surface["alpha_cutoff"].taps:
            self.material["alphaCutoff"] = surface["alpha_cutoff"].numbers[0]
            self.held.add("alpha_cutoff")
        if surface.states.get("cull_mode") == "none":
            self.material["doubleSided"] = True
            self.held.add("cull_mode")
        self.held.add("albedo")

    def add_slot(self, slot: slots.Slot) -> None:
        values = {part: self.surface[part.parameter] for part in slot.parts}
        if slot.owner != slots.CORE and not any(part.parameter in self.surface.values for part in values):
            return
        channels: list[Channel | None] = [None] * 4
        is_mapped = any(value.taps for value in values.values())
        for part, value in values.items():
            for index, channel in zip(part.indices, value.channels, strict=True):
                channels[index] = channel if part.factor or is_mapped else None
        # A part with no factor needs its whole value in the texels.
        bare = [channels[index] for part in values if not part.factor for index in part.indices]
        needs_baking = is_mapped and not all(isinstance(each, Tap) and each.scale == 1 for each in bare)
        ceiling = 0 if needs_baking else max(part.ceiling for part in values)
        factors = self.factors(slot.owner, slot.texture, channels, slot.srgb, ceiling)
        for part in values:
            if part.factor:
                numbers = [factors[index] for index in part.indices]
                self.owner(slot.owner)[part.factor] = numbers if numbers[1:] else numbers[0]
            if part.factor or is_mapped:
                self.held.add(part.parameter)

    def add_emission(self) -> None:
        light = self.surface["emissive"] * self.surface["emissive_strength"]
        if not light.equals(0, 0, 0):
            factors = self.factors((), "emissiveTexture", list(light.channels), True, math.inf)
            given = self.surface["emissive_strength"].numbers
            strength = max(*factors, *given or [1])
            self.material["emissiveFactor"] = [tidy(each / strength) for each in factors]
            if strength != 1:
                self.owner(slots.EMISSIVE_STRENGTH)["emissiveStrength"] = strength
        self.held |= {"emissive", "emissive_strength"}

    def add_occlusion(self) -> None:
        def accepts(tap: Tap) -> bool:
            return (tap.channel, tap.srgb, tidy(tap.scale + tap.bias)) == (
                0,
                False,
                1,
            ) and 0 <= tap.scale <= 1

        if self.surface["ao"].taps:
            tap = single(self.surface["ao"], "occlusion", self.writing.note, accepts, 0)
            info = self.texture(tap.picture, tap.placement, Use(frozenset([0])))
            self.material["occlusionTexture"] = info | (
                {} if tap.scale == 1 else {"strength": tidy(tap.scale)}
            )
            self.held.add("ao")

    def add_layers(self) -> None:
        for slot in slots.SLOTS:
            self.add_slot(slot)
        for name, (path, key) in slots.NORMALS.items():
            if self.surface[name].taps:
                packed = pack_normal(self.surface[name], name, self.writing.note)
                info = self.texture(packed.picture, packed.placement, Use(is_normal=True))
                self.owner(path)[key] = info | ({} if packed.factors == [1] else {"scale": packed.factors[0]})
                self.held.add(name)
        for name, (path, key) in slots.CONSTANTS.items():
            value = self.surface[name]
            if (
                name in self.surface.values
                and not value.taps
                and not (name == "ior" and 0 < value.numbers[0] < 1)
            ):
                self.owner(path)[key] = value.numbers if len(value) > 1 else value.numbers[0]
                self.held.add(name)
        self.add_emission()
        self.add_occlusion()

    def add_extras(self, original: Surface) -> None:
        is_whole = original is not self.surface and original.is_built_in
        rest = original if is_whole else self.surface
        beyond = rest.beyond(self.held & {"blend_mode", "cull_mode"} if is_whole else self.held)
        kept = Surface(
            rest.shader,
            values={name: value for name, value in rest.values.items() if name in beyond},
            entries=rest.entries,
            states={key: value for key, value in rest.states.items() if key in beyond or key == "blend_mode"},
            keywords=rest.keywords,
            metadata=rest.metadata,
        )
        if beyond and not is_whole:
            message = f"glTF has no place for {', '.join(beyond)}"
            self.writing.note(
                "dropped-feature", message, "it is kept in extras, where only horsemat reads it"
            )
        if beyond or is_whole or kept.metadata is not None:
            own = native.document_of(kept, self.image_name, self.writing.options, self.writing.note)
            self.material["extras"] = {"horsemat": own}


def _glb(members: dict[str, Any], data: bytes) -> bytes:
    text = pretty(members).encode(errors="replace")
    chunks = ((b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", data + bytes(-len(data) % 4)))
    body = b"".join(struct.pack("<I4s", len(chunk), kind) + chunk for kind, chunk in chunks)
    return struct.pack("<4s2I", b"glTF", 2, 12 + len(body)) + body


def write(surface: Surface, writing: Writing) -> bytes:
    builder = _Builder(as_standard(surface, writing.note, "Unlit"), writing)
    builder.add_base()
    if builder.surface.kind == "Unlit":
        builder.owner(slots.UNLIT)
        builder.owner(slots.CORE)["metallicFactor"] = 0
    else:
        builder.add_layers()
    builder.add_extras(surface)
    members, data = sphere()
    is_binary, images = writing.options.to == "glb", []
    for picture, (name, use) in builder.images.items():
        if is_binary and not picture.is_absent:
            suffix, contents = writing.encoded(picture, use)
            kind = "image/jpeg" if suffix == ".jpg" else "image/png"
            images.append({"name": name, "mimeType": kind, "bufferView": len(members["bufferViews"])})
            members["bufferViews"].append({"buffer": 0, "byteOffset": len(data), "byteLength": len(contents)})
            data += contents + bytes(-len(contents) % 4)
        else:
            images.append(
                {
                    "name": name,
                    "uri": quote(picture.name, errors="replace")
                    if is_binary
                    else writing.picture(picture, use),
                }
            )
    buffer = {"byteLength": len(data), **({} if is_binary else {"uri": writing.file("sphere.bin", data)})}
    lists = {
        "extensionsUsed": sorted(builder.extensions),
        "materials": [builder.material],
        **builder.lists,
        "images": images,
    }
    members = {
        "asset": {"version": "2.0", "generator": "horsemat"},
        **{key: each for key, each in lists.items() if each},
        **members,
        "buffers": [buffer],
    }
    return _glb(members, data) if is_binary else pretty(members).encode(errors="replace")
