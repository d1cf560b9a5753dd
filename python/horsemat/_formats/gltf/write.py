"""Writing a surface as a glTF file. Whatever glTF cannot express goes in extras.horsemat, which our reader restores."""

from __future__ import annotations

import io
import math
import struct
from typing import Any
from urllib.parse import quote

from horsemat._base.floats import round_to_float32
from horsemat._formats.bake import pack, pack_normal, pack_scalar
from horsemat._formats.baked_mesh import baked_geometry
from horsemat._formats.export_context import ExportContext
from horsemat._formats.filenames import UniqueNames, safe_filename
from horsemat._formats.native.write import surface_document
from horsemat._formats.source_image import SourceImage
from horsemat._formats.surface import Surface, to_pbr
from horsemat._formats.texture_use import TextureUse
from horsemat._formats.value import Channel, Sample, Value, mix, samples_of
from horsemat._model.binding import Sampling
from horsemat._model.document import format_json

from . import slots
from .write_mesh import write_mesh

_WRAP_CODES = {name: code for code, name in slots.WRAPS.items()}
_ALPHA_MODES = {mode: name for name, mode in slots.BLEND_MODES.items()}
_MIME_TYPES = {".png": "image/png", ".jpg": "image/jpeg", ".webp": "image/webp"}
_WEBP = "EXT_texture_webp"
_FILM = ("iridescence_thickness_min", "iridescence_thickness", "iridescence_thickness_mix")


def _index_in(items: list[Any], item: Any) -> int:
    """Return an item's index in a list, adding it if it is new."""
    if item not in items:
        items.append(item)
    return items.index(item)


class _MaterialBuilder:
    """Builds one glTF material. `written` has the parameters and states that it holds so far."""

    def __init__(self, surface: Surface, context: ExportContext) -> None:
        self.surface = surface
        self.context = context
        self.material: dict[str, Any] = {"name": surface.name}
        self.lists: dict[str, list[Any]] = {"textures": [], "samplers": []}
        self.extensions: set[str] = set()
        self.written: set[str] = set()
        self.images: dict[SourceImage, tuple[str, TextureUse]] = {}
        self._image_names = UniqueNames()

    def owner(self, path: tuple[str, ...]) -> dict[str, Any]:
        """Return the object at a path in the material. Create it if necessary, and record the extension it uses."""
        members = self.material
        for key in path:
            members = members.setdefault(key, {})
        self.extensions.update(path[1:])
        return members

    def image_name(self, image: SourceImage, use: TextureUse) -> str:
        """Record a use of an image, and return the image's name in the file."""
        if image not in self.images:
            self.images[image] = self._image_names.claim(safe_filename(image.stem, "image")), use
        name, earlier_use = self.images[image]
        self.images[image] = name, earlier_use | use
        return name

    def texture(self, image: SourceImage, sampling: Sampling, use: TextureUse) -> dict[str, Any]:
        """Add a texture, and return its textureInfo."""
        self.image_name(image, use)
        is_smooth = sampling.filter == "linear"
        sampler = {
            "magFilter": slots.LINEAR if is_smooth else slots.NEAREST,
            "minFilter": slots.LINEAR_MIPMAP_LINEAR if is_smooth else slots.NEAREST_MIPMAP_NEAREST,
            "wrapS": _WRAP_CODES[sampling.wrap[0]],
            "wrapT": _WRAP_CODES[sampling.wrap[1]],
        }
        texture = {
            "source": list(self.images).index(image),
            "sampler": _index_in(self.lists["samplers"], sampler),
        }
        info: dict[str, Any] = {"index": _index_in(self.lists["textures"], texture)}
        if sampling.uv_set:
            info["texCoord"] = sampling.uv_set
        if not sampling.transform.is_identity:
            info["extensions"] = {slots.TRANSFORM: sampling.transform.to_json()}
            self.extensions.add(slots.TRANSFORM)
        return info

    def factors(
        self,
        path: tuple[str, ...],
        key: str,
        channels: list[Channel | None],
        srgb: bool,
        max_factor: float = 1,
    ) -> list[float]:
        """Add a texture for these channels if they need one, and return each channel's factor."""
        if not samples_of(channels):
            return Value(*(1 if each is None else each for each in channels)).clamped(0, max_factor).numbers
        packed = pack(channels, srgb, key.removesuffix("Texture"), self.context.note, max_factor)
        read = frozenset(index for index, each in enumerate(channels) if each is not None)
        use = TextureUse(read, srgb, is_cutout=key == "baseColorTexture" and 3 in read)
        if srgb:
            use = self.context.opacity.of_color(use, packed.sampling)
        if use.is_cutout:
            use = self.context.opacity.held_in(use, 3, packed.factors[3])
        self.owner(path)[key] = self.texture(packed.image, packed.sampling, use)
        return packed.factors

    def add_base(self) -> None:
        surface, mode = self.surface, self.surface.blend_mode
        alpha = None if mode == "opaque" else surface["opacity"].channels[0]
        factors = self.factors(slots.CORE, "baseColorTexture", [*surface["albedo"].channels, alpha], True)
        self.owner(slots.CORE)["baseColorFactor"] = factors
        if mode != "opaque":
            self.material["alphaMode"] = _ALPHA_MODES.get(mode, "BLEND")
            self.written |= {"opacity", "blend_mode"} if mode in _ALPHA_MODES else {"opacity"}
        if mode == "mask" and not surface["alpha_cutoff"].samples:
            self.material["alphaCutoff"] = surface["alpha_cutoff"].numbers[0]
            self.written.add("alpha_cutoff")
        if surface.states.get("cull_mode") == "none":
            self.material["doubleSided"] = True
            self.written.add("cull_mode")
        self.written.add("albedo")

    def add_slot(self, slot: slots.Slot) -> None:
        values = {part: self.surface[part.parameter] for part in slot.parts}
        if slot.owner != slots.CORE and not any(part.parameter in self.surface.values for part in values):
            return
        channels: list[Channel | None] = [None] * 4
        is_mapped = any(value.samples for value in values.values())
        for part, value in values.items():
            for index, channel in zip(part.indices, value.channels, strict=True):
                channels[index] = channel if part.factor or is_mapped else None
        # A part that has no factor in glTF must have its whole value baked into the texture.
        unscaled = [channels[index] for part in values if not part.factor for index in part.indices]
        needs_baking = is_mapped and not all(
            isinstance(each, Sample) and each.scale == 1 for each in unscaled
        )
        max_factor = 0 if needs_baking else max(part.max_factor for part in values)
        factors = self.factors(slot.owner, slot.texture, channels, slot.srgb, max_factor)
        for part in values:
            if part.factor:
                numbers = [factors[index] for index in part.indices]
                self.owner(slot.owner)[part.factor] = numbers if numbers[1:] else numbers[0]
            if part.factor or is_mapped:
                self.written.add(part.parameter)

    def add_emission(self) -> None:
        light = self.surface["emissive"] * self.surface["emissive_strength"]
        if not light.equals(0, 0, 0):
            factors = self.factors((), "emissiveTexture", list(light.channels), True, math.inf)
            given = self.surface["emissive_strength"].numbers
            strength = max(*factors, *given or [1])
            self.material["emissiveFactor"] = [round_to_float32(each / strength) for each in factors]
            if strength != 1:
                self.owner(slots.EMISSIVE_STRENGTH)["emissiveStrength"] = strength
        self.written |= {"emissive", "emissive_strength"}

    def add_occlusion(self) -> None:
        def accepts(sample: Sample) -> bool:
            fades_to_one = round_to_float32(sample.scale + sample.bias) == 1 and 0 <= sample.scale <= 1
            return sample.channel == 0 and not sample.srgb and fades_to_one

        if self.surface["ao"].samples:
            sample = pack_scalar(self.surface["ao"], "occlusion", self.context.note, accepts, 0)
            info = self.texture(sample.image, sample.sampling, TextureUse(frozenset([0])))
            self.material["occlusionTexture"] = info | (
                {} if sample.scale == 1 else {"strength": round_to_float32(sample.scale)}
            )
            self.written.add("ao")

    def add_film_thickness(self) -> None:
        """Write a film thickness that has a map as glTF does: a minimum, a maximum, and a map that mixes them."""
        least, most, share = (self.surface[name] for name in _FILM)
        if not least.samples and not most.samples:
            return
        thickness = most if share.equals(1) else mix(least, most, share)
        sample = thickness.channels[0]
        minimum = max(sample.bias, 0) if isinstance(sample, Sample) and sample.scale > 0 else 0
        path = slots.extension("iridescence")
        channels: list[Channel | None] = [None, (thickness - minimum).channels[0], None, None]
        span = self.factors(path, "iridescenceThicknessTexture", channels, False, math.inf)[1]
        self.owner(path)["iridescenceThicknessMinimum"] = round_to_float32(minimum)
        self.owner(path)["iridescenceThicknessMaximum"] = round_to_float32(minimum + span)
        self.written.update(_FILM)

    def add_layers(self) -> None:
        self.add_film_thickness()
        for slot in slots.SLOTS:
            if slot.parts[0].parameter not in self.written:
                self.add_slot(slot)
        for name, (path, key) in slots.NORMALS.items():
            if self.surface[name].samples:
                packed = pack_normal(self.surface[name], name, self.context.note)
                info = self.texture(packed.image, packed.sampling, TextureUse(is_normal=True))
                self.owner(path)[key] = info | ({} if packed.factors == [1] else {"scale": packed.factors[0]})
                self.written.add(name)
        for name, (path, key) in slots.CONSTANTS.items():
            value = self.surface[name]
            if (
                name in self.surface.values.keys() - self.written
                and not value.samples
                and not (name == "ior" and 0 < value.numbers[0] < 1)
            ):
                self.owner(path)[key] = value.numbers if len(value) > 1 else value.numbers[0]
                self.written.add(name)
        self.add_emission()
        self.add_occlusion()

    def add_extras(self, original: Surface) -> None:
        """Store what glTF cannot express in extras.horsemat. Phong and Skybox materials are stored there whole."""
        is_whole = original is not self.surface and original.shader.is_built_in
        rest = original if is_whole else self.surface
        unwritten = rest.names_besides(
            self.written & {"blend_mode", "cull_mode"} if is_whole else self.written
        )
        kept = Surface(
            rest.shader,
            values={name: value for name, value in rest.values.items() if name in unwritten},
            others=rest.others,
            states={
                key: value for key, value in rest.states.items() if key in unwritten or key == "blend_mode"
            },
            keywords=rest.keywords,
            metadata=rest.metadata,
        )
        if unwritten and not is_whole:
            message = f"glTF has no place for {', '.join(unwritten)}"
            self.context.note(
                "dropped-feature", message, "it is kept in extras, where only horsemat reads it"
            )
        if unwritten or is_whole or kept.metadata is not None:
            own = surface_document(kept, self.image_name, self.context.options, self.context.note)
            self.material["extras"] = {"horsemat": own}


def _glb(members: dict[str, Any], pieces: list[bytes]) -> bytes:
    """Build a GLB file whose buffer is `pieces`. To save memory, each piece is removed from the list once copied."""
    text = format_json(members).encode(errors="replace")
    text += b" " * (-len(text) % 4)
    size = sum(map(len, pieces))
    padding = bytes(-size % 4)
    size += len(padding)
    file = io.BytesIO()
    file.write(struct.pack("<4s3I4s", b"glTF", 2, 28 + len(text) + size, len(text), b"JSON"))
    file.write(text + struct.pack("<I4s", size, b"BIN\0"))
    while pieces:
        file.write(pieces.pop(0))
    file.write(padding)
    return file.getvalue()


def _embed_images(
    images: dict[SourceImage, tuple[str, TextureUse]],
    context: ExportContext,
    views: list[dict[str, Any]],
    pieces: list[bytes],
) -> list[dict[str, Any]]:
    """Move the images into the buffer's views and pieces, and return their entries."""
    entries: dict[str, dict[str, Any]] = {name: {"name": name} for name, _ in images.values()}
    encoded = {}
    while images:
        # Baked images go first, so that their pixels are freed before the others are decoded.
        image = max(images, key=lambda each: each.holds_pixels)
        name, use = images.pop(image)
        if image.is_missing:
            entries[name]["uri"] = quote(image.name, errors="replace")
        else:
            encoded[name] = context.encoded(image, use)
    for name, entry in entries.items():
        if name in encoded:
            suffix, contents = encoded[name]
            entry |= {"mimeType": _MIME_TYPES[suffix], "bufferView": len(views)}
            views.append({"buffer": 0, "byteOffset": sum(map(len, pieces)), "byteLength": len(contents)})
            pieces += contents, bytes(-len(contents) % 4)
    return list(entries.values())


def _mark_webp(textures: list[dict[str, Any]], images: list[dict[str, Any]]) -> list[str]:
    """Move each WebP source into EXT_texture_webp. Return the extensions that the file then requires."""
    webp = [each for each in textures if images[each["source"]].get("mimeType") == _MIME_TYPES[".webp"]]
    for texture in webp:
        texture["extensions"] = {_WEBP: {"source": texture.pop("source")}}
    return [_WEBP] if webp else []


def write(surface: Surface, context: ExportContext) -> bytes:
    builder = _MaterialBuilder(to_pbr(surface, context.note, "Unlit"), context)
    builder.add_base()
    if builder.surface.kind == "Unlit":
        builder.owner(slots.UNLIT)
        builder.owner(slots.CORE)["metallicFactor"] = 0
    else:
        builder.add_layers()
    builder.add_extras(surface)
    members, data, buffer_name = write_mesh(baked_geometry(surface, context.note))
    is_binary = context.options.to == "glb"
    pieces = [data]
    if is_binary:
        images = _embed_images(builder.images, context, members["bufferViews"], pieces)
    else:
        images = [
            {"name": name, "uri": context.image(image, use)} for image, (name, use) in builder.images.items()
        ]
    length = sum(map(len, pieces))
    buffer = {"byteLength": length, **({} if is_binary else {"uri": context.file(buffer_name, data)})}
    required = _mark_webp(builder.lists["textures"], images)
    lists = {
        "extensionsUsed": sorted([*builder.extensions, *required]),
        "extensionsRequired": required,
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
    return _glb(members, pieces) if is_binary else format_json(members).encode(errors="replace")
