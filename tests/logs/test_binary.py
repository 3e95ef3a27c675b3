"""Binary logs from rcssserver, against librcsc's conversions of them to text and JSON."""

import gzip
import shutil
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.recfunctions import structured_to_unstructured

from octokick.core.errors import OctokickError
from octokick.logs import source
from octokick.logs.export import export_logs
from octokick.logs.loading import read_game_log
from octokick.logs.parsers.binary_layouts import PARAMETER_LAYOUTS, PLAYER_PARAMETERS, SERVER_PARAMETERS
from octokick.logs.replay import replay
from octokick.logs.summary import log_stats
from tests.logs.samples import TEAMS, read_csv, read_sample, write_file

VERSIONS = ["v1", "v2", "v3"]


def flatten_frames(frames):
    return structured_to_unstructured(frames, complex)


@pytest.mark.parametrize("version", VERSIONS)
def test_every_field_agrees_with_librcsc(tmp_path, version):
    actual = read_game_log(write_file(tmp_path, read_sample(f"{version}.rcg")))
    expected = read_game_log(write_file(tmp_path, read_sample(f"{version}-converted.rcg")))
    assert (actual.teams, actual.finished, len(actual.frames) > 100) == (TEAMS, True, True)
    np.testing.assert_allclose(flatten_frames(actual.frames), flatten_frames(expected.frames), rtol=1e-5, atol=1e-4)
    assert actual.frames["players"]["body"].min() < -90
    assert np.isnan(actual.frames["ball_velocity"]).all() == (version != "v3")


def test_parameters_and_player_types_agree_with_librcsc(tmp_path):
    actual = read_game_log(write_file(tmp_path, read_sample("v3.rcg")))
    expected = read_game_log(write_file(tmp_path, read_sample("v3-converted.rcg")))
    names = [name for key in (SERVER_PARAMETERS, PLAYER_PARAMETERS) for name in PARAMETER_LAYOUTS[key].names]
    expected.parameters["max_back_tackle_power"] = 0  # The server's value. librcsc replaces a zero with its default.
    for name in {name.removesuffix("?") for name in names} & actual.parameters.keys():
        assert actual.parameters[name] == pytest.approx(expected.parameters[name], rel=1e-5, abs=1e-4), name
    assert (actual.parameters["half_time"], len(actual.player_types)) == (2, 18)
    for type_id, values in actual.player_types.items():
        assert values == pytest.approx({name: expected.player_types[type_id][name] for name in values}, rel=1e-4)


@given(st.sampled_from(VERSIONS), st.floats(0.2, 0.95), st.integers(100, 9000))
def test_a_truncated_log_gives_a_prefix_at_any_block_size(tmp_path_factory, version, fraction, block_bytes):
    directory, content = tmp_path_factory.mktemp("binary"), read_sample(f"{version}.rcg")
    all_frames = read_game_log(write_file(directory, gzip.compress(content + bytes(4104), 1))).frames
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(source, "_BLOCK_BYTES", block_bytes)
        frames = read_game_log(write_file(directory, content[: int(fraction * len(content))])).frames
    assert len(frames) / len(all_frames) == pytest.approx(fraction, abs=0.1)
    np.testing.assert_array_equal(flatten_frames(frames), flatten_frames(all_frames[: len(frames)]))


def test_damage_is_reported_with_its_offset(tmp_path):
    content = read_sample("v1.rcg")
    with pytest.raises(OctokickError, match="damaged at byte 20520"):
        log_stats(write_file(tmp_path, content[:20520] + b"\x07" + content[20521:]))


def test_unrecorded_fields_are_exported_as_empty_cells(tmp_path):
    log = write_file(tmp_path, read_sample("v2.rcg"))
    first_player = read_csv(export_logs(log).files[1])[0]
    assert (first_player["x"], first_player["vx"], first_player["stamina"]) == ("-49.5", "", "")
    assert replay(log).exists()


@pytest.mark.skipif(not shutil.which("rcgverconv"), reason="librcsc's rcgverconv is not on PATH")
@pytest.mark.parametrize("name", ["v1", "v2", "v3", "v6", "json", "coin-toss"])
def test_every_conversion_by_rcgverconv_keeps_the_result(tmp_path, name):
    original, converted = write_file(tmp_path, read_sample(f"{name}.rcg")), tmp_path / "converted.rcg"
    expected = log_stats(original)
    # It refuses the input's own version, and takes version 1 for version 2.
    own_versions = {"v1": ["1", "2"], "coin-toss": ["6"]}.get(name, [name.removeprefix("v")])
    for version in {"1", "2", "3", "4", "5", "6", "json"} - set(own_versions):
        subprocess.run(["rcgverconv", "-v", version, original, "-o", converted], capture_output=True, check=True)
        assert vars(log_stats(converted)) == vars(expected) | {"file": converted}, version
