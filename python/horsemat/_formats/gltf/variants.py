"""The sets of materials that KHR_materials_variants lets a model choose among."""

from __future__ import annotations

import unicodedata

from horsemat._base.errors import did_you_mean

from .extensions import VARIANTS
from .file import GltfFile, JsonObject


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def chosen_variant(file: GltfFile) -> int | None:
    """Return the index of the variant that the context asks for, if it asks for one and the file has any."""
    context, listing = file.context, file.root.child("extensions", VARIANTS)
    if context.variant is None or not listing.get("variants", list, []):
        return None
    names = [_composed(each.get("name", str)) for each in listing.items("variants")]
    if _composed(context.variant) not in names:
        raise context.error(
            f'it has no material variant "{context.variant}"',
            did_you_mean(context.variant, names),
            "unknown-value",
            **listing.place("variants"),
        )
    context.has_variant = True
    return names.index(_composed(context.variant))


def material_of(primitive: JsonObject, variant: int | None) -> JsonObject | None:
    """Return a primitive's material in a variant, or its default material if the variant has no mapping for it."""
    if variant is not None:
        for mapping in primitive.child("extensions", VARIANTS).items("mappings"):
            if variant in mapping.get("variants", list):
                return mapping.follow("material", "materials")
    return primitive.follow("material", "materials") if "material" in primitive else None
