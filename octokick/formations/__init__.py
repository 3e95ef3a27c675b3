"""Formations: each player's home position as a function of the ball's position."""

from octokick.formations.files import FORMATION_NAMES, load_built_in_formation, load_formation
from octokick.formations.homes import HOME_GRID, get_home_position
from octokick.formations.model import Formation, Post, Sample

__all__ = [
    "FORMATION_NAMES",
    "HOME_GRID",
    "Formation",
    "Post",
    "Sample",
    "get_home_position",
    "load_built_in_formation",
    "load_formation",
]
