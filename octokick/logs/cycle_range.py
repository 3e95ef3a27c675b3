"""A range of a match's cycles."""

from dataclasses import dataclass

import numpy as np

from octokick.core.errors import OctokickError
from octokick.core.structs import Array


@dataclass(frozen=True)
class CycleRange:
    """Cycles from `start` to `end`, inclusive."""

    start: int = 0
    end: int | None = None

    def __post_init__(self) -> None:
        if self.end is not None and self.end < self.start:
            raise OctokickError(f"end ({self.end}) must not be less than start ({self.start}).")

    def __contains__(self, time: int) -> bool:
        return self.start <= time and (self.end is None or time <= self.end)

    def compute_mask(self, times: Array) -> Array:
        mask: Array = (times >= self.start) & (times <= (np.inf if self.end is None else self.end))
        return mask

    def format_phrase(self) -> str:
        """A phrase with a leading space for an error message; empty for the whole match."""
        start_phrase = f" from cycle {self.start}" if self.start else ""
        return start_phrase if self.end is None else f"{start_phrase} to cycle {self.end}"
