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

_NOT_A_VARIANT = re.compile(
    r"(?i)\b(preview|thumb(nail)?|copy|old|backup|bak|orig(inal)?|small|low|mask|id)\b|\(\d+\)"
)


@dataclass(frozen=True)
class TextureSet:
    name: str
    maps: tuple[ParsedName, ...]
    """Its images, the best candidate for each role first."""


def _choose_parse(parses: list[ParsedName], roles: Mapping[str, set[str]]) -> ParsedName | None:
    """Choose the parse of a file's name whose material has the most roles among the folder's files."""
    # Beside rusty_metal_color, rusty_metal_rough is the roughness of "rusty_metal", and not a packed map of "rusty".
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
    """Group the files whose names have a role, and separately the rest. Sibling files resolve ambiguous names."""
    parses = {path: parse_name(path, patterns) for path in files}
    roles: dict[str, set[str]] = defaultdict(set)
    for each in itertools.chain.from_iterable(parses.values()):
        roles[each.group].add(each.role)
    groups: _Groups = defaultdict(list)
    bare: _Groups = defaultdict(list)
    for path, listed in parses.items():
        best, whole = _choose_parse(listed, roles), parse_bare_name(path)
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
    """Move wall_normal_01 to the set of wall_01_color, unless that set already has a normal map."""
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
    """For a set with no colour map, find the images that are named just like the set, such as wood.png.

    A vendor's preview is named that way too. So if all the maps have a resolution in their names, these must as well.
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
    """Tell whether a group of maps is certainly a texture set. A weak role word needs a sibling with another role."""
    roles = {each.role for each in maps}
    if roles <= {"other", "specular"}:
        return False
    is_unreal = maps[0].path.name.startswith("T_")
    if any(_ends_in_role(each) and (is_unreal or not is_weak(each.word)) for each in maps if each.word):
        return True
    words = {each.word for each in maps}
    if {"a", "b"} <= words:  # in tile_a and tile_b, the letters are a numbering
        return False
    if "" in words and all(len(word) < 2 for word in words):
        return "n" in words or any(each.rank < 0 for each in maps)
    return len(roles) > 1 or any(each.rank < 0 for each in maps)


def _ends_in_role(name: ParsedName) -> bool:
    """Tell whether the role's word ends a name, or is followed only by a three-digit number."""
    return name.is_last or (len(name.ending) == 3 and name.ending.isdigit() and not name.may_be_name)


def _base_group_of(group: str, maps: list[ParsedName], groups: _Groups) -> tuple[str, bool] | None:
    """Find the group that a colour variant may take its other maps from. Also return whether the match is certain.

    The match is certain for wood_color_red beside wood_normal. For wood_red_color, "wood" may be another material.
    """
    color = next((each for each in maps if each.role == "albedo"), None)
    if not color or _NOT_A_VARIANT.search(color.ending):
        return None
    stem = group.removesuffix(fold(color.ending)).rstrip()
    if color.ending and not is_weak(color.word) and stem != group and stem in groups:
        # Beside wood_color, wood_color_red and wood_normal_red form a complete set, and not a colour variant.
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
    """Give colour variants their base group's maps. A base group with no colour map is then removed."""
    variants_of: dict[str, dict[str, bool]] = defaultdict(dict)
    for group, maps in groups.items():
        if found := _base_group_of(group, maps, groups):
            base, is_certain = found
            if is_certain or _is_set(maps):
                variants_of[base][group] = is_certain
    result = dict(groups)
    for name, listed in variants_of.items():
        given = [
            replace(each, is_shared=True)
            for each in groups[name]
            if not each.number and not each.variant and slots_of(each.role) - {"albedo"}
        ]
        for variant, is_certain in listed.items():
            filled = fill_slots(groups[variant], given)
            if (is_certain or len(listed) > 1) and len(filled) > len(groups[variant]):
                result[variant] = filled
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
    """Group the images of one folder. An image is left out unless it certainly belongs to a set."""
    groups, bare = _sort_files(files, patterns)
    groups = {group: maps + _bare_colors(group, maps, bare) for group, maps in _join_numbered(groups).items()}
    return [each for maps in _share_maps(groups).values() if _is_set(maps) for each in _sets_of(maps)]
