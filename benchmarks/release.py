"""This checkout beside an earlier release: `python -m benchmarks.release CHECKOUT [warm|cold]`.

Both run as whole commands in this interpreter, with compiled bytecode, in interleaved rounds.
"""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import create_command, get_child_cpu_seconds

SHORTEST_MATCH = "match", "lrep", "lrep", "--set", "half_time=1"
ROUND_COUNT, GAME_COUNT = 5, 6


def measure_command(checkout, arguments, **variables):
    """Its CPU-seconds and wall seconds."""
    environment = os.environ | {"PYTHONPATH": str(checkout), "PYTHONDONTWRITEBYTECODE": ""} | variables
    cpu_start, wall_start = get_child_cpu_seconds(), time.perf_counter()
    subprocess.run(create_command(*arguments), cwd=checkout, env=environment, check=True, capture_output=True)
    return get_child_cpu_seconds() - cpu_start, time.perf_counter() - wall_start


def print_pair(name, theirs, ours):
    print(f"{name}: the release {theirs:.3f}, this checkout {ours:.3f}, ratio {ours / theirs:.2f}", flush=True)


def compare_warm_cache(checkouts):
    with TemporaryDirectory() as directory:
        measure_command(checkouts[1], ["match", "lrep", "lrep", "--out", directory])
        commands = {
            "A match of one-second halves": SHORTEST_MATCH,
            "log stats": ["log", "stats", next(Path(directory).glob("*.rcg"))],
            "games": ["match", "lrep", "lrep", "--games", GAME_COUNT, "--jobs", 1],
        }
        costs = {}
        for name, arguments in commands.items():
            rounds = [[measure_command(path, arguments)[0] for path in checkouts] for _ in range(1 + ROUND_COUNT)]
            costs[name] = [statistics.median(values) for values in zip(*rounds[1:], strict=True)]
    pairs = zip(costs.pop("games"), costs["A match of one-second halves"], strict=True)
    costs["A match without logs or start-up"] = [(total - start_up) / GAME_COUNT for total, start_up in pairs]
    for name, pair in costs.items():
        print_pair(f"{name}, CPU-s", *pair)


def compare_cold_cache(checkouts):
    with TemporaryDirectory() as directory:
        caches = [str(Path(directory, name)) for name in ("release", "current")]
        pairs = zip(checkouts, caches, strict=True)
        costs = [measure_command(path, SHORTEST_MATCH, OCTOKICK_CACHE=cache) for path, cache in pairs]
    for unit, pair in zip(("CPU-s", "wall s"), zip(*costs, strict=True), strict=True):
        print_pair(f"The first command on an empty cache, {unit}", *pair)


SECTIONS = {"warm": compare_warm_cache, "cold": compare_cold_cache}

if __name__ == "__main__":
    for section in sys.argv[2:] or SECTIONS:
        SECTIONS[section]([Path(sys.argv[1]).resolve(), Path(__file__).parent.parent])
