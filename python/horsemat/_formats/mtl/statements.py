"""The lines of an MTL file: numbers, and maps with their options."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from horsemat._base.location import Place
from horsemat._formats.import_context import ImportContext
from horsemat._formats.source_image import SourceImage
from horsemat._formats.value import Value
from horsemat._model.binding import Sampling, UVTransform

HEADER = "# Written by horsemat"
NUMBER = r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?"
_ARGUMENT = rf"\s+{NUMBER}(?!\S)"
_OPTION = re.compile(
    rf"(?i)(?<!\S)-(?:[ost](?:{_ARGUMENT}){{1,3}}|mm(?:{_ARGUMENT}){{1,2}}|(?:bm|boost|texres){_ARGUMENT}"
    r"|(?:clamp|blendu|blendv|cc|imfchan|type|colorspace)\s+\S+)"
)
_CHANNELS = {"r": 0, "g": 1, "b": 2, "m": 3}
_LUMINANCE = (0.2126, 0.7152, 0.0722)
PBR_NUMBERS = {"Pm": "metallic", "Pc": "clearcoat", "Pcr": "clearcoat_roughness", "aniso": "anisotropy"}


@dataclass(frozen=True)
class Statement:
    keyword: str
    rest: str
    place: Place

    @property
    def words(self) -> list[str]:
        """The arguments of a statement that takes numbers."""
        return [word.rstrip(",") for word in self.rest.partition("#")[0].removeprefix("-halo").split()]

    def split_map(self) -> tuple[str, dict[str, list[str]]]:
        """Return the file's name and the options of a statement that takes a map."""
        rest, options = re.sub(r"(\.\w+)\s+#.*", r"\1", self.rest[:8192]), {}
        for option, *arguments in (each[1:].lower().split() for each in _OPTION.findall(rest)):
            options[option] = arguments
        return _OPTION.sub("", rest).strip().strip('"'), options


def statements_in(text: str) -> Iterator[Statement]:
    """Split an MTL file into statements, joining lines that end in a backslash."""
    continued, start = "", 0
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text + "\n"), 1):
        start = start if continued else number
        if line.endswith(" \\") and "#" not in line:
            continued += line[:-1]
            continue
        words, continued = (continued + line).replace("\ufeff", "").split(None, 1), ""
        if words and not words[0].startswith("#"):
            yield Statement(words[0], "".join(words[1:]).strip(), {"line": start})


@dataclass(frozen=True)
class MapStatement:
    image: SourceImage
    sampling: Sampling
    options: dict[str, list[str]]

    def numbers(self, option: str, *default: float) -> list[float]:
        return _parse_numbers(self.options.get(option, []), default)

    def texel(self, srgb: bool = False) -> Value:
        if "colorspace" in self.options:
            srgb = self.options["colorspace"][0].lower() == "srgb"
        base, gain = self.numbers("mm", 0, 1)
        return Value.texel(self.image, srgb, self.sampling) * gain + base

    def number(self) -> Value:
        channel = self.options.get("imfchan", "r")[0].lower()
        if channel == "l" and not self.image.is_missing and not self.image.is_grey:
            return (self.texel()[:3] * Value(*_LUMINANCE)).total()
        return self.texel()[_CHANNELS.get(channel, 0)]


def _parse_numbers(words: list[str], default: tuple[float, ...]) -> list[float]:
    """Parse numbers, and fill in those that are left out from the default."""
    given = [float(np.clip(float(word.replace(",", ".")), -1e30, 1e30)) for word in words]
    return [*given, *default[len(given) :]][: len(default)]


@dataclass
class MtlMaterial:
    """One material's statements. Reading one removes it, so those that remain at the end were not converted."""

    context: ImportContext
    is_blender: bool
    statements: dict[str, Statement] = field(default_factory=dict)
    maps: dict[str, MapStatement] = field(default_factory=dict)
    """The maps that have been read, by their keywords in lower case."""

    def __contains__(self, key: str) -> bool:
        return key.lower() in self.statements

    def value(self, key: str, count: int = 1) -> Value | None:
        if not (statement := self.statements.pop(key.lower(), None)):
            return None
        words = statement.words
        if words[:1] in (["spectral"], ["xyz"]):
            self.context.note("dropped-feature", f"{key} {words[0]} is left out", **statement.place)
        elif not words or any(word.lower().lstrip("-").startswith(("nan", "inf")) for word in words):
            self.context.note(
                "suspect-value", f"{key} has no usable number, and is left out", **statement.place
            )
        elif not all(re.fullmatch(NUMBER, word) for word in words):
            message = f'{key} needs {"numbers" if count > 1 else "a number"}, not "{statement.rest[:80]}"'
            raise self.context.error(message, **statement.place)
        else:
            (first,) = _parse_numbers(words, (0,))  # one number stands for a grey
            return Value(*_parse_numbers(words, (first,) * count))
        return None

    def number(self, key: str) -> float | None:
        value = self.value(key)
        return None if value is None else value.numbers[0]

    def map(self, key: str) -> MapStatement | None:
        if not (statement := self.statements.pop(key.lower(), None)):
            return None
        name, options = statement.split_map()
        if not name.strip("."):  # Blender writes a dot for an image that has no file
            self.context.note("suspect-value", f"{statement.keyword} names no file", **statement.place)
            return None
        if any(_parse_numbers(options.get("t", []), (0, 0, 0))):
            self.context.note(
                "dropped-feature", f"the turbulence of {statement.keyword} is left out", **statement.place
            )
        wrap = ("clamp" if options.get("clamp") == ["on"] else "repeat",) * 2
        scale, offset = (
            _parse_numbers(options.get("s", []), (1, 1)),
            _parse_numbers(options.get("o", []), (0, 0)),
        )
        if not (image := self.context.sparse_image(name, **statement.place)):
            return None
        sampling = Sampling(transform=UVTransform.from_v_up(scale, 0, offset), wrap=wrap)
        return self.maps.setdefault(key.lower(), MapStatement(image, sampling, options))

    def mapped(self, key: str, count: int = 1) -> Value | None:
        """Read a constant times its map. The constant is ignored where exporters do not mean it to multiply."""
        place = self.statements[key.lower()].place if key in self else Place()
        factor, map_ = self.value(key, count), self.map(f"map_{key}")
        if not map_:
            return factor
        texel = map_.texel(srgb=True)[:3] if count > 1 else map_.number()
        if factor is None or factor.equals(1):
            return texel
        if factor.equals(0) or (self.is_blender and key != "Ke"):
            self.context.note("guessed", f"{key} {factor} beside map_{key} counts as 1", **place)
            return texel
        return texel * factor
