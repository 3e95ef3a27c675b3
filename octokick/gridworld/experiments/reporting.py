"""A grid-world report, written from the stored results."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from octokick.core.errors import OctokickError
from octokick.gridworld.experiments import tables
from octokick.gridworld.experiments.answer import answer_run
from octokick.gridworld.experiments.glossary import COLUMN_LABELS, create_glossary, describe_algorithms
from octokick.gridworld.experiments.paper_measures import PAPER_MEASURES
from octokick.gridworld.experiments.records import RULES_KEY, StoredRun, StoredStudy, parse_stored_run
from octokick.gridworld.experiments.samples import Sample, create_factorial_sample, read_sample
from octokick.gridworld.summaries import CURVE_LABELS, compute_bin_ends
from octokick.report.curves import Curve, plot_curves
from octokick.report.directory import write_generated
from octokick.report.effects import plot_factors, tabulate_effects
from octokick.report.factors import format_levels
from octokick.report.page import Picture, Report, write_report
from octokick.report.tables import write_csv
from octokick.runner.runs import check_report_directory
from octokick.runner.store import StoreReader, read_store

RUNS_FILE = "runs.csv"
_OPTIMALITY_COLUMNS = ("episodes to optimal", "steps to optimal", "reference", "final cost", "final return", "regret")
_METHOD = (
    "Brackets and shading are 95% intervals over independent runs. runs.csv holds every run with its seed; tables/ and "
    "figures/ hold what is shown here."
)


def rebuild_report(directory: Path | str, *, out: Path | str | None = None) -> Report:
    """Write the report of a run of any release, finished or not, without training."""
    directory, output_directory = Path(directory), Path(directory if out is None else out)
    with read_store(directory) as store:
        run = parse_stored_run(store.read_settings(), directory)
        check_report_directory(output_directory, directory, [RUNS_FILE])
        return write_run_report(store, run, output_directory)


def write_run_report(store: StoreReader, run: StoredRun, output_directory: Path) -> Report:
    samples = {condition.key: read_sample(store, run, condition) for condition in run.conditions}
    sample_list = list(samples.values())
    failures = tables.tabulate_failures(sample_list)
    if not any(sample.is_valid.any() for sample in sample_list):
        cause = f" The first failure: {failures.rows[0][-1]}" if failures.rows else ""
        raise OctokickError(f"{store.directory} has no valid run.{cause}")
    columns = _list_run_columns(run)
    with write_generated(output_directory, RUNS_FILE) as temporary_path:
        write_csv(temporary_path, columns, (row.values() for row in _read_run_rows(store, run)))

    report_tables = [*tables.tabulate_table_1(sample_list), tables.tabulate_results(sample_list)]
    pictures = [picture for study in run.studies for picture in _plot_study(study, samples, len(run.studies) > 1)]
    title, notes = "Grid-world experiments", [*describe_algorithms(run), _METHOD]
    settings = store.read_settings() or {}
    if settings.get(RULES_KEY) == 1 and any(condition.algorithm == "ila" for condition in run.conditions):
        notes.append("This run has version 1 of the rules, in which ILA on a grid learned from its own agent's reward.")
    if len(run.studies) == 1:
        title, factorial_sample = run.studies[0].title, create_factorial_sample(run.studies[0], samples)
        notes.insert(0, run.studies[0].description)
        report_tables += tabulate_effects(factorial_sample)
        pictures += plot_factors(factorial_sample)
    report_tables += [tables.tabulate_comparisons(run.studies, samples), failures]
    return write_report(
        output_directory,
        title,
        notes,
        [
            each if each.name == "pivot" else replace(each, labels=each.labels or COLUMN_LABELS)
            for each in report_tables
        ],
        pictures,
        settings,
        len(failures.rows),
        {"runs": partial(_read_runs_table, store.directory.absolute(), run)},
        answer=answer_run(run, samples),
        glossary=create_glossary(run),
    )


def _list_run_columns(run: StoredRun) -> list[str]:
    first = run.conditions[0]
    names = ["algorithm", "rate", "game", "seed", *(PAPER_MEASURES if first.paper_measures else _OPTIMALITY_COLUMNS)]
    return list(dict.fromkeys([*names, *first.levels]))


def _read_runs_table(directory: Path, run: StoredRun) -> Iterator[dict[str, object]]:
    with read_store(directory) as store:
        yield from _read_run_rows(store, run)


def _read_run_rows(store: StoreReader, run: StoredRun) -> Iterator[dict[str, object]]:
    columns = _list_run_columns(run)
    for condition in run.conditions:
        keys = {"algorithm": condition.algorithm, "rate": condition.settings.get("rate"), "game": condition.game}
        for _, result in run.read_results(store, condition):
            if "reason" not in result:
                cells = {**keys, **condition.levels, **result}
                yield {column: cells.get(column) for column in columns}


def _plot_study(study: StoredStudy, samples: Mapping[str, Sample], has_prefix: bool) -> Iterator[Picture]:
    """The last factor's levels are the lines, and the other factors' levels the panels."""
    for name in study.curves:
        curves = []
        for key, levels in study.levels.items():
            if band := samples[key].curves.get((name, study.converged_only)):
                *panel_levels, line_level = levels.items() or [("algorithm", samples[key].condition.algorithm)]
                label, panel = format_levels(dict([line_level])), format_levels(dict(panel_levels))
                curves.append(Curve(label, compute_bin_ends(samples[key].condition.episodes), band, panel, levels))
        if curves:
            stem = f"experiment-{study.name}-" * has_prefix + name.replace(" ", "-")
            caption = f"{study.title}: {CURVE_LABELS[name]}{', in runs that converge' * study.converged_only}."
            yield plot_curves(
                stem,
                f"{caption} {study.description}" if has_prefix else caption,
                curves,
                "episode",
                CURVE_LABELS[name],
                "log",
            )
