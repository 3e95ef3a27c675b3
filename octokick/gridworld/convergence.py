"""Training one learner until it is 99% optimal."""

from dataclasses import dataclass

from octokick.core.pool import raise_if_cancelled
from octokick.gridworld.learners.base import Learner
from octokick.gridworld.objectives import Objective

STREAK_LENGTH = 50


@dataclass(frozen=True)
class Run:
    episodes_to_optimal: int | None
    """N99: the first of 50 consecutive episodes after each of which the policy is 99% optimal."""
    steps_to_optimal: int | None
    episode_count: int
    step_count: int


def train_to_optimal(learner: Learner, objective: Objective, episode_limit: int) -> Run:
    """Play until the streak is complete, or until none has started within `episode_limit` episodes."""
    is_optimal = objective.create_test()
    episode_count = step_count = streak = steps_to_streak = skip_from = 0
    while streak < STREAK_LENGTH and episode_count - streak < episode_limit:
        raise_if_cancelled()
        # Any streak that starts in the next 50 episodes includes the last of them, so one test can exclude it.
        if learner.persistent_arrays and streak == 0 and skip_from <= episode_count <= episode_limit - STREAK_LENGTH:
            checkpoint, log = learner.create_checkpoint(), learner.play(STREAK_LENGTH)
            if not is_optimal(learner.policy, learner.masked):
                episode_count, step_count = episode_count + STREAK_LENGTH, step_count + int(log["steps"].sum())
                continue
            learner.restore_checkpoint(checkpoint)
            skip_from = episode_count + STREAK_LENGTH
        episode_count, step_count = episode_count + 1, step_count + int(learner.play(1)["steps"][0])
        streak = streak + 1 if is_optimal(learner.policy, learner.masked) else 0
        if streak == 1:
            steps_to_streak = step_count
    if streak < STREAK_LENGTH:
        return Run(None, None, episode_count, step_count)
    return Run(episode_count - STREAK_LENGTH + 1, steps_to_streak, episode_count, step_count)
