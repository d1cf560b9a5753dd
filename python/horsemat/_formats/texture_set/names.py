"""Grouping images into materials by their names alone."""

from __future__ import annotations

import functools
import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from horsemat._base.errors import UsageError, did_you_mean

SCALAR_ROLES = (
    "ao",
    "roughness",
    "gloss",
    "metallic",
    "height",
    "opacity",
    "transmission",
    "clearcoat",
    "clearcoat_roughness",
    "anisotropy",
)
"""The roles that one channel can have. A packed map's role is a list of these, with "-" for a channel to skip."""

# The words for each role, the most telling first.
_ROLE_WORDS = {
    "albedo": "basecolor basecolour albedotransparency albedo basemap color colour col alb bc diffuse diff dif",
    "normal-opengl": "normalgl normalogl normalopengl norgl nrmgl",
    "normal-directx": "normaldx normaldirectx nordx nrmdx",
    "normal": "normal normalmap normals norm nor nrm nrml normalbump",
    "roughness": "roughness rough rgh specularroughness",
    "gloss": "glossiness gloss smoothness",
    "metallic": "metallic metalness metalic metal mtl",
    "ao": "ambientocclusion mixedao occlusion ao occ",
    "height": "displacement height heightmap disp displace",
    "bump": "bump bumpmap",
    "opacity": "opacity opacitymask alpha alphamasked transparency",
    "emissive": "emissive emissivecolor emission emissioncolor emissionbw emit",
    "specular": "specular spec refl reflection",
    "specular-gloss": "specularglossiness specularsmoothness specgloss",
    "transmission": "transmission",
    "clearcoat": "clearcoat coat coatweight",
    "clearcoat_roughness": "clearcoatroughness coatroughness",
    "height,roughness": "dpr",
    "anisotropy": "anisotropystrength",
    "mask": "mask",
    "ao,roughness,metallic": "occlusionroughnessmetallic occlusionroughmetal orm arm aorm",
    "roughness,metallic,ao": "rma rmao",
    "metallic,roughness,ao": "mra mrao",
    "ao,roughness,height": "ord ordp",
    "-,roughness,metallic": "metallicroughness roughnessmetallic metalrough",
    "metallic,-,-,gloss": "metallicsmoothness metallicgloss",
    "metallic,ao,-,gloss": "maskmap",
    "other": "translucency cavity curvature fuzz sss idmap thickness specularlevel anisotropyrotation bentnormal "
    "roughao specularcolor specior sheencolor sheenroughness coatcolor coatnormal subsurfacecolor scattering",
}
_LETTERS = {
    "a": "albedo",
    "b": "albedo",
    "d": "albedo",
    "n": "normal",
    "r": "roughness",
    "m": "metallic",
    "e": "emissive",
}
_LETTERS |= {"h": "height", "o": "ao", "s": "specular"}
_ROLES = {
    word: (role, rank) for role, words in _ROLE_WORDS.items() for rank, word in enumerate(words.split())
}
_ROLES |= {letter: (role, 50 + rank) for rank, (letter, role) in enumerate(_LETTERS.items())}

_QUALIFIER = re.compile(
    r"(?i)(?P<k>\d{1,2})k|(?P<side>1024|2048|4096|8192)|var(?P<variant>\d+)|jpe?g|png|exr|tiff?|tga|(8|16|32)bit"
)
# These are part of a name, unless they follow the word for its role.
_TRAILING_WORD = re.compile(r"(?i)srgb|raw|linear|utility|texture|aces(cg)?|lod\d|256|512|\d{1,2}")
_SEPARATOR = re.compile(r"[\s_.-]+")
_TILE = re.compile(r"\.(1[01]\d\d)$|_(10(?!24)\d\d)$")


@dataclass(frozen=True)
class ParsedName:
    """One way to read a file's name: as a material's name, a role, and qualifiers such as its resolution."""

    path: Path
    name: str
    role: str
    word: str = ""
    rank: int = 0
    side: int = 0
    variant: str = ""
    is_last: bool = True
    """Whether the role's word ends the name, but for qualifiers."""

    @functools.cached_property
    def group(self) -> str:
        """The material's name, folded so that the spellings of one name are equal."""
        return re.sub(r"[\W_]+", " ", unicodedata.normalize("NFC", self.name)).casefold()


@dataclass(frozen=True)
class TextureSet:
    name: str
    maps: tuple[ParsedName, ...]
    """Its images, the best candidate for each role first."""


def check_patterns(patterns: Mapping[str, str]) -> None:
    """Raise UsageError unless each pattern has one * and a known role."""
    roles = [role for role in _ROLE_WORDS if "," not in role and role != "other"]
    for pattern, role in patterns.items():
        if not isinstance(pattern, str) or pattern.count("*") != 1 or not isinstance(role, str):
            raise UsageError(f"a pattern has one * for the material's name, and a role; {pattern!r} has not")
        parts = role.split(",")
        known = [*SCALAR_ROLES, "-"] if len(parts) > 1 else roles
        for part in parts:
            if part not in known or len(parts) > 4:
                raise UsageError(f"{role!r} is no role for {pattern!r}; {did_you_mean(part, known)}")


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
    tile = _TILE.search(path.stem)
    return re.findall(r"[^\s_.-]+", _TILE.sub("", path.stem)), f".{tile[1] or tile[2]}" if tile else ""


def _parses(path: Path, words: list[str], tile: str) -> Iterator[ParsedName]:
    """Yield each way to read a role in the words, from the right, and the longest first."""
    for end in range(len(words), 0, -1):
        for start in range(max(end - 3, 0), end):
            written = "".join(words[start:end]).lower()
            word = re.sub(r"(?<=\D{3})\d{1,2}$", "", written)
            if word not in _ROLES or (len(word) == 1 and not start):
                continue
            role, rank = _ROLES[word]
            after = [each for each in words[end:] if not _TRAILING_WORD.fullmatch(each)]
            is_last = all(map(_QUALIFIER.fullmatch, after))
            named = _parse_qualifiers(
                path, words[:start] + after, tile, role=role, word=word, rank=rank, is_last=is_last
            )
            number = written[len(word) :] if role == "albedo" and written[len(word) :] != "16" else ""
            yield replace(named, variant=named.variant or number)


def _all_parses(path: Path, patterns: Mapping[str, str]) -> list[ParsedName]:
    """List the ways to read a file's name. A user's pattern wins over all others."""
    for pattern, role in patterns.items():
        expression = "(.*)".join(map(re.escape, pattern.split("*")))
        tail = rf"(?P<tail>(?:[\s_.-]+(?:{_QUALIFIER.pattern.removeprefix('(?i)')}))*)"
        if found := re.fullmatch(expression + tail, path.stem, re.I) or re.fullmatch(
            expression + tail, path.name, re.I
        ):
            return [
                _parse_qualifiers(path, *_split(Path(f"{found[1]}_{found['tail']}.x")), role=role, rank=-1)
            ]
    words, tile = _split(path)
    parses = list(_parses(path, words, tile))
    if not any(each.is_last for each in parses) and words:  # as in BrickWallNormal
        for cut in (found.start() for found in re.finditer(r"(?<=[a-z\d])[A-Z]\w", words[-1])):
            split = [*words[:-1], words[-1][:cut], words[-1][cut:]]
            parses += [each for each in _parses(path, split, tile) if each.is_last]
    return parses


def group_texture_sets(files: Iterable[Path], patterns: Mapping[str, str]) -> list[TextureSet]:
    """Group the images of one folder. A name may hold several roles' words, as Metal_Color does, so siblings decide."""
    parses = {path: _all_parses(path, patterns) for path in files}
    roles: dict[str, set[str]] = defaultdict(set)
    for each in itertools.chain.from_iterable(parses.values()):
        roles[each.group].add(each.role)
    groups: dict[str, list[ParsedName]] = defaultdict(list)
    for path, listed in parses.items():
        whole = _parse_qualifiers(path, *_split(path), role="")
        best = max(listed, key=lambda each: (each.rank < 0, len(roles[each.group])), default=None)
        if best is None or (best.rank >= 0 and len(roles.get(whole.group, ())) > len(roles[best.group])):
            continue  # a preview has the set's own name
        is_plain = best.is_last and (len(best.word) != 1 or path.name.startswith("T_"))
        if is_plain or len(roles[best.group]) > 1:
            groups[best.group].append(best)
    return [each for maps in groups.values() for each in _variants(maps)]


def _variants(maps: list[ParsedName]) -> Iterator[TextureSet]:
    """Split a group into one set for each variant. Maps that name no variant are shared."""
    maps = sorted(
        maps, key=lambda each: (-each.side, each.rank, each.path.suffix.lower() != ".png", each.path)
    )
    if all(each.role in ("other", "specular") for each in maps):
        return
    variants = sorted({each.variant for each in maps if each.role == "albedo" or each.variant[:1].isalpha()})
    for variant in variants or [""]:
        own = sorted(
            (each for each in maps if each.variant in ("", variant)), key=lambda each: not each.variant
        )
        words = [maps[0].name, variant] if len(variants) > 1 else [maps[0].name]
        yield TextureSet("_".join(filter(None, words)), tuple(own))
