"""Fault injection. Any loss, stray process, traceback or failed rerun is printed, and fails the run.

`python -m benchmarks.faults kills [COUNT [TRIAL...]]` kills players, servers, workers and commands at random times.
`python -m benchmarks.faults disk DIRECTORY` fills the file system of DIRECTORY, which should be a small one.
`python -m benchmarks.faults twice` runs pairs of commands at once on one output directory.
`python -m benchmarks.faults growth [COMMAND...]` runs commands at one and ten times a size, under a memory cap.
"""

import sys

from benchmarks.faults.commands import failures
from benchmarks.faults.concurrency import run_concurrently
from benchmarks.faults.disk import run_on_full_disk
from benchmarks.faults.growth import measure_growth
from benchmarks.faults.kills import run_kills

CHECKS = {"kills": run_kills, "disk": run_on_full_disk, "twice": run_concurrently, "growth": measure_growth}
CHECKS[sys.argv[1]](*sys.argv[2:])
print(f"{len(failures)} failures")
sys.exit(bool(failures))
