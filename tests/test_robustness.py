"""Short runs of the fuzzer and the soak test."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.soak import find_fault


@pytest.mark.parametrize(
    ("target", "round_count", "numba_variable"),
    [
        ("logs", 900, "NUMBA_BOUNDSCHECK"),
        ("senses", 100, "NUMBA_DISABLE_JIT"),
        ("commands", 200, "NUMBA_DISABLE_JIT"),
        ("files", 1000, "NUMBA_DISABLE_JIT"),
        ("clients", 6, "NUMBA_DISABLE_JIT"),
        ("live", 100, "NUMBA_DISABLE_JIT"),
        ("batches", 40, "NUMBA_DISABLE_JIT"),
        ("options", 30, None),
    ],
)
def test_mutated_input_stays_in_bounds(target, round_count, numba_variable):
    command = [sys.executable, "-m", "tests.fuzz", str(round_count), target]
    environment = os.environ | ({numba_variable: "1"} if numba_variable else {})
    run = subprocess.run(command, env=environment, cwd=Path(__file__).parents[1], capture_output=True)
    assert run.returncode == 0, run.stderr.decode()


def test_random_settings_give_finite_games_that_end():
    assert [fault for seed in range(60) if (fault := find_fault(seed))] == []
