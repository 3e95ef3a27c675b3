"""A team's learners drawn on the pitch: a block of cells for each player, and a rose in each cell."""

import math
from itertools import groupby

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.typing import ColorType

from octokick.core.structs import Array
from octokick.game.pitch import HALF_LENGTH, HALF_WIDTH
from octokick.report.figures import create_figure, escape_text
from octokick.report.pitch import draw_pitch, draw_player
from octokick.statespace import CORNERS, DIRECTIONS
from octokick.team.inspection import Inspection, LearnedState

MAX_CELLS = 24
BLOCK_METRES, _GAP_METRES = 15.0, 1.2
_SQUARE = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j]) / 2
_POSITIVE_COLOUR, _NEGATIVE_COLOUR, _TEXT_COLOUR = "#15803d", "#dc2626", "#1f2937"
_SHADES = LinearSegmentedColormap.from_list("entropy", ["#f59e0b", "#fde68a", "#f8fafc"])


def draw_team(inspection: Inspection, homes: Array) -> Figure:
    figure, (panel,) = create_figure(size=(15.0, 10.0))
    draw_pitch(panel, f"{inspection.title}, attacking →", "#bbb")
    squads = {number: list(states) for number, states in groupby(inspection.states, lambda learned: learned.player)}
    positions = _spread_positions(homes[:, homes.shape[1] // 2, homes.shape[2] // 2][np.array(list(squads)) - 1])
    entropies = ScalarMappable(Normalize(0, math.log2(len(inspection.actions))), _SHADES)
    by_value = inspection.states[0].entropy is None
    for position, (number, states) in zip(positions, squads.items(), strict=True):
        size, cells = _arrange_cells(states)
        draw_player(panel, position, number, _TEXT_COLOUR, 24)
        largest = max(abs(weight) for learned in states for weight in learned.weights) if by_value else 1.0
        for offset, learned in cells:
            shade = "#f8fafc" if learned.entropy is None else entropies.to_rgba(np.array(learned.entropy))
            _draw_cell(panel, position + size * offset, size, learned, shade, largest or 1.0)
    if not by_value:
        figure.colorbar(entropies, ax=panel, shrink=0.5, label="entropy in bits")
    figure.supxlabel(escape_text(_format_caption(len(inspection.states) // len(squads), by_value)), size=11)
    return figure


def _format_caption(states: int, by_value: bool) -> str:
    cells = "Each cell is a state, named at its top."
    if states == len(CORNERS):
        cells = "Each cell is a state, and lies where that best corner does."
    elif states > MAX_CELLS:
        cells = f"The cells are each player's {MAX_CELLS} most visited of {states} states, named at their tops."
    area = "value, to each player's own scale (red if negative)" if by_value else "probability"
    return f"{cells}\nA petal points the way of an action, and its area is the {area}. The number counts visits."


def _arrange_cells(states: list[LearnedState]) -> tuple[float, list[tuple[complex, LearnedState]]]:
    """The side of a cell, and where each state goes, in cells from the player."""
    if len(states) == len(CORNERS):
        return BLOCK_METRES / 3, list(zip(CORNERS, states, strict=True))
    most_visited = sorted(
        sorted(states, key=lambda learned: -learned.visits)[:MAX_CELLS], key=lambda learned: learned.state
    )
    reach = 1 if len(most_visited) <= len(CORNERS) else 2
    steps = range(-reach, reach + 1)
    offsets = [-1, 1] if len(most_visited) <= 2 else [complex(x, y) for y in steps for x in steps if x or y]
    return BLOCK_METRES / len(steps), list(zip(offsets, most_visited, strict=False))


def _draw_cell(
    panel: Axes, centre: complex, size: float, learned: LearnedState, shade: ColorType | Array, largest: float
) -> None:
    weights = np.array(learned.weights)
    turns = (np.arange(len(weights))[:, None] + np.linspace(-0.42, 0.42, 5)) / len(weights)
    rims = 0.48 * size * np.sqrt(abs(weights) / largest)[:, None] * np.exp(2j * np.pi * turns)
    shapes = [size * _SQUARE, *(np.append(rim, 0) for rim in rims)]
    petals = [
        _TEXT_COLOUR if learned.values is None else _POSITIVE_COLOUR if weight > 0 else _NEGATIVE_COLOUR
        for weight in weights
    ]
    outlines = [np.column_stack([(centre + shape).real, (centre + shape).imag]) for shape in shapes]
    edges = ["#9ca3af"] + ["none"] * len(weights)
    panel.add_collection(PolyCollection(outlines, facecolors=[shade, *petals], edgecolors=edges, lw=0.6, zorder=2))
    left, half = centre.real - 0.46 * size, 0.48 * size
    panel.text(left, centre.imag + half, str(learned.visits), size=1.5 * size, color="#7c2d12", va="bottom")
    if learned.state_name not in DIRECTIONS:
        label = learned.state_name if learned.values is not None else str(learned.state)
        panel.text(left, centre.imag - half, label, size=1.5 * size, color="#555", va="top")


def _spread_positions(homes: Array) -> Array:
    """Home positions, stretched along the pitch and then pushed apart until no two blocks overlap."""
    limit = np.array([HALF_LENGTH, HALF_WIDTH]) - BLOCK_METRES / 2
    points = np.column_stack([homes.real * 1.7, homes.imag * 1.4]).clip(-limit, limit)
    points += np.random.default_rng(0).uniform(
        -0.01, 0.01, points.shape
    )  # Players at one spot must differ to be separated.
    for _ in range(500):
        apart = points[:, None] - points
        overlap = (BLOCK_METRES + _GAP_METRES - abs(apart)).clip(0)
        shallower = overlap == overlap.min(axis=2, keepdims=True)
        points = (points + 0.25 * (np.sign(apart) * overlap * shallower).sum(axis=1)).clip(-limit, limit)
    return np.asarray(points @ np.array([1, 1j]))
