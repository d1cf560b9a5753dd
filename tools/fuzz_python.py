"""Runs one of tests/fuzz_targets.py under Atheris. fuzz.py starts it: TARGET FOUND_FOLDER OPTIONS...

Python manages about a hundred inputs a second, and changed bytes seldom get past the syntax. So most mutations here
are of whole values.
"""

from __future__ import annotations

import base64
import contextlib
import copy
import json
import pkgutil
import random
import re
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import atheris

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

INSTRUMENTED = ("horsemat._base.codecs", "horsemat._formats", "horsemat._sources", "horsemat._tools")

with atheris.instrument_imports(include=["horsemat"]):
    import fuzz_targets
    import horsemat

    for module in pkgutil.walk_packages(horsemat.__path__, "horsemat."):
        if module.name.startswith(INSTRUMENTED):
            __import__(module.name)

NUMBERS = [0, 1, 2, 3, -1, 0.5, -0.5, 255, 65536, 2**31, 2**64, 1e-40, 3e38, -3e38, 1e308]
WORDS = ["", "nan", "inf", "-inf", "1e999", "..", "/", "\\", "a" * 300, "é\u202e", "<UDIM>", "%00", "1, 2"]
VALUES = [*NUMBERS, *WORDS, None, True, [], {}, [[]], [{}], [0] * 3, [1e38] * 4, "\0", "\ud800", float("nan")]
TOKEN = re.compile(rb"([-+a-zA-Z\d.:]+)" if sys.argv[1] == "zip" else rb"([-+\w.:]+)")

target, found, corpus = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
if target == "records":
    for index, seed in enumerate(fuzz_targets.record_seeds()):
        (corpus / f"seed-{index}").write_bytes(seed)
lines = sorted({line for path in corpus.iterdir() for line in path.read_bytes().splitlines(keepends=True)})
tokens = sorted({token for line in lines for token in TOKEN.findall(line)})
causes: set[str] = set()


def slots(tree: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(tree, dict | list):
        for key in list(tree) if isinstance(tree, dict) else range(len(tree)):
            yield tree, key
            yield from slots(tree[key])


def mutate_embedded(text: str, rng: random.Random) -> str:
    """Changes a file that a JSON string holds: a glTF buffer, a MaterialX graph or a sidecar."""
    head, comma, encoded = text.partition(";base64,")
    if not comma:
        return mutate_text(text.encode(), rng).decode()
    buffer = bytearray(base64.b64decode(encoded))
    for _ in range(rng.randint(1, 3)):
        buffer[rng.randrange(len(buffer))] = rng.choice([0, 1, 127, 128, 255, rng.randrange(256)])
    return head + comma + base64.b64encode(buffer).decode()


def mutate_json(data: bytes, rng: random.Random) -> bytes:
    tree = json.loads(data)
    embedded = [
        (owner, key) for owner, key in slots(tree) if isinstance(owner[key], str) and len(owner[key]) > 80
    ]
    if embedded and rng.random() < 0.3:
        owner, key = rng.choice(embedded)
        owner[key] = mutate_embedded(owner[key], rng)
        return json.dumps(tree).encode()
    (owner, key), (other, its_key) = rng.choices(list(slots(tree)), k=2)
    value = copy.deepcopy(
        rng.choice([other[its_key], rng.choice(VALUES), rng.choice(NUMBERS), rng.randrange(8)])
    )
    if rng.random() < 0.1:
        del owner[key]
    elif rng.random() < 0.3 and isinstance(owner, dict):
        owner[rng.choice(tokens).decode()] = value
    else:
        owner[key] = value
    return json.dumps(tree).encode()


def mutate_text(data: bytes, rng: random.Random) -> bytes:
    if rng.random() < 0.3:
        pieces, choices = data.splitlines(keepends=True), [b"", rng.choice(lines)]
        at = rng.randrange(len(pieces))
        choices.append(pieces[at] + rng.choice([rng.choice(lines), rng.choice(pieces)]))
    else:
        pieces, choices = TOKEN.split(data), [rng.choice(tokens), str(rng.choice(NUMBERS + WORDS)).encode()]
        at = rng.randrange(1, len(pieces), 2)
        choices.append(rng.choice(pieces[1::2]))
    pieces[at] = rng.choice(choices)
    return b"".join(pieces)


def mutate(data: bytes, most: int, seed: int) -> bytes:
    rng = random.Random(seed)
    with contextlib.suppress(ValueError, IndexError, RecursionError):
        if rng.random() < 0.85 and b"\0" not in data:
            return (mutate_json if data.startswith(b"{") else mutate_text)(data, rng)[:most]
    return atheris.Mutate(data, most)


def try_input(data: bytes) -> None:
    """Keeps the first input for each cause, and goes on."""
    try:
        fuzz_targets.check(target, data)
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        cause = f"{Path(frame.filename).name}:{frame.lineno} {type(error).__name__} "
        cause += re.sub(r'".*"|\'.*\'|/\S*|[\d.]+', "", str(error))[:90]
        if cause not in causes:
            causes.add(cause)
            (found / f"failure-{len(causes)}").write_bytes(data)
            print(f"FAILURE {len(causes)}: {cause!a}: {str(error)[:300]!a}", file=sys.stderr)


atheris.Setup([sys.argv[0], *sys.argv[3:]], try_input, custom_mutator=mutate)
atheris.Fuzz()
