"""The result of a game."""

from octokick.game import modes
from octokick.game.pitch import NEITHER, get_team_index
from octokick.game.result import GameResult
from octokick.sim.world import World


def get_result(world: World) -> GameResult:
    """The scores so far. `winner` is None until the game is decided.

    A shoot-out that runs out of kicks is a draw or a coin toss, whatever its score, as on rcssserver.
    """
    left, right = world.score.tolist()
    if world.shoot_out.goal_end != NEITHER:
        left_scored, right_scored = world.shoot_out.scored.tolist()
        side = world.shoot_out.winning_side
        return GameResult((left, right), (left_scored, right_scored), None if side == NEITHER else get_team_index(side))
    is_decided = world.mode == modes.TIME_OVER and left != right
    return GameResult((left, right), None, int(right > left) if is_decided else None)
