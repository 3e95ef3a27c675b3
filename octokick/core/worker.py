"""A worker process that runs pickled calls.

It is a new interpreter, not a fork of the caller, which may have threads. Unlike `multiprocessing`'s spawn, it does
not import the caller's `__main__`, and a daemonic process may start it.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import IO, Any, cast

from octokick.core.errors import OctokickError
from octokick.core.processes import block_signals, initialize_child, was_signalled

_BOOTSTRAP = (
    "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer) if sys.stdin.buffer.peek() else sys.exit(); "
    "from octokick.core.worker import serve_calls; serve_calls(int(sys.argv[1]))"
)
_EXIT_TIMEOUT_SECONDS = 10.0


class WorkerLostError(OctokickError):
    """A worker process exited during a call."""


class Worker:
    """The thread that creates a worker must outlive it. What the worker prints goes to stderr."""

    def __init__(self, extra_environment: Mapping[str, str] = {}) -> None:
        command = [sys.executable, "-P", "-c", _BOOTSTRAP, str(os.getpid())]
        environment = {"OPENBLAS_NUM_THREADS": "1"} | dict(os.environ) | dict(extra_environment)
        with block_signals():
            self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
        self._requests, self.responses = cast(IO[bytes], self.process.stdin), cast(IO[bytes], self.process.stdout)
        self._send(sys.path)

    def start_call[Argument](self, function: Callable[[Argument], object], argument: Argument) -> None:
        self._send(pickle.dumps((function, argument)))

    def get_result(self) -> Any:
        """Wait for the call to finish, and return its result or raise its exception."""
        try:
            has_failed, result = pickle.load(self.responses)
        except (EOFError, pickle.UnpicklingError) as error:
            raise WorkerLostError(f"its worker process exited with status {self.process.wait()}") from error
        if has_failed:
            raise result
        return result

    def stop(self) -> None:
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(_EXIT_TIMEOUT_SECONDS)
        self.process.kill()
        self.process.wait()

    def close(self) -> None:
        self.stop()
        self.responses.close()
        with suppress(BrokenPipeError):
            self._requests.close()

    def _send(self, message: object) -> None:
        with suppress(BrokenPipeError):  # `get_result` reports a dead worker.
            pickle.dump(message, self._requests)
            self._requests.flush()


def serve_calls(parent_id: int) -> None:
    initialize_child(parent_id)
    with os.fdopen(os.dup(1), "wb") as responses, suppress(EOFError, BrokenPipeError):
        os.dup2(2, 1)
        while True:
            request = pickle.load(sys.stdin.buffer)
            try:
                function, argument = pickle.loads(request)
                response = False, function(argument)
            except Exception as error:  # noqa: BLE001 - The parent raises it.
                response = True, error
            if was_signalled():
                return
            sys.stdout.flush()
            pickle.dump(response, responses)
            responses.flush()
