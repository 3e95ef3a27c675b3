"""A picture of an environment's true state."""

from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
lazy from matplotlib import pyplot

from octokick.core.structs import Array
from octokick.envs.task import Task
from octokick.game.parameters import CYCLES_PER_SECOND
from octokick.game.pitch import TEAM_SIZE
from octokick.report.pitch import TEAM_COLOURS, draw_pitch, draw_player
from octokick.sim.world import World, get_roster

_INCHES, _DOTS_PER_INCH = (6.4, 4.32), 100
_PLAYER_POINTS, _REGION_MARGIN = 12, 4.0


class Renderer:
    """The pitch is drawn once. Each image adds the players and the ball to a copy of it."""

    def __init__(self, task: Task, has_window: bool) -> None:
        self._task, self._has_window = task, has_window
        self._figure = Figure(_INCHES, _DOTS_PER_INCH)
        self._canvas: Any = FigureCanvasAgg(self._figure)
        self._panel = self._figure.add_axes((0, 0, 1, 1))
        self._background: Any = None
        self._window_image: Any = None

    def render(self, world: World) -> Array | None:
        panel, ball = self._panel, world.ball.position
        if self._background is None:
            self._draw_background(world)
        self._canvas.restore_region(self._background)
        left, right = panel.get_xlim()
        for index in get_roster(world).tolist():
            player, colour = world.players[index], TEAM_COLOURS[index // TEAM_SIZE]
            tip = player.position + 0.026 * (right - left) * np.exp(1j * np.radians(player.body))
            panel.plot([player.position.real, tip.real], [player.position.imag, tip.imag], color=colour)
            draw_player(panel, player.position, index % TEAM_SIZE + 1, colour, _PLAYER_POINTS)
        panel.plot(ball.real, ball.imag, "o", color="black", markersize=5, zorder=6)
        caption = f"cycle {world.time}    {world.score[0]} - {world.score[1]}"
        panel.text(0.5, 0.99, caption, ha="center", va="top", size=8, transform=panel.transAxes)
        for artist in sorted([*panel.lines, *panel.texts], key=lambda artist: artist.zorder):
            panel.draw_artist(artist)
            artist.remove()
        image = np.array(self._canvas.buffer_rgba())[..., :3].copy()
        if not self._has_window:
            return image
        self._show_image(image)
        return None

    def close(self) -> None:
        if self._window_image:
            pyplot.close(self._window_image.figure)

    def _draw_background(self, world: World) -> None:
        draw_pitch(self._panel, "")
        if self._task.name == "keepaway":
            length, width = world.rules.keepaway_length, world.rules.keepaway_width
            self._panel.add_patch(Rectangle((-length / 2, -width / 2), length, width, fill=False, linewidth=1.5))
            extent = max(length, width) / 2 + _REGION_MARGIN
            self._panel.set(xlim=(-extent * 1.48, extent * 1.48), ylim=(extent, -extent))
        self._canvas.draw()
        self._background = self._canvas.copy_from_bbox(self._figure.bbox)

    def _show_image(self, image: Array) -> None:
        if self._window_image is None:
            self._window_image = pyplot.figure(figsize=_INCHES).add_axes((0, 0, 1, 1), frameon=False).imshow(image)
        self._window_image.set_data(image)
        pyplot.pause(1 / CYCLES_PER_SECOND)
