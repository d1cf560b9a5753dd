"""The options of every command that draws."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import click

from horsemat._native import choices

from .values import camera, color_or_name, lights, size


def choice_of(enum: str) -> click.Choice[str]:
    return click.Choice([name for name in choices(enum) if name != "default"], case_sensitive=False)


def _shape(_context: click.Context, _option: click.Parameter, name: str | None) -> str | None:
    return name if name is None or "." in name else name.lower()


_VARIED: dict[str, dict[str, Any]] = {
    "size": {
        "metavar": "N|WxH",
        "callback": size,
        "help": "In pixels. [default: 256; in a gallery or a window, 640]",
    },
    "shape": {
        "metavar": "NAME|FILE",
        "callback": _shape,
        "help": f"{', '.join(choices('shape'))}, or an OBJ, glTF, GLB or USD file. [default: sphere]",
    },
    "view": {"type": choice_of("view"), "callback": lambda _c, _o, name: name, "help": "[default: shaded]"},
}


def _repeatable(name: str, callback: Callable[..., Any], help: str, **rest: Any) -> Any:
    def each(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> Any:
        return [callback(context, option, text) for text in given] or None

    return click.option(
        f"--{name}", f"{name}s", multiple=True, callback=each, help=f"May be repeated. {help}", **rest
    )


_OPTIONS = (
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
        "--camera",
        metavar="'KEY=VALUE...'",
        callback=camera,
        help="Such as 'azimuth=45 elevation=20', which frames the subject, or 'position=0,2,4 target=0,1,0 fov=35'. "
        "Also projection=orthographic, and for OBJ files up_axis=z.",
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
        type=choice_of("quality"),
        help="High is slower, and close to a path tracer. [default: fast]",
    ),
    click.option("--bloom", type=float, help="The share of light that is spread into a glow, such as 0.06."),
    click.option("--tone-map", type=choice_of("tone_map"), help="[default: neutral]"),
    click.option("--exposure", type=float, help="In stops."),
    click.option("--time", type=float, help="In seconds, for shaders that move."),
    click.option("--turn", type=float, help="Degrees that the subject is turned about +Y."),
    click.option(
        "--backend",
        type=choice_of("backend"),
        help="[default: gl, else d3d12 or vulkan; with no GPU, cpu for what it can draw]",
    ),
    click.option("--device", help="An index or part of a name, as `horsemat doctor` lists them."),
    click.option(
        "--no-cache",
        "cache",
        is_flag=True,
        callback=lambda _c, _o, off: not off,
        help="Reuse nothing from earlier runs, and leave the cache on disk alone.",
    ),
)


def render_options(*, several: bool = False) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Add the options of `hm.render` to a command. With `several`, it gets lists of sizes, shapes and views."""
    varied = [
        _repeatable(name, **each) if several else click.option(f"--{name}", **each)
        for name, each in _VARIED.items()
    ]
    return lambda command: functools.reduce(
        lambda done, option: option(done), reversed([*varied, *_OPTIONS]), command
    )
