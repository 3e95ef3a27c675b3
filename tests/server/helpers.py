import socket
import threading
from contextlib import contextmanager

from octokick.matches.rcssserver import HOST, create_unattended_settings
from octokick.server import Server
from tests.conftest import SHORT

REAL_TIME = {"synch_mode": False, "simulator_step": 20, "auto_mode": False}


def create_settings(directory, **settings):
    """Free ports, and logs in `directory`."""
    return create_unattended_settings(
        {f"{prefix}_log_dir": str(directory) for prefix in ("game", "text")} | SHORT | settings
    )


def format_arguments(settings):
    return [f"server::{name}={value}" for name, value in settings.items()]


@contextmanager
def run_server(directory, **settings):
    """Yields a server that runs in a thread, and its port."""
    settings, stop = create_settings(directory, **settings), threading.Event()

    def run_cycles():
        while not (stop.is_set() or server.is_over):
            server.run_cycle()

    with Server(settings, 0, HOST) as server:
        (thread := threading.Thread(target=run_cycles)).start()
        try:
            yield server, settings["port"]
        finally:
            stop.set()
            thread.join()


def get_reply(client, command, prefixes=("(ok", "(error", "(warning")):
    client.send(command)
    client.read_until(*prefixes)
    return client.messages[-1]


def get_init_reply(port, message):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as client:
        client.settimeout(10)
        client.sendto(message.encode() + b"\0", (HOST, port))
        return client.recv(9000).decode().rstrip("\0")
