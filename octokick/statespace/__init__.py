"""Best Corner in State Square: what a player believes, reduced to one of 8 states."""

from octokick.statespace.best_corner import (
    AREAS,
    CORNER_RULES,
    CORNERS,
    DIRECTIONS,
    LANES,
    STATES,
    find_best_corner,
    get_corner_centre,
    score_corner,
)

__all__ = [
    "AREAS",
    "CORNERS",
    "CORNER_RULES",
    "DIRECTIONS",
    "LANES",
    "STATES",
    "find_best_corner",
    "get_corner_centre",
    "score_corner",
]
