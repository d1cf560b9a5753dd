"""What a source leaves open about a picture, judged from its texels."""

from __future__ import annotations

import numpy as np

from .._pixels import measure
from .picture import Picture
from .reading import Note
from .surface import Surface
from .value import Placement, Value, as_normal

_BUMP_DEPTH = 0.01  # of the UV square, at a strength of 1


def bind_bump(surface: Surface, picture: Picture, placement: Placement, strength: float, note: Note) -> None:
    """People put both height maps and normal maps where a bump map is asked for."""
    if picture.is_absent:
        is_normal, basis = any(word in picture.name.lower() for word in ("nor", "nrm", "_n.")), "its name"
    else:
        facts = measure(picture.pixels())
        is_normal, basis = facts.directions.outward > 0.5 and facts.colored > 0.5, "its texels"
    note(
        "guessed", f'the bump map "{picture.name}" is a {"normal" if is_normal else "height"} map, by {basis}'
    )
    texel = Value.texel(picture, False, placement)
    if is_normal:
        surface["normal"] = as_normal(texel, strength)
    else:
        surface["height"] = texel[0] if strength >= 0 else 1 - texel[0]
        surface["height_scale"] = _BUMP_DEPTH * abs(strength)


def is_directx(picture: Picture, usually: bool, note: Note) -> bool:
    found = None if picture.is_absent else measure(picture.pixels()).directions.convention
    convention = found or ("directx" if usually else "opengl")
    basis = "by its slopes" if found else "as is usual for such names; its slopes do not tell"
    note("guessed", f'"{picture.name}" is green {"down" if convention == "directx" else "up"}, {basis}')
    return convention == "directx"


def coverage(picture: Picture, placement: Placement) -> Value:
    """An opacity map is its alpha if it has any, and else its grey."""
    return Value.texel(picture, False, placement)[3 if picture.has_alpha else 0]


def blend_mode_of(picture: Picture) -> str:
    """For a picture whose `coverage` is used."""
    facts, channel = measure(picture.pixels()), 3 if picture.has_alpha else 0
    if facts.least[channel] > 0.98:
        return "opaque"
    return "mask" if np.mean(np.abs(facts.sample[..., channel] - 0.5) < 0.4) < 0.1 else "alpha"
