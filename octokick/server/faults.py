"""The client failures that invalidate a game, and the team that is responsible."""

from typing import NamedTuple


class Fault(NamedTuple):
    team_index: int | None
    """None if no single team is responsible."""
    reason: str


class FaultLog:
    def __init__(self) -> None:
        self.reasons: dict[str, str] = {}
        """The first fault of each client, by its name."""
        self._first_cycle_faults: list[Fault] = []
        self._is_first_cycle = True

    def add_fault(self, client_name: str, team_index: int | None, description: str) -> None:
        reason = self.reasons.setdefault(client_name, f"{client_name} {description}")
        if self._is_first_cycle:
            self._first_cycle_faults.append(Fault(team_index, reason))

    def end_cycle(self) -> None:
        self._is_first_cycle = not self._first_cycle_faults

    @property
    def first_fault(self) -> Fault | None:
        """If clients of both teams fail in the same cycle, neither team is responsible."""
        by_team = {fault.team_index: fault for fault in reversed(self._first_cycle_faults)}
        if 0 in by_team and 1 in by_team:
            return Fault(None, f"{by_team[0].reason}; {by_team[1].reason}")
        return by_team.get(0) or by_team.get(1) or by_team.get(None)
