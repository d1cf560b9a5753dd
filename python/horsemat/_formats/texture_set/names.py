"""Reading an image's file name as a material's name, a role, and qualifiers such as its resolution."""

from __future__ import annotations

import functools
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from .roles import NAME_WORDS, ROLES, WORKFLOW_WORDS, is_weak

_QUALIFIER = re.compile(
    r"(?i)(?P<k>\d{1,2})k|(?P<side>1024|2048|4096|8192)|var(?P<variant>\d+)|jpe?g|png|exr|tiff?|tga|(8|16|32)bit"
)
# These are part of a name, unless they follow the word for its role.
_TRAILING_WORD = re.compile(r"(?i)utility|texture|lod\d|256|512")
_NUMBER = re.compile(r"\d{1,2}")
# A colour space as Substance, Mari, Maya and OpenColorIO's configurations spell it, with spaces for separators.
_SPACE_WORD = (
    r"(?:lin(?:ear)?)?srgb|raw|lin(?:ear)?|aces ?2065 1|aces(?:cg|cct?)?|ap[01]|noncolou?r"
    r"|rec ?(?:709|2020|1886)|display ?p3|p3 ?d65|adobe ?rgb(?:1998)?|g(?:18|22|24)|gamma ?[12] ?\d"
)
_SPACE_FILLER = "utility|texture|tx|scene|display|encoded|input|output|generic|curve"
_COLOR_SPACE = re.compile(
    rf"(?i)(?<!\S)(?:(?:{_SPACE_FILLER}) ){{0,3}}\(?(?:{_SPACE_WORD})\)?"
    rf"(?: \(?(?:{_SPACE_WORD}|{_SPACE_FILLER}|1998)\)?)*(?!\S)"
)
_BARE_RANK = 100
_SEPARATOR = re.compile(r"[\s_.-]+")
_TILE = re.compile(r"\.(1[01]\d\d)$|_(10(?!24)\d\d)$")
# Where a role may start inside a word: at a capital, or where another script gives way to Latin letters.
_WORD_START = re.compile(r"(?<=[^A-Z])[A-Z]\w|(?<=[^\x00-\u036f])[a-z]\w")


@dataclass(frozen=True)
class ParsedName:
    """One interpretation of a file's name."""

    path: Path
    name: str
    role: str
    word: str = ""
    """The word that gives the role. It is empty for a user's pattern, and for a name that has no such word."""
    rank: int = 0
    """The lowest rank wins among maps of one role. A match of a user's pattern has -1."""
    side: int = 0
    """The resolution in the name, in pixels, or 0."""
    variant: str = ""
    number: str = ""
    """The one or two digits after the role's word."""
    color_space: str = ""
    ending: str = ""
    """The words of `name` that come after the role's word."""
    is_shared: bool = False
    """Whether the map is inherited from a set with a shorter name, as wood_red may inherit wood_normal."""

    @functools.cached_property
    def group(self) -> str:
        return fold(self.name)

    @property
    def is_last(self) -> bool:
        """Whether the role's word ends the name, apart from qualifiers."""
        return not self.ending

    @property
    def may_be_name(self) -> bool:
        """Whether the role's word could also be the end of a material's name, like "metal"."""
        return self.word in NAME_WORDS or is_weak(self.word)


def fold(name: str) -> str:
    """Normalise a name's letter case, separators and accents, for comparison."""
    return _SEPARATOR.sub(" ", unicodedata.normalize("NFC", name)).casefold()


def _as_written(words: list[str], stem: str) -> str:
    """Join words with the separators that they have in a file's name, if they follow one another there."""
    at = 0
    while len(words) > 1 and (at := stem.find(words[0], at)) >= 0:
        end = at + len(words[0])
        for word in words[1:]:
            gap = _SEPARATOR.match(stem, end)
            if not gap or not stem.startswith(word, gap.end()):
                break
            end = gap.end() + len(word)
        else:
            return stem[at:end]
        at += 1
    return "_".join(words)


def _parse_qualifiers(path: Path, words: list[str], tile: str, **rest: object) -> ParsedName:
    """Take the resolution and the variant out of a name's words. The rest is the material's name."""
    found = {word: _QUALIFIER.fullmatch(word) for word in words}
    given = [each for each in found.values() if each]
    kept = [word for word in words if not found[word]]
    return ParsedName(
        path,
        _as_written(kept, path.stem) + tile,
        side=max((int(each["k"] or 0) * 1024 + int(each["side"] or 0) for each in given), default=0),
        variant="".join(each[0] for each in given if each["variant"]),
        **rest,  # type: ignore[arg-type]
    )


def _split(path: Path) -> tuple[list[str], str]:
    """Split a file's name into words, and its UDIM tile if it has one."""
    stem = path.stem
    tile = _TILE.search(stem)
    stem = re.sub(r"(?i)(?<=[\s_.-]non)[\s_-](?=colou?r(?![a-z]))", "", _TILE.sub("", stem))
    return re.findall(r"[^\s_.-]+", stem), f".{tile[1] or tile[2]}" if tile else ""


def _split_color_space(words: list[str]) -> tuple[list[str], str]:
    """Take the name of a colour space out of the words that follow a role."""
    text = " ".join(words)
    found = _COLOR_SPACE.search(text)
    return (_COLOR_SPACE.sub("", text).split(), found[0]) if found else (words, "")


def _role_word(words: list[str], stem: str) -> tuple[str, str]:
    """Join words, and split them into a role's word and trailing digits. Both are empty if they name no role."""
    if len(words) == 2 and (pair := "-".join(words)).lower() in ROLES and pair in stem:  # Fab's B-O
        return pair.lower(), ""
    written = "".join(words).lower()
    word = written.rstrip("0123456789")
    digits = written[len(word) :]
    if word not in ROLES or words[-1].isdigit() or (digits and (len(word) < 3 or len(digits) > 3)):
        return "", ""
    is_one_word_only = is_weak(word) and (len(word) < 5 or word.endswith("map"))
    return ("", "") if is_one_word_only and len(words) > 1 else (word, digits)


def _parses(path: Path, words: list[str], tile: str) -> Iterator[ParsedName]:
    """Yield a parse for each run of words that names a role, the rightmost and longest first."""
    stem = path.stem
    for end in range(len(words), 0, -1):
        for start in range(max(end - 3, 0), end):
            word, digits = _role_word(words[start:end], stem)
            if not word or (len(word) == 1 and not start):
                continue
            after, color_space = _split_color_space([digits, *words[end:]] if digits else words[end:])
            number = "_".join(filter(_NUMBER.fullmatch, after))
            after = [
                each for each in after if not _TRAILING_WORD.fullmatch(each) and not _NUMBER.fullmatch(each)
            ]
            ending = " ".join(each for each in after if not _QUALIFIER.fullmatch(each))
            role, rank = ROLES[word]
            yield _parse_qualifiers(
                path,
                words[:start] + after,
                tile,
                role=role,
                word=word,
                rank=rank,
                number=number,
                color_space=color_space,
                ending=ending,
            )


def _parse_by_pattern(path: Path, pattern: str, role: str) -> ParsedName | None:
    expression = "(.*)".join(map(re.escape, pattern.split("*")))
    for text in (path.stem, path.name):
        found = re.fullmatch(rf"{expression}(?P<tail>(?:[\s_.-].*)?)", text, re.I)
        if not found:
            continue
        after, color_space = _split_color_space(_SEPARATOR.sub(" ", found["tail"]).split())
        qualifiers = [each for each in after if not _NUMBER.fullmatch(each)]
        if all(map(_QUALIFIER.fullmatch, qualifiers)):
            words, tile = _split(Path(f"{found[1]}_{'_'.join(qualifiers)}.x"))
            number = "_".join(filter(_NUMBER.fullmatch, after))
            return _parse_qualifiers(
                path, words, tile, role=role, rank=-1, number=number, color_space=color_space
            )
    return None


def parse_name(path: Path, patterns: Mapping[str, str]) -> list[ParsedName]:
    """List the possible interpretations of a file's name. A user's pattern wins over all others."""
    for pattern, role in patterns.items():
        if found := _parse_by_pattern(path, pattern, role):
            return [found]
    words, tile = _split(path)
    parses = list(_parses(path, words, tile))
    if not any(each.is_last for each in parses) and words:  # as in BrickWallNormal
        for cut in (found.start() for found in _WORD_START.finditer(words[-1])):
            split = [*words[:-1], words[-1][:cut], words[-1][cut:]]
            parses += [each for each in _parses(path, split, tile) if each.is_last]
    if any(each.is_last and not each.may_be_name and each.word not in WORKFLOW_WORDS for each in parses):
        return [each for each in parses if each.is_last or not each.may_be_name]  # as for metal_plate_color
    return parses


def parse_bare_name(path: Path) -> ParsedName:
    """Take a file's whole name as a material's name. The file is then the last choice for its colour map."""
    words, tile = _split(path)
    found = _COLOR_SPACE.search(" ".join(words))
    is_at_end = found and found.start() and found.end() == len(found.string)
    if found and is_at_end and found[0].lower() not in ("raw", "linear"):  # these may be part of a name
        words = found.string[: found.start()].split()
        return _parse_qualifiers(path, words, tile, role="albedo", rank=_BARE_RANK, color_space=found[0])
    return _parse_qualifiers(path, words, tile, role="albedo", rank=_BARE_RANK)
