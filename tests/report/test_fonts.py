import warnings

from octokick.report.figures import create_column_figure, save_figure, wrap_label


def draw_label(text, path):
    with create_column_figure(1, 2) as (figure, (panel,)), warnings.catch_warnings(action="error"):
        panel.set_yticks([0], [wrap_label(text, 22)])
        save_figure(figure, path)  # matplotlib warns of each glyph that it lacks.
    return panel.get_yticklabels()[0].get_text()


def test_a_character_that_the_default_font_lacks_comes_from_another(tmp_path):
    """matplotlib ships STIX, which has this one kana."""
    assert draw_label("aの", tmp_path / "figure.png") == "aの"


def test_a_character_in_no_font_is_shown_as_its_code_point(tmp_path):
    assert draw_label("a\U0003fffd", tmp_path / "figure.pdf") == "a<U+3FFFD>"
    assert draw_label("中国", tmp_path / "figure.svg") in ("中国", "<U+4E2D><U+56FD>")
