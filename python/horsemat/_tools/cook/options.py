"""The options of cooking."""

from __future__ import annotations

from dataclasses import dataclass

from horsemat._base.errors import UsageError, require_known

TARGETS = ("glsl", "essl", "spirv", "hlsl", "msl")
TEXTURE_FORMATS = ("ktx2", "dds")
COMPRESSIONS = ("bc7", "bc1", "none")


@dataclass(frozen=True)
class TextureOptions:
    """The options for encoding textures. They are sent to every worker."""

    container: str
    compression: str
    max_size: int | None

    def __post_init__(self) -> None:
        require_known("texture format", [self.container], TEXTURE_FORMATS)
        require_known("compression", [self.compression], COMPRESSIONS)
        if self.max_size is not None and (type(self.max_size) is not int or self.max_size < 1):
            raise UsageError(f"max_size must be a positive number of pixels, not {self.max_size!r}")
