"""The context that a format's writer is given for one material, and the writer's output.

A worker cannot know which of its textures other workers also write. So the document holds a placeholder token for
each file, and the tokens are replaced by paths once all the files have been placed in the output folder.
"""

from __future__ import annotations

import functools
import os
import weakref
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from pathlib import Path

from horsemat._base.digests import digest_of, file_digest

from .filenames import safe_filename
from .notes import Note
from .options import ConvertOptions
from .source_image import SourceImage
from .surface import Surface
from .target import Target
from .texture_encode import encode_texture
from .texture_use import Opacity, TextureUse
from .value import Channel, Formula, Sample, Value


@dataclass(frozen=True)
class Attachment:
    """A file that goes with a material. `contents` is a file to copy, or bytes, or None for a missing texture."""

    stem: str
    suffix: str
    digest: str
    contents: Path | bytes | None
    folder: str | None = None
    """The subfolder of the output to write it in. The default is the texture folder of its source."""
    origin: str | None = None
    """The path of the image file that it was made from, if it was made from exactly one."""
    encoding: str = ""
    """A digest that distinguishes the files made from one origin. It is empty for a plain copy."""
    settings: bytes = b""
    """The import settings for its sidecar file, in a format that has sidecars."""

    def with_settings(self, settings: bytes) -> Attachment:
        """Return a copy with import settings. An image that needs two different settings is stored twice."""
        return replace(self, encoding=digest_of(self.encoding.encode() + settings)[:8], settings=settings)


@dataclass(frozen=True)
class ExportedMaterial:
    """A material's document and its files, before they are placed in the output folder."""

    key: str
    group: str
    """The key that names the folder of its textures."""
    document: bytes
    token: str
    attachments: list[Attachment]

    def with_paths(self, paths: list[str]) -> bytes:
        """Return the document with each token replaced by the path of its attachment."""
        parts = self.document.split(self.token.encode())
        for at in range(1, len(parts)):
            index, _, rest = parts[at].partition(b"x")
            parts[at] = os.fsencode(paths[int(index)]) + rest
        return b"".join(parts)


# The key needs no options, because a SourceImage belongs to one source, which is converted with one set of options.
_attachment_cache: weakref.WeakKeyDictionary[SourceImage, dict[Hashable, Attachment]] = (
    weakref.WeakKeyDictionary()
)


def _value_digest(value: Value | None) -> str:
    """Return a digest of a value that is the same in every run."""

    @functools.cache
    def describe(channel: Channel) -> str:
        parts: object = channel
        if isinstance(channel, Formula):
            parts = getattr(channel.function, "__name__", ""), *map(describe, channel.operands)
        elif isinstance(channel, Sample):
            parts = channel.image.name, channel.channel, channel.srgb, channel.scale, channel.bias
        return digest_of(repr(parts).encode())

    return "".join(map(describe, value.channels)) if value else ""


class ExportContext:
    """The state of writing one material."""

    def __init__(self, options: ConvertOptions, target: Target, note: Note, surface: Surface) -> None:
        self.options = options
        self.material_name = surface.name
        self.opacity = Opacity(surface)
        self.note = note
        self._target = target
        self._token = f"hm{os.urandom(12).hex()}"  # random, so that it occurs in no user's text
        self._attachments: list[SourceImage | Attachment] = []
        self._uses: dict[SourceImage, TextureUse] = {}
        self._stems: dict[str, str] = {}
        self._settings: dict[SourceImage, Callable[[TextureUse], bytes]] = {}

    def _token_for(self, item: SourceImage | Attachment) -> str:
        if item not in self._attachments:
            self._attachments.append(item)
        return f"{self._token}{self._attachments.index(item)}x"

    def image(self, image: SourceImage, use: TextureUse) -> str:
        """Attach a texture, and return the token that stands for its path."""
        self._uses[image] = self._uses.get(image, use) | use
        return self._token_for(image)

    def rename(self, token: str, stem: str) -> None:
        """Set the file name of an attached texture, in place of its image's name."""
        self._stems[token] = stem

    def add_settings(self, image: SourceImage, write: Callable[[TextureUse], bytes]) -> None:
        """Register the function that writes a texture's import settings. It is called once all uses are known."""
        self._settings[image] = write

    def image_with_settings(self, image: SourceImage, use: TextureUse, settings: bytes) -> str:
        """Attach a texture that has a sidecar, and return the token that stands for its ID.

        An image that is attached with different settings is written once for each.
        """
        self._uses[image] = use
        return self._token_for(self._attach(image).with_settings(settings))

    def file(self, path: str, contents: bytes) -> str:
        """Attach a file with a fixed path in the output folder, and return the token that stands for its path."""
        folder, _, name = path.rpartition("/")
        stem, suffix = os.path.splitext(name)  # noqa: PTH122
        return self._token_for(Attachment(stem, suffix, digest_of(contents), contents, folder))

    def encoded(self, image: SourceImage, use: TextureUse) -> tuple[str, bytes]:
        """Return a texture's suffix and contents, for formats that embed them."""
        suffix, contents = encode_texture(image, use, self.options, self._target.image_suffixes, self.note)
        return suffix, contents or bytes(image.contents())

    def is_srgb(self, image: SourceImage, use: TextureUse) -> bool:
        """Tell whether the written file is sRGB. A floating-point image is always linear."""
        return use.srgb and not (image.suffix in (".exr", ".hdr") and self.options.texture_format == "keep")

    def _attach(self, image: SourceImage) -> Attachment:
        """Encode an image only once, however many materials share it."""
        known = _attachment_cache.setdefault(image, {})
        use = self._uses[image]
        # The key refers to images only weakly, or an image would keep its own cache entry alive.
        sources = tuple(weakref.ref(each.image) for each in use.weight.samples) if use.weight else ()
        key = replace(use, weight=None), _value_digest(use.weight), sources
        if key not in known:
            known[key] = self._make_attachment(image)
        write = self._settings.get(image)
        return known[key].with_settings(write(use)) if write else known[key]

    def _make_attachment(self, image: SourceImage) -> Attachment:
        stem = safe_filename(image.stem, "texture")
        if not self._target.allows_spaces:
            stem = stem.replace(" ", "_")
        if image.is_missing:
            suffix = safe_filename(image.name[len(image.stem) :], "")
            return Attachment(stem, suffix and f".{suffix}", f"{image.expected} {image.name}", None)
        suffix, contents = encode_texture(
            image, self._uses[image], self.options, self._target.image_suffixes, self.note
        )
        origin = str(image.path) if image.path else None
        if contents is None and image.path:
            return Attachment(stem, suffix, file_digest(image.path), image.path, origin=origin)
        contents = contents or bytes(image.contents())
        use = self._uses[image]
        recipe = repr(
            (replace(self.options, patterns={}), sorted(use.channels), use.srgb, use.is_normal, use.is_cutout)
        )
        if (use.weight or use.cutoff) and (self.options.max_size or self.options.is_for_gpu):
            recipe += repr((_value_digest(use.weight), use.cutoff))
            if use.weight and any(each.image is not image for each in use.weight.samples):
                origin = None  # it is made from two images, so no other source can share it
        return Attachment(
            stem, suffix, digest_of(contents), contents, None, origin, digest_of(recipe.encode())[:8]
        )

    def finish(self, key: str, group: str, document: bytes) -> ExportedMaterial:
        """Gather the document that a writer made, and the files that it refers to."""
        attachments = [
            self._attach(each) if isinstance(each, SourceImage) else each for each in self._attachments
        ]
        for index, item in enumerate(self._attachments if self._stems else ()):
            if stem := self._stems.get(self._token_for(item)):
                # The file is named after its material, so other sources cannot share it.
                attachments[index] = replace(attachments[index], stem=safe_filename(stem), origin=None)
        return ExportedMaterial(key, group, document, self._token, attachments)
