"""A player who misses a referee's call, against the simulator's true play mode."""

from collections import defaultdict
from itertools import product

import numpy as np
import pytest

from octokick.game import modes
from octokick.matches import state
from tests.support import start_match


def add_recovery_cycles(cycles, seed, may_lose_calls):
    """By mode that began, the cycles for which a player near the ball had it wrong after losing its call."""
    batch, match = start_match("nolearn", ("nolearn", "forward")[seed % 2], seed)
    world, lost = match.world, None
    match.players["config"]["may_lose_calls"] = may_lose_calls
    while match.status == state.READY:
        previous_mode, call_total = world.mode, world.call_total
        batch.advance(1)
        if lost and (world.call_total > call_total or match.players[lost[0]].percept.mode == world.mode):
            cycles[lost[1]].append(match.players[0].clock - lost[2])
            lost = None
        elif not lost and world.mode != previous_mode and world.mode != modes.TIME_OVER:
            distances = abs(world.players["position"] - world.ball.position)
            # The taker of a restart, who must know of it; otherwise one of the three nearest players.
            distances[np.repeat([1, -1], 11) != world.mode_side] += 100 * modes.is_restart(world.mode)
            index = int(distances.argsort()[0 if modes.is_restart(world.mode) else call_total % 3])
            world.players[index].calls_heard = world.call_total
            lost = index, modes.NAMES[world.mode], match.players[0].clock


@pytest.fixture(scope="module")
def recovery():
    cycles = {may_lose_calls: defaultdict(list) for may_lose_calls in (True, False)}
    for may_lose_calls, seed in product(cycles, range(4)):
        add_recovery_cycles(cycles[may_lose_calls], seed, may_lose_calls)
    return cycles


@pytest.mark.parametrize("name", ["play_on", "kick_off", "goal", "before_kick_off", "corner_kick", "goal_kick"])
def test_a_lost_call_is_inferred_before_the_next_arrives(recovery, name):
    inferred, awaited = (np.median(recovery[may_lose_calls][name]) for may_lose_calls in (True, False))
    assert inferred < min(awaited, 20)


def test_with_no_call_lost_the_inference_seldom_contradicts_the_referee():
    batch, match = start_match("champion", "scripted")
    match.players["config"]["may_lose_calls"], error_count = True, 0
    while match.status == state.READY:
        mode = match.world.mode
        batch.advance(1)
        error_count += (match.players["percept"]["mode"] != mode).sum()
    assert error_count < 1e-4 * 22 * 6000
