"""A texture's import settings, as its .meta file holds them."""

from __future__ import annotations

from dataclasses import dataclass

from horsemat._formats.source_image import SourceImage
from horsemat._formats.value import Value
from horsemat._model.binding import Sampling

from .yaml_nodes import Node

_WRAPS = ("repeat", "clamp", "mirror")
_MIRROR_ONCE = 3
_POINT, _TRILINEAR = 0, 2
_DEFAULT, _NORMAL_MAP, _SINGLE_CHANNEL = 0, 1, 10
_NO_ALPHA, _OWN_ALPHA, _GREY_ALPHA = 0, 1, 2
_RGBA = (0, 1, 2, 3)


@dataclass(frozen=True)
class ImportSettings:
    srgb: bool = True
    is_normal: bool = False
    flips_green: bool = False
    is_from_height: bool = False
    """Whether Unity makes the normal map from a grey image."""
    alpha_source: int = _OWN_ALPHA
    swizzle: tuple[int, ...] = _RGBA
    """Each channel's source: 0 to 3 for RGBA, 4 to 7 for one minus those, 8 for zero and 9 for one."""
    sampling: Sampling = Sampling()  # noqa: RUF009 (it is a tuple)
    mirrors_once: bool = False
    is_transparency: bool = False
    """Whether its alpha is coverage, so that Unity spreads colour under the clear texels."""
    cutoff: float | None = None
    """The alpha cutoff at which Unity preserves coverage in the mips."""

    @classmethod
    def read(cls, importer: Node) -> ImportSettings:
        """Read a TextureImporter. Unity writes -1 for a default, and some settings had other names before 5.5."""
        mips, bump, sampler = importer["mipmaps"], importer["bumpmap"], importer["textureSettings"]
        kind = importer["textureType"].integer(_DEFAULT)
        is_normal = kind == _NORMAL_MAP or bump["externalNormalMap"].integer(0) == 1
        is_color = mips["sRGBTexture"].integer(1 - mips["linearTexture"].integer(0)) != 0
        wraps = [sampler[key].integer(sampler["wrapMode"].integer(0)) for key in ("wrapU", "wrapV")]
        swizzle = importer["swizzle"].integer(0x03020100)
        old_alpha = _GREY_ALPHA if importer["grayScaleToAlpha"].integer(0) else _OWN_ALPHA
        return cls(
            srgb=is_color and not is_normal and kind != _SINGLE_CHANNEL,
            is_normal=is_normal,
            flips_green=is_normal and bump["flipGreenChannel"].integer(0) == 1,
            is_from_height=is_normal and bump["convertToNormalMap"].integer(0) == 1,
            alpha_source=importer["alphaUsage"].integer(old_alpha),
            swizzle=tuple(min(swizzle >> shift & 0xFF, 9) for shift in (0, 8, 16, 24)),
            sampling=Sampling(
                wrap=tuple(_WRAPS[min(max(each, 0), 2)] for each in wraps),
                filter="nearest" if sampler["filterMode"].integer(1) == _POINT else "linear",
                anisotropy=min(max(sampler["aniso"].integer(1), 1), 16),
            ),
            mirrors_once=_MIRROR_ONCE in wraps,
        )

    def channel(self, image: SourceImage, sampling: Sampling, index: int) -> Value:
        """Return one channel of the imported texture, as a shader samples it."""
        source = self.swizzle[index]
        if source >= 8:
            return Value(source - 8)
        value = Value.texel(image, self.srgb, sampling)[source % 4]
        if source % 4 == 3 and self.alpha_source == _GREY_ALPHA:
            stored = Value.texel(image, False, sampling)
            value = stored[0] if image.is_grey else stored[:3].total() / 3
        elif source % 4 == 3 and (
            self.alpha_source == _NO_ALPHA or not (image.is_missing or image.has_alpha)
        ):
            value = Value(1)
        return 1 - value if source >= 4 else value

    def to_yaml(self) -> bytes:
        """Write a TextureImporter, with limits that stop Unity from resizing the image."""
        wrap_u, wrap_v = map(_WRAPS.index, self.sampling.wrap)
        return f"""\
TextureImporter:
  internalIDToNameTable: []
  externalObjects: {{}}
  serializedVersion: 11
  mipmaps:
    mipMapMode: 0
    enableMipMap: 1
    sRGBTexture: {self.srgb:d}
    linearTexture: 0
    mipMapsPreserveCoverage: {self.cutoff is not None:d}
    alphaTestReferenceValue: {0.5 if self.cutoff is None else self.cutoff:.4f}
  bumpmap:
    convertToNormalMap: 0
    externalNormalMap: 0
    flipGreenChannel: {self.flips_green:d}
  isReadable: 0
  maxTextureSize: 16384
  textureSettings:
    serializedVersion: 2
    filterMode: {_POINT if self.sampling.filter == "nearest" else _TRILINEAR}
    aniso: {self.sampling.anisotropy}
    mipBias: 0
    wrapU: {wrap_u}
    wrapV: {wrap_v}
    wrapW: 0
  nPOTScale: 0
  alphaUsage: {self.alpha_source}
  alphaIsTransparency: {self.is_transparency:d}
  textureType: {_NORMAL_MAP if self.is_normal else _DEFAULT}
  textureShape: 1
  platformSettings:
  - serializedVersion: 3
    buildTarget: DefaultTexturePlatform
    maxTextureSize: 16384
    textureFormat: -1
    textureCompression: 1
    compressionQuality: 50
    overridden: 0
  userData:
  assetBundleName:
  assetBundleVariant:
""".encode()
