"""A task for one agent, with Gymnasium's interfaces. Its teammates are built in."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from octokick.core.errors import OctokickError
from octokick.core.structs import Array
from octokick.envs.batch import BatchEnv, Info
from octokick.envs.parallel import METADATA, TaskEnv
from octokick.envs.task import Task
from octokick.envs.tasks import get_task


def _select_agent(task: str | Task, options: dict[str, Any]) -> dict[str, Any]:
    """By default the agent is the task's first outfield player."""
    resolved = get_task(task)
    numbers = resolved.player_numbers[: max(int(options.get("num_players") or resolved.num_players), 1)]
    controlled = options.get("controlled_players") or [min(numbers, key=lambda number: number == 1)]
    if np.size(controlled) != 1 or options.get("opponent_policy", "") is None:
        raise OctokickError("A Gymnasium environment has one agent. Use make_env or make_batch_env for more.")
    return options | {"controlled_players": controlled}


class SingleAgentEnv(gymnasium.Env):
    metadata = METADATA

    def __init__(self, task: str | Task, **options: Any) -> None:
        self.parallel_env = env = TaskEnv(task, **_select_agent(task, options))
        (self._agent,), self.render_mode = env.possible_agents, env.render_mode
        self.observation_space, self.action_space = env.observation_space(self._agent), env.action_space(self._agent)
        self._mask: Any = None

    def reset(self, *, seed: int | None = None, options: object = None) -> tuple[Array, Info]:
        super().reset(seed=seed)
        observations, infos = self.parallel_env.reset(seed)
        self._mask = infos[self._agent]["action_mask"]
        return observations[self._agent], infos[self._agent]

    def step(self, action: Any) -> tuple[Any, ...]:
        result = tuple(values[self._agent] for values in self.parallel_env.step({self._agent: action}))
        self._mask = result[-1]["action_mask"]
        return result

    def action_masks(self) -> Any:
        """The latest mask, under the name that sb3-contrib's MaskablePPO calls."""
        return self._mask

    def render(self) -> Array | None:
        return self.parallel_env.render()

    def close(self) -> None:
        self.parallel_env.close()


class SingleAgentVectorEnv(VectorEnv):
    """The native vector entry point: one batch, with no loop in Python."""

    def __init__(self, task: str | Task, max_episode_steps: int | None = None, **options: Any) -> None:
        self.batch = batch = BatchEnv(task, **{"max_cycles": max_episode_steps} | _select_agent(task, options))
        self.num_envs, self.render_mode = batch.num_envs, batch.options.render_mode
        self.metadata = METADATA | {"autoreset_mode": AutoresetMode(batch.options.autoreset_mode)}
        self.single_observation_space = batch.create_observation_space()
        self.single_action_space = batch.create_action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, Info]:
        if options and "reset_mask" in options:
            raise OctokickError("reset_mask is not supported: finished environments are reset automatically.")
        observations, info = self.batch.reset(seed)
        super().reset(seed=seed and int(seed))
        return observations[:, 0], self._convert_info(info)

    def step(self, actions: Any) -> tuple[Any, ...]:
        if isinstance(actions, dict):
            actions = {key: np.atleast_1d(values)[:, None] for key, values in actions.items()}
        else:
            actions = np.atleast_1d(actions)[:, None]
        *arrays, info = self.batch.step(actions)
        outcomes = info.pop("outcome")
        info = self._convert_info(info) | {"outcome": outcomes, "_outcome": outcomes != 0}
        if "final_obs" in info:
            info["_final_obs"] = outcomes != 0
        return *(array[:, 0] for array in arrays), info

    def render(self) -> tuple[Array, ...] | None:
        if self.render_mode == "human":
            return self.batch.render()  # type: ignore[return-value]
        return tuple(np.asarray(self.batch.render(index)) for index in range(self.num_envs))

    def close_extras(self, **_: Any) -> None:
        self.batch.close()

    def _convert_info(self, info: Info) -> Info:
        """Gymnasium pairs each key with a mask of the environments that have it."""
        return {key: values[:, 0] for key, values in info.items()} | {
            f"_{key}": np.ones(self.num_envs, bool) for key in info
        }
