"""Click callbacks that parse option text into the values that `hm.render` takes."""

from __future__ import annotations

import dataclasses
import re
from typing import Any

import click

from horsemat._base.errors import did_you_mean


def _numbers_or_text(text: str) -> Any:
    try:
        numbers = tuple(map(float, text.split(",")))
    except ValueError:
        return text
    return numbers[0] if len(numbers) == 1 else numbers


def _parse_bool(text: str) -> bool:
    return bool(click.BOOL.convert(text, None, None))


def _from_key_values(kind: Any, words: list[str]) -> Any:
    """Create a camera or a light of the dataclass `kind` from words of the form KEY=VALUE."""
    defaults = {field.name: field.default for field in dataclasses.fields(kind)}
    values = {}
    for word in words:
        name, _, text = word.partition("=")
        if not text:
            raise click.BadParameter(f"{word!r} is not KEY=VALUE")
        if name not in defaults:
            raise click.BadParameter(f"there is no key {name!r}; {did_you_mean(name, defaults)}")
        values[name] = _parse_bool(text) if isinstance(defaults[name], bool) else _numbers_or_text(text)
    return kind(**values)


def size(_context: click.Context, _option: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    found = re.fullmatch(r"(\d{1,9})(?:[xX,](\d{1,9}))?", text)
    if not found:
        raise click.BadParameter(f"{text!r} is not a size; write it as 256 or 640x480")
    return int(found[1]), int(found[2] or found[1])


def color_or_name(_context: click.Context, _option: click.Parameter, text: str | None) -> Any:
    """Parse "R,G,B", or one number for a grey. Any other text, such as a name or a path, is returned unchanged."""
    value = None if text is None else _numbers_or_text(text)
    return (value,) * 3 if isinstance(value, float) else value


def camera(_context: click.Context, _option: click.Parameter, text: str | None) -> Any:
    if text is None:
        return None
    from horsemat._render.camera import Camera

    return _from_key_values(Camera, text.split())


def lights(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> list[Any] | None:
    if not texts:
        return None
    from horsemat._render.lights import DirectionalLight, PointLight, SpotLight

    kinds = {"directional": DirectionalLight, "point": PointLight, "spot": SpotLight}
    built = []
    for text in texts:
        kind, *words = text.split() or [""]
        kind = kind.lower()
        if kind not in kinds:
            raise click.BadParameter(
                f"a light starts with its type, not {kind!r}; {did_you_mean(kind, kinds)}"
            )
        built.append(_from_key_values(kinds[kind], words))
    return built
