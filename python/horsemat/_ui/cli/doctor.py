from __future__ import annotations

import platform

import click

from horsemat import _native
from horsemat._base.cache import cache_folder
from horsemat._base.errors import Error
from horsemat._model.material import Material
from horsemat._render.renderer import Renderer, default_renderer


@click.command("doctor", short_help="List the graphics devices, and test rendering.")
def doctor_command() -> None:
    """Print the versions in use, the cache folder and the graphics devices, and run two test renders.

    Run this if rendering fails, or to find the index or name to pass to --device.
    """
    click.echo(f"horsemat {_native.VERSION}, Python {platform.python_version()}, {platform.platform()}")
    click.echo(f"Cache: {cache_folder()}\n\nDevices, for --device or HORSEMAT_DEVICE:")
    for device in Renderer.devices():
        kind = "software" if device.software else "hardware"
        description = (
            f"not available: {device.error}" if device.error else f"{device.name}, {device.version}, {kind}"
        )
        click.echo(f"  {device.index}. {device.platform}: {description}")
    click.echo("\nValidating needs no device.")
    test_materials = {
        "plain materials": Material("PBR"),
        "layers, transparency and other shaders": Material("PBR", clearcoat=1),
    }
    for what, material in test_materials.items():
        click.echo(f"Rendering {what}: ", nl=False)
        try:
            renderer = default_renderer(None, None)
            stats = renderer.render(material, size=16).stats
        except Error:
            click.echo("does not work.")
            raise
        if renderer.device.backend == "cpu" and stats and stats.draw_calls:
            click.echo("works, on a software driver.")
        else:
            click.echo(f"works, on device {renderer.device.index}.")
