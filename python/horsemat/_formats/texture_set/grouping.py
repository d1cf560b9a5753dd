"""Grouping the images of one folder into materials, by their names alone and in linear time."""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

from .names import ParsedName, fold, parse_bare_name, parse_name
from .roles import is_weak, slots_of
from .variants import fill_slots, slots_in, split_variants

_Groups: TypeAlias = dict[str, list[ParsedName]]
"""Maps by the folded name of their material."""

_NO_VARIANT = re.compile(
    r"(?i)\b(preview|thumb(nail)?|copy|old|backup|bak|orig(inal)?|small|low|mask|id)\b|\(\d+\)"
)


@dataclass(frozen=True)
class TextureSet:
    name: str
    maps: tuple[ParsedName, ...]
    """Its images, the best candidate for each role first."""


def _choose(parses: list[ParsedName], roles: Mapping[str, set[str]]) -> ParsedName | None:
    """Take the reading of a name that has the most siblings."""
    # Beside rusty_metal_color, rusty_metal_rough is no packed map of "rusty".
    if any(
        each.group.endswith(" metal") and "albedo" in roles[each.group] for each in parses if each.is_last
    ):
        parses = [
            each for each in parses if not each.word.startswith("metal") or each.group.endswith(" metal")
        ]
    return max(
        parses,
        key=lambda each: (len(roles[each.group]), each.is_last and not is_weak(each.word)),
        default=None,
    )


def _sort_files(files: Iterable[Path], patterns: Mapping[str, str]) -> tuple[_Groups, _Groups]:
    """Sort files into maps and those with a bare name. A name may hold several roles' words, so siblings decide."""
    parses = {path: parse_name(path, patterns) for path in files}
    roles: dict[str, set[str]] = defaultdict(set)
    for each in itertools.chain.from_iterable(parses.values()):
        roles[each.group].add(each.role)
    groups: _Groups = defaultdict(list)
    bare: _Groups = defaultdict(list)
    for path, listed in parses.items():
        best, whole = _choose(listed, roles), parse_bare_name(path)
        if best and best.rank >= 0:
            lead = len(roles.get(whole.group, ())) - len(roles[best.group])
            if lead > 0 or (lead == 0 and (best.may_be_name or not best.is_last)):
                best = None
        if best:
            groups[best.group].append(best)
        else:
            bare[whole.group].append(whole)
    return groups, bare


def _join_numbered(groups: _Groups) -> _Groups:
    """Move wall_normal_01 to the set of wall_01_color, unless that has such a map of its own."""
    result: _Groups = defaultdict(list)
    for group, maps in groups.items():
        by_number = defaultdict(list)
        for each in maps:
            by_number[each.number].append(each)
        for number, own in by_number.items():
            other = groups.get(f"{group} {number}") if number else None
            if other and not slots_in(other) & slots_in(own):
                result[other[0].group] += (replace(each, name=other[0].name, number="") for each in own)
            else:
                result[group] += own
    return result


def _bare_colors(group: str, maps: list[ParsedName], bare: _Groups) -> list[ParsedName]:
    """Find the colour maps that have just the name of a set with no other.

    A vendor's preview has that name too, but not the resolution that all of the maps have in theirs.
    """
    if "albedo" in slots_in(maps):
        return []
    found = list(bare.get(group, ()))
    for number in sorted({each.number for each in maps} - {""}):
        found += (
            replace(each, name=maps[0].name, number=number) for each in bare.get(f"{group} {number}", ())
        )
    is_sized = all(each.side for each in maps)
    return [each for each in found if each.side or not is_sized]


def _is_set(maps: list[ParsedName]) -> bool:
    """Tell whether the maps of one name are beyond doubt a set. Doubtful words need a sibling of another role."""
    roles = {each.role for each in maps}
    if roles <= {"other", "specular"}:
        return False
    is_unreal = maps[0].path.name.startswith("T_")
    if any(_is_numbered_last(each) and (is_unreal or not is_weak(each.word)) for each in maps if each.word):
        return True
    words = {each.word for each in maps}
    if {"a", "b"} <= words:  # tile_a, tile_b and so on count tiles
        return False
    if "" in words and all(len(word) < 2 for word in words):
        return "n" in words or any(each.rank < 0 for each in maps)
    return len(roles) > 1 or any(each.rank < 0 for each in maps)


def _is_numbered_last(each: ParsedName) -> bool:
    return each.is_last or (len(each.ending) == 3 and each.ending.isdigit() and not each.may_be_name)


def _donor_of(group: str, maps: list[ParsedName], groups: _Groups) -> tuple[str, bool] | None:
    """Find the group whose other maps a colour map may share, and say whether its name leaves no doubt of that.

    There is none for wood_color_red beside wood_normal. For wood_red_color, "wood" may be another material.
    """
    color = next((each for each in maps if each.role == "albedo"), None)
    if not color or _NO_VARIANT.search(color.ending):
        return None
    stem = group.removesuffix(fold(color.ending)).rstrip()
    if color.ending and not is_weak(color.word) and stem != group and stem in groups:
        # wood_color_red and wood_normal_red are a whole set beside wood_color, and no recolouring of it.
        is_whole = "normal" in slots_in(maps) and "albedo" in slots_in(groups[stem])
        return None if is_whole else (stem, True)
    while (group := group.rpartition(" ")[0]) and group not in groups:
        pass
    if not group or "albedo" in (given := slots_in(groups[group])):
        return None
    if all(each.may_be_name for each in groups[group]) and not given & {"normal", "roughness"}:
        return None
    return None if "normal" in given & slots_in(maps) else (group, False)


def _share_maps(groups: _Groups) -> _Groups:
    """Give colour variants the maps that they share. A group with no colour of its own is then no set."""
    heirs: dict[str, dict[str, bool]] = defaultdict(dict)
    for group, maps in groups.items():
        if (donor := _donor_of(group, maps, groups)) and (donor[1] or _is_set(maps)):
            heirs[donor[0]][group] = donor[1]
    result = dict(groups)
    for name, listed in heirs.items():
        given = [
            replace(each, is_shared=True)
            for each in groups[name]
            if not each.number and not each.variant and slots_of(each.role) - {"albedo"}
        ]
        for heir, is_certain in listed.items():
            filled = fill_slots(groups[heir], given)
            if (is_certain or len(listed) > 1) and len(filled) > len(groups[heir]):
                result[heir] = filled
                if "albedo" not in slots_in(groups[name]):
                    result.pop(name, None)
    return result


def _sets_of(maps: list[ParsedName]) -> Iterator[TextureSet]:
    maps = sorted(
        maps,
        key=lambda each: (
            each.is_shared,
            -each.side,
            each.rank,
            each.path.suffix.lower() != ".png",
            each.path,
        ),
    )
    variants = split_variants(maps)
    for variant, own in variants.items():
        words = [maps[0].name, variant] if len(variants) > 1 else [maps[0].name]
        yield TextureSet("_".join(filter(None, words)), tuple(own))


def group_texture_sets(files: Iterable[Path], patterns: Mapping[str, str]) -> list[TextureSet]:
    """Group the images of one folder. An image whose set is in doubt is in none."""
    groups, bare = _sort_files(files, patterns)
    groups = {group: maps + _bare_colors(group, maps, bare) for group, maps in _join_numbered(groups).items()}
    return [each for maps in _share_maps(groups).values() if _is_set(maps) for each in _sets_of(maps)]
