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

# For each shape: its bounding radius, and the azimuth and elevation of its initial view, in degrees.
_INITIAL_VIEWS: dict[str, tuple[float, float, float]] = {
    "sphere": (1, 0, 0),
    "plane": (1.15, 0, 0),
    "cube": (1.65, 35, 25),
    "cylinder": (1.42, 0, 22),
    "torus": (1, 0, 45),
    "shaderball": (1.2, 0, 18),
}
# For each up axis, the matrix that rotates row vectors so that this axis becomes +Y.
_UPRIGHT = {
    "y": np.eye(3),
    "z": np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]]),
    "x": np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]]),
}
_MARGIN = 1.08
_MAX_PITCH = 89
_MIN_ZOOM = 0.3  # as a multiple of the initial distance
_MAX_ZOOM = 8
_LIGHTINGS: dict[str, dict[str, Any]] = {
    "studio": {},
    "overcast": {"environment": (1, 1, 1)},
    "one light": {"environment": (0.03, 0.03, 0.03), "lights": [DirectionalLight((1, -1, -1), intensity=3)]},
}


def device_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the arguments of `render` that choose the device."""
    return {name: value for name, value in options.items() if name in ("backend", "device")}


def _direction(yaw: float, pitch: float) -> Any:
    """Return the unit vector from the subject towards a camera at this yaw and pitch, in degrees."""
    yaw, pitch = math.radians(yaw), math.radians(pitch)
    return np.array([math.sin(yaw) * math.cos(pitch), math.sin(pitch), math.cos(yaw) * math.cos(pitch)])


def _framing_camera(shape: str | Mesh, camera: Camera) -> Camera:
    """Return the camera with an explicit position and target that frame the shape, so that it can be orbited."""
    if isinstance(shape, Mesh) and "shape" in mesh_fields(shape):
        shape = list(_native.choices("shape"))[mesh_fields(shape)["shape"]]
    if isinstance(shape, Mesh):
        points = mesh_fields(shape)["positions"] @ _UPRIGHT[camera.up_axis]
        center = (points.min(0) + points.max(0)) / 2
        radius, yaw, pitch = float(np.linalg.norm(points - center, axis=1).max()) or 1.0, 30.0, 20.0
    else:
        center, (radius, yaw, pitch) = np.zeros(3), _INITIAL_VIEWS[shape]
    if camera.azimuth is not None or camera.elevation is not None:
        yaw, pitch = camera.azimuth or 0, camera.elevation or 0
    position = center + _direction(yaw, pitch) * _MARGIN * radius / math.sin(math.radians(camera.fov / 2))
    return replace(camera, position=position, target=center, azimuth=None, elevation=None)


class ViewState:
    """The settings of a live preview.

    `choices` lists the available names for each of "shape", "environment" and "view". `chosen` holds the current name
    for each.
    """

    def __init__(self, environments: Iterable[StrPath], options: Mapping[str, Any]) -> None:
        rest = self._other_options = dict(options)
        check_options(cast(RenderOptions, {k: v for k, v in rest.items() if k not in device_options(rest)}))
        camera = camera_for(rest.get("shape"), rest.pop("camera", None)) or Camera(None)
        self._shapes: dict[str, str | Mesh] = {name: name for name in _INITIAL_VIEWS}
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
        self._camera_template = camera
        if camera.position:
            self._camera_template = Camera(None, projection=camera.projection, up_axis=camera.up_axis)
        self._home = self._camera = (
            camera if camera.position else _framing_camera(self._shapes[shape], camera)
        )

    def choose(self, what: str, name: str) -> None:
        self.chosen[what] = name
        if what == "shape":
            self._home = self._camera = _framing_camera(self._shapes[name], self._camera_template)

    def cycle(self, what: str, step: int) -> None:
        """Choose the next name for a setting, or the previous one if `step` is -1."""
        names = self.choices[what]
        self.choose(what, names[(names.index(self.chosen[what]) + step) % len(names)])

    def move(self, across: float = 0, down: float = 0, closer: float = 0) -> None:
        """Orbit and zoom the camera.

        `across` and `down` are a drag in image widths, and `closer` is in wheel notches.
        """
        target = np.array(self._camera.target)
        offset = np.array(self._camera.position) - target
        home_distance = math.dist(np.array(self._home.position), target)
        distance = float(np.linalg.norm(offset))
        yaw = math.degrees(math.atan2(offset[0], offset[2])) - 180 * across
        pitch = np.clip(math.degrees(math.asin(offset[1] / distance)) + 180 * down, -_MAX_PITCH, _MAX_PITCH)
        distance = np.clip(distance * 0.9**closer, _MIN_ZOOM * home_distance, _MAX_ZOOM * home_distance)
        self._camera = replace(self._camera, position=target + distance * _direction(yaw, pitch))

    def go_home(self) -> None:
        """Reset the camera to its initial position."""
        self._camera = self._home

    def options(self) -> dict[str, Any]:
        """Return the options for `render`."""
        own = {
            "shape": self._shapes[self.chosen["shape"]],
            "view": self.chosen["view"],
            "camera": self._camera,
        }
        return self._other_options | self._lightings[self.chosen["environment"]] | own
