"""A material's properties as its shader receives them. They are read on demand, so stale properties are ignored."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from horsemat._base.files import tidy_path
from horsemat._base.image_files import IMAGE_SUFFIXES
from horsemat._formats.file_search import names_like
from horsemat._formats.import_context import ImportContext
from horsemat._formats.source_image import SourceImage
from horsemat._formats.value import Value, as_normal
from horsemat._model.binding import UVTransform
from horsemat._report.codes import Code

from .asset_index import find_asset
from .material_file import SEARCH_HINT, SavedMaterial
from .shaders import BUILT_IN_GUID, gamma_to_linear
from .texture_importer import ImportSettings
from .yaml_nodes import Node, read_documents

_BUILT_IN_GUIDS = (BUILT_IN_GUID, "0000000000000000e000000000000000")


@dataclass(frozen=True)
class Tiling:
    """A UV set, scaled and then offset, with V up."""

    scale: tuple[float, float] = (1, 1)
    offset: tuple[float, float] = (0, 0)
    uv_set: int = 0

    def after(self, base: Tiling) -> Tiling:
        """Return the tiling that applies `base` first, and then this one."""
        (a, b), (c, d), (x, y) = self.scale, base.scale, base.offset
        return Tiling((a * c, b * d), (a * x + self.offset[0], b * y + self.offset[1]), self.uv_set)

    @property
    def repeats(self) -> float:
        return (abs(self.scale[0]) + abs(self.scale[1])) / 2 or 1


@dataclass(frozen=True)
class Texture:
    """An image in one of a material's slots."""

    image: SourceImage
    settings: ImportSettings
    reference: Node
    has_meta: bool = True


def _asset_of(meta: Path) -> Path:
    """Return the file that a .meta file describes. On Windows and macOS, the two names may differ in case."""
    names = [] if meta.with_suffix("").exists() else names_like(meta.parent, meta.stem)
    return meta.with_name(names[0] if len(names) == 1 else meta.stem)


class ShaderInputs:
    """Reads one material's properties, and remembers for `validate` which were read, and as what."""

    def __init__(self, context: ImportContext, material: SavedMaterial) -> None:
        self.context = context
        self.material = material
        self.textures: dict[str, Texture | None] = {}
        self.roles: dict[str, str] = {}
        """For each slot whose colour channels were read: "color", "data" or "normal"."""
        self.numbers: dict[str, float] = {}
        self.switched_off: dict[str, str] = {}
        """The slots that have a texture but are disabled, each with the keyword that is off."""
        self._missing_images: dict[str, SourceImage] = {}

    def note(self, name: str, code: Code, message: str, hint: str | None = None) -> None:
        """Report something at a property's line."""
        saved = self.material
        node = saved.numbers.get(name) or saved.textures.get(name) or saved.colors.get(name) or saved.shader
        node.note(code, message, hint)

    # ---- Numbers and keywords

    def number(self, name: str, default: float) -> float:
        if name not in self.material.numbers:
            return default
        self.numbers[name] = self.material.numbers[name].number(default)
        return self.numbers[name]

    def vector(self, name: str, *default: float) -> Value:
        """Read a vector, or a colour that is marked HDR. Both reach the shader as they are saved."""
        if name not in self.material.colors:
            return Value(*default)
        node = self.material.colors[name]
        if not node.is_mapping:
            raise node.error(f"{name} must be such as {{r: 1, g: 1, b: 1, a: 1}}", code="wrong-type")
        return Value(*(node[key].number(each) for key, each in zip("rgba", default, strict=False)))

    def color(self, name: str, *default: float) -> Value:
        """Read a colour that is saved in gamma space."""
        saved = self.vector(name, *default)
        return Value(*map(gamma_to_linear, saved[:3].numbers), saved[3:])

    def has_keyword(self, keyword: str, *, implied: bool) -> bool:
        """Tell whether a keyword is on. A variant derives its keywords from its properties, so `implied` decides."""
        return implied if self.material.is_variant else keyword in self.material.keywords

    def is_assigned(self, slot: str) -> bool:
        return slot in self.material.textures and bool(self.material.textures[slot]["m_Texture"]["guid"])

    def is_enabled(self, slot: str, *keywords: str) -> bool:
        """Tell whether a slot has a texture and one of its enabling keywords is on. Report a disabled texture."""
        if not self.is_assigned(slot):
            return False
        if any(self.has_keyword(each, implied=True) for each in keywords):
            return True
        self.switched_off[slot] = keywords[0]
        self.note(slot, "dropped-feature", f"{slot} is left out, as in Unity: {keywords[0]} is off")
        return False

    # ---- Textures

    def tiling(self, slot: str, uv_set: int = 0) -> Tiling:
        if slot not in self.material.textures:
            return Tiling(uv_set=uv_set)
        scale, offset = (self.material.textures[slot][key] for key in ("m_Scale", "m_Offset"))
        return Tiling(
            (scale["x"].number(1), scale["y"].number(1)),
            (offset["x"].number(0), offset["y"].number(0)),
            uv_set,
        )

    def _open_image(self, slot: str, path: Path, reference: Node) -> SourceImage:
        context = self.context
        if not path.exists():
            hint = "only its .meta file is there; supply the image, and convert again"
            reference.note("missing-texture", f'cannot find "{context.label(path)}", its {slot}', hint)
            return self._missing_images.setdefault(str(path), SourceImage(path.name, expected=path))
        with context.inside(reference.file.path):
            if not context.may_read(path):
                context.diagnostics += context.refusal(path, path.name, **reference.place).diagnostics
                return SourceImage(path.name)
            image = context.image_at(path, **reference.place)
        if reference.file.path != context.path:  # the reference is in a parent material's file
            context.image_places.pop(image, None)
        return image

    def _open(self, slot: str) -> Texture | None:
        reference = self.material.textures[slot]["m_Texture"]
        guid = reference["guid"].text.lower()
        if guid in _BUILT_IN_GUIDS:
            reference.note("dropped-feature", f"{slot} is one of the editor's own textures, and is left out")
            return None
        meta = find_asset(self.context, guid)
        if not meta:
            message = f"no .meta file has the GUID {guid[:40]}, of its {slot}"
            reference.note("missing-texture", message, SEARCH_HINT)
            name = "".join(filter(str.isalnum, guid[:32]))
            image = self._missing_images.setdefault(guid, SourceImage(f"{name}.png"))
            return Texture(image, ImportSettings(), reference, has_meta=False)
        path = _asset_of(meta)
        if path.suffix.lower() not in IMAGE_SUFFIXES:
            reference.note(
                "dropped-feature", f'{slot} is left out: "{path.name}" is not an image that horsemat reads'
            )
            return None
        settings = ImportSettings.read(read_documents(self.context, meta)[0]["TextureImporter"])
        if settings.mirrors_once:
            reference.note(
                "approximated", f'"{path.name}" has the wrap mode Mirror Once, which becomes Mirror'
            )
        return Texture(self._open_image(slot, path, reference), settings, reference)

    def texture(self, slot: str) -> Texture | None:
        """Open a slot's texture. The result is cached, so its faults are reported once."""
        if slot not in self.textures:
            self.textures[slot] = self._open(slot) if self.is_assigned(slot) else None
        return self.textures[slot]

    def sample(self, slot: str, channels: str, tiling: Tiling, role: str = "data") -> Value:
        """Sample some channels of a slot, such as "rgb". An empty slot is white."""
        texture = self.texture(slot)
        if not texture:
            return Value(*[1] * len(channels))
        settings = texture.settings
        if channels != "a":
            self.roles[slot] = role
        if role == "normal" or (role == "data" and not texture.has_meta):
            settings = ImportSettings(srgb=False, swizzle=settings.swizzle, sampling=settings.sampling)
        transform = UVTransform.from_v_up(tiling.scale, 0, tiling.offset)
        sampling = settings.sampling._replace(uv_set=tiling.uv_set, transform=transform)
        return Value(*(settings.channel(texture.image, sampling, "rgba".index(each)) for each in channels))

    def normal(self, slot: str, strength: str, tiling: Tiling) -> Value:
        texture = self.texture(slot)
        if not texture:
            return Value(0, 0, 1)
        if texture.settings.is_from_height:
            message = f'{slot} is left out: Unity makes it from the grey levels of "{texture.image.name}"'
            texture.reference.note("dropped-feature", message)
            return Value(0, 0, 1)
        if texture.has_meta and not texture.settings.is_normal:
            message = (
                f'"{texture.image.name}" is read as a normal map, though Unity does not import it as one'
            )
            texture.reference.note("guessed", message)
        texel = self.sample(slot, "rgb", tiling, "normal")
        return as_normal(texel, self.number(strength, 1), texture.settings.flips_green)

    def claim_other_textures(self) -> None:
        """Mark the images in unread slots as used, so that they are not taken for a texture set."""
        for slot in filter(self.is_assigned, self.material.textures.keys() - self.textures.keys()):
            meta = find_asset(self.context, self.material.textures[slot]["m_Texture"]["guid"].text.lower())
            if meta and (path := _asset_of(meta)).is_file() and self.context.may_read(path):
                self.context.used.add(tidy_path(path))
