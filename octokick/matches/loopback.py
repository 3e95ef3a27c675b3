"""Restricting another program's sockets to the loopback interface. rcssserver has no option for that."""

import ctypes
import os
import socket
import sys
from contextlib import suppress
from pathlib import Path

_PIDFD_OPEN, _PIDFD_GETFD = 434, 438  # The same on every Linux architecture that numba supports.


def restrict_to_loopback(process_group: int) -> set[int]:
    """Bind the group's UDP sockets to the device `lo`, and return their ports. Raises OSError if forbidden."""
    if sys.platform != "linux":
        raise OSError("this needs Linux")
    ports = set()
    for process_id in (int(path.name) for path in Path("/proc").glob("[0-9]*")):
        with suppress(ProcessLookupError, FileNotFoundError):  # Another process may exit meanwhile.
            if os.getpgid(process_id) == process_group:
                ports |= _restrict_process(process_id)
    return ports


def _restrict_process(process_id: int) -> set[int]:
    ports, process_descriptor = set(), _call_system(_PIDFD_OPEN, process_id, 0)
    try:
        for path in Path(f"/proc/{process_id}/fd").iterdir():
            if not str(path.readlink()).startswith("socket:"):
                continue
            with socket.socket(fileno=_call_system(_PIDFD_GETFD, process_descriptor, int(path.name), 0)) as duplicate:
                if duplicate.family == socket.AF_INET and duplicate.type == socket.SOCK_DGRAM:
                    duplicate.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")
                    ports.add(duplicate.getsockname()[1])
    finally:
        os.close(process_descriptor)
    return ports


def _call_system(*arguments: int) -> int:
    result: int = ctypes.CDLL(None, use_errno=True).syscall(*map(ctypes.c_long, arguments))
    if result < 0:
        raise OSError(number := ctypes.get_errno(), os.strerror(number))
    return result
