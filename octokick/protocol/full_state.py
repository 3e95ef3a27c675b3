"""Parsing `fullstate`."""

import re
from dataclasses import dataclass

from octokick.game.pitch import LEFT, RIGHT

SIDES = {"l": LEFT, "r": RIGHT}
_HEADER = re.compile(r"\(fullstate (\d+) \(pmode (\w+)\).*\(score (\d+) (\d+)\) \(\(b\) ([^()]*)\)")
_PLAYER = re.compile(
    r"\(\(p ([lr]) (\d+)( g)? (\d+)\) ([^()]*) \(focus_point [^()]*\) \(stamina ([^()]*)\)([ tkfyr]*)\)"
)


@dataclass(frozen=True)
class FullStatePlayer:
    goalie: bool
    type: int
    position: complex
    velocity: complex
    body: float
    neck: float
    stamina: float
    effort: float
    recovery: float
    capacity: float
    marks: str
    """Any of t (tackling), k (kicking), f (fouled), y and r (cards)."""


@dataclass(frozen=True)
class FullState:
    """The true state, in the server's coordinates, if the server is set to send it."""

    time: int
    mode: str
    score: tuple[int, int]
    """Ours, theirs."""
    ball_position: complex
    ball_velocity: complex
    players: dict[tuple[int, int], FullStatePlayer]
    """By side and number."""


def parse_full_state(message: str) -> FullState:
    """Raises ValueError if the message is malformed."""
    header = _HEADER.match(message)
    if not header:
        raise ValueError("not a fullstate message")
    players = {}
    for side, number, goalie, type_id, motion, stamina_fields, marks in _PLAYER.findall(message):
        x, y, vx, vy, body, neck = map(float, motion.split()[:6])
        stamina, effort, recovery, capacity = map(float, stamina_fields.split())
        players[SIDES[side], int(number)] = FullStatePlayer(
            bool(goalie), int(type_id), complex(x, y), complex(vx, vy), body, neck,
            stamina, effort, recovery, capacity, marks.replace(" ", ""),
        )  # fmt: skip
    x, y, vx, vy = map(float, header[5].split())
    score = int(header[3]), int(header[4])
    return FullState(int(header[1]), header[2], score, complex(x, y), complex(vx, vy), players)
