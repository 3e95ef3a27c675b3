"""`package`: a team as a self-contained directory that the league's tournament scripts can start."""

from octokick.league.bundle import Bundle, package_team

__all__ = ["Bundle", "package_team"]
