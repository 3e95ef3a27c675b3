"""`log export`."""

import os

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from octokick.logs.export import export_logs
from octokick.logs.summary import log_stats
from octokick.report.columns import write_columns
from tests.logs.samples import TWO_PASSES, format_log, format_show, read_csv, write_file


def test_frames_players_and_passes(tmp_path):
    frames, players, passes = map(read_csv, export_logs(write_file(tmp_path, TWO_PASSES)).files)
    assert [(row["time"], row["mode"]) for row in frames] == [(time, "play_on") for time in "123"]
    assert [(row["team"], row["number"], row["x"]) for row in players[:2]] == [
        ("'=1+1", "2", "-10.0"),
        ("'=1+1", "7", "20.0"),
    ]
    assert [[row[name] for name in ("time", "passer", "receiver", "from_x", "to_x")] for row in passes] == [
        ["1", "2", "7", "-10.0", "22.0"],
        ["2", "7", "2", "22.0", "-7.0"],
    ]


def test_commands_keep_speech_as_text(tmp_path):
    log = write_file(tmp_path, '1,0\tRecv A_2: (kick 50 -9)(say "-1+2")\n1,0\t(referee play_on)\n', "game.rcl")
    commands, calls = map(read_csv, export_logs(log).files)
    assert [(row["command"], row["direction"], row["text"]) for row in commands] == [
        ("kick", "-9.0", ""),
        ("say", "", "'-1+2"),
    ]
    assert calls == [{"time": "1", "stoppage": "0", "call": "play_on"}]


@given(st.lists(st.tuples(st.integers(-(2**63), 2**63 - 1), st.floats(), st.text(st.sampled_from('=a,"\n]é[')))))
def test_columns_round_trip(tmp_path_factory, rows):
    path = tmp_path_factory.mktemp("columns") / "table.csv"
    columns = [np.array([row[index] for row in rows], dtype) for index, dtype in enumerate((int, float, object))]
    write_columns(path, ["integer", "real", "text"], [columns, columns])
    assert [
        (int(row["integer"]), row["real"] and float(row["real"]), row["text"].lstrip("'")) for row in read_csv(path)
    ] == [(integer, real if np.isfinite(real) else "", text) for integer, real, text in rows * 2]


def test_logs_with_one_name_get_separate_outputs_from_worker_processes(tmp_path):
    for name in "abc":
        (tmp_path / name).mkdir()
        write_file(tmp_path / name, format_log(format_show(ord(name))), os.fsdecode(b"\xe9.rcg"))
    files = export_logs(tmp_path, out=tmp_path / "csv", jobs=2).files
    assert [read_csv(file)[0]["time"] for file in files[::3]] == ["97", "98", "99"]


def test_a_damaged_log_writes_nothing(tmp_path):
    log = write_file(tmp_path, format_log(format_show(1), "(show 2 (", format_show(3)))
    assert export_logs(log).failures and list(tmp_path.iterdir()) == [log]


def test_exports_are_regenerated_but_an_edited_table_is_kept(tmp_path):
    frames, _, passes = export_logs(write_file(tmp_path, format_log())).files
    assert read_csv(frames) == []
    assert not export_logs(write_file(tmp_path, TWO_PASSES)).failures and len(read_csv(frames)) == 3
    passes.write_text(edited_text := passes.read_text().replace("to_y", "to_y,my_notes"))
    (failure,) = export_logs(write_file(tmp_path, format_log())).failures
    assert "is not an exported passes table" in failure.error
    assert passes.read_text() == edited_text and len(read_csv(frames)) == 3


def test_a_pass_received_as_play_stops_is_exported(tmp_path):
    lines = format_show(1, l2=(3, 0, 0)), "(playmode 2 kick_in_r)", format_show(2, l3=(3, 5, 34))
    log = write_file(tmp_path, format_log(*lines))
    assert len(read_csv(export_logs(log).files[2])) == log_stats(log).statistics[0].passes == 1
