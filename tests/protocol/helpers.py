"""Messages that rcssserver sent to a player."""

from tests.traces.replay import load_trace


def load_messages(scenario_name, player="l2"):
    """The handshake's messages, and those of each cycle."""
    trace = load_trace(scenario_name)
    return trace["welcome"][player], [cycle[player] for cycle in trace["cycles"]]


def feed_messages(session, messages):
    for message in messages:
        session.receive(f"{message}\0".encode())
    session.update_percept()
    return session


HANDSHAKE, CYCLES = load_messages("views")
