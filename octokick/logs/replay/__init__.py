"""A match as one HTML file that plays offline."""

from octokick.logs.replay.page import REPLAY_PAGE, replay

__all__ = ["REPLAY_PAGE", "replay"]
