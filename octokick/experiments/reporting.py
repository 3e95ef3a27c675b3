"""A run's report, made from its results store and any kept logs."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from octokick.core.errors import OctokickError
from octokick.core.pool import get_worker_count
from octokick.experiments import tables
from octokick.experiments.answer import answer_run
from octokick.experiments.game_list import GameList
from octokick.experiments.glossary import create_glossary, label_tables
from octokick.experiments.plots import plot_samples
from octokick.experiments.records import StoredRun, parse_stored_run
from octokick.experiments.samples import Sample, group_leagues, read_sample
from octokick.report.directory import write_generated
from octokick.report.effects import (
    FactorialSample,
    plot_factors,
    tabulate_interactions,
    tabulate_main_effects,
    tabulate_pivot,
)
from octokick.report.page import Report, write_report
from octokick.report.ranking import format_count
from octokick.report.tables import Table, write_csv
from octokick.runner.runs import check_report_directory
from octokick.runner.store import Document, StoreReader, read_store

GAMES_FILE = "games.csv"


def rebuild_report(directory: Path | str, *, out: Path | str | None = None, window: int | None = None) -> Report:
    """Write the report of a run of any release, finished or not, without playing a game or running a team's code."""
    directory = Path(directory)
    with read_store(directory) as store:
        run = parse_stored_run(store.read_settings(), directory)
        if window is not None:
            limit = max(condition.training_games for condition in run.conditions) // 2
            if not 1 <= window <= limit:
                raise OctokickError(f"window = {window} must lie between 1 and half of the training games, {limit}.")
            run = run.model_copy(update={"window": window})
        output_directory = directory if out is None else Path(out)
        check_report_directory(output_directory, directory, [GAMES_FILE])
        return write_run_report(store, run, output_directory, get_worker_count(None))


def write_run_report(store: StoreReader, run: StoredRun, output_directory: Path, worker_count: int) -> Report:
    """Raises, after writing the report, if no game is valid."""
    invalid_games: list[Document] = []
    game_list = GameList()

    def list_cells() -> Iterator[list[object]]:
        for row in run.read_rows(store):
            game_list.add_game(row)
            if not row["valid"]:
                invalid_games.append(row)
            yield list(row.values())

    with write_generated(output_directory, GAMES_FILE) as temporary_path:
        write_csv(temporary_path, run.columns, list_cells())
    samples = [read_sample(store, run, condition) for condition in run.conditions]
    factorial_sample = tables.create_factorial_sample(samples, run.round_robin)
    all_tables = [
        *_tabulate_scores(run, samples, factorial_sample),
        tables.tabulate_invalid_games(run, invalid_games),
        tables.tabulate_learning(samples),
        tables.tabulate_statistics(samples, run.metrics),
        tables.tabulate_players(samples),
        tables.tabulate_saved_teams(run, store.directory),
    ]
    pictures = [*plot_factors(factorial_sample), *plot_samples(samples, run.round_robin)]
    invalid_count, game_count = len(invalid_games), game_list.total_count
    report = write_report(
        output_directory,
        run.title,
        [run.description, _describe_method(run)],
        label_tables(all_tables),
        pictures,
        store.read_settings() or {},
        invalid_count,
        {"games": partial(_read_games, store.directory.absolute(), run)},
        answer=answer_run(run, samples, game_count, invalid_games),
        glossary=create_glossary(run),
        page_tables=[game_list.tabulate(store.directory, output_directory, worker_count)],
    )
    if invalid_count == game_count:
        cause = f"The last failed with: {invalid_games[-1]['reason']}" if invalid_games else "None has finished"
        raise OctokickError(f"No game was valid. {cause.rstrip('.')}. See {report.page}.")
    return report


def _read_games(directory: Path, run: StoredRun) -> Iterator[Document]:
    with read_store(directory) as store:
        yield from run.read_rows(store)


def _tabulate_scores(run: StoredRun, samples: Sequence[Sample], factorial_sample: FactorialSample) -> list[Table]:
    # The goal differences of a league add up to 0, so only `team` can have a main effect in a round robin.
    main_effects = tabulate_main_effects(factorial_sample, ["team"] if run.round_robin else None)
    effects = [tabulate_pivot(factorial_sample), main_effects, tabulate_interactions(factorial_sample)]
    if not run.round_robin:
        return [tables.tabulate_results(samples), tables.tabulate_comparisons(samples), *effects]
    leagues = group_leagues(samples)
    standings = [tables.tabulate_standings(leagues), tables.tabulate_pairings(leagues)]
    return [*standings, tables.tabulate_results(samples), *effects]


def _describe_method(run: StoredRun) -> str:
    opponents = {condition.team_labels[1] for condition in run.conditions}
    against = f" against {opponents.pop()}" if len(opponents) == 1 and not run.round_robin else ""
    return (
        f"{format_count(run.repeats, 'independent repeats')}{against}, each from the teams as given, on the "
        f"{run.server} server, with sides swapped from game to game. Brackets and shading are 95% intervals. games.csv "
        "holds every game with its seed; tables/ and figures/ hold what is shown here."
    )
