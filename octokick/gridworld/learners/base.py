"""The interface of every learner."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from octokick.core.random_streams import RandomStream, create_stream_states
from octokick.core.structs import Array, Vector
from octokick.gridworld.episodes import Agent, Episode
from octokick.gridworld.grid.game import Game
from octokick.gridworld.markov.game import MarkovGame

GAME_STREAM, ACTION_STREAM, PLANNING_STREAM, UPDATE_STREAM = range(4)
_STREAM_PURPOSE = 100


class Learner(ABC):
    """`play` learns for some episodes, after which `policy` is how the agents would act if frozen."""

    masked = False
    """Whether an action becomes inactive in a state once it has been used there."""
    persistent_arrays: Sequence[Array] = ()
    """With the streams, all that `play` changes. Empty if the learner does not support checkpoints."""

    def __init__(self, game: Game | MarkovGame, seed: int) -> None:
        self.tables, self.agents = game.tables, Agent.create_array(game.agent_count)
        self.streams = RandomStream.create_array(4)
        self.streams["state"] = create_stream_states(seed, _STREAM_PURPOSE, len(self.streams))

    def play(self, episodes: int) -> Vector[Episode]:
        log = Episode.create_array(episodes)
        self._play_episodes(log)
        return log

    @abstractmethod
    def _play_episodes(self, log: Vector[Episode]) -> None: ...

    @property
    @abstractmethod
    def policy(self) -> Array:
        """`[agent, state, action]`."""

    def create_checkpoint(self) -> list[Array]:
        return [array.copy() for array in (self.streams, *self.persistent_arrays)]

    def restore_checkpoint(self, checkpoint: list[Array]) -> None:
        for array, saved in zip((self.streams, *self.persistent_arrays), checkpoint, strict=True):
            array[...] = saved


def create_legal_masks(game: Game | MarkovGame) -> Array:
    """`[agent, state]`: one bit for each legal action."""
    return np.ascontiguousarray(game.is_legal @ (1 << np.arange(game.is_legal.shape[2])))
