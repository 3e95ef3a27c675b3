"""`inspect`: what each player of a team has learned."""

from pathlib import Path

import numpy as np

from octokick.core.errors import OctokickError
from octokick.core.structs import Array
from octokick.player.policies.tpot import TPOT_LAYERS
from octokick.statespace import DIRECTIONS
from octokick.team.inspection import Inspection, LearnedState
from octokick.team.loading import TeamLike, load_team
from octokick.team.model import Team, require_own_team

# matplotlib is slow to import, and the table does not need it.
lazy from octokick.report.figures import check_figure_output, save_figure
lazy from octokick.team.policy_plot import draw_team

_TPOT_STATES = ("unlikely", "likely")


def inspect(team: TeamLike, out: Path | str | None = None) -> Inspection:
    """Each state of each player who plays. `out` names a picture of them to draw."""
    loaded, picture = require_own_team(load_team(team), "be inspected"), None if out is None else Path(out)
    if loaded.has_own_memory:
        raise OctokickError(f"{loaded.label} shapes its own memory, so only its own code can say what that means.")
    if picture:
        check_figure_output(picture)
    memory = loaded.create_memory(0)
    states = [
        _describe_state(loaded, number, state, memory[number - 1])
        for number in range(1, len(memory) + 1)
        if number not in loaded.settings.absent
        for state in range(memory.shape[1])
    ]
    actions = DIRECTIONS if memory.shape[-1] == len(DIRECTIONS) else tuple(map(str, range(memory.shape[-1])))
    inspection = Inspection(loaded.label, loaded.settings.learner, loaded.games, actions, states, picture)
    if picture:
        save_figure(draw_team(inspection, loaded.homes), picture)
    return inspection


def _describe_state(team: Team, number: int, state: int, memory: Array) -> LearnedState:
    layers = dict(zip(team.layout.layers, memory[state], strict=True))
    visits, by_value = round(float(layers["tries"].sum())), "probability" not in layers
    weights, names = memory[state, 0], _TPOT_STATES if team.layout.layers == TPOT_LAYERS else team.preset.state_names
    name = names[state] if len(memory) == len(names) else str(state)
    best = np.flatnonzero(weights == weights.max())
    favourite = int(best[0]) if len(best) == 1 else None
    if by_value:
        return LearnedState(number, state, name, visits, None, favourite, None, weights.tolist())
    possible = weights[weights > 0]
    entropy = abs(float(possible @ np.log2(possible)))
    return LearnedState(number, state, name, visits, entropy, favourite, weights.tolist(), None)
