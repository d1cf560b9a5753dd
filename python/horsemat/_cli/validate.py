from __future__ import annotations

from typing import Any

import click

import horsemat as hm

from . import shared


@click.command()
@shared.sources_argument
@shared.root_option
@shared.include_option
@shared.format_option
@click.option(
    "--fast", is_flag=True, help="Run only the checks in C: documents, their meaning, and that files exist."
)
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
def validate(sources: tuple[str, ...], form: str, strict: bool, **options: Any) -> None:
    """Check material files, folders of them, and shader files."""
    report = hm.validate(sources, **options)
    shared.print_report(report, form)
    shared.finish(report, strict=strict)
