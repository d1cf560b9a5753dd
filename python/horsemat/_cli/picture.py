"""The options of every command that draws."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import click

from .._native import choices
from .values import camera, color_or_name, lights, size


def _choice(enum: str) -> click.Choice[str]:
    return click.Choice([name for name in choices(enum) if name != "default"], case_sensitive=False)


_OPTIONS = (
    click.option("--size", metavar="N|WxH", callback=size, help="In pixels. [default: 256]"),
    click.option(
        "--shape",
        metavar="NAME|FILE",
        callback=lambda _c, _o, name: name and (name if "." in name else name.lower()),
        help=f"{', '.join(choices('shape'))}, or an OBJ, glTF or GLB file. [default: sphere]",
    ),
    click.option(
        "--environment",
        metavar="FILE|COLOUR",
        callback=color_or_name,
        help="An equirectangular image, or a uniform sky. It replaces the studio, as lights do.",
    ),
    click.option("--environment-rotation", type=float, help="In degrees, about +Y."),
    click.option("--environment-intensity", type=float, help="Multiplies the environment."),
    click.option(
        "--light",
        "lights",
        multiple=True,
        metavar="'TYPE KEY=VALUE...'",
        callback=lights,
        help="Directional, point or spot, such as 'point position=2,2,3 intensity=40'. May be repeated.",
    ),
    click.option(
        "--camera", metavar="'KEY=VALUE...'", callback=camera, help="Such as 'position=0,2,4 fov=35'."
    ),
    click.option(
        "--background",
        metavar="COLOUR|checker|environment",
        callback=color_or_name,
        help="A colour is '#rrggbb', white, black, or linear R,G,B. [default: transparent]",
    ),
    click.option("--ground", is_flag=True, help="Add an unseen floor that catches a soft shadow."),
    click.option(
        "--quality",
        type=_choice("quality"),
        help="High is slower, and close to a path tracer. [default: fast]",
    ),
    click.option("--bloom", type=float, help="The share of light that is spread into a glow, such as 0.06."),
    click.option("--tone-map", type=_choice("tone_map"), help="[default: neutral]"),
    click.option("--exposure", type=float, help="In stops."),
    click.option("--view", type=_choice("view"), help="[default: shaded]"),
    click.option("--time", type=float, help="In seconds, for shaders that move."),
    click.option("--backend", type=_choice("backend"), help="[default: gl]"),
    click.option("--device", help="An index or part of a name, as `horsemat doctor` lists them."),
    click.option(
        "--no-cache",
        "cache",
        is_flag=True,
        callback=lambda _c, _o, off: not off,
        help="Neither read nor write the cache on disk.",
    ),
)


def picture_options(command: Callable[..., Any]) -> Callable[..., Any]:
    return functools.reduce(lambda decorated, option: option(decorated), reversed(_OPTIONS), command)
