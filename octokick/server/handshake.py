"""The parts of `init` that players, coaches and the trainer share."""

from octokick.protocol import versions

NAME_CHARACTER = r"[+-_a-z]"  # rcssserver's set. The range includes digits, capitals and most punctuation.
TEAM_NAME = rf"{NAME_CHARACTER}{{1,15}}"
VERSION = r"\(version (\d{1,3})(?:\.\d{0,20})?\)"
VERSION_REFUSAL = f"illegal_client_version_use_{versions.OLDEST}_to_{versions.LATEST}"


def parse_version(digits: str | None) -> int | None:
    """None for an unsupported version. An omitted one means 5 or lower."""
    return int(digits) if digits and versions.OLDEST <= int(digits) <= versions.LATEST else None
