from __future__ import annotations

import atexit
import gc
from typing import Any

import click

from horsemat._base.text import plural
from horsemat._tools.validate import validate

from . import shared


@click.command("validate")
@shared.sources_argument
@shared.source_options
@shared.format_option
@click.option("--fast", is_flag=True, help="Check only documents, their meaning, and their paths.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--fix", is_flag=True, help="Repair paths' letter case and slashes, and change no other byte.")
@click.option(
    "--schema", type=shared.existing_file, help="A JSON Schema that every material must satisfy as well."
)
@shared.config_option
@shared.jobs_option
@shared.scheduler_option
def validate_command(sources: tuple[str, ...], form: str, **options: Any) -> None:
    """Check materials of any format, folders of them, and shader files."""
    atexit.register(gc.freeze)  # or Python would search every object for cycles as it exits
    with shared.progress_bar("Checking") as progress:
        report = validate(sources, progress=progress, **options)
    shared.print_report(
        report, form, f"; {plural(len(report.outputs), 'file')} fixed" if options["fix"] else ""
    )
    shared.finish(report)
