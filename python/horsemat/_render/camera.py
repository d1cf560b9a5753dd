"""The camera."""

from __future__ import annotations

import array
import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any

from horsemat import _native
from horsemat._base.color import vector
from horsemat._base.errors import UsageError

_DEFAULT_POSITION = (0, 0, 4.2)  # compared by identity, to tell whether the caller gave a position


def _is_within(degrees: object, limit: float) -> bool:
    return isinstance(degrees, Real) and abs(float(degrees)) <= limit


@dataclass(frozen=True)
class Camera:
    """A camera for `render`, which either stands at a position or frames the subject automatically.

    The camera frames the subject if `position` is None. It also does so if you give no position, but do set `azimuth`,
    `elevation`, `projection` or `up_axis`.

    Args:
        position: Where the camera stands. It cannot be combined with `azimuth` or `elevation`.
        target: The point that the camera looks at from `position`.
        fov: The vertical field of view, in degrees.
        up: The direction that points up in the image, which rolls the camera.
        azimuth: The side to frame the subject from, in degrees counter-clockwise about +Y. 0 is the front, on +Z, and
            90 is on +X. It defaults to 0 if there is an elevation. With neither angle, the default view is used.
        elevation: The angle above the horizon, from -90 to 90 degrees. It defaults to 0 if there is an azimuth.
        projection: `"perspective"` or `"orthographic"`. From a position, an orthographic view covers the same area as
            the perspective view does at the target.
        up_axis: `"y"`, `"z"` or `"x"`: the axis that points up in a `Mesh`, a `Scene` or an OBJ file.

    Raises:
        UsageError: A value is out of range, or the arguments contradict each other.

    Example:
        ```python
        import horsemat as hm

        gold = hm.presets["gold"]
        hm.render(gold, camera=hm.Camera(position=(0, 2, 4), target=(0, 0, 0), fov=35))
        hm.render(gold, shape="cube", camera=hm.Camera(azimuth=45, elevation=30, projection="orthographic"))
        ```
    """

    position: Sequence[float] | None = _DEFAULT_POSITION
    target: Sequence[float] = (0, 0, 0)
    _: KW_ONLY
    fov: float = 30
    up: Sequence[float] = (0, 1, 0)
    azimuth: float | None = None
    elevation: float | None = None
    projection: str = "perspective"
    up_axis: str = "y"

    def __post_init__(self) -> None:
        for name in ("target", "up"):
            object.__setattr__(self, name, vector(getattr(self, name), f"a camera's {name}"))
        for name in ("projection", "up_axis"):
            given = getattr(self, name)
            object.__setattr__(self, name, given.lower() if isinstance(given, str) else given)
            _native.choice(name, getattr(self, name))
        if not isinstance(self.fov, Real) or not 0 < float(self.fov) < 180:
            raise UsageError(f"the field of view must be between 0 and 180 degrees, not {self.fov!r}")
        if self.azimuth is not None and not _is_within(self.azimuth, 1e9):
            raise UsageError(f"the azimuth must be a finite angle in degrees, not {self.azimuth!r}")
        if self.elevation is not None and not _is_within(self.elevation, 90):
            raise UsageError(f"the elevation must be from -90 to 90 degrees, not {self.elevation!r}")
        object.__setattr__(self, "position", self._checked_position())

    def _checked_position(self) -> Sequence[float] | None:
        """Return the position as three floats, or None if the camera frames the subject."""
        has_angles = self.azimuth is not None or self.elevation is not None
        would_frame = has_angles or self.projection != "perspective" or self.up_axis != "y"
        if self.position is None or (self.position is _DEFAULT_POSITION and would_frame):
            if any(self.target):
                raise UsageError(
                    "a camera that frames the subject finds its own target; give it a position too"
                )
            return None
        if has_angles:
            raise UsageError("a camera has either a position, or an azimuth and an elevation")
        position = vector(self.position, "a camera's position")
        if position == self.target:
            raise UsageError("a camera cannot stand on its target")
        return position


def camera_fields(camera: Camera) -> dict[str, Any]:
    """Return a camera as fields of an hm_render_desc."""
    fields = {
        "camera_position": camera.position,
        "camera_target": camera.target,
        "camera_up": camera.up,
        "camera_fov": math.radians(camera.fov),
        "projection": _native.choice("projection", camera.projection),
        "up_axis": _native.choice("up_axis", camera.up_axis),
    }
    if camera.azimuth is not None or camera.elevation is not None:
        angles = map(math.radians, ((camera.azimuth or 0) % 360, camera.elevation or 0))
        fields["camera_angles"] = _native.view(array.array("f", angles), "float")
    return fields
