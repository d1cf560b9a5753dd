"""The options of a conversion. They are sent to every worker."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from horsemat._base.errors import UsageError, did_you_mean

MAX_BAKE_SIZE = 8192

CHOICES = {
    "shader": ("PBR", "Phong"),
    "texture_format": ("keep", "png", "dds", "ktx2", "webp"),
    "texture_names": ("keep", "unreal"),
    "compression": ("bc7", "bc1", "none"),
    "channels": ("keep", "orm", "separate"),
    "normals": ("keep", "opengl", "directx"),
    "shading_model": ("auto", "gltf_pbr", "open_pbr"),
    "pipeline": ("urp", "built-in", "hdrp"),
}


@dataclass(frozen=True)
class ConvertOptions:
    """The arguments of `hm.convert` that readers and writers need."""

    to: str = "horsemat"
    shader: str = "PBR"
    patterns: Mapping[str, str] = field(default_factory=dict)
    max_size: int | None = None
    texture_format: str = "keep"
    compression: str = "bc7"
    mips: bool = True
    channels: str = "keep"
    normals: str = "keep"
    shading_model: str = "auto"
    bake: int | None = None
    bake_mesh: str = ""
    """A digest of the mesh to bake on, if there is one."""
    keeps_graphs: bool = False
    """Whether a MaterialX graph always gets a shader, as the editor needs, even if plain parameters would do."""
    texture_names: str = "keep"
    pipeline: str = "urp"

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if (given := getattr(self, name)) not in choices:
                raise UsageError(f"{name} cannot be {given!r}; {did_you_mean(given, choices)}")
        if self.max_size is not None and (not isinstance(self.max_size, int) or self.max_size < 1):
            raise UsageError(f"max_size is a number of pixels from 1, not {self.max_size!r}")
        if self.bake is not None and (type(self.bake) is not int or not 1 <= self.bake <= MAX_BAKE_SIZE):
            raise UsageError(f"bake is a number of pixels from 1 to {MAX_BAKE_SIZE}, not {self.bake!r}")
        if self.to != "horsemat" and (self.is_for_gpu or {self.channels, self.normals} != {"keep"}):
            raise UsageError(f"{self.to} has its own rules for channels, normals and image formats")
        if self.texture_format == "webp" and self.to != "glb":
            raise UsageError(f"the texture format webp is for the format glb, not {self.to}")
        if self.texture_names != "keep" and self.to != "horsemat":
            raise UsageError(f"texture_names is for the format horsemat, not {self.to}")
        if not self.is_for_gpu and (self.compression != "bc7" or not self.mips):
            raise UsageError("compression and mips are for the texture formats dds and ktx2")
        if self.to != "materialx" and self.shading_model != "auto":
            raise UsageError(f"shading_model is for the format materialx, not {self.to}")
        if self.to != "unity" and self.pipeline != "urp":
            raise UsageError(f"pipeline is for the format unity, not {self.to}")

    @property
    def bakes_always(self) -> bool:
        """Whether materials' own shaders are baked even for a format that could hold them."""
        return self.bake is not None or bool(self.bake_mesh)

    @property
    def is_for_gpu(self) -> bool:
        """Whether textures are written in a container with mips."""
        return self.texture_format in ("dds", "ktx2")
