"""Embedded games over random settings and teams: `python -m benchmarks.soak [GAMES] [FIRST SEED]`.

It fails if a number stops being finite, a play mode outlasts all of the referee's timeouts, or memory grows.
"""

import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from octokick import sim
from octokick.core.errors import OctokickError
from octokick.formations import FORMATION_NAMES
from octokick.game import modes
from octokick.game.parameters import DEFAULTS, MODELLED
from octokick.game.settings import PLAIN_MATCH, validate_settings
from octokick.matches import state
from octokick.matches.batch import MatchBatch
from octokick.matches.games import Fixture
from octokick.team import LEARNERS
from octokick.team.loading import create_team

CYCLES_PER_CHECK, MAX_CHECKS = 100, 1000
REFEREE_TIMEOUTS = ["drop_ball_time", "kick_off_wait", "pen_taken_wait", "pen_setup_wait", "pen_before_setup_wait"]


def sample_settings(rng):
    """Up to eight parameters flipped, zeroed or scaled by 1/5 to 5. Most games are short, to try more settings."""
    settings = {"half_time": 300 if rng.random() < 0.01 else int(rng.integers(1, 30)), "extra_half_time": 5}
    settings |= {"nr_extra_halfs": 2, "penalty_shoot_outs": True} if rng.random() < 0.05 else {}
    for name in rng.choice(sorted(MODELLED - settings.keys()), rng.integers(9), replace=False).tolist():
        default, factor = DEFAULTS[name], 5 ** rng.uniform(-1, 1) * (rng.random() > 0.1)
        value = not default if type(default) is bool else type(default)((default or 0.2) * factor)
        with suppress(OctokickError):  # Some values are refused, alone or in combination.
            candidate = validate_settings(settings | {name: value})
            sim.create_world(DEFAULTS | candidate, 0)
            settings = candidate
    return settings


def sample_team(rng):
    absent = (rng.choice(11, rng.integers(11), replace=False) + 1).tolist() if rng.random() < 0.2 else []
    learner = str(rng.choice(list(LEARNERS)))
    keys = {"learner": learner, "formation": str(rng.choice(FORMATION_NAMES)), "absent": absent}
    keys |= {"square": rng.uniform(2, 30)} if "square" in LEARNERS[learner].keys else {}
    return create_team(keys | {"talk": bool(rng.random() < 0.8)}, Path())


def find_fault(seed):
    """A description of what went wrong in the game of this seed, or None."""
    rng = np.random.default_rng(seed)
    settings = sample_settings(rng)
    batch = MatchBatch([Fixture((sample_team(rng), sample_team(rng)), seed, settings=settings)])
    match, parameters = batch.matches[0], DEFAULTS | PLAIN_MATCH | settings
    world, players = match.world, match.players
    timeout_cycles = 2 * CYCLES_PER_CHECK + sum(parameters[name] for name in REFEREE_TIMEOUTS)
    arrays = [batch.matches["world"]["ball"]["position"], *batch.memories, players["command"]["power"]]
    arrays += [world.players[name] for name in ("position", "velocity", "body", "stamina")]
    arrays += [players[belief][name] for belief in ("me", "ball") for name in ("position", "velocity")]
    stopped_cycles, call_count = 0, -1
    for _ in range(MAX_CHECKS):
        batch.advance(CYCLES_PER_CHECK)
        if not all(np.isfinite(array).all() for array in arrays):
            return f"NaN by cycle {world.time} with {settings}"
        if match.status == state.FINISHED:
            return None
        is_stopped = world.mode != modes.PLAY_ON and world.call_total == call_count and parameters["drop_ball_time"] > 0
        stopped_cycles, call_count = (stopped_cycles + CYCLES_PER_CHECK) * is_stopped, world.call_total
        if stopped_cycles > timeout_cycles:
            return f"stuck in {modes.NAMES[world.mode]} at cycle {world.time} with {settings}"
    return f"no end after {MAX_CHECKS * CYCLES_PER_CHECK} cycles with {settings}"


def run_soak(game_count=10_000, first_seed=0):
    fault_count, megabytes = 0, []
    for seed in range(first_seed, first_seed + game_count):
        if fault := find_fault(seed):
            fault_count += 1
            print(f"Seed {seed}: {fault}", flush=True)
        megabytes.append(psutil.Process().memory_info().rss / 2**20)
    early, late = max(megabytes[game_count // 10 : game_count // 5]), max(megabytes[-game_count // 10 :])
    print(f"{game_count} games, {fault_count} faults")
    print(f"At most {early:.0f} MB in the second tenth and {late:.0f} MB in the last")
    sys.exit(fault_count > 0 or late > 1.1 * early)


if __name__ == "__main__":
    run_soak(*map(int, sys.argv[1:]))
