"""The standard tasks. docs/tasks has a page for each."""

from octokick.core.errors import OctokickError, format_suggestion
from octokick.envs.task import Task
from octokick.envs.tasks.half_field import CORNER, COUNTERATTACK, DEFENSE, OFFENSE, PENALTY
from octokick.envs.tasks.keepaway import KEEPAWAY
from octokick.envs.tasks.match import MATCH

TASKS = {task.name: task for task in (KEEPAWAY, OFFENSE, DEFENSE, CORNER, COUNTERATTACK, PENALTY, MATCH)}


def get_task(task: str | Task) -> Task:
    if isinstance(task, Task):
        return task
    if not isinstance(task, str) or task not in TASKS:
        raise OctokickError(f"{task!r} is none of the tasks {', '.join(TASKS)}.{format_suggestion(str(task), TASKS)}")
    return TASKS[task]
