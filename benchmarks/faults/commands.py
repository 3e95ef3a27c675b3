"""Running a command, and checking how it ends."""

import os
import random
import signal
import subprocess
import time
from contextlib import suppress

import psutil

from benchmarks.common import MARKER_VARIABLE, create_command

failures = []


def check_condition(condition, description):
    if not condition:
        failures.append(description)
        print("FAILURE:", description, flush=True)


class Command:
    """A running octokick command."""

    def __init__(self, *arguments, **environment):
        self._marker = {MARKER_VARIABLE: str(time.time_ns())}
        self._description = " ".join(map(str, arguments))
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        self.process = psutil.Popen(create_command(*arguments), env=os.environ | self._marker | environment, **pipes)

    def find_descendants(self):
        processes = psutil.process_iter(["environ"])
        return [process for process in processes if self._marker.items() <= (process.info["environ"] or {}).items()]

    def wait_until(self, predicate, max_delay_seconds):
        """Wait until `predicate` holds, and then for a random delay."""
        while not predicate() and self.process.poll() is None:
            time.sleep(0.02)
        time.sleep(random.uniform(0, max_delay_seconds))

    def read_watch_url(self):
        return next(line for line in self.process.stdout if line.startswith("Watch in")).split()[-1]

    def find_children(self):
        return find_children(self.process)

    def find_players(self):
        """They are the children of each team's launcher."""
        return [player for child in self.find_children() for player in find_children(child)]

    def wait_for_exit(self, *causes):
        """Returns the exit status. With `causes`, the command must fail with a message that contains one."""
        output = self.process.communicate(timeout=300)[0]
        is_start_up_interrupt = output.endswith("KeyboardInterrupt\n") and "in main" not in output
        is_crash = "Traceback" in output or "nanobind: leaked" in output
        check_condition(is_start_up_interrupt or not is_crash, f"{self._description}: {output}")
        has_cause = any(cause in output for cause in causes) and self.process.returncode
        check_condition(not causes or has_cause, f"{self._description}: none of {causes} in {output!r}")
        remaining = psutil.wait_procs(self.find_descendants(), 5)[1]
        running = [process for process in remaining if process.status() != psutil.STATUS_ZOMBIE]
        check_condition(not running, f"{self._description} left {running}")
        return self.process.returncode


def find_children(process):
    with suppress(psutil.Error):
        return process.children()
    return []


def send_signal(process, signal_number=signal.SIGKILL):
    with suppress(psutil.NoSuchProcess):
        process.send_signal(signal_number)
