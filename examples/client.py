"""One player of your own on the asyncio client: `python client.py [PORT]`, with a server running."""

import asyncio
import sys

import octokick
from octokick.game import modes


async def main(port=6000):
    async with octokick.connect("Solo", port=port) as player:
        async for percept in player:
            sight = percept.sight
            if percept.mode in (modes.BEFORE_KICK_OFF, modes.GOAL):
                player.move(-10, 0)
            elif not sight.fresh:
                continue
            elif not sight.has_ball:
                player.turn(60)
            elif sight.ball.distance < 1:
                player.kick(100, 0)
            elif abs(sight.ball.direction) > 10:
                player.turn(sight.ball.direction)
            else:
                player.dash(100)


if __name__ == "__main__":
    asyncio.run(main(*map(int, sys.argv[1:])))
