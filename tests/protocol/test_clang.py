"""Malformed CLang. `tests/server/test_conformance.py` compares valid messages with rcssserver's."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from octokick.protocol.clang import parse_message

LEXEMES = '( ( ( ) ) ) { } 1 -2.5 1e999 "a" X + info define definer rule on pt ball true not do our pos'.split()  # noqa: SIM905


@pytest.mark.parametrize(("depth", "is_accepted"), [(40, True), (50, False), (1300, False)])
def test_nesting_is_limited(depth, is_accepted):
    condition, point = "(not " * depth + "(true)" + ")" * depth, "(" * depth + "(pt ball)" + ")" * depth
    for definition in (f'definec "a" {condition}', f'definer "a" {point}'):
        assert (parse_message(f"(define ({definition}))") is not None) == is_accepted


@given(st.lists(st.sampled_from(LEXEMES), max_size=30), st.text(max_size=5))
def test_a_message_with_unbalanced_parentheses_is_refused(lexemes, suffix):
    text = " ".join(lexemes)
    assert parse_message(f"(info {text}{suffix}") is None or text.count("(") < (text + suffix).count(")")
