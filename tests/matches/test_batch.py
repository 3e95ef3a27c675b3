"""A match is plain data, and its games do not depend on how the matches are grouped."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import octokick
from octokick.matches import state
from octokick.matches.batch import MatchBatch
from octokick.matches.games import Fixture
from tests.conftest import SHORT
from tests.support import NJIT, start_match, write_team


def get_state(batch, index=0):
    """The physical state and the memories, as bytes."""
    world = batch.matches[index].world
    arrays = world.players["position"], world.players["stamina"], world.score, *(m[index] for m in batch.memories)
    return [array.tobytes() for array in arrays]


@settings(max_examples=6)
@given(st.integers(1, 500), st.sampled_from([copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]))
def test_a_copy_made_in_mid_game_continues_identically(cycles, duplicate):
    batch, _ = start_match("rookie", "lrep", cycles, half_time=30)
    batch.advance(cycles)
    state_when_copied, second = get_state(batch), duplicate(batch)
    batch.finish()
    assert get_state(second) == state_when_copied != get_state(batch)
    second.finish()
    assert get_state(second) == get_state(batch) and second.matches[0].status == state.FINISHED


def test_results_do_not_depend_on_the_batch_size_or_the_threads():
    teams = octokick.load_team("champion"), octokick.load_team("tsetlin")
    fixtures = [Fixture(teams, seed, swapped=seed % 2 == 1, settings=SHORT) for seed in range(6)]
    singles, whole, threaded = (
        [MatchBatch([fixture]) for fixture in fixtures],
        MatchBatch(fixtures),
        MatchBatch(fixtures),
    )
    for single in singles:
        single.finish()
    for _ in range(100):
        whole.advance(7)
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(threaded.finish, [0, 2, 4], [2, 4, 6]))
    expected = [get_state(single) for single in singles]
    assert [get_state(whole, index) for index in range(6)] == expected == [get_state(threaded, i) for i in range(6)]
    assert len({tuple(states) for states in expected}) == 6


@pytest.mark.parametrize("decorator", ["", NJIT])
def test_a_raising_hook_ends_its_own_match_only(decorator, tmp_path):
    text = "def decide(player):\n    if player.percept.side < 0:\n        raise ValueError('right')\n    return False"
    teams = octokick.load_team(write_team(tmp_path, decorator + text)), octokick.load_team("lrep")
    batch = MatchBatch([Fixture(teams, seed, swapped=seed == 1, settings=SHORT) for seed in range(3)])
    batch.advance(1000)
    assert batch.matches["status"].tolist() == [state.FINISHED, state.FAILED, state.FINISHED]
    assert (
        batch.failures[1].side_index == 1
        and "in decide: player 1, cycle 0: ValueError: right" in batch.failures[1].reason
    )
