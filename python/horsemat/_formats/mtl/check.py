"""Checking an MTL file's statements against Wavefront's specification and the usual additions to it."""

from __future__ import annotations

import itertools
import re
from pathlib import Path

from horsemat._base.location import Lines, Location
from horsemat._formats.checker import ANY, NOT_NEGATIVE, UNIT, Checker, Range, suggestion

from .libraries import library_names, renamed_library
from .statements import NUMBER, Statement, statements_in
from .text import library_text, model_text

_COLORS = ("Ka", "Kd", "Ks", "Ke", "Tf", "Kt")
_LIMITS = {
    **dict.fromkeys(("d", "Tr", "Pr", "Pm", "Ps", "Pc", "Pcr", "aniso", "anisor"), UNIT),
    **dict.fromkeys(("Ns", "Ni", "sharpness"), NOT_NEGATIVE),
    "illum": Range(0, 10),
    "Km": ANY,
}
_USUAL = {"Ns": Range(0, 1000), "Ni": Range(0, 10), "sharpness": Range(0, 1000)}
_MAPS = (
    *(
        f"map_{each}"
        for each in (*_COLORS, "Ns", "Ni", "d", "Tr", "Pr", "Pm", "Ps", "Pc", "Pcr", "Kn", "aniso")
    ),
    *("bump", "disp", "decal", "refl", "norm", "map_bump", "map_disp", "map_refl", "map_norm", "map_normal"),
    *("map_opacity", "map_emissive", "map_ao", "map_ORM", "map_RMA"),
)
_KEYWORDS = {each.lower(): each for each in ("newmtl", "map_aat", *_COLORS, *_LIMITS, *_MAPS)}

_SWITCH = ("on", "off")
_OPTION_CHOICES = {
    **dict.fromkeys(("blendu", "blendv", "cc", "clamp"), _SWITCH),
    "imfchan": tuple("rgbmlz"),
    "type": ("sphere", *(f"cube_{side}" for side in ("top", "bottom", "front", "back", "left", "right"))),
}
_OPTIONS = [
    f"-{each}" for each in (*_OPTION_CHOICES, "bm", "boost", "colorspace", "mm", "o", "s", "t", "texres")
]


def _check_numbers(checker: Checker, statement: Statement, keyword: str, where: Location) -> None:
    words, is_color = statement.words, keyword in _COLORS
    if is_color and words[:1] in (["spectral"], ["xyz"]):
        checker.skip(where, f"{keyword} {words[0]}", "horsemat reads only RGB")
        return
    if not words or not all(re.fullmatch(NUMBER, word) for word in words):
        wanted = "one or three numbers" if is_color else "a number"
        checker.report("wrong-type", where, f'{keyword} needs {wanted}, not "{statement.rest[:80]}"')
        return
    numbers = [float(word.replace(",", ".")) for word in words]
    if any("," in word for word in words):
        checker.report(
            "suspect-value", where, f"{keyword} has a decimal comma", "most programs read only a point"
        )
    if len(numbers) not in ((1, 3) if is_color or keyword in ("Tr", "Ps") else (1,)):
        checker.report("suspect-value", where, f"{keyword} has {len(numbers)} numbers")
    if is_color:  # the specification calls 0 to 1 normal, and allows the rest
        limits = NOT_NEGATIVE if keyword == "Ke" else UNIT
        checker.check_range(where, keyword, numbers, itertools.repeat(limits), "warning")
    elif keyword in _USUAL and _LIMITS[keyword].holds(numbers[0]):
        checker.check_range(where, keyword, numbers, [_USUAL[keyword]], "warning")
    elif keyword == "illum" and _LIMITS[keyword].holds(numbers[0]) and not numbers[0].is_integer():
        checker.report("wrong-type", where, f"illum needs a whole number, not {numbers[0]:g}")
    else:
        checker.check_range(where, keyword, numbers, [_LIMITS[keyword]])


def _check_map(checker: Checker, statement: Statement, where: Location, material: str) -> None:
    name, options = statement.split_map()
    for option, arguments in options.items():
        if option in _OPTION_CHOICES:
            checker.check_choice(where, f"-{option}", arguments[0], _OPTION_CHOICES[option])
    if unread := re.match(r"-[A-Za-z]+(?=\s)", name):
        if unread[0].lower() in _OPTIONS:
            checker.report(
                "wrong-type", where, f"the option {unread[0]} of {statement.keyword} needs a number"
            )
        else:
            message = f"{statement.keyword} has no option {unread[0]}"
            checker.report("unknown-key", where, message, suggestion(unread[0], _OPTIONS))
    elif not name.strip("."):
        checker.report("suspect-value", where, f"{statement.keyword} names no file")
    else:
        images = checker.images(name, checker.context.path.parent, where, statement.keyword)
        checker.use(images, where, statement.keyword, material, selects_channel="imfchan" in options)


def _check_material(checker: Checker, statements: list[tuple[Statement, Location]], material: str) -> None:
    keywords = {statement.keyword.lower() for statement, _ in statements}
    for statement, where in statements:
        keyword = _KEYWORDS.get(statement.keyword.lower())
        if keyword is None:
            written = statement.keyword[:40]
            message = f'MTL has no statement "{written}"'
            checker.unknown_name("unknown-key", where, message, written, _KEYWORDS.values())
        elif not material:
            checker.report("suspect-value", where, f"{keyword} comes before any newmtl, and has no effect")
        elif keyword in _MAPS:
            _check_map(checker, statement, where, material)
        elif keyword != "map_aat":
            _check_numbers(checker, statement, keyword, where)
        if keyword == "Tr" and "d" not in keywords and re.fullmatch(r"1(\.0*)?", "".join(statement.words)):
            checker.report("suspect-value", where, "Tr 1 makes it invisible", "for opaque, write Tr 0 or d 1")


def _check_library(checker: Checker) -> None:
    lines = Lines(library_text(checker.context))
    groups: list[tuple[str, list[tuple[Statement, Location]]]] = [("", [])]
    names = set()
    for statement in statements_in(lines.text):
        where = checker.at(lines.place_of_line(statement.place["line"] or 1))
        if statement.keyword.lower() != "newmtl":
            groups[-1][1].append((statement, where))
            continue
        name = statement.rest or f"material_{len(groups) - 1}"
        if name in names:
            checker.report("duplicate-name", where, f'an earlier material is also named "{name}"')
        names.add(name)
        checker.materials.setdefault(name, where)
        groups.append((name, []))
    for name, statements in groups:
        _check_material(checker, statements, name)


def check(checker: Checker) -> None:
    """Check an MTL file, or those that an OBJ file names."""
    context = checker.context
    if context.path.suffix.lower() != ".obj":
        _check_library(checker)
        return
    lines = Lines(model_text(context))
    offsets = library_names(lines.text)
    paths: list[Path | None] = []
    if renamed := renamed_library(context, lines.text):
        missing, own = renamed
        message = f'"{missing}" names no file' if missing else "it names no material library"
        where = checker.at(lines.place(offsets.pop(missing, 0)))
        checker.report(
            "path-guessed", where, f'{message}, but "{own.name}" is beside it', f'write "mtllib {own.name}"'
        )
        paths.append(own)
    for name, offset in offsets.items():
        where = checker.at(lines.place(offset))
        paths.append(checker.file(name, context.path.parent, where, "the material library"))
    for path in filter(None, paths):
        with context.inside(path):
            _check_library(checker)
