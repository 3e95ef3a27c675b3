"""The CPU time that the experiment runner adds to its games: `python -m benchmarks.runner`.

Its work for a game does not depend on the game's length, so it is measured on the shortest games and given as a
percentage of a full game's time. Everything runs on one core.
"""

import resource
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import octokick
from octokick.game.parameters import ParameterValue

SHORTEST_GAME: dict[str, ParameterValue] = {"half_time": 1, "kick_off_wait": 1}


def measure_training_game(game_count: int, settings: dict[str, ParameterValue]) -> float:
    start = time.process_time()
    octokick.train("lrep", "scripted", games=game_count, settings=settings)
    return (time.process_time() - start) / game_count


def measure_experiment(game_count: int) -> tuple[float, float]:
    """The CPU seconds up to the last game, and after it."""
    start = last_game_time = time.process_time()

    def record_time(done_count: int, total_count: int) -> None:
        nonlocal last_game_time
        last_game_time = time.process_time()

    with TemporaryDirectory() as directory:
        (path := Path(directory, "runner.toml")).write_text(f'opponent = "scripted"\nrepeats = {game_count // 10}')
        octokick.experiment(path, settings=SHORTEST_GAME, jobs=1, out=Path(directory, "out"), on_progress=record_time)
    return last_game_time - start, time.process_time() - last_game_time


def main() -> None:
    octokick.match("lrep", "nolearn")
    full_seconds, short_seconds = measure_training_game(150, {}), measure_training_game(500, SHORTEST_GAME)
    print(f"150 training games: {150 * full_seconds:.1f} s")
    for game_count in (100, 10_000):
        run_seconds, report_seconds = measure_experiment(game_count)
        run_share = (run_seconds / game_count - short_seconds) / full_seconds
        peak_megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"{game_count} games: running adds {run_share:.1%}, the report "
            f"{report_seconds / game_count / full_seconds:.1%} ({report_seconds:.1f} s); peak {peak_megabytes:.0f} MB"
        )


if __name__ == "__main__":
    main()
