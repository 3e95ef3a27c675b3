import re
import runpy
import sys
from pathlib import Path

import pytest

import octokick
from octokick.envs import TASKS, make_env
from tests.conftest import SHORT
from tests.support import EXAMPLES, write_team

DOCS = Path(__file__).parents[2] / "docs"
PAGES = ["environments.md", "other-environments.md", *(f"tasks/{name}.md" for name in [*TASKS, "custom"])]


@pytest.mark.parametrize("page", PAGES)
def test_a_pages_examples_run_and_its_links_exist(tmp_path, page):
    text = (DOCS / page).read_text(encoding="utf-8")
    examples = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    assert examples
    for example in examples:
        if "SETTINGS" in example:
            assert octokick.match(write_team(tmp_path, example), "nolearn", settings=SHORT).games[0].valid
        else:
            exec(example, {})
    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert ((DOCS / page).parent / target).exists(), target


@pytest.mark.parametrize("task", TASKS)
def test_a_tasks_tables_list_every_index_once(task):
    env, text = make_env(task), (DOCS / "tasks" / f"{task}.md").read_text(encoding="utf-8")
    tables = re.findall(r"(?:^\|.*\n)+", text.partition("## Spaces")[2], re.MULTILINE)
    for table, names in zip(tables, [env.observation_names, env.action_names], strict=False):
        cells = re.findall(r"\| (\d+)(?:(?: to|,) (\d+))? (?=\|)", table)
        assert [index for first, last in cells for index in range(int(first), int(last or first) + 1)] == [
            *range(len(names))
        ]


@pytest.mark.parametrize(
    ("library", "arguments"),
    [
        ("numpy", ["train_keepers.py", "3200"]),
        ("torch", ["train_attackers.py", "8192"]),
        ("stable_baselines3", ["train_with_libraries.py", "sb3", "2048"]),
        ("skrl", ["train_with_libraries.py", "skrl", "2048"]),
    ],
)
def test_the_training_examples_run(tmp_path, monkeypatch, capsys, library, arguments):
    pytest.importorskip(library)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(EXAMPLES / "tasks")
    monkeypatch.setattr(sys, "argv", arguments)
    runpy.run_path(str(EXAMPLES / "tasks" / arguments[0]), run_name="__main__")
    assert re.search("Learned|after training", capsys.readouterr().out)
    if library == "torch":
        assert octokick.match(EXAMPLES / "tasks" / "attackers_team.py", "nolearn", settings=SHORT).games[0].valid
