import os
import signal
import subprocess
import sys

import psutil

from octokick.core.pool import WorkerLostError, run_jobs
from tests.conftest import wait_until

POOL = """
import time
from octokick.core.pool import run_jobs
run_jobs(time.sleep, [60, 60], 2, lambda job, result: None)
"""


def kill_and_await_descendants(process, count):
    descendants = wait_until(lambda: len(found := psutil.Process(process.pid).children(True)) >= count and found)
    process.kill()
    process.wait()

    def gone(descendant):
        try:
            return descendant.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(lambda: all(map(gone, descendants)), 20)


def test_workers_do_not_outlive_a_killed_parent():
    kill_and_await_descendants(subprocess.Popen([sys.executable, "-c", POOL]), 2)


def test_a_signal_that_is_suppressed_is_repeated_and_a_second_does_not_interrupt_cleanup():
    code = """
import signal, time
from octokick.core.processes import handle_signals
class Suppressor:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)
with handle_signals():
    try:
        Suppressor()
        time.sleep(30)
        print("went on")
    finally:
        signal.raise_signal(signal.SIGINT)
        print("cleaned")
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "cleaned\n"


def convert_signal_once(marker_path):
    if not marker_path.exists():
        marker_path.touch()
        try:
            signal.raise_signal(signal.SIGTERM)
        except BaseException as error:
            raise TypeError from error
    return marker_path.name


def test_a_signal_that_a_library_turns_into_an_error_is_still_a_signal(tmp_path):
    results = {}
    run_jobs(convert_signal_once, [tmp_path / "marker"], 2, results.__setitem__)
    assert results == {tmp_path / "marker": "marker"}


def test_an_outside_team_that_ignores_sigterm_does_not_outlive_a_killed_command(launch):
    process = launch("match", "lrep", "cmd:trap '' TERM; sleep 60 & sleep 60 & wait")
    kill_and_await_descendants(process, 4)


def square_or_exit(job):
    return os._exit(9) if job == 2 else job * job


def test_a_job_that_kills_its_worker_costs_only_itself():
    results = {}
    run_jobs(square_or_exit, range(1, 6), 2, results.__setitem__)
    assert isinstance(results.pop(2), WorkerLostError)
    assert results == {1: 1, 3: 9, 4: 16, 5: 25}
