"""Gathering the properties of a material that is being written, and laying them out as the editor does."""

from __future__ import annotations

import json
from typing import NamedTuple

import numpy as np

from horsemat._formats.export_context import ExportContext
from horsemat._formats.filenames import safe_filename
from horsemat._formats.source_image import SourceImage
from horsemat._formats.texture_use import TextureUse
from horsemat._model.binding import UVTransform

from .shaders import BUILT_IN_GUID, Shader, linear_to_gamma
from .texture_importer import ImportSettings


class AssetVersion(NamedTuple):
    """The sub-asset that records a material's version. Without it, the pipeline would run all its upgrade steps."""

    script: str
    version: int


def _number(number: float) -> str:
    """Format a number without an exponent, since YAML 1.1 accepts only some forms of exponent."""
    return np.format_float_positional(np.float32(number) + 0, trim="-")


def _flow_mapping(keys: str, numbers: tuple[float, ...]) -> str:
    return "{" + ", ".join(f"{key}: {_number(each)}" for key, each in zip(keys, numbers, strict=True)) + "}"


def _table(name: str, lines: list[str]) -> list[str]:
    return [f"    {name}:", *lines] if lines else [f"    {name}: []"]


class MaterialBuilder:
    """Collects the properties of one .mat file."""

    def __init__(self, context: ExportContext, shader: Shader, version: AssetVersion | None = None) -> None:
        self.shader = shader
        self.keywords: set[str] = set()
        self.numbers: dict[str, float] = {}
        self.vectors: dict[str, tuple[float, ...]] = {}
        self.tilings: dict[str, UVTransform] = {}
        self.queue = -1
        self.render_type = ""
        self._context = context
        self._version = version
        self._slots: dict[str, tuple[SourceImage, ImportSettings]] = {}
        self._uses: dict[tuple[SourceImage, ImportSettings], TextureUse] = {}

    def set_color(self, name: str, linear: list[float], *, is_hdr: bool = False) -> None:
        """Set a colour of three or four numbers. Unity saves it in gamma space, unless it is marked HDR."""
        rgb = linear[:3] if is_hdr else map(linear_to_gamma, linear[:3])
        self.vectors[name] = (*rgb, *(linear[3:] or [1]))

    def set_texture(self, slot: str, image: SourceImage, settings: ImportSettings, use: TextureUse) -> None:
        key = self._slots[slot] = image, settings
        self._uses[key] = self._uses.get(key, use) | use

    def _texture_lines(self, slot: str) -> list[str]:
        reference = "{fileID: 0}"
        if slot in self._slots:
            image, settings = key = self._slots[slot]
            guid = self._context.image_with_settings(image, self._uses[key], settings.to_yaml())
            reference = f"{{fileID: 2800000, guid: {guid}, type: 3}}"
        tiling = self.tilings.get(slot, UVTransform())
        return [
            f"    - {slot}:",
            f"        m_Texture: {reference}",
            f"        m_Scale: {_flow_mapping('xy', tiling.scale)}",
            f"        m_Offset: {_flow_mapping('xy', tiling.v_up_translation)}",
        ]

    def _version_lines(self) -> list[str]:
        if not self._version:
            return []
        return [
            "--- !u!114 &11400000",
            "MonoBehaviour:",
            "  m_ObjectHideFlags: 11",
            "  m_GameObject: {fileID: 0}",
            "  m_Enabled: 1",
            "  m_EditorHideFlags: 0",
            f"  m_Script: {{fileID: 11500000, guid: {self._version.script}, type: 3}}",
            "  m_Name: ",
            "  m_EditorClassIdentifier: ",
            f"  version: {self._version.version}",
        ]

    def to_yaml(self, name: str) -> bytes:
        shader, slots = self.shader, sorted({*self._slots, *self.tilings})
        kind = 0 if shader.guid == BUILT_IN_GUID else 3
        numbers = [f"    - {key}: {_number(each)}" for key, each in sorted(self.numbers.items())]
        vectors = [
            f"    - {key}: {_flow_mapping('rgba', each)}" for key, each in sorted(self.vectors.items())
        ]
        lines = [
            "%YAML 1.1",
            "%TAG !u! tag:unity3d.com,2011:",
            "--- !u!21 &2100000",
            "Material:",
            "  serializedVersion: 6",
            "  m_ObjectHideFlags: 0",
            f"  m_Name: {json.dumps(safe_filename(name), ensure_ascii=False)}",
            f"  m_Shader: {{fileID: {shader.file_id}, guid: {shader.guid}, type: {kind}}}",
            f"  m_ShaderKeywords: {' '.join(sorted(self.keywords))}",
            # The editor turns emission off unless the flag is BakedEmissive (2). 4 is EmissiveIsBlack.
            f"  m_LightmapFlags: {2 if '_EMISSION' in self.keywords else 4}",
            "  m_EnableInstancingVariants: 0",
            "  m_DoubleSidedGI: 0",
            f"  m_CustomRenderQueue: {self.queue}",
            "  stringTagMap:" + (f"\n    RenderType: {self.render_type}" if self.render_type else " {}"),
            "  disabledShaderPasses: []",
            "  m_SavedProperties:",
            "    serializedVersion: 3",
            *_table("m_TexEnvs", [line for slot in slots for line in self._texture_lines(slot)]),
            *_table("m_Floats", numbers),
            *_table("m_Colors", vectors),
            *self._version_lines(),
        ]
        return "\n".join([*lines, ""]).encode()
