"""Teams: what they are, how they are loaded and saved, and their eleven processes on a UDP server."""

from octokick.team.loading import load_team, trust_team
from octokick.team.model import OutsideTeam, Team
from octokick.team.presets import LEARNERS
from octokick.team.saved import save_team
from octokick.team.settings import TeamSettings
lazy from octokick.team.playing import play

__all__ = ["LEARNERS", "OutsideTeam", "Team", "TeamSettings", "load_team", "play", "save_team", "trust_team"]
