"""Times horsemat against pyrender, and prints the ratios.

    python benchmarks/thumbnails.py FOLDER [--peer PYTHON]

FOLDER receives the workload, and keeps it for the next run. PYTHON is an interpreter that has pyrender.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import workload

Command = Callable[[str], list]


class Bench:
    def __init__(self, folder: Path, peer: str, runs: int) -> None:
        self.folder, self.peer_python, self.runs = folder, peer, runs

    def horsemat(self, *flags: str) -> Command:
        start = [sys.executable, "-m", "horsemat", "render", "--environment", self.folder / "sky.hdr", *flags]
        return lambda library: [*start, self.folder / library, "-o", self.folder / "out" / library]

    def peer(self, mode: str) -> Command:
        script = Path(__file__).with_name("peer.py")
        return lambda library: [
            self.peer_python,
            script,
            self.folder / library,
            self.folder / "out/peer",
            mode,
        ]

    def seconds(self, command: list) -> float:
        def once() -> float:
            start, cache = time.perf_counter(), {"HORSEMAT_CACHE_DIR": str(self.folder / "cache")}
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=os.environ | cache)
            return time.perf_counter() - start

        return statistics.median(once() for _ in range(self.runs))

    def measure(self, command: Command, library: str) -> tuple[float, float, float]:
        """The seconds to the first picture, for each further one, and for all."""
        first, whole = self.seconds(command(f"{library}-1")), self.seconds(command(library))
        return first, (whole - first) / (workload.COUNTS[library] - 1), whole


def show(work: str, ours: float, *theirs: float) -> None:
    ratios = "".join(f"{1000 * each:9.1f} ({each / ours:4.1f} x)" for each in theirs)
    print(f"{work:28}{1000 * ours:9.1f}{ratios}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peer", default=sys.executable)
    parser.add_argument("--runs", type=int, default=3, help="each time is the median of so many")
    given = parser.parse_args()
    if not (given.folder / "sky.hdr").exists():
        workload.write(given.folder)
    bench = Bench(given.folder, given.peer, given.runs)
    print(f"{'Milliseconds':28}{'horsemat':>9}{'pyrender':>18}{'tuned':>18}")
    for library in workload.COUNTS:
        peers = [
            bench.measure(bench.peer(mode), library)
            for mode in ("plain", "tuned")[: 1 + (library != "constant")]
        ]
        first, each, _ = bench.measure(bench.horsemat("--force", "--no-cache"), library)
        show(f"{library}, each", each, *(peer[1] for peer in peers))
        show(f"{library}, first picture", first, *(peer[0] for peer in peers))
        if library == "constant":
            show("constant, a second run", bench.seconds(bench.horsemat()(library)), peers[0][2])
        if library == "jpeg":
            bench.seconds(bench.horsemat("--force")(library))
            show(
                "jpeg, each, warm cache",
                bench.measure(bench.horsemat("--force"), library)[1],
                *(p[1] for p in peers),
            )


if __name__ == "__main__":
    main()
