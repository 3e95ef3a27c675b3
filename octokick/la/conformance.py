"""`check_scheme`: the conformance test for a user's scheme."""

from pathlib import Path

import numpy as np

from octokick.core.errors import HookError
from octokick.la.automaton import Automaton
from octokick.la.contract import check_contract
from octokick.la.schemes import SchemeConfig, find_scheme

_CONTRACT_STEPS, _LEARNING_RUNS, _LEARNING_STEPS = 400, 10, 300
_PENALTY_PROBABILITIES, _BEST_ACTION, _MIN_BEST_SHARE = (0.8, 0.1, 0.8), 1, 0.5


def check_scheme(scheme: str | Path) -> None:
    """Raise OctokickError, with what to change, unless the compiled scheme is valid, repeatable and able to learn."""
    definition = SchemeConfig(find_scheme(scheme)).definition
    first, second = (check_contract(definition, scheme, _CONTRACT_STEPS) for _ in range(2))
    if not all(map(np.array_equal, first, second, strict=True)):
        raise HookError(f"{scheme}: two runs with one seed differ. Sample only from `stream`, or `rng` in initialize.")
    if (share := np.mean([_measure_best_share(scheme, seed) for seed in range(_LEARNING_RUNS)])) < _MIN_BEST_SHARE:
        raise HookError(
            f"{scheme}: with the penalty probabilities {_PENALTY_PROBABILITIES}, it selected the best action in "
            f"{share:.0%} of {_LEARNING_STEPS} steps. Note that beta is 0 for a reward and 1 for a penalty."
        )


def _measure_best_share(scheme: str | Path, seed: int) -> float:
    automaton, best_count = Automaton(scheme, len(_PENALTY_PROBABILITIES), seed=seed), 0
    for draw in np.random.default_rng([seed, 1]).random(_LEARNING_STEPS):
        action = automaton.choose()
        automaton.update(float(draw < _PENALTY_PROBABILITIES[action]))
        best_count += action == _BEST_ACTION
    return best_count / _LEARNING_STEPS
