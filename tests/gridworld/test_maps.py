"""Reading maps."""

import re

import pytest

from octokick import OctokickError
from octokick.gridworld import load_game, parse_map

GRID = "..G\n#~.\n2.1\n"


@pytest.mark.parametrize(
    "text", [GRID, "\ufeff" + GRID.replace("\n", "\r\n"), "\n" + GRID.replace("\n", "  \n\n"), " ".join(GRID)]
)
def test_a_map_reads_the_same_however_it_is_saved(tmp_path, text):
    (tmp_path / "map.txt").write_bytes(text.encode())
    game = load_game(tmp_path / "map.txt")
    assert (game.starts, game.goal, game.walls) == (((2, 0), (0, 0)), (2, 2), ((0, 1),))
    assert [(slip.cell, slip.chance) for slip in game.slips] == [((1, 1), 0.5)]


def test_the_cap_follows_the_free_cells():
    assert [parse_map(grid).tables.cap for grid in (GRID, "1" + "." * 18 + "G#")] == [100, 160]


@pytest.mark.parametrize(
    ("grid", "keys", "message"),
    [
        ("1#G", {}, "the goal (2, 0) cannot be reached from agent 1's start (0, 0)"),
        ("#.G", {"starts": [[0, 0]]}, "agent 1's start (0, 0) is on a wall"),
        ("1.G", {"starts": [[0, 0]]}, "agent 2's start (0, 0) is also an earlier start"),
        ("1.G", {"starts": [[5, 0]]}, "(5, 0) is outside the 3x1 grid"),
        ("1.G\n\n..", {}, "line 3 has 2 cells, but the first row has 3"),
        ("1.G\n.x.", {}, "line 2, column 2: 'x'"),
        ("1G" + "." * 127, {}, "line 1: the map is larger than the limit of 128x128"),
        ("1\nG" + "\n." * 127, {}, "line 129: the map is larger"),
        ("S" * 65 + "G", {}, "at most 64"),
        ("1GG", {}, "G is at both (1, 0) and (2, 0)"),
        ("", {}, "no goal"),
        ("1.aGc", {}, "c is the goal of start 3"),
        ("1a2", {}, "the agent at (2, 0) has no goal"),
        ("1aG", {}, "G is unused"),
        ("1.G", {"goals": [[1, 0]]}, "goals lists every agent's goal"),
        ("1.2", {"goals": [[1, 0]]}, "a cell for each of 2 agents"),
        ("1b#2a", {}, "the goal (4, 0) cannot be reached from agent 1's start"),
        ("1G", {"rewards": {"wall": 1}}, "rewards.wall"),
        ("..G", {}, "no start"),
        ("1..G", {"cap": 4}, "set cap to at least 6"),
        ("1~G", {"slip": 1}, "slip: Input should be less than or equal to 0.95"),
    ],
)
def test_a_bad_map_is_explained(grid, keys, message):
    with pytest.raises(OctokickError, match=re.escape(message)):
        parse_map(grid, **keys)


def test_agents_can_have_their_own_goals():
    assert parse_map("b.G\n1.2").agent_goals == ((2, 1), (0, 1))
    assert parse_map("1.2", goals=[[2, 0], [0, 0]]).lower_bound == 4


def test_a_built_in_name_that_is_also_a_file_is_ambiguous(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "3x3").write_text("1G")
    with pytest.raises(OctokickError, match="'3x3' is ambiguous"):
        load_game("3x3")
    assert load_game("./3x3").width == 2
