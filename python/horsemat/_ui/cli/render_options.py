"""The options that all the rendering commands share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import click

from horsemat._native import choices

from .values import camera, color_or_name, lights, size


def choice_of(enum: str) -> click.Choice[str]:
    return click.Choice([name for name in choices(enum) if name != "default"], case_sensitive=False)


def _normalize_shape(_context: click.Context, _option: click.Parameter, name: str | None) -> str | None:
    return name if name is None or "." in name else name.lower()


_REPEATABLE: dict[str, dict[str, Any]] = {
    "size": {
        "metavar": "N|WxH",
        "callback": size,
        "help": "The image size in pixels, such as 512 or 640x480, up to 8192 a side. [default: {default_size}]",
    },
    "shape": {
        "metavar": "NAME|FILE",
        "callback": _normalize_shape,
        "help": f"The mesh to show the material on: {', '.join(choices('shape'))}, or an OBJ, glTF, GLB or USD file. "
        "[default: sphere]",
    },
    "view": {
        "type": choice_of("view"),
        "callback": lambda _c, _o, name: name,
        "help": "What to show: the shaded material, only its diffuse or specular light, or one unlit channel. "
        "[default: shaded]",
    },
}


def _repeatable_option(name: str, callback: Callable[..., Any], help: str, **rest: Any) -> Any:
    def each(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> Any:
        return [callback(context, option, text) for text in given] or None

    return click.option(
        f"--{name}",
        f"{name}s",
        multiple=True,
        callback=each,
        help=help.replace(" [default", " May be repeated. [default"),
        **rest,
    )


_OPTIONS = (
    click.option(
        "--environment",
        metavar="FILE|COLOUR",
        callback=color_or_name,
        help="Light the material with an equirectangular image, or with a uniform sky of a colour. "
        "[default: the built-in studio, unless --light is given]",
    ),
    click.option(
        "--environment-rotation",
        type=float,
        metavar="DEGREES",
        help="Rotate the environment about the +Y axis.",
    ),
    click.option(
        "--environment-intensity",
        type=float,
        metavar="FACTOR",
        help="Multiply the brightness of the environment. [default: 1]",
    ),
    click.option(
        "--light",
        "lights",
        multiple=True,
        metavar="'TYPE KEY=VALUE...'",
        callback=lights,
        help="Add a directional, point or spot light in place of the studio, such as 'point position=2,2,3 "
        "intensity=40'. Every light takes color and intensity. A directional light also takes direction and "
        "cast_shadows. A point light takes position, range and attenuation. A spot light takes all of these, and "
        "inner_cone and outer_cone. "
        "May be repeated.",
    ),
    click.option(
        "--camera",
        metavar="'KEY=VALUE...'",
        callback=camera,
        help="Set the camera. 'azimuth=45 elevation=20' frames the subject from that direction, and 'position=0,2,4 "
        "target=0,1,0' places the camera exactly. The other keys are fov (vertical, in degrees), up, projection "
        "(perspective or orthographic) and up_axis (x, y or z, for OBJ files).",
    ),
    click.option(
        "--background",
        metavar="COLOUR|checker|environment",
        callback=color_or_name,
        help="What to show behind the subject: a colour, a checkerboard or the environment. A colour is '#rrggbb', "
        "white, black, or linear R,G,B. [default: transparent]",
    ),
    click.option("--ground", is_flag=True, help="Add an invisible floor that catches a soft shadow."),
    click.option(
        "--quality",
        type=choice_of("quality"),
        help="The rendering quality. high is much slower, and comes close to a path tracer. [default: fast]",
    ),
    click.option(
        "--bloom",
        type=float,
        metavar="FRACTION",
        help="Spread this fraction of the light into a glow, such as 0.06.",
    ),
    click.option(
        "--tone-map",
        type=choice_of("tone_map"),
        help="The tone mapping operator. neutral is Khronos PBR Neutral. [default: neutral]",
    ),
    click.option(
        "--exposure",
        type=float,
        metavar="STOPS",
        help="Adjust the exposure. Each stop doubles the brightness.",
    ),
    click.option(
        "--time",
        type=float,
        metavar="SECONDS",
        help="The time at which to evaluate animated shaders. [default: 0]",
    ),
    click.option("--turn", type=float, metavar="DEGREES", help="Rotate the subject about the +Y axis."),
    click.option(
        "--backend",
        type=choice_of("backend"),
        help="The graphics API to render with. [default: gl, then d3d12 or vulkan; without a GPU, cpu "
        "for the materials that it supports]",
    ),
    click.option(
        "--device",
        metavar="INDEX|NAME",
        help="The graphics device, by its index or a part of its name. `horsemat doctor` lists the devices.",
    ),
    click.option(
        "--no-cache",
        "cache",
        is_flag=True,
        callback=lambda _c, _o, off: not off,
        help="Reuse nothing from earlier runs, and do not use the disk cache of textures and environments.",
    ),
)


def render_options(
    *, several: bool = False, default_size: int = 256
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Return a decorator that adds the options of `hm.render` to a command.

    With `several`, the size, shape and view may be repeated, and the command receives a list of each.
    `default_size` is only shown in the help.
    """
    options = []
    for name, template in _REPEATABLE.items():
        settings = template | {"help": template["help"].format(default_size=default_size)}
        options.append(
            _repeatable_option(name, **settings) if several else click.option(f"--{name}", **settings)
        )

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed([*options, *_OPTIONS]):
            command = option(command)
        return command

    return decorate
