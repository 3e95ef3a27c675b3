"""Routes, and saved policies."""

import json
from pathlib import Path

import numpy as np
import pytest

from octokick import OctokickError
from octokick.core.files import MAX_FILE_BYTES
from octokick.gridworld import Policy, load_policy, parse_map, policy_files, routes_text, save_policy, train
from octokick.gridworld.learners.registry import ALGORITHMS
from tests.gridworld.reference_rules import create_route_policy

VERSION_1_POLICY = Path(__file__).parent.parent / "stored" / "policy-1.json"


def test_routes_as_text():
    text = routes_text(train(parse_map("..G\n.##\n1#~")).policy)
    assert text == "> > G\n^ # #\n1 # ~\n\nAgent 1 from (0, 0): UURR"


def test_a_masked_route_does_not_repeat_a_move():
    game = parse_map(".1G")
    probabilities = create_route_policy(game, "LR")
    assert routes_text(Policy(game, "alg1", probabilities)).endswith("LR, without arriving")
    policy = Policy(game, "alg2", probabilities, masked=True)
    assert policy.routes == [[(1, 0), (0, 0), (1, 0), (2, 0)]]
    assert routes_text(policy).endswith(": LRR")
    assert policy.cost == 3


def test_a_masked_route_omits_a_move_that_always_bounces():
    game = parse_map(".G.\n...\n1.2")
    probabilities = 0.9 * create_route_policy(game, "R", "L") + 0.1 * create_route_policy(game, "UUR", "UUL")
    assert Policy(game, "alg2", probabilities, masked=True).routes[0] == [(0, 0), (0, 1), (0, 2), (1, 2)]


def test_a_version_1_policy_loads_and_saves_unchanged(tmp_path):
    policy = load_policy(VERSION_1_POLICY)
    assert (policy.game.name, policy.algorithm, policy.masked) == ("stochastic", "alg2", True)
    save_policy(policy, tmp_path / "policy.json")
    assert (tmp_path / "policy.json").read_text() == VERSION_1_POLICY.read_text()


@pytest.mark.parametrize("game", ["carry", parse_map("b.a\n1~2", rewards={"step": -1})], ids=["general", "grid"])
def test_a_saved_policy_is_restored_exactly(tmp_path, game):
    policy = train(game, "alg2", episodes=60, save=tmp_path / "policy.toml").policy
    loaded = load_policy(tmp_path / "policy.toml")
    assert (loaded.game.to_document(), loaded.masked) == (policy.game.to_document(), True)
    assert np.array_equal(loaded.probabilities, policy.probabilities)


def test_damage_is_named(tmp_path):
    document, path = json.loads(VERSION_1_POLICY.read_text()), tmp_path / "policy.json"
    tables = document["probabilities"]
    for change, message in [
        ({"version": 2}, "Upgrade octokick"),
        ({"format": "other"}, "not a saved policy"),
        ({"format": "octokick-markov-policy"}, "definition: Field required"),
        ({"probabilities": tables[:1]}, r"needs the shape \(2, 9, 4\)"),
        ({"probabilities": [tables[0], tables[1][1:]]}, "differ in length"),
        ({"probabilities": [[[0, 1, 0, 0], *table[1:]] for table in tables]}, r"agent 1's .* in cell \(0, 0\)"),
    ]:
        path.write_text(json.dumps(document | change))
        with pytest.raises(OctokickError, match=message):
            load_policy(path)


def test_a_policy_that_could_not_be_loaded_is_not_saved(tmp_path):
    game = parse_map("1G")
    with pytest.raises(OctokickError, match="must sum to 1"):
        save_policy(Policy(game, "mine", 2 * game.create_uniform_policy()), tmp_path / "policy.json")
    assert not list(tmp_path.iterdir())


def test_a_policy_above_the_limit_of_other_files_is_saved_and_loaded(tmp_path):
    game = parse_map("\n".join(["S" * 28 + "." * 99 + "G", *["." * 128] * 127]))
    probabilities = game.is_legal * np.random.default_rng(0).random(game.is_legal.shape)
    policy, path = Policy(game, "random", probabilities / probabilities.sum(2, keepdims=True)), tmp_path / "policy.json"
    save_policy(policy, path)
    assert path.stat().st_size > MAX_FILE_BYTES
    assert np.array_equal(load_policy(path).probabilities, policy.probabilities)


def test_a_policy_that_may_be_too_large_is_refused_before_training(tmp_path, monkeypatch):
    monkeypatch.setattr(policy_files, "MAX_POLICY_BYTES", 1000)
    with pytest.raises(OctokickError, match="exceeds the limit"):
        train(save=tmp_path / "policy.json", on_progress=lambda *_: pytest.fail("training started"))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_separate_regions_do_not_invalidate_a_policy(tmp_path, algorithm):
    train(parse_map("1G#2b#..\n######.."), algorithm, save=tmp_path / "policy.json")
    assert load_policy(tmp_path / "policy.json").cost == 2
