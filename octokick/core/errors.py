"""The exceptions that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class OctokickError(Exception):
    """Bad input or a failed run. The message names the cause."""


class HookError(OctokickError):
    """A user's code failed."""


def format_suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence naming the nearest known name, or nothing."""
    nearest = get_close_matches(name.lower(), list(known), n=1, cutoff=0.5)
    return f" Did you mean {nearest[0]!r}?" if nearest else ""
