"""The compiled form of the published schema, held to jsonschema."""

import copy
import json
import random

import jsonschema
import pytest

from helpers import ROOT, document
from horsemat._model.shader import material_schema
from horsemat._tools.validate.schema_compiler import compile_schema

KEYS = [
    *("type", "value", "factor", "channel", "uv_set", "transform", "offset", "wrap"),
    *("shader", "parent", "version", "keywords", "albedo", "other"),
]
VALUES = [
    *(None, True, False, 0, 1, 1.0, -1, 0.5, 2, 17, 2**31, 1e300, {}, {"type": "int", "value": 1.0}),
    *("", "r", "clamp", "#102030", "#1020", "a.matershader", "PBR", "Phong", "Skybox", "USE_ALBEDO_MAP"),
    *("texture", "scalar", "color", "vec2", "vec3", "vec4", "int", "bool", "mat4"),
    *([item] * count for item in (0.5, -1, "clamp", "") for count in (0, 1, 2, 3, 4, 5, 6, 16)),
]


def containers_in(value):
    if isinstance(value, dict | list):
        yield value
        for each in value.values() if isinstance(value, dict) else value:
            yield from containers_in(each)


def mutate(original, rng):
    """Copy a document, with one value replaced, added or removed."""
    changed = copy.deepcopy(original)
    target = rng.choice([each for each in containers_in(changed) if each])
    is_object = isinstance(target, dict)
    key = rng.choice(list(target) if is_object else range(len(target)))
    action = rng.choice(["replace", "replace", "add", "remove"])
    if action == "remove":
        del target[key]
    else:
        target[rng.choice(KEYS) if action == "add" and is_object else key] = rng.choice(VALUES)
    return changed


def test_the_compiled_schema_agrees_with_jsonschema():
    schema = material_schema()
    is_valid, reference = compile_schema(schema), jsonschema.Draft202012Validator(schema)
    presets = sorted((ROOT / "python/horsemat/_presets").glob("*.json"))
    options = {"factor": 0.5, "uv_set": 1, "wrap": ["clamp", "repeat"], "transform": {"offset": [0, 1]}}
    custom = document("a.matershader", a=1, b={"type": "texture", "value": ["b.png"], **options})
    custom |= {"version": 1, "keywords": ["A"], "states": {"render_queue": 10, "depth_test": True}}
    originals = [json.loads(each.read_bytes()) for each in presets] + [custom] * len(presets)
    rng = random.Random(0)
    verdicts = []
    for _ in range(2000):
        changed = mutate(rng.choice(originals), rng)
        verdicts.append(reference.is_valid(changed))
        assert is_valid(changed) == verdicts[-1], changed
    assert 200 < sum(verdicts) < 1800


def test_an_unknown_keyword_is_not_passed_over():
    with pytest.raises(KeyError, match="uniqueItems"):
        compile_schema({"items": {"uniqueItems": True}})
