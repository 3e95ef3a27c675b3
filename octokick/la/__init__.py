"""Learning automata. `Automaton` is the Python interface; the functions also run in compiled code."""

from octokick.core.random_streams import sample_beta, sample_normal, sample_uniform
from octokick.la.interface import DEPTH, LAYERS, PROBABILITY, REWARDS, TRIES, Scheme, learn, select_action
from octokick.la.variable import (
    ALL_ACTIONS,
    choose,
    compute_entropy,
    estimate_reward,
    is_active,
    linear_update,
    pursue_action,
    sum_active,
)

# No kernel uses these, and relative imports keep them out of the cache key of the kernels that import this package.
lazy from .automaton import Automaton
lazy from .conformance import check_scheme
lazy from .schemes import SCHEME_NAMES, SchemeConfig, find_scheme

__all__ = [
    "ALL_ACTIONS",
    "DEPTH",
    "LAYERS",
    "PROBABILITY",
    "REWARDS",
    "SCHEME_NAMES",
    "TRIES",
    "Automaton",
    "Scheme",
    "SchemeConfig",
    "check_scheme",
    "choose",
    "compute_entropy",
    "estimate_reward",
    "find_scheme",
    "is_active",
    "learn",
    "linear_update",
    "pursue_action",
    "sample_beta",
    "sample_normal",
    "sample_uniform",
    "select_action",
    "sum_active",
]
