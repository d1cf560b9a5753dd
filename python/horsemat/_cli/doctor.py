from __future__ import annotations

import platform

import click

import horsemat as hm

from .._cache import cache_folder


@click.command()
def doctor() -> None:
    """Report versions and graphics devices, and try a render."""
    click.echo(f"horsemat {hm.__version__}, Python {platform.python_version()}, {platform.platform()}")
    click.echo(f"Cache: {cache_folder()}\n\nDevices, for --device or HORSEMAT_DEVICE:")
    for device in hm.Renderer.devices():
        kind = "software" if device.software else "hardware"
        about = (
            f"not available: {device.error}" if device.error else f"{device.name}, {device.version}, {kind}"
        )
        click.echo(f"  {device.index}. {device.platform}: {about}")
    click.echo("\nValidating needs no device. Rendering: ", nl=False)
    try:
        renderer = hm.Renderer()
        renderer.render(hm.Material("PBR"), size=16)
    except hm.Error:
        click.echo("does not work.")
        raise
    click.echo(f"works, on device {renderer.device.index}.")
