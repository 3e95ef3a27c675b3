"""Best Corner in State Square, under both scoring rules."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from octokick.statespace import AREAS, LANES, find_best_corner, get_corner_centre, score_corner

points = st.builds(complex, st.floats(-44, 44), st.floats(-26, 26))
NO_PLAYERS = np.zeros(0, complex)


def test_by_areas_the_best_corner_is_near_a_teammate_and_away_from_opponents():
    assert find_best_corner(0j, NO_PLAYERS, NO_PLAYERS, 7, AREAS) == 0
    assert find_best_corner(0j, np.array([-7 + 7j]), NO_PLAYERS, 7, AREAS) == 3
    assert find_best_corner(0j, np.array([7j, -7j]), np.array([8j]), 7, AREAS) == 6


def test_by_lanes_the_best_corner_is_toward_the_goal_unless_an_opponent_is_in_its_lane():
    assert find_best_corner(0j, NO_PLAYERS, NO_PLAYERS, 7, LANES) == 0
    assert find_best_corner(0j, NO_PLAYERS, np.array([3.5 + 0.5j]), 7, LANES) == 7
    assert find_best_corner(40 - 12j, NO_PLAYERS, NO_PLAYERS, 7, LANES) == 1
    assert find_best_corner(48 + 0j, NO_PLAYERS, NO_PLAYERS, 7, LANES) == 0  # Its centre is inside the goal.


def test_the_lane_score_is_the_documented_formula():
    score = score_corner(17.5 + 0j, 1, np.array([21 + 5.5j]), np.array([25 + 3.5j, 0j]), 7, LANES)
    assert score == pytest.approx(math.exp(-2 / 2) - math.exp(-4 / 2) + 35 / 35 * math.cos(math.pi / 4))


@pytest.mark.parametrize("rule", [LANES, AREAS])
def test_a_corner_off_the_pitch_is_not_best(rule):
    corner = find_best_corner(50 + 30j, np.array([52 + 33j]), NO_PLAYERS, 7, rule)
    assert get_corner_centre(50 + 30j, corner, 7) in (43 + 30j, 50 + 23j)


@given(points, st.lists(points, max_size=6), st.lists(points, max_size=6), st.sampled_from([LANES, AREAS]))
def test_mirrored_situations_give_mirrored_states(position, mates, opponents, rule):
    mates, opponents = (position + np.array(group, complex) / 3 for group in (mates, opponents))
    state = find_best_corner(position, mates, opponents, 7, rule)
    mirrored = -find_best_corner(position.conjugate(), mates.conj(), opponents.conj(), 7, rule) % 8
    scores = [score_corner(position, corner, mates, opponents, 7, rule) for corner in (state, mirrored)]
    assert state == mirrored or (scores[0] == pytest.approx(scores[1], abs=1e-6) and abs(position.imag) < 0.01)
