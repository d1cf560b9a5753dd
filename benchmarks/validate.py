"""Times whole `horsemat validate` processes against a loop over jsonschema-rs, which must be installed."""

import argparse
import json
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HORSEMAT = [sys.executable, "-m", "horsemat"]
LOOP = """
import json, os, sys
import jsonschema_rs

with open(sys.argv[1], "rb") as file:
    validator = jsonschema_rs.Draft202012Validator(json.load(file))
invalid = 0
for entry in os.scandir(sys.argv[2]):
    with open(entry.path, "rb") as file:
        invalid += not validator.is_valid(json.loads(file.read()))
sys.exit(invalid > 0)
"""


def make_documents(folder: Path, count: int) -> None:
    """Write materials of five constants and three states each."""
    rng = random.Random(0)
    folder.mkdir()
    for index in range(count):
        parameters = {
            "albedo": {"type": "vec3", "value": [round(rng.uniform(0.1, 0.9), 3) for _ in range(3)]},
            "metallic": {"type": "scalar", "value": index % 2},
            "roughness": {"type": "scalar", "value": round(rng.uniform(0.05, 1), 3)},
            "ao": {"type": "scalar", "value": 1},
            "emissive": {"type": "vec3", "value": [0, 0, 0]},
        }
        states = {"cull_mode": "back", "depth_test": True, "blend_mode": "opaque"}
        document = {"name": f"c{index}", "shader": "PBR", "parameters": parameters, "states": states}
        (folder / f"c{index}.material.json").write_text(json.dumps(document, indent=2))


def cpu_time_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: list[str], environment: dict[str, str]) -> tuple[float, float]:
    """Return a process's CPU time and wall time, in seconds."""
    cpu, wall = cpu_time_of_children(), time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=os.environ | environment)
    return cpu_time_of_children() - cpu, time.perf_counter() - wall


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--library", type=Path, help="a flat folder of materials, in place of 10,000 new ones"
    )
    parser.add_argument("--against", help="a folder that holds another version of the horsemat package")
    parser.add_argument("--runs", type=int, default=9)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        library = arguments.library or Path(scratch, "documents")
        if not arguments.library:
            make_documents(library, 10_000)
        schema = Path(scratch, "schema.json")
        schema.write_bytes(subprocess.check_output([*HORSEMAT, "schema"]))
        versions = {"": {}}
        if arguments.against:
            versions["other: "] = {"PYTHONPATH": arguments.against}
        jobs = {"jsonschema-rs": ([sys.executable, "-c", LOOP, str(schema), str(library)], {})}
        for label, environment in versions.items():
            for words in "validate --fast", "validate":
                jobs[label + words] = [*HORSEMAT, *words.split(), str(library)], environment
        # The jobs take turns, so that a change in the machine's load falls on them all.
        rounds = [{name: measure(*job) for name, job in jobs.items()} for _ in range(arguments.runs)]
    for name in jobs:
        cpu = statistics.median(each[name][0] for each in rounds)
        wall = statistics.median(each[name][1] for each in rounds)
        print(f"{name:24}{cpu:7.3f} s of CPU{wall:8.3f} s of wall time")


if __name__ == "__main__":
    main()
