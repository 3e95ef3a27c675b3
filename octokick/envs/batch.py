"""Many environments of one task, stepped together."""

import copy
import secrets
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
lazy from gymnasium import spaces

from octokick.core.errors import OctokickError
from octokick.core.structs import Array
from octokick.envs import loop, state
from octokick.envs.actions import ActionParser
from octokick.envs.engine import Engine
from octokick.envs.episode import OUTCOMES, REWARD_PARTS
from octokick.envs.observations import OBSERVATION_LIMIT
from octokick.envs.options import SIDE_NAMES, create_sides, validate_options
from octokick.envs.task import Task
from octokick.envs.tasks import get_task
from octokick.sim.referee.clock import get_full_time
lazy from octokick.envs.episode_logs import write_episode_log
lazy from octokick.envs.rendering import Renderer

type Info = dict[str, Any]
_PART_KEYS = [f"reward_{name}" for name in REWARD_PARTS]
_MAX_SEED = 2**63


class BatchEnv:
    """Arrays are indexed `[env, agent, ...]`, and each call returns new ones. See docs/environments.md."""

    outcome_names = OUTCOMES

    def __init__(self, task: str | Task, **options: Any) -> None:
        self.options = checked = validate_options(options)
        self._policy = checked.opponent_policy if callable(checked.opponent_policy) else None
        controls_opponents = checked.opponent_policy is None or self._policy is not None
        self.sides = create_sides(get_task(task), checked, controls_opponents)
        if checked.server == "rcssserver" and checked.num_envs > 1:
            raise OctokickError(f'server="rcssserver" runs one environment, not num_envs={checked.num_envs}.')
        names = [
            [f"{name}_{n}" for n in side.controlled_numbers] for name, side in zip(SIDE_NAMES, self.sides, strict=True)
        ]
        self.num_envs, self.agents = checked.num_envs, names[0] + (names[1] if self._policy is None else [])
        self._opponent_agents = [] if self._policy is None else names[1]
        self.observation_names, self.action_names = self.sides[0].observation_names, self.sides[0].action_names
        roster = [f"{name}_{n}" for name, side in zip(SIDE_NAMES, self.sides, strict=True) for n in side.numbers]
        self.state_names = [
            *state.SHARED_NAMES,
            *(f"{player}_{name}" for player in roster for name in state.PLAYER_NAMES),
        ]
        sizes = [
            (len(side.observation_names), len(side.action_names)) for side in self.sides if side.controlled_numbers
        ]
        self._widths = max(size for size, _ in sizes), max(count for _, count in sizes)
        self._own_widths = self._widths if self._policy is None else sizes[0]
        self._opponent_widths = sizes[-1]
        self._shape = self.num_envs, len(self.agents) + len(self._opponent_agents)
        self._uses_skills, self._resets_in_same_step = (
            checked.action_type == "skill",
            checked.autoreset_mode == "SameStep",
        )
        self._latest: tuple[Array, Array] | None = None
        """The observations and masks of all the agents, or None if a reset is needed."""
        self._seed: int | None = None
        self.engine = Engine(checked, self.sides)
        self._create_parsers()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_parsers", "_renderer")}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved)
        self._create_parsers()

    def __copy__(self) -> Self:
        return copy.deepcopy(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def reset(self, seed: int | None = None) -> tuple[Array, Info]:
        """Environment i gets `seed + i`. Without a seed, each continues its sequence of episodes."""
        if seed is not None and not (isinstance(seed, int | np.integer) and 0 <= seed < _MAX_SEED):
            raise OctokickError(f"seed must be an integer from 0 to 2**63 - 1, not {seed!r}.")
        if seed is None and self._seed is None:
            seed = secrets.randbelow(_MAX_SEED)
        if seed is not None:
            self._seed = int(seed)
            vars(self).pop("_rng", None)
        self.engine.end_episodes(None if seed is None else np.arange(self.num_envs, dtype=np.uint64) + np.uint64(seed))
        observations, masks, _, flags, _ = self._advance(False, *self._idle_actions)
        if self.options.render_mode == "human":
            self.render()
        info = {"action_mask": masks, "is_deciding": flags[loop.DECIDING]}
        return (observations, info) if self._policy is None else self._remove_opponents(observations, info)

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, Info]:
        """Returns observations, rewards, terminated, truncated and info. A refused action changes nothing."""
        observations, masks = self._get_latest("step")
        kinds, parameters = self._parsers[0].parse_actions(actions)
        if self._policy is not None and self._opponent_agents:
            first, (size, action_count) = len(self.agents), self._opponent_widths
            chosen = self._policy(observations[:, first:, :size], masks[:, first:, :action_count])
            other_kinds, other_parameters = self._parsers[1].parse_actions(chosen)
            kinds, parameters = np.hstack([kinds, other_kinds]), np.hstack([parameters, other_parameters])
        observations, masks, rewards, flags, outcomes = outputs = self._advance(True, kinds, parameters)
        info = {"action_mask": masks, "is_deciding": flags[loop.DECIDING], "was_masked": flags[loop.MASKED]}
        info.update(zip(_PART_KEYS, rewards, strict=False))
        if self._resets_in_same_step:
            info["final_obs"] = observations.copy()
            self._advance(False, kinds, parameters, outputs)
        if self._policy is not None:
            observations, info = self._remove_opponents(observations, info)
            rewards, flags = rewards[:, :, : len(self.agents)], flags[:, :, : len(self.agents)]
        info["outcome"] = outcomes
        if self.options.render_mode == "human":
            self.render()
        return observations, rewards[-1], flags[loop.TERMINATED], flags[loop.TRUNCATED], info

    def sample_actions(self) -> Any:
        """Uniform among the available actions. The seed of `reset` determines them."""
        masks = self._get_latest("sample_actions")[1][:, : len(self.agents)]
        kinds = np.argmax((1 - self._rng.random(masks.shape, np.float32)) * masks, axis=-1)
        if self._uses_skills:
            return kinds
        return {"kind": kinds, "parameters": 2 * self._rng.random((*kinds.shape, 2), np.float32) - 1}

    def state(self) -> Array:
        """The true state of each environment, in the left team's frame. `state_names` lists its indices."""
        self._get_latest("state")
        states, setup = np.empty((self.num_envs, len(self.state_names)), np.float32), self.engine.setup
        cycle_limit = int(min(setup.max_cycles, get_full_time(setup.initial_episode.world.rules)))
        state.write_states(self.engine.episodes, float(self.sides[0].task.scale), cycle_limit, states)
        return states

    def render(self, env_index: int = 0) -> Array | None:
        """An RGB image of one environment; with `render_mode="human"`, it is shown instead."""
        self._get_latest("render")
        if self.options.render_mode is None:
            raise OctokickError('render() needs render_mode="rgb_array" or "human".')
        return self._renderer.render(self.engine.episodes[self._check_index(env_index)].world)

    def save_log(self, path: Path | str, env_index: int = 0) -> None:
        """Write the environment's last finished episode, or else its current one, as a game log."""
        self._get_latest("save_log")
        if not self.options.keep_frames:
            raise OctokickError("save_log() needs keep_frames=True.")
        finished, current = self.engine.frames[self._check_index(env_index)]
        write_episode_log(Path(path), finished or current, self.engine)

    def close(self) -> None:
        self.engine.close()
        if renderer := vars(self).pop("_renderer", None):
            renderer.close()

    def create_observation_space(self) -> spaces.Box:
        """One agent's."""
        return spaces.Box(-OBSERVATION_LIMIT, OBSERVATION_LIMIT, self._own_widths[:1])

    def create_action_space(self) -> spaces.Space:
        """One agent's."""
        kind = spaces.Discrete(self._own_widths[1])
        return kind if self._uses_skills else spaces.Dict({"kind": kind, "parameters": spaces.Box(-1, 1, (2,))})

    @cached_property
    def _rng(self) -> np.random.Generator:
        return np.random.default_rng(self._seed)

    @cached_property
    def _renderer(self) -> Renderer:
        return Renderer(self.sides[0].task, self.options.render_mode == "human")

    def _create_parsers(self) -> None:
        groups = (self.agents, self._own_widths), (self._opponent_agents, self._opponent_widths)
        self._parsers = [ActionParser(self.num_envs, names, widths[1], self._uses_skills) for names, widths in groups]
        self._idle_actions = np.zeros(self._shape, np.int64), np.zeros((*self._shape, 2), np.float32)

    def _advance(
        self, takes_actions: bool, kinds: Array, parameters: Array, outputs: tuple[Array, ...] | None = None
    ) -> tuple[Array, ...]:
        outputs = outputs or (
            np.empty((*self._shape, self._widths[0]), np.float32),
            np.empty((*self._shape, self._widths[1]), bool),
            np.empty((len(REWARD_PARTS) + 1, *self._shape), np.float32),
            np.empty((loop.FLAG_COUNT, *self._shape), bool),
            np.empty(self.num_envs, np.int64),
        )
        self._latest = None  # An exception leaves some environments in the middle of a cycle.
        self.engine.advance(takes_actions, kinds, parameters, *outputs)
        self._latest = outputs[0], outputs[1]
        return outputs

    def _remove_opponents(self, observations: Array, info: Mapping[str, Array]) -> tuple[Array, Info]:
        count, (size, action_count) = len(self.agents), self._own_widths
        widths = {"action_mask": action_count, "final_obs": size}
        own = {
            key: value[:, :count, : widths[key]] if key in widths else value[:, :count] for key, value in info.items()
        }
        return observations[:, :count, :size], own

    def _get_latest(self, method: str) -> tuple[Array, Array]:
        if self._latest is None:
            raise OctokickError(
                f"Environments 0 to {self.num_envs - 1}, agents {', '.join(self.agents)}: "
                f"call reset() before {method}(), and again after a hook or a task has failed."
            )
        return self._latest

    def _check_index(self, env_index: int) -> int:
        if env_index not in range(self.num_envs):
            raise OctokickError(f"env_index must be from 0 to {self.num_envs - 1}, not {env_index!r}.")
        return env_index


def make_batch_env(task: str | Task, num_envs: int = 1, **options: Any) -> BatchEnv:
    """`num_envs` environments of `task`. docs/environments.md lists the options."""
    return BatchEnv(task, num_envs=num_envs, **options)
