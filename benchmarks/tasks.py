"""The figures in docs/tasks: `python -m benchmarks.tasks DIRECTORY [SECTION...]`.

The sections are baselines, keepers, attackers, keepers-transfer, attackers-transfer and pictures. A transfer needs
rcssserver and the trained policies. Policies and images are written to DIRECTORY.
"""

import sys
import time
from importlib import import_module
from pathlib import Path

import numpy as np
from matplotlib.image import imsave

from octokick.envs import TASKS, evaluate_policy, make_batch_env
from octokick.report.figures import create_figure, save_figure
from octokick.report.intervals import estimate

sys.path.insert(0, str(Path(__file__).parents[1] / "examples" / "tasks"))
SEED_COUNT, TEST_SEED, BIN_COUNT = 5, 10**6, 16
ATTACKERS = import_module("attackers_policy")


def repeat_action(batch, name):
    return lambda observations, masks: np.full(masks.shape[:2], batch.action_names.index(name))


def measure_baselines(directory):
    for count in 3, 4, 5:
        options = {"num_players": count, "num_opponents": count - 1}
        batch, built_in = (make_batch_env("keepaway", 16, skills=skills, **options) for skills in (None, ["built_in"]))
        policies = (batch, None), (batch, repeat_action(batch, "hold")), (built_in, repeat_action(built_in, "built_in"))
        seconds = [estimate(evaluate_policy(*pair, 16, TEST_SEED).returns / 10) for pair in policies]
        print(f"keepaway {count} against {count - 1}: random, always hold, hand-coded:", *seconds, sep="  ")
    for task in "offense", "defense", "corner", "counterattack", "penalty":
        batch = make_batch_env(task, 16)
        policies = None, repeat_action(batch, "built_in")
        rates = [estimate(100 * evaluate_policy(batch, policy, 32, TEST_SEED).returns, (0, 100)) for policy in policies]
        print(f"{task}: random, built in:", *rates, sep="  ", flush=True)
    batch = make_batch_env("match", 4)
    goals = [
        evaluate_policy(batch, policy, 1, TEST_SEED).returns for policy in (None, repeat_action(batch, "built_in"))
    ]
    print("match: random, built in:", *goals, sep="  ")


def load_policy(directory, name, seed):
    weights = list(np.load(directory / f"{name}-{seed}.npz").values())
    return (
        import_module("train_keepers").create_policy(*weights)
        if name == "keepers"
        else ATTACKERS.create_policy(weights)
    )


def create_batch(name, env_count, **options):
    if name == "keepers":
        return make_batch_env("keepaway", env_count, **options)
    return make_batch_env("offense", env_count, **ATTACKERS.OPTIONS, **options)


def measure_training(directory, name, factor, label):
    example, (figure, (panel,)) = import_module(f"train_{name}"), create_figure(size=(5.0, 3.0))
    baseline = factor * evaluate_policy(create_batch(name, 16), None, 64, TEST_SEED).returns
    print(f"{name}, random: {estimate(baseline)}")
    for seed in range(SEED_COUNT):
        episodes, start = [], time.process_time()
        weights = example.train(example.STEP_COUNT, seed, lambda *episode: episodes.append(episode))  # noqa: B023
        seconds = time.process_time() - start
        np.savez(directory / f"{name}-{seed}.npz", *([weights] if name == "keepers" else weights))
        returns = evaluate_policy(create_batch(name, 16), load_policy(directory, name, seed), 32, TEST_SEED).returns
        print(f"{name}, seed {seed}: {estimate(factor * returns)} after {seconds:.0f} CPU-seconds", flush=True)
        steps, scores = np.array(episodes).T
        bins = (steps * BIN_COUNT // example.STEP_COUNT).astype(int)
        centres = (np.arange(BIN_COUNT) + 0.5) * example.STEP_COUNT / BIN_COUNT / 1000
        panel.plot(centres, factor * np.bincount(bins, scores) / np.bincount(bins), label=f"seed {seed}")
    panel.axhline(baseline.mean(), color="grey", linestyle="--", label="random")
    panel.set(xlabel="thousands of steps", ylabel=label, ylim=(0, None))
    panel.legend(fontsize=8, ncols=2, frameon=False)
    save_figure(figure, directory / f"{name}.png")


def measure_transfer(directory, name, episode_count):
    """The five policies take turns, and each episode has the same initial positions on both servers."""
    policies, returns = [load_policy(directory, name, seed) for seed in range(SEED_COUNT)], []
    with create_batch(name, 1) as embedded, create_batch(name, 1, server="rcssserver") as remote:
        for index in range(episode_count):
            policy, seed = policies[index % SEED_COUNT], TEST_SEED + index
            returns.append([evaluate_policy(batch, policy, seed=seed).returns[0] for batch in (embedded, remote)])
            if len(returns) % 50 == 0:
                ours, theirs = np.array(returns).T
                print(
                    f"{name}, {len(returns)} episodes: {estimate(ours)} here, {estimate(theirs)} on rcssserver",
                    flush=True,
                )


def draw_pictures(directory):
    for task in TASKS:
        batch = make_batch_env(task, render_mode="rgb_array")
        batch.reset(seed=1)
        imsave(directory / f"{task}.png", batch.render())


SECTIONS = {
    "baselines": measure_baselines,
    "keepers": lambda directory: measure_training(directory, "keepers", 0.1, "episode length in training (s)"),
    "attackers": lambda directory: measure_training(directory, "attackers", 100, "goals in training (% of episodes)"),
    "keepers-transfer": lambda directory: measure_transfer(directory, "keepers", 500),
    "attackers-transfer": lambda directory: measure_transfer(directory, "attackers", 1000),
    "pictures": draw_pictures,
}

if __name__ == "__main__":
    for section in sys.argv[2:] or SECTIONS:
        SECTIONS[section](Path(sys.argv[1]))
