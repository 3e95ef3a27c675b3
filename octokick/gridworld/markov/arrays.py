"""General games from numpy arrays."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from octokick.core.errors import OctokickError
from octokick.core.files import validate_model
from octokick.gridworld.markov.game import GameDefinition, MarkovGame, Outcomes


def create_markov_game(
    transitions: ArrayLike,
    rewards: ArrayLike,
    *,
    start: int | str = 0,
    terminal: Sequence[int | str] = (),
    discount: float = 1.0,
    cap: int = 100,
    name: str = "game",
    states: Sequence[str] | None = None,
    actions: Mapping[str, Sequence[str]] | None = None,
    available: Mapping[str, Mapping[str, Sequence[str]]] = {},
) -> MarkovGame:
    """`transitions[state, action of agent 1, ..., action of agent n, next state]` is a probability.

    `rewards` has the same axes, or omits the last. By default states and actions are named by their indices.
    """
    try:
        probabilities, reward_table = np.asarray(transitions, float), np.asarray(rewards, float)
    except (TypeError, ValueError) as error:
        raise OctokickError(f"{name}: transitions and rewards must be arrays of numbers: {error}") from error
    shape = probabilities.shape
    if len(shape) < 3 or shape[0] != shape[-1]:
        raise OctokickError(f"{name}: transitions must have the shape (states, actions..., states), not {shape}.")
    if reward_table.shape not in (shape, shape[:-1]):
        raise OctokickError(f"{name}: rewards must have the shape {shape[:-1]} or {shape}, not {reward_table.shape}.")
    state_names = list(map(str, range(shape[0]))) if states is None else list(states)
    if actions is None:
        actions = {f"agent_{number}": list(map(str, range(count))) for number, count in enumerate(shape[1:-1], 1)}
    if (named_shape := (len(state_names), *map(len, actions.values()))) != shape[:-1]:
        raise OctokickError(f"{name}: states and actions have the lengths {named_shape}, but transitions {shape[:-1]}.")

    def get_state_name(state: int | str) -> str:
        return state_names[state] if not isinstance(state, str) and state in range(shape[0]) else str(state)

    keys = {"name": name, "states": state_names, "actions": actions, "available": available}
    keys |= {"start": get_state_name(start), "terminal": list(map(get_state_name, terminal))}
    definition = validate_model(GameDefinition, {**keys, "discount": discount, "cap": cap}, name)
    matrix = probabilities.reshape(-1, shape[0])
    reward_matrix = np.broadcast_to(reward_table.reshape(len(matrix), -1), matrix.shape)
    rows, next_states = np.nonzero(matrix)
    outcomes = Outcomes(rows, next_states, matrix[rows, next_states], reward_matrix[rows, next_states])
    return MarkovGame(definition, outcomes, name)
