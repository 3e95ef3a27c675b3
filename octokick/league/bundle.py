"""The bundle: `start`, `kill` and `team.yml`, the saved team with its code, and a runtime."""

import json
import logging
import os
import shlex
import shutil
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from octokick.core.errors import OctokickError
from octokick.core.outputs import create_directory
from octokick.core.worker import Worker
from octokick.league.inventory import list_sources, take_inventory
from octokick.league.runtime import write_runtime
from octokick.protocol.commands import check_team_name
from octokick.team.loading import TeamLike, load_team, prepare_team
from octokick.team.model import Team, require_own_team
from octokick.team.saved import save_team

# Kernels for the architecture's baseline instruction set, which every CPU can load.
_GENERIC_CPU = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
_WAIT_SECONDS = 60
_SCRIPTS = Path(__file__).with_name("scripts")
_CHECK = "from octokick.league.inventory import Path, take_inventory; take_inventory(Path('../team.json'))"


@dataclass(frozen=True)
class Bundle:
    directory: Path
    name: str
    """The team's name on the server."""
    size_bytes: int


def package_team(
    team: TeamLike, out: Path | str, *, name: str | None = None, country: str = "unknown", frozen: bool = False
) -> Bundle:
    """Write the team into `out`, a new or empty directory. `country` goes into `team.yml`."""
    if sys.platform != "linux":
        raise OctokickError("The league's machines run Linux, so a team must be packaged on Linux.")
    own_team = prepare_team(require_own_team(load_team(team), "be packaged"))
    name, out = check_team_name(own_team.name if name is None else name), Path(out)
    if ":" in str(destination := out.resolve()):
        raise OctokickError(f"Cannot write {out}: the path has a colon, which separates entries of PYTHONPATH.")
    if os.path.lexists(destination) and not (destination.is_dir() and not any(destination.iterdir())):
        raise OctokickError(f"Cannot write {out}: it exists and is not an empty directory. Choose another name.")
    create_directory(destination.parent)
    try:
        with TemporaryDirectory(prefix=".octokick-", dir=destination.parent) as temporary_directory:
            (directory := Path(temporary_directory, "bundle")).mkdir()
            _write_bundle(own_team.rename(name), directory, country, frozen)
            size_bytes = _grant_read_access(directory)
            directory.replace(destination)
    except OSError as error:
        raise OctokickError(f"Cannot write {out}: {error}.") from error
    return Bundle(out, name, size_bytes)


def _write_bundle(team: Team, directory: Path, country: str, frozen: bool) -> None:
    runtime, team_path = directory / "runtime", directory / "team.json"
    save_team(_copy_code(team, directory / "code"), team_path)
    (directory / "team.yml").write_text(f"---\ncountry: {json.dumps(country)}\n")
    with closing(Worker(_GENERIC_CPU)) as worker:
        logging.getLogger("octokick").info("Loading the team's kernels for any CPU. The first time, this compiles.")
        worker.start_call(take_inventory, team_path)
        write_runtime(runtime, worker.get_result())
    fields = {
        "@OPTIONS@": shlex.join([f"--wait={_WAIT_SECONDS}", *["--frozen"] * frozen]),
        "@ENVIRONMENT@": " ".join(f"{name}={value}" for name, value in _GENERIC_CPU.items()),
    }
    for path in (directory / "start", directory / "kill", runtime / "run"):
        text = (_SCRIPTS / path.name).read_text()
        for field, value in fields.items():
            text = text.replace(field, value)
        path.write_text(text)
        path.chmod(0o755)
    # This also records, in the bundle's own store, that its code is trusted.
    check = subprocess.run(["/bin/sh", runtime / "run", "-c", _CHECK], capture_output=True, errors="replace")
    if check.returncode:
        cause = "\n".join(check.stderr.strip().splitlines()[-8:])
        raise OctokickError(f"The packaged team does not load (exit status {check.returncode}):\n{cause}")


def _copy_code(team: Team, directory: Path) -> Team:
    """Copy the team's Python files, and the data files beside them. Returns the team that uses the copies."""
    directory.mkdir()
    if not (sources := list_sources(team)):
        return team
    contents = {Path(os.path.normpath(path)): text for source in sources for path, text in source.contents.items()}
    root = Path(os.path.commonpath([path.parent for path in contents]))

    def create_target(path: Path) -> Path:
        (target := directory / path.relative_to(root)).parent.mkdir(parents=True, exist_ok=True)
        return target

    for path in sorted({Path(os.path.normpath(path)) for source in sources for path in source.data_paths}):
        if path.is_relative_to(root):
            shutil.copyfile(path, create_target(path))
        else:
            logging.getLogger("octokick").warning("%s is not packaged, since it is outside %s.", path, root)
    for path, content in contents.items():
        create_target(path).write_bytes(content)
    scheme = {"scheme": str(create_target(team.scheme_file.path))} if team.scheme_file else {}
    return replace(team, code=team.code and create_target(team.code), settings=team.settings.model_copy(update=scheme))


def _grant_read_access(directory: Path) -> int:
    """The league starts a team as another user. Returns the total size of the files."""
    size_bytes = 0
    for path in [directory, *directory.rglob("*")]:
        status = path.stat()
        path.chmod(0o755 if status.st_mode & 0o100 else 0o644)
        size_bytes += status.st_size
    return size_bytes
