"""Converting displacement to parallax."""

from __future__ import annotations

from horsemat._base.floats import round_to_float32
from horsemat._formats.notes import Note
from horsemat._formats.surface import Surface
from horsemat._formats.value import Sample, Value

PARALLAX_PARAMETERS = ("height", "height_scale")
_MAX_HEIGHT_SCALE = 0.5


def report_dropped_displacement(note: Note) -> None:
    note(
        "dropped-feature",
        "the displacement is left out, since it is not a single height map",
        "bake it to a height map, which becomes parallax",
    )


def add_displacement(surface: Surface, distance: Value, note: Note) -> None:
    """Convert a displacement to parallax if it is a single height map. Report any other as left out."""
    sample = distance.channels[0]
    if isinstance(sample, Sample) and len(distance) == 1 and surface.kind == "PBR":
        surface["height"] = (distance - min(sample.bias, sample.bias + sample.scale)) / abs(sample.scale)
        # A larger scale is probably in the mesh's units, whereas height_scale is in UV units.
        if abs(sample.scale) <= _MAX_HEIGHT_SCALE:
            surface["height_scale"] = round_to_float32(abs(sample.scale))
        note(
            "approximated",
            f"displacement by {abs(sample.scale):g} becomes parallax by {surface['height_scale']}",
        )
    elif not distance.equals(0):
        report_dropped_displacement(note)
