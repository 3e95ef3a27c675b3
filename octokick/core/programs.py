"""Outside programs that we start, and end with all their descendants."""

import os
import signal
import subprocess
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Self

from octokick.core.errors import OctokickError

_GRACE_SECONDS = 2
_STDERR_DESCRIPTOR = 2  # `sys.stderr` may be a stream without one, as in a notebook.
# The guard's stdin closes when this process exits for any reason. It then terminates its process group.
_GUARD = f"trap '' TERM; read _; kill -TERM 0; sleep {_GRACE_SECONDS}; kill -KILL 0"


class Program:
    """A context manager. The program gets a process group of its own, since start scripts leave children behind."""

    def __init__(
        self,
        command: list[str],
        output: Path | None,
        directory: Path | None = None,
        environment: Mapping[str, str] = {},
    ) -> None:
        self._output = output
        with output.open("wb") if output else nullcontext(_STDERR_DESCRIPTOR) as file:
            self._guard = subprocess.Popen(
                ["/bin/sh", "-c", _GUARD], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL, process_group=0,
            )  # fmt: skip
            self.group = self._guard.pid
            try:
                self.process = subprocess.Popen(
                    command,
                    cwd=directory,
                    env=os.environ | environment,
                    stdin=subprocess.DEVNULL,
                    stdout=file,
                    stderr=subprocess.STDOUT,
                    process_group=self.group,
                )
            except OSError as error:
                self._end_group()
                raise OctokickError(f"Cannot start {command[0]}: {error.strerror}.") from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        os.killpg(self.group, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(_GRACE_SECONDS)
        self._end_group()
        self.process.kill()  # In case it left the group.
        self.process.wait()

    def _end_group(self) -> None:
        with self._guard:
            os.killpg(self.group, signal.SIGKILL)

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    @property
    def output(self) -> str:
        return self._output.read_text(errors="replace") if self._output else ""

    @property
    def output_tail(self) -> str:
        return " ".join(self.output.strip().splitlines()[-3:])[-400:] or "no output"
