"""`selfplay`: a team learns the success probabilities and values of its options from games against itself."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import cast

import numpy as np

from octokick.core.errors import OctokickError
from octokick.core.structs import Vector
from octokick.game.parameters import ParameterValue
from octokick.player.network import Network
from octokick.runner.chains import OnProgress
from octokick.runner.store import StepResult, Store
from octokick.team.loading import TeamLike
from octokick.team.model import Team, require_own_team
from octokick.team.saved import save_team
from octokick.team.setup import reads_option_values
from octokick.training import runs
from octokick.training.experience import RecordedGame, Sample
from octokick.training.ratings import OnRating, RatingCurve, TrainingResult
from octokick.training.search_space import create_search_space

# torch takes seconds to import.
lazy from octokick.training.fitting import create_networks, fit_networks

_EXPLORATION, _FIRST_EXPLORATION = 0.012, 0.03
_WINDOW_GAMES, _FIRST_EPOCHS, _EPOCHS = 640, 24, 4
_MIN_WINDOW_GAMES, _OPPONENT_COUNT = 160, 4


def run_self_play(
    team: TeamLike,
    *,
    save: Path | str,
    against: Sequence[TeamLike] = (),
    rounds: int = 20,
    games: int = 10,
    test_games: int = 100,
    seed: int = 0,
    settings: Mapping[str, ParameterValue] = {},
    jobs: int | None = None,
    cluster: str | None = None,
    out: Path | str | None = None,
    on_progress: OnProgress = lambda done, total: None,
    on_rating: OnRating = lambda number, rating: None,
) -> TrainingResult:
    """A round has `games` against the team as given, an earlier self, itself, a variant and each in `against`.

    The result is saved, and plays `test_games` against the team as given on fresh seeds, as does that team.
    """
    runs.validate_counts(rounds=rounds, games=games, test_games=test_games)
    if not find_spec("torch"):
        raise OctokickError('selfplay needs PyTorch: install octokick with its "training" extra.')
    given, loaded = runs.load_teams(team, against)
    others = [
        require_own_team(each, "be an opponent in selfplay, which records both sides' decisions") for each in loaded
    ]
    if not reads_option_values(given):
        raise OctokickError(f"{given.label} ignores its options' values, which selfplay learns. Use `train` for it.")
    options = runs.RunOptions(Path(save), seed, settings, jobs, cluster, out, on_progress)
    method = {"training": "selfplay", "games": games}
    game_count = rounds * games * (_OPPONENT_COUNT + len(others)) + 2 * test_games
    with runs.open_training_run(method, [given, *others], rounds, game_count, options) as run:
        curve = RatingCurve(run.store.directory, "round", on_rating)
        versions, names = [_make_greedy(given)], list[str]()
        for index in range(rounds):
            rng = np.random.default_rng([seed, index])
            explorer = _add_exploration(versions[-1])
            variant = _create_variant(explorer, rng)
            opponents = given, versions[rng.integers(len(versions))], explorer, variant, *others
            fixtures = runs.name_fixtures(run.create_fixtures(explorer, opponents, games, runs.TRAINING_STREAM, index))
            results = run.run_chains(
                {name: RecordedGame(each, each.teams[1] in (explorer, variant)) for name, each in fixtures.items()}
            )
            curve.add_round(runs.compute_goal_differences(results[:games]))
            names += fixtures
            max_size = max(_WINDOW_GAMES, len(fixtures))
            window_size = min(max(len(names) // 2, _MIN_WINDOW_GAMES, len(fixtures)), max_size)
            name, is_continued = f"networks-{names[-1]}", given.active_networks is not None
            networks = _fit_once(run.store, name, versions[-1], names[-window_size:], is_continued, rng)
            learned_settings = versions[-1].settings.model_copy(update={"evaluator": "networks"})
            versions.append(replace(versions[-1], settings=learned_settings, networks=networks))
            _discard_samples(run.store, names[:-max_size][-len(fixtures) :])
        trained = save_team(versions[-1], save)
        return curve.create_result(Path(save), run.play_confirmation([given, trained], [given], test_games))


def _make_greedy(team: Team) -> Team:
    """A champion's automata were trained on other values, and only approximate taking the best option."""
    has_built_in_selector = team.preset.is_champion and not team.hook_names & {"choose", "select_option"}
    if has_built_in_selector and team.settings.chooser == "automata":
        return replace(team, settings=team.settings.model_copy(update={"chooser": "best-corner"}))
    return team


def _add_exploration(team: Team) -> Team:
    style = team.settings.style | {"exploration": _FIRST_EXPLORATION if team.active_networks is None else _EXPLORATION}
    return replace(team, settings=team.settings.model_copy(update={"style": style}))


def _create_variant(team: Team, rng: np.random.Generator) -> Team:
    """Every number that `tune` would search is moved by about one step, so that the team meets other habits."""
    space = create_search_space(team)
    return space.create_team(rng.normal(size=len(space.dimensions)))


def _fit_once(
    store: Store, name: str, team: Team, game_names: Sequence[str], is_continued: bool, rng: np.random.Generator
) -> Vector[Network]:
    """The networks are stored as the state of the chain `name`, so that a resumed run needs no old samples.

    Networks that came with the team change slowly at first, since a few games know less than they do.
    """
    if stored := store.read_state(name):
        return cast(Vector[Network], np.frombuffer(stored, Network.dtype))
    samples = [np.load(io.BytesIO(content)) for content in map(store.read_state, game_names) if content]
    start, joined = team.active_networks, cast(Vector[Sample], np.concatenate(samples, dtype=Sample.dtype))
    if start is None:
        networks = fit_networks(create_networks(rng), joined, _FIRST_EPOCHS, rng)
    else:
        networks = fit_networks(start, joined, _EPOCHS, rng, len(samples) / _WINDOW_GAMES if is_continued else 1.0)
    store.add_result(name, 0, StepResult({}, networks.tobytes()))
    return networks


def _discard_samples(store: Store, game_names: Sequence[str]) -> None:
    for name in game_names:
        store.add_result(name, 0, StepResult(store.read_results(name)[0], b""))
