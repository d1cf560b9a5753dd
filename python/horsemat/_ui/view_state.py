"""The state of a live preview: its shape, lighting, view and camera."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import numpy as np

from horsemat import _native
from horsemat._base.files import StrPath, as_path
from horsemat._model.mesh import Mesh, mesh_fields
from horsemat._render.camera import Camera
from horsemat._render.lights import DirectionalLight
from horsemat._render.options import RenderOptions, camera_for, check_options, is_mesh_file

# The radius that holds each shape, and the degrees around and above it from which it is first seen.
_STARTS: dict[str, tuple[float, float, float]] = {
    "sphere": (1, 0, 0),
    "plane": (1.15, 0, 0),
    "cube": (1.65, 35, 25),
    "cylinder": (1.42, 0, 22),
    "torus": (1, 0, 45),
    "shaderball": (1.2, 0, 18),
}
# The rotations, of row vectors, that bring each up axis to +Y.
_UPRIGHT = {
    "y": np.eye(3),
    "z": np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]]),
    "x": np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]]),
}
_MARGIN = 1.08
_MAX_PITCH = 89
_MIN_ZOOM = 0.3  # times the starting distance
_MAX_ZOOM = 8
_LIGHTINGS: dict[str, dict[str, Any]] = {
    "studio": {},
    "overcast": {"environment": (1, 1, 1)},
    "one light": {"environment": (0.03, 0.03, 0.03), "lights": [DirectionalLight((1, -1, -1), intensity=3)]},
}


def device_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Pick out those of `render`'s arguments that choose the device."""
    return {name: value for name, value in options.items() if name in ("backend", "device")}


def _toward(yaw: float, pitch: float) -> Any:
    """Return the unit vector at these degrees around and above the subject."""
    yaw, pitch = math.radians(yaw), math.radians(pitch)
    return np.array([math.sin(yaw) * math.cos(pitch), math.sin(pitch), math.cos(yaw) * math.cos(pitch)])


def _framing(shape: str | Mesh, camera: Camera) -> Camera:
    """Give a camera the position from which it frames a shape, so that it can orbit from there."""
    if isinstance(shape, Mesh) and "shape" in mesh_fields(shape):
        shape = list(_native.choices("shape"))[mesh_fields(shape)["shape"]]
    if isinstance(shape, Mesh):
        points = mesh_fields(shape)["positions"] @ _UPRIGHT[camera.up_axis]
        middle = (points.min(0) + points.max(0)) / 2
        radius, yaw, pitch = float(np.linalg.norm(points - middle, axis=1).max()) or 1.0, 30.0, 20.0
    else:
        middle, (radius, yaw, pitch) = np.zeros(3), _STARTS[shape]
    if camera.azimuth is not None or camera.elevation is not None:
        yaw, pitch = camera.azimuth or 0, camera.elevation or 0
    position = middle + _toward(yaw, pitch) * _MARGIN * radius / math.sin(math.radians(camera.fov / 2))
    return replace(camera, position=position, target=middle, azimuth=None, elevation=None)


class ViewState:
    """What a preview shows. `choices` has the names for "shape", "environment" and "view", and `chosen` one of each."""

    def __init__(self, environments: Iterable[StrPath], options: Mapping[str, Any]) -> None:
        rest = self._rest = dict(options)
        check_options(cast(RenderOptions, {k: v for k, v in rest.items() if k not in device_options(rest)}))
        camera = camera_for(rest.get("shape"), rest.pop("camera", None)) or Camera(None)
        self._shapes: dict[str, str | Mesh] = {name: name for name in _STARTS}
        shape = rest.pop("shape", "sphere")
        if not isinstance(shape, str) or is_mesh_file(shape):
            self._shapes["custom"] = Mesh.load(shape) if is_mesh_file(shape) else shape
            shape = "custom"
        own = {name: rest.pop(name) for name in ("environment", "lights") if name in rest}
        files = {Path(each).name: {"environment": as_path(each).absolute()} for each in environments}
        self._lightings = ({"custom": own} if own else {}) | _LIGHTINGS | files
        self.choices = {
            "shape": list(self._shapes),
            "environment": list(self._lightings),
            "view": list(_native.choices("view")),
        }
        self.chosen = {
            "shape": shape,
            "environment": self.choices["environment"][0],
            "view": rest.pop("view", "shaded"),
        }
        self._framer = camera
        if camera.position:
            self._framer = Camera(None, projection=camera.projection, up_axis=camera.up_axis)
        self._home = self._camera = camera if camera.position else _framing(self._shapes[shape], camera)

    def choose(self, what: str, name: str) -> None:
        self.chosen[what] = name
        if what == "shape":
            self._home = self._camera = _framing(self._shapes[name], self._framer)

    def cycle(self, what: str, step: int) -> None:
        names = self.choices[what]
        self.choose(what, names[(names.index(self.chosen[what]) + step) % len(names)])

    def move(self, across: float = 0, down: float = 0, closer: float = 0) -> None:
        """Orbit by a drag, which is in widths of the image, and zoom by notches of a wheel."""
        target = np.array(self._camera.target)
        offset = np.array(self._camera.position) - target
        home_distance = math.dist(np.array(self._home.position), target)
        distance = float(np.linalg.norm(offset))
        yaw = math.degrees(math.atan2(offset[0], offset[2])) - 180 * across
        pitch = np.clip(math.degrees(math.asin(offset[1] / distance)) + 180 * down, -_MAX_PITCH, _MAX_PITCH)
        distance = np.clip(distance * 0.9**closer, _MIN_ZOOM * home_distance, _MAX_ZOOM * home_distance)
        self._camera = replace(self._camera, position=target + distance * _toward(yaw, pitch))

    def go_home(self) -> None:
        self._camera = self._home

    def options(self) -> dict[str, Any]:
        """Return the options for `render`."""
        own = {
            "shape": self._shapes[self.chosen["shape"]],
            "view": self.chosen["view"],
            "camera": self._camera,
        }
        return self._rest | self._lightings[self.chosen["environment"]] | own
