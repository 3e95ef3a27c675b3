"""A packaged team, started as the league's scripts start it."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest

import octokick
from octokick import OctokickError
from octokick.league.bundle import _copy_code
from tests.conftest import wait_until
from tests.server.helpers import run_server

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="packaging needs Linux")
NOBODY = 65534
TEAM = """
from pathlib import Path

from helper import get_power

from octokick import kit

SETTINGS = {"learner": "scripted"}


def decide(player):
    import orjson

    if orjson.loads(Path("angle.json").read_text()) == get_power():
        kit.dash(player, 10.0, 0.0)
    return True
"""


def write_code(directory):
    directory.mkdir()
    (directory / "helper.py").write_text("def get_power(): return 42")
    (directory / "angle.json").write_text("42")
    (directory / "unrelated.txt").write_text("private")
    (directory / "team.py").write_text(TEAM)
    return directory / "team.py"


def list_files(directory):
    return {path: path.stat().st_mtime_ns for path in directory.rglob("*")}


def test_a_moved_bundle_plays_read_only_without_compiling_and_kill_ends_it(tmp_path):
    team = write_code(tmp_path / "source")
    with TemporaryDirectory() as parent, ExitStack() as stack:  # Another user cannot enter `tmp_path`.
        Path(parent).chmod(0o755)
        bundle = octokick.package_team(team, Path(parent, "built"), name="Octo", country="new zealand")
        shutil.rmtree(team.parent)
        directory = bundle.directory.rename(Path(parent, "moved to here"))
        assert (directory / "team.yml").read_text() == '---\ncountry: "new zealand"\n'
        assert sorted(path.name for path in (directory / "code").iterdir()) == ["angle.json", "helper.py", "team.py"]
        files, user = list_files(directory), {"user": NOBODY, "group": NOBODY} if os.getuid() == 0 else {}
        server, port = stack.enter_context(run_server(tmp_path, half_time=3000, connect_wait=0))
        environment = {"PATH": "/usr/bin:/bin", "OCTOKICK_PORT": str(port), "PYTHONPATH": "/nonexistent"}
        options, agents = {"env": environment, "cwd": "/", "stderr": subprocess.PIPE, "text": True} | user, []
        for number in (1, 12):
            command = [directory / "start", "127.0.0.1", directory, str(number), "official"]
            agents.append(stack.enter_context(subprocess.Popen(command, **options)))
            stack.callback(agents[-1].kill)
        wait_until(lambda: server.state.coaches or any(agent.poll() is not None for agent in agents))
        wait_until(lambda: server.state.world.players[0].counts.dash > 0 or agents[0].poll() is not None)
        assert [agent.stderr.read() for agent in agents if agent.poll() is not None] == []
        assert server.state.team_names[0] == "Octo" and server.state.goalies == {0}
        mapped_paths = {Path(mapping.path) for mapping in psutil.Process(agents[0].pid).memory_maps()}
        assert not [path for path in mapped_paths if "python" in str(path) and not path.is_relative_to(directory)]
        subprocess.run([directory / "kill"], check=True, **options)
        assert [agent.poll() is not None for agent in agents] == [True, True]
        assert not any("Compiling" in agent.stderr.read() for agent in agents) and list_files(directory) == files


def test_a_scheme_file_moves_with_the_team(tmp_path):
    scheme = shutil.copy(Path(__file__).parents[2] / "examples/automata/continuous_pursuit.py", tmp_path)
    team = _copy_code(octokick.Team(octokick.TeamSettings(scheme=str(scheme))), tmp_path / "code")
    assert team.scheme_file.path == tmp_path / "code" / Path(scheme).name and team.scheme_file.path.exists()


@pytest.mark.parametrize(
    ("team", "out", "name", "message"),
    [
        ("lrep", ".", None, "not an empty directory"),
        ("lrep", "kept.txt", None, "not an empty directory"),
        ("lrep", "a:b", None, "colon"),
        ("lrep", "new", "two words", "team name"),
        ("cmd:true", "new", None, "cannot be packaged"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(team, out, name, message, tmp_path):
    (tmp_path / "kept.txt").write_text("kept")
    with pytest.raises(OctokickError, match=message):
        octokick.package_team(team, tmp_path / out, name=name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["kept"]
