"""librcsc's formation formats."""

import pytest

from octokick import OctokickError
from octokick.formations import get_home_position, load_formation
from tests.formations.librcsc_files import BALLS, FILES, NUMBERS, compute_position, format_csv

CSV, TEXT = FILES["DelaunayTriangulation-csv"], FILES["DelaunayTriangulation-2"]


@pytest.fixture
def load_text(tmp_path):
    def load(text):
        (tmp_path / "formation.conf").write_text(text, newline="")
        return load_formation(tmp_path / "formation.conf")

    return load


@pytest.mark.parametrize("name", FILES)
def test_positions_equal_the_closed_form(load_text, name):
    homes = load_text(FILES[name]).compute_homes()
    for x, y in [(10, 8), (-47.3, 21.9), (52.5, -34)]:
        ball = BALLS[0] if name.startswith("Static") else (x, y)
        expected = [complex(*compute_position(number, *ball)) for number in NUMBERS]
        assert [get_home_position(table, complex(x, y)) for table in homes] == pytest.approx(expected)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CSV.replace("\n", ",,,\r\n,,,\r\n"),
        CSV.replace(",", ";"),
        CSV.replace(",", ";").replace(".", ","),
        "sep=;\r\n" + CSV.replace(",", ";"),
        CSV.replace(",", "\t"),
        CSV.replace(",", " , "),
        "\n".join(",".join(f'"{cell}"' for cell in line.split(",")) for line in CSV.splitlines()),
    ],
    ids=["padded", "semicolons", "decimal commas", "delimiter hint", "tabs", "spaces", "quoted"],
)
def test_csv_as_spreadsheets_save_it(load_text, text):
    assert load_text(text) == load_text(CSV)


def test_collinear_samples_use_the_nearest(load_text):
    homes = load_text(format_csv("DelaunayTriangulation", [(-20, 0), (0, 0), (20, 0)])).compute_homes()
    assert get_home_position(homes[4], 18 + 9j) == pytest.approx(complex(*compute_position(5, 20, 0)))


INVALID_FILES = {
    "is empty": "# A comment.\n",
    "not 'NGNet'": "Formation NGNet\n",
    "a first line with": "x,y\n1,2\n",
    "declares 5 samples, but 4 follow": CSV.replace("Size,4", "Size,5"),
    "no samples": CSV.replace("Size,4", "Size,0"),
    "'Size' is missing": CSV.replace("Size", "Count"),
    "line 12: could not convert": CSV.replace("0,-54.5", "0,left"),
    "line 15 has 23 of the 24": CSV.rpartition(",")[0],
    "finite": CSV.replace("0,-54.5", "0,nan"),
    "57.5": CSV.replace("0,-54.5", "0,-545"),
    "player 7 is missing in the sample at line 19": TEXT.replace("\n7 -34.25 -5.5", "", 1),
    "lacks an entry for '11'": FILES["Static-json"].replace('"11"', '"12"'),
    "at most 2000": format_csv("DelaunayTriangulation", BALLS * 501),
    "200,000 lines": "Formation Static\n" + "1\n" * 200_000,
}


@pytest.mark.parametrize("message", INVALID_FILES)
def test_an_invalid_file_is_refused_with_the_cause(load_text, message):
    with pytest.raises(OctokickError, match=message):
        load_text(INVALID_FILES[message])
