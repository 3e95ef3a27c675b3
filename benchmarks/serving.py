"""helios-base against itself on both servers.

`python -m benchmarks.serving fidelity REAL OURS` compares two directories of logs, which come from
`octokick match HELIOS HELIOS --games 50 --out DIRECTORY`, with and without `--server rcssserver`.
`python -m benchmarks.serving cost [TEAM]` compares the servers' CPU for one match each. TEAM is a `cmd:` team that
replaces helios-base, and takes its name from `{name}`.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.common import create_command, get_peer, measure_command
from benchmarks.fidelity import print_comparison
from benchmarks.simulator import measure_rcssserver_cost
from octokick import log_stats
from octokick.logs.reader import GameLog


def get_count_margin(mean):
    return max(0.25 * mean, 1.0)


MARGINS = {
    "goals": get_count_margin,
    "shots": get_count_margin,
    "kicks": lambda mean: 0.1 * mean,
    "passes": lambda mean: 0.1 * mean,
    "left's possession": lambda mean: 3.0,
    "fouls": get_count_margin,
    "offsides": get_count_margin,
    "restarts": get_count_margin,
    "mean stamina": lambda mean: 0.03 * mean,
}


def read_measures(path):
    """In the order of MARGINS. Counts are for both teams together."""
    summary = log_stats(path)
    teams = summary.statistics
    stamina = np.concatenate([frames["players"]["stamina"].mean(axis=1) for frames in GameLog(path)])
    return [
        sum(summary.goals),
        *(sum(getattr(team, name) for team in teams) for name in ("shots", "kicks", "passes")),
        teams[0].possession,
        *(sum(team.offences[name] for team in teams) for name in ("foul_charge", "offside")),
        sum(sum(team.restarts.values()) for team in teams),
        stamina.mean(),
    ]


def compare_logs(*directories):
    logs = (
        [log for log in sorted(Path(directory).glob("*.rcg")) if log_stats(log).finished] for directory in directories
    )
    real, ours = (np.array([read_measures(log) for log in paths]) for paths in logs)
    print(f"{len(real)} games on rcssserver, {len(ours)} on ours")
    for column, (name, margin) in enumerate(MARGINS.items()):
        print_comparison(name, real[:, column], ours[:, column], margin(real[:, column].mean()))


def measure_cost(team=None):
    team = team or get_peer("HELIOS")
    real = measure_rcssserver_cost(team)[1]
    with TemporaryDirectory() as logs:
        ours = measure_command(create_command("match", team, team, "--out", logs))[2][0].cpu_seconds
    print(
        f"One match with logs: rcssserver {real:.1f} CPU-s, ours {ours:.1f} with its start-up, {ours / real:.2f} of it"
    )


if __name__ == "__main__":
    {"fidelity": compare_logs, "cost": measure_cost}[sys.argv[1]](*sys.argv[2:])
