"""Built-in formations, names and TOML files."""

import os
from pathlib import Path

import numpy as np
import pytest

from octokick import OctokickError
from octokick.formations import FORMATION_NAMES, get_home_position, load_built_in_formation, load_formation
from tests.formations.librcsc_files import STATIC_TEXT


@pytest.mark.parametrize("name", FORMATION_NAMES)
def test_built_in_formations_are_symmetric_and_follow_the_ball(name):
    homes = load_formation(name).compute_homes()[1:]
    centre, attack = (np.array([get_home_position(table, ball) for table in homes]) for ball in (0j, 40 + 0j))
    assert sorted(centre.imag) == pytest.approx(sorted(-centre.imag))
    assert (attack.real > centre.real).all()
    assert (centre.real < -12).sum() == (4 if name.isalpha() else int(name[0]))


def test_a_built_in_name_that_is_also_a_file_is_ambiguous(tmp_path, monkeypatch):
    expected = load_formation("champion")
    (tmp_path / "champion").write_text(STATIC_TEXT)
    with pytest.raises(OctokickError, match="ambiguous"):
        load_formation("champion", tmp_path)
    monkeypatch.chdir(tmp_path)
    assert load_formation("./champion").samples and load_formation(Path("champion")).samples
    assert load_built_in_formation("champion") == expected


def test_unknown_names_are_refused():
    with pytest.raises(OctokickError, match="Did you mean 'champion'"):
        load_formation("champoin")
    with pytest.raises(OctokickError, match="not one of the formations"):
        load_built_in_formation("../data/4-4-2")


@pytest.mark.parametrize(("stem", "expected"), [("défense".encode(), "défense"), (b"d\xe9fense", r"d\xe9fense")])
def test_a_formation_is_named_after_its_file(tmp_path, stem, expected):
    path = tmp_path / os.fsdecode(stem + b".conf")
    path.write_text(STATIC_TEXT)
    assert load_formation(path).name == expected


def test_a_formation_with_a_missing_player_is_refused(tmp_path):
    (tmp_path / "few.toml").write_text("[players]\n2 = { home = [0, 0] }")
    with pytest.raises(OctokickError, match="numbers 2 to 11"):
        load_formation(tmp_path / "few.toml")
