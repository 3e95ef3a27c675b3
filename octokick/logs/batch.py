"""Processing many logs. A file that fails does not stop the others."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path

from octokick.core.errors import OctokickError
from octokick.core.outputs import create_directory
from octokick.core.pool import get_worker_count, run_jobs
from octokick.core.worker import WorkerLostError
from octokick.logs.source import LogFormat, detect_format

type OutputWriter = Callable[[Path, Path], list[Path]]
"""Takes a log and the stem of its outputs, and returns the files that it wrote."""
type OnLog = Callable[[int, int], None]
"""Takes the number of logs completed and the total."""
_GAME_LOG_NAME = re.compile(r"[^.].*\.rcg(\.gz|\.json|\.json\.gz)?", re.IGNORECASE | re.DOTALL)
_LOG_SUFFIXES = re.compile(r"(?<=.)(\.(rcg|rcl|json|gz))+$", re.IGNORECASE)


@dataclass(frozen=True)
class Failure:
    file: Path
    error: str


@dataclass(frozen=True)
class WrittenFiles:
    files: list[Path]
    failures: list[Failure]


def find_logs(paths: Iterable[Path | str]) -> list[Path]:
    """Each file in `paths` and each .rcg below a directory in `paths`, without duplicates."""
    logs: list[Path] = []
    for path in map(Path, paths):
        if not path.is_dir():
            logs.append(path)
        elif files := [file for file in path.rglob("*") if _GAME_LOG_NAME.fullmatch(file.name) and not file.is_dir()]:
            logs += sorted(files)
        else:
            raise OctokickError(f"The directory {path} contains no .rcg or .rcg.gz file.")
    logs_by_target: dict[Path, Path] = {}
    for log in logs:
        logs_by_target.setdefault(log.resolve(), log)
    return list(logs_by_target.values())


def get_stem(log: Path) -> Path:
    """The path without suffixes such as `.rcg.gz`."""
    return log.with_name(_LOG_SUFFIXES.sub("", log.name))


def append_suffix(stem: Path, suffix: str) -> Path:
    return stem.with_name(stem.name + suffix)


def process_logs[Result](
    work: Callable[[Path], Result], logs: Sequence[Path], jobs: int | None, on_log: OnLog, use_threads: bool = False
) -> tuple[list[Result], list[Failure]]:
    """The first log is processed by the caller, so that the workers find the kernels already compiled."""
    worker_count = max(min(get_worker_count(jobs), len(logs) - 1), 1)
    results: dict[Path, Result | Failure] = {}

    def store_result(log: Path, result: Result | Failure | WorkerLostError) -> None:
        results[log] = Failure(log, f"{log}: {result}.") if isinstance(result, WorkerLostError) else result
        on_log(len(results), len(logs))

    run_jobs(partial(_catch_failure, work), logs[:1], 1, store_result)
    run_jobs(partial(_catch_failure, work), logs[1:], worker_count, store_result, use_threads)
    ordered_results = [results[log] for log in logs]
    failures = [result for result in ordered_results if isinstance(result, Failure)]
    return [result for result in ordered_results if not isinstance(result, Failure)], failures


def write_outputs(
    write: OutputWriter, paths: Iterable[Path | str], out: Path | str | None, jobs: int | None, on_log: OnLog
) -> WrittenFiles:
    """Outputs go in the directory `out`, or beside their logs."""
    logs = find_logs(paths)
    if out is not None:
        create_directory(Path(out))
    file_lists, failures = process_logs(partial(_write_log, write, _assign_stems(logs, out)), logs, jobs, on_log)
    return WrittenFiles([file for files in file_lists for file in files], failures)


def _assign_stems(logs: Iterable[Path], out: Path | str | None) -> dict[Path, Path]:
    """Logs with the same name get numbered stems, but a game's .rcg and .rcl share one."""
    stems, reserved_keys = {}, set()
    for log in logs:
        stem = get_stem(log) if out is None else Path(out, get_stem(log).name)
        candidates = (append_suffix(stem, f"-{number}" if number > 1 else "") for number in count(1))
        is_command_log = _catch_failure(detect_format, log) == LogFormat.COMMANDS
        stems[log] = next(path for path in candidates if (path.resolve(), is_command_log) not in reserved_keys)
        reserved_keys.add((stems[log].resolve(), is_command_log))
    return stems


def _write_log(write: OutputWriter, stems: dict[Path, Path], log: Path) -> list[Path]:
    return write(log, stems[log])


def _catch_failure[Result](work: Callable[[Path], Result], log: Path) -> Result | Failure:
    try:
        return work(log)
    except OctokickError as error:
        return Failure(log, str(error))
