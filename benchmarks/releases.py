"""Times thumbnails of any libraries against another release, in the default studio and with no cache.

    python benchmarks/releases.py FOLDER_WITH_THE_OTHER_PACKAGE LIBRARY...

The time for a thumbnail is that of a run over several copies of a library, less that of a run over one, for each
further material. So it leaves out starting, and compiling shaders.
"""

import itertools
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# The further materials at each size. With fewer, the variation in start-up time would swamp the difference.
MATERIALS = {128: 576, 256: 288, 512: 96}
RUNS = 3


def seconds(package: str, library: Path, size: int) -> float:
    with tempfile.TemporaryDirectory() as output:
        command = [
            sys.executable,
            "-m",
            "horsemat",
            "render",
            library,
            "-o",
            output,
            "--no-cache",
            f"--size={size}",
        ]
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True, env=os.environ | {"PYTHONPATH": package})
        return time.perf_counter() - start


def compare(other: str, library: Path, size: int, scratch: Path) -> None:
    count = len(list(library.rglob("*.material.json")))
    few, extra = -(-12 // count), -(-MATERIALS[size] // count)  # both runs have enough to start workers
    for name, copies in ("few", few), ("many", few + extra):
        for index in range(copies):
            shutil.copytree(library, scratch / name / str(index))
    times = {(package, name): [] for package in (other, "") for name in ("few", "many")}
    for _ in range(RUNS):
        for (package, name), own in times.items():
            own.append(seconds(package, scratch / name, size))
    theirs, ours = (
        1000
        * (statistics.median(times[each, "many"]) - statistics.median(times[each, "few"]))
        / (extra * count)
        for each in (other, "")
    )
    print(
        f"{library.name} at {size}: {ours:.1f} ms, against {theirs:.1f} ({theirs / ours:.1f} x)", flush=True
    )


if __name__ == "__main__":
    for given, size in itertools.product(sys.argv[2:], MATERIALS):
        with tempfile.TemporaryDirectory() as folder:
            compare(sys.argv[1], Path(given), size, Path(folder))
