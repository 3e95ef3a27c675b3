"""Messages about users' files name invisible characters and quoted numbers."""

import pytest

from octokick import OctokickError
from octokick.testbed.environments import load_environment


@pytest.mark.parametrize(
    ("line", "expected_text"),
    [
        ("iterations =\N{NO-BREAK SPACE}500", r"'iterations =\xa0500'"),
        ("iterations = \N{LEFT DOUBLE QUOTATION MARK}500", "line 2, column 14"),
        ('iterations = "500"', "iterations: Input should be a valid integer (it is the text '500')"),
        ("iterations = [", "end of document"),
    ],
)
def test_an_error_quotes_the_line_or_value(line, expected_text, tmp_path):
    (path := tmp_path / "a.toml").write_text(f"penalties = [0.1, 0.2]\n{line}\n", encoding="utf-8")
    with pytest.raises(OctokickError) as error:
        load_environment(path)
    assert expected_text in str(error.value)
