"""`log plot`."""

import os

import numpy as np
from matplotlib.image import imread

from octokick.logs.cycle_range import CycleRange
from octokick.logs.plots import PlotData, plot_logs
from octokick.logs.reader import GameLog
from tests.logs.samples import TWO_PASSES, format_log, format_show, read_sample, write_file


def test_plot_data_within_a_cycle_range(tmp_path):
    data = PlotData(GameLog(write_file(tmp_path, TWO_PASSES)), CycleRange(end=2))
    assert np.argwhere(data.pass_counts).tolist() == [[1, 6]]
    assert data.position_sums[6] / data.presence_counts[6] == 21 - 5j
    assert np.argwhere(data.histograms[0]).tolist() == [[14, 13], [24, 9]] and not data.histograms[1].any()


def test_invalid_positions_are_excluded(tmp_path):
    lines = format_show(1, ("nan", 0, 0, 0), l2=(3, 1e200, 0)), format_show(2, l3=(3, "nan", 0))
    assert not PlotData(GameLog(write_file(tmp_path, format_log(*lines))), CycleRange()).presence_counts.any()


def test_plots_are_drawn_with_any_names_and_regenerated_without_backups(tmp_path):
    logs = write_file(tmp_path, TWO_PASSES, os.fsdecode(b"\xe9.rcg")), write_file(tmp_path, read_sample("empty.rcg"))
    written = plot_logs(*logs, jobs=1)
    assert [file.suffixes[0] for file in written.files] == [".heat", ".passes", ".ball"]
    assert all(imread(file).std() > 0.01 for file in written.files)
    assert "no open play" in written.failures[0].error
    assert plot_logs(logs[0]).files == written.files and set(tmp_path.iterdir()) == {*logs, *written.files}


def test_another_file_is_kept_and_nothing_is_drawn(tmp_path):
    log, other_file = write_file(tmp_path, TWO_PASSES), write_file(tmp_path, b"\x89PNG a photo", "game.ball.png")
    assert "is not a figure" in plot_logs(log).failures[0].error
    assert set(tmp_path.iterdir()) == {log, other_file} and other_file.read_bytes() == b"\x89PNG a photo"
