"""One environment, with PettingZoo's parallel interface."""

import copy
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

from octokick.core.errors import OctokickError
from octokick.core.structs import Array
from octokick.envs.batch import BatchEnv, Info
from octokick.envs.episode import OUTCOMES
from octokick.envs.observations import OBSERVATION_LIMIT
from octokick.envs.task import Task
from octokick.game.parameters import CYCLES_PER_SECOND

METADATA = {"render_modes": ["rgb_array", "human"], "render_fps": CYCLES_PER_SECOND}
_BATCH_OPTIONS = frozenset({"num_envs", "num_threads", "autoreset_mode"})


class TaskEnv(ParallelEnv):
    """A batch of one. See docs/environments.md."""

    def __init__(self, task: str | Task, **options: Any) -> None:
        for name in _BATCH_OPTIONS.intersection(options):
            raise OctokickError(f"{name} is an option of make_batch_env, not of a single environment.")
        self.batch = batch = BatchEnv(task, **options)
        self.metadata = {"name": f"octokick_{batch.sides[0].task.name}_v0", **METADATA}
        self.render_mode, self.possible_agents = batch.options.render_mode, list(batch.agents)
        self.observation_names, self.action_names = batch.observation_names, batch.action_names
        self.observation_spaces = {agent: batch.create_observation_space() for agent in batch.agents}
        self.action_spaces = {agent: batch.create_action_space() for agent in batch.agents}
        self.state_space = spaces.Box(-OBSERVATION_LIMIT, OBSERVATION_LIMIT, (len(batch.state_names),))
        self._uses_skills = batch.options.action_type == "skill"
        self.agents: list[str] = []

    def __copy__(self) -> Self:
        return copy.deepcopy(self)

    def observation_space(self, agent: str) -> spaces.Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: object = None) -> tuple[dict[str, Array], dict[str, Info]]:
        observations, info = self.batch.reset(seed)
        self.agents = list(self.possible_agents)
        return dict(zip(self.agents, observations[0], strict=True)), self._split_info(info)

    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        if not (agents := self.agents):
            raise OctokickError(f"Environment 0, agents {', '.join(self.possible_agents)}: call reset() before step().")
        try:
            observations, rewards, terminated, truncated, info = self.batch.step(self._stack_actions(actions))
        except OctokickError:
            self._check_shapes(actions)
            raise
        outcome = info.pop("outcome").item()
        infos = self._split_info(info)
        if outcome:
            self.agents = []
            for agent_info in infos.values():
                agent_info["outcome"] = OUTCOMES[outcome]
        return (
            dict(zip(agents, observations[0], strict=True)),
            dict(zip(agents, rewards.tolist()[0], strict=True)),
            dict.fromkeys(agents, terminated.item(0)),
            dict.fromkeys(agents, truncated.item(0)),
            infos,
        )

    def state(self) -> Array:
        return self.batch.state().reshape(-1)

    def render(self) -> Array | None:
        return self.batch.render()

    def save_log(self, path: Path | str) -> None:
        self.batch.save_log(path)

    def close(self) -> None:
        self.batch.close()

    def _stack_actions(self, actions: Mapping[str, Any]) -> Any:
        try:
            if self._uses_skills:
                return [[actions[agent] for agent in self.agents]]
            return {key: [[actions[agent][key] for agent in self.agents]] for key in ("kind", "parameters")}
        except (LookupError, TypeError) as error:
            raise OctokickError(f"Environment 0: the actions must be a dict with the keys {self.agents}.") from error

    def _check_shapes(self, actions: Mapping[str, Any]) -> None:
        """Name the agent whose action is missing or has the wrong form, if there is one."""
        for agent in self.agents if isinstance(actions, Mapping) else ():
            action: Any = actions.get(agent)
            try:
                kind, parameters = (action, (0, 0)) if self._uses_skills else (action["kind"], action["parameters"])
                is_valid = (
                    np.asarray(kind).dtype.kind in "iuf" and np.shape(kind) == () and np.shape(parameters) == (2,)
                )
            except LookupError, TypeError, ValueError:
                is_valid = False
            if not is_valid:
                raise OctokickError(f"Environment 0, agent {agent}: {action!r} is not in {self.action_spaces[agent]}.")

    def _split_info(self, info: Info) -> dict[str, Info]:
        """A mask has the form that the action space's `sample` takes."""
        masks = info.pop("action_mask")[0].view(np.int8)
        if not self._uses_skills:
            masks = [{"kind": mask, "parameters": None} for mask in masks]
        keys, rows = ("action_mask", *info), zip(masks, *[values.tolist()[0] for values in info.values()], strict=True)
        return {agent: dict(zip(keys, row, strict=True)) for agent, row in zip(self.possible_agents, rows, strict=True)}


def make_env(task: str | Task, **options: Any) -> TaskEnv:
    """One environment of `task`. docs/environments.md lists the options."""
    return TaskEnv(task, **options)
