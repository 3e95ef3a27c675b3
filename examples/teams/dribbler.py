"""A whole player: run at the goal and shoot. The goalkeeper and the restarts are left to the built-in one."""

from numba import njit

from octokick import kit


@njit
def decide(player):
    if not kit.in_open_play(player) or player.percept.number == 1 or player.ball.age > 5:
        return False
    to_goal = kit.GOAL - player.ball.position
    if kit.has_ball(player) and player.race.first:
        if kit.length(to_goal) < 18:
            kit.kick_to(player, kit.GOAL + (5.5j if to_goal.imag < 0 else -5.5j), 3.0)
        else:
            kit.kick_to(player, player.ball.position + kit.polar(4.0, kit.heading(to_goal)), 0.7)
    elif player.race.first:
        kit.chase(player)
    else:
        kit.go_home(player)
    return True
