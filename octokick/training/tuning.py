"""`tune`: a search over a team's numbers by the separable CMA evolution strategy."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from cmaes import SepCMA

from octokick.core.errors import OctokickError
from octokick.core.structs import Array
from octokick.game.parameters import ParameterValue
from octokick.report.intervals import average_known
from octokick.runner.chains import OnProgress
from octokick.runner.store import Document
from octokick.team.loading import TeamLike
from octokick.team.saved import save_team
from octokick.training import runs
from octokick.training.ratings import OnRating, RatingCurve, TrainingResult
from octokick.training.search_space import create_search_space

_MIN_POPULATION, _MIN_DIMENSIONS = 4, 2  # SepCMA refuses one dimension.


def tune_team(
    team: TeamLike,
    against: TeamLike | Sequence[TeamLike],
    *,
    save: Path | str,
    only: Collection[str] = (),
    generations: int = 25,
    population: int = 32,
    games: int = 2,
    test_games: int = 100,
    seed: int = 0,
    settings: Mapping[str, ParameterValue] = {},
    jobs: int | None = None,
    cluster: str | None = None,
    out: Path | str | None = None,
    on_progress: OnProgress = lambda done, total: None,
    on_rating: OnRating = lambda number, rating: None,
) -> TrainingResult:
    """Each candidate plays `games` against each opponent, on seeds that its generation shares.

    The final mean is saved, and plays `test_games` against each on fresh seeds, as does the team as given.
    """
    runs.validate_counts(generations=generations, games=games, test_games=test_games)
    if population < _MIN_POPULATION:
        raise OctokickError(f"population must be at least {_MIN_POPULATION}, not {population}.")
    trainee, opponents = runs.load_teams(
        team, [against] if isinstance(against, str) or not isinstance(against, Sequence) else against
    )
    if not opponents:
        raise OctokickError("against must name at least one team.")
    space = create_search_space(trainee, only)
    method = {"training": "tune", "only": sorted(only), "population": population, "games": games}
    game_count = (generations * population * games + 2 * test_games) * len(opponents)
    options = runs.RunOptions(Path(save), seed, settings, jobs, cluster, out, on_progress)
    with runs.open_training_run(method, [trainee, *opponents], generations, game_count, options) as run:
        size, curve = len(space.dimensions), RatingCurve(run.store.directory, "generation", on_rating)
        # The optimiser is deterministic, so a resumed run rebuilds its state from the stored games.
        optimizer = SepCMA(np.zeros(max(size, _MIN_DIMENSIONS)), 1.0, seed=seed % 2**32, population_size=population)
        for generation in range(generations):
            vectors, key = [optimizer.ask() for _ in range(population)], (runs.TRAINING_STREAM, generation)
            candidates = [space.create_team(vector[:size]) for vector in vectors]
            results = run.play_fixtures(
                [f for each in candidates for f in run.create_fixtures(each, opponents, games, *key)]
            )
            differences = runs.compute_goal_differences(results).reshape(population, -1)
            scores = average_known(differences + _compute_territory(results).reshape(population, -1), 1)
            costs = -np.where(np.isnan(scores), average_known(scores), scores)
            optimizer.tell(list(zip(vectors, costs.tolist(), strict=True)))
            curve.add_round(average_known(differences, 1))
        tuned = save_team(space.create_team(optimizer.mean[:size]), save)
        result = curve.create_result(Path(save), run.play_confirmation([trainee, tuned], opponents, test_games))
    values = zip(space.dimensions, space.compute_values(optimizer.mean[:size]), strict=True)
    return replace(result, changes={f"{each.group}.{each.name}": (each.value, value) for each, value in values})


def _compute_territory(games: Sequence[Document]) -> Array:
    """The share of time with the ball in the far third, less that in our own. It ranks equal goal differences."""
    thirds = [game["statistics"][0]["thirds"] if game["valid"] else (0.0, 0.0, 0.0) for game in games]
    return np.array([(far - own) / 100.0 for own, _, far in thirds])
