"""The build steps that produce each target's files."""

from __future__ import annotations

import functools
import json
from collections.abc import Callable

from horsemat import _native

from . import vendors
from .plan import CompileUnit
from .store import Step

_SUFFIXES = {"glsl": "glsl", "essl": "essl", "spirv": "spv", "hlsl": "hlsl", "msl": "metal"}

SHADER_TARGETS = (*_SUFFIXES, "c-header")
REFLECTION_SUFFIX = ".reflect.json"
INDEX_FILE = "variants.json"


def file_step(file: str, make: Callable[[], str | bytes]) -> Step:
    """Return the step for a file that is cheap to generate, and so is keyed by its own contents."""

    @functools.cache
    def contents() -> bytes:
        made = make()
        return made.encode(errors="surrogateescape") if isinstance(made, str) else made

    return Step(file, source=lambda: [contents()], settings=list, make=lambda: {file: contents()})


def _reflection(unit: CompileUnit) -> str:
    """Return a variant's reflection as JSON. Local paths are left out, so that builds are reproducible."""
    reflection = unit.shader.reflection(**unit.variant._asdict())
    del reflection["shader"], reflection["includes"]
    return json.dumps(reflection, indent=2) + "\n"


def _stages_step(unit: CompileUnit, target: str, glsl_version: int | None) -> Step:
    tool = vendors.find_tool(target)

    def settings() -> list[bytes]:
        chosen = repr((target, glsl_version, tool and tool.identity())).encode()
        return [_native.call_for_bytes("compiler_version"), chosen]

    def make() -> dict[str, bytes]:
        stages = unit.shader.compile(target, glsl_version=glsl_version, **unit.variant._asdict())
        files = {f"{unit.name}.{stage}.{_SUFFIXES[target]}": code for stage, code in stages.items()}
        if tool:
            files |= {
                f"{unit.name}.{stage}.{tool.suffix}": tool.run(stage, code) for stage, code in stages.items()
            }
        return files

    return Step(f"{unit.name}.{target}", lambda: unit.expanded, settings, make)


def target_step(unit: CompileUnit, target: str, glsl_version: int | None) -> Step:
    if target == "c-header":
        return file_step(f"{unit.shader_name}.h", unit.shader.c_header)
    return _stages_step(unit, target, glsl_version)


def reflection_step(unit: CompileUnit) -> Step:
    return file_step(f"{unit.name}{REFLECTION_SUFFIX}", lambda: _reflection(unit))


def index_step(units: list[CompileUnit]) -> Step:
    """Return the step for variants.json, which maps each material's key to the name of its variant."""
    index = {key: unit.name for unit in units for key in unit.materials}
    return file_step(
        INDEX_FILE,
        lambda: json.dumps({"version": 1, "materials": index}, indent=2, sort_keys=True) + "\n",
    )
