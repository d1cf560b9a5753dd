"""The extensions that a glTF file may require."""

from __future__ import annotations

from . import rules
from .file import MESHOPT, GltfFile

DRACO = "KHR_draco_mesh_compression"
INSTANCING = "EXT_mesh_gpu_instancing"
QUANTIZATION = "KHR_mesh_quantization"
VARIANTS = "KHR_materials_variants"
VISIBILITY = "KHR_node_visibility"

LIGHTS = ("KHR_lights_punctual", "EXT_lights_image_based", "EXT_lights_ies")
"""These extensions are ignored, since the render's options supply the lighting."""

# These describe animation, interaction and metadata, which affect neither a material nor a still image.
_WITHOUT_EFFECT = (
    "KHR_animation_pointer",
    "KHR_interactivity",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_xmp_json_ld",
)

_GEOMETRY = (DRACO, INSTANCING, QUANTIZATION, VARIANTS, VISIBILITY, *MESHOPT)
_KNOWN = {*rules.EXTENSION_OWNERS, *_GEOMETRY, *LIGHTS, *_WITHOUT_EFFECT}


def required_extensions(file: GltfFile) -> list[str]:
    names: list[str] = file.root.get("extensionsRequired", list, [])
    if not all(isinstance(name, str) for name in names):
        raise file.root.error("extensionsRequired", "must be a list of strings")
    return names


def refuse_unknown_extensions(file: GltfFile) -> None:
    """Raise if the file requires an extension that horsemat does not know."""
    names = required_extensions(file)
    if unknown := [name for name in dict.fromkeys(names) if name not in _KNOWN]:
        raise file.context.error(
            f"it requires {', '.join(unknown)}, which horsemat does not know",
            f"export it without {'them' if unknown[1:] else 'that extension'}",
            "unknown-extension",
            **file.root.place("extensionsRequired", names.index(unknown[0])),
        )
