"""Splitting the maps of one name into its numbered sets and its VAR1, VAR2 variants."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from .names import ParsedName
from .roles import slots_of


def slots_in(maps: Iterable[ParsedName]) -> set[str]:
    """Return the material inputs that these maps supply."""
    return {slot for each in maps for slot in slots_of(each.role)}


def fill_slots(own: list[ParsedName], shared: Iterable[ParsedName]) -> list[ParsedName]:
    """Return a set's own maps, followed by the shared maps that supply an input which the set lacks."""
    taken = slots_in(own)
    return own + [each for each in shared if not slots_of(each.role) or slots_of(each.role) - taken]


def _is_16_a_bit_depth(maps: list[ParsedName]) -> bool:
    """Tell whether 16 after a role is a bit depth, as in Poliigon's NRM16, and not a set's number."""
    colors = {each.number for each in maps if each.role == "albedo"} - {""}
    return not {"15", "17"} & {each.number for each in maps} and not colors > {"16"}


def _by_label(maps: list[ParsedName]) -> dict[str, list[ParsedName]]:
    """Group maps by their variant or number. 1 and 01 are one group, labelled as its colour map spells it."""
    depth = "16" if _is_16_a_bit_depth(maps) else ""
    labels = {each: each.variant or ("" if each.number == depth else each.number) for each in maps}
    keys = {label: label and (label.lstrip("0").lower() or "0") for label in labels.values()}
    spellings = {
        keys[labels[each]]: labels[each] for each in sorted(maps, key=lambda each: each.role == "albedo")
    }
    found = defaultdict(list)
    for each, label in labels.items():
        found[spellings[keys[label]]].append(each)
    return found


def split_variants(maps: list[ParsedName]) -> dict[str, list[ParsedName]]:
    """Return each variant's maps, in the order given. The variants share only the maps with no label."""
    labelled = _by_label(maps)
    shared = labelled.pop("", [])
    colors = [label for label, own in labelled.items() if "albedo" in slots_in(own) or own[0].variant]
    whole = [label for label, own in labelled.items() if len({each.role for each in own}) > 1]
    if not colors and len(whole) < 2:  # numbers such as that of normal1 mark alternatives in one set
        label = min(whole or labelled, default="")
        return {"": fill_slots(shared, labelled.get(label, ()))}
    variants = {label: fill_slots(labelled[label], shared) for label in sorted({*colors, *whole})}
    if "albedo" in slots_in(shared) and colors:
        return {"": shared, **variants}
    return variants
