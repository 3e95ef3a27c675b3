import json
import os
import shutil
import subprocess
import sys
import time

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")

SHORT = {"half_time": 10, "kick_off_wait": 5}
SHORT_OPTIONS = [f"--set={name}={value}" for name, value in SHORT.items()]
needs_rcssserver = pytest.mark.skipif(
    not shutil.which(os.environ.get("OCTOKICK_RCSSSERVER", "rcssserver")), reason="rcssserver is not on PATH"
)
needs_helios = pytest.mark.skipif("OCTOKICK_HELIOS" not in os.environ, reason="OCTOKICK_HELIOS is not set")


def command_line(*arguments):
    return [sys.executable, "-m", "octokick", *map(str, arguments)]


def run_cli(*arguments):
    return subprocess.run(command_line(*arguments), capture_output=True, text=True, timeout=600)


def run_json(*arguments):
    result = run_cli(*arguments, "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def length_of(cycles):
    """On either server, a goal or an offence in the last cycle puts off the end."""
    return pytest.approx(cycles + 1, abs=1)


def wait_until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"the condition was still false after {seconds} s"
        time.sleep(0.02)
    return result


@pytest.fixture
def launch():
    """Starts `octokick` commands in the background, and ends whichever still run afterwards."""
    started = []

    def start(*arguments):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen(command_line(*arguments), **pipes))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture(autouse=True)
def _isolate_user_files(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("OCTOKICK_TRUST", str(tmp_path_factory.mktemp("trusted")))
    monkeypatch.setenv("RCSS_CONF_DIR", str(tmp_path / "conf"))
