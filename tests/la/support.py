from pathlib import Path

EXAMPLES = sorted((Path(__file__).parents[2] / "examples" / "automata").glob("*.py"))
UPDATE = "def update(scheme, memory, action_mask, action, beta, stream):\n"
LRI = f"""from octokick.la import PROBABILITY, linear_update

{UPDATE}    linear_update(memory[PROBABILITY], action_mask, action, scheme.reward_rate * (1.0 - beta), 0.0)
"""


def write_scheme(directory, text=LRI, name="mine.py"):
    directory.mkdir(exist_ok=True)
    (directory / name).write_text(text)
    return directory / name
