"""`experiment`."""

from collections.abc import Sequence
from pathlib import Path

from octokick.core.errors import OctokickError
from octokick.core.pool import get_worker_count
from octokick.gridworld.experiments.design import ALL, Study, find_design, load_studies
from octokick.gridworld.experiments.records import RULES_KEY, StoredRun, describe_studies, get_chain_name
from octokick.gridworld.experiments.reporting import RUNS_FILE, write_run_report
from octokick.gridworld.experiments.runs import RunJob
from octokick.gridworld.grid.rules import RULES_VERSION
from octokick.gridworld.objectives import create_objective
from octokick.gridworld.training import MIN_THREADED_POLICY_SIZE
from octokick.report.page import Report
from octokick.runner.chains import Execution, OnProgress, run_chains
from octokick.runner.runs import RunPlan, open_run


def experiment(
    which: int | str | Path = ALL,
    *,
    seeds: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    out: Path | str | None = None,
    on_progress: OnProgress = lambda done, total: None,
) -> Report:
    """Run, resume or extend one of the paper's nine experiments, "all", a TOML design or a run's directory."""
    if cluster and jobs is not None:
        raise OctokickError("--jobs has no effect with --cluster, whose workers set the number of runs at once.")
    paths = find_design(which)
    studies = load_studies(paths, seeds, seed)
    run, conditions = describe_studies(studies)
    games = {each.game_digest: each.game for each in conditions.values() if not each.paper_measures}
    is_small = games and all(game.is_legal.size < MIN_THREADED_POLICY_SIZE for game in games.values())
    execution = Execution(1 if jobs is None and is_small else get_worker_count(jobs), True, cluster)
    if out is None and paths[0].parent == Path(str(which)):
        out = str(which)
    with open_run(_create_plan(studies, run), out) as store:
        objectives = {digest: create_objective(game) for digest, game in games.items()}
        chains = {
            get_chain_name(key, repeat): RunJob(condition, objectives.get(condition.game_digest), run.seed + repeat)
            for repeat in range(run.repeats)
            for key, condition in conditions.items()
        }
        run_chains(store, chains, execution, on_progress)
        return write_run_report(store, run, store.directory)


def _create_plan(studies: Sequence[Study], run: StoredRun) -> RunPlan:
    designs = {
        study.name: {key: value for key, value in study.design.model_dump(exclude_unset=True).items() if value != {}}
        for study in studies
    }
    document = run.model_dump(mode="json")
    return RunPlan(
        f"gridworld-{studies[0].name if len(studies) == 1 else ALL}",
        {RULES_KEY: RULES_VERSION, "seed": run.seed},
        run.repeats,
        document["conditions"],
        designs[studies[0].name] if len(studies) == 1 else {"designs": designs},
        {name: content for study in studies for name, content in study.inputs.items()},
        {"studies": document["studies"]},
        [RUNS_FILE],
    )
