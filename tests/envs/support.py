import numpy as np

COMMANDS = {"action_type": "command"}
SMALL_MATCH = {"num_players": 3, "num_opponents": 2, "settings": {"half_time": 5}}


def play_randomly(batch, step_count):
    """Each step's observations, rewards, terminated, truncated and info."""
    return [batch.step(batch.sample_actions()) for _ in range(step_count)]


def choose_by_hash(observations, masks):
    """A deterministic policy that uses all the available skills."""
    scores = np.sin(1000.0 * observations[..., :1].astype(float) * np.arange(1, masks.shape[-1] + 1)) + 2
    return np.argmax(scores * masks, axis=-1)


def command_by_hash(observations, masks):
    return {"kind": choose_by_hash(observations, masks), "parameters": np.clip(observations[..., 10:12], -1, 1)}


def get_point(values, names, prefix=""):
    return values[..., names.index(f"{prefix}x")] + 1j * values[..., names.index(f"{prefix}y")].astype(float)
