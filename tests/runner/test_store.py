import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from octokick import OctokickError
from octokick.runner.store import StepResult, read_store, write_store
from tests.conftest import wait_until

WRITER = """
import sys, time
from pathlib import Path
from octokick.runner.store import RowTable, StepResult, write_store
with write_store(Path(sys.argv[1])) as store:
    store.write_settings({})
    store.rebuild_table(RowTable("games", ["step"], ["step"], lambda chain, step, data: [step]), [])
    for step in range(50):
        store.add_result("chain", step, StepResult({}))
    print(flush=True)
    time.sleep(300)
"""


def count_rows(path, table="results"):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def test_the_file_is_readable_during_a_run_and_complete_after_a_kill(tmp_path):
    with subprocess.Popen([sys.executable, "-c", WRITER, tmp_path], stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline()
            wait_until(lambda: count_rows(tmp_path / "results.sqlite") == 50)
        finally:
            process.kill()
    copy = shutil.copy(tmp_path / "results.sqlite", tmp_path / "copy.sqlite")
    assert count_rows(copy) == count_rows(copy, "games") == 50


def test_a_reader_that_holds_a_lock_only_delays_commits(tmp_path):
    with write_store(tmp_path) as store, closing(sqlite3.connect(tmp_path / "results.sqlite")) as reader:
        store.write_settings({})
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM results").fetchall()
        store.add_result("chain", 0, StepResult({"value": 1}))
        assert not store._commit_pending()
        reader.rollback()
        wait_until(lambda: store.read_results("chain") == [{"value": 1}])


@pytest.mark.parametrize(("content", "message"), [(None, "has no results.sqlite"), (b"text" * 99, "not a database")])
def test_a_missing_or_damaged_store_is_named(tmp_path, content, message):
    if content:
        (tmp_path / "results.sqlite").write_bytes(content)
    with pytest.raises(OctokickError, match=message), read_store(tmp_path) as store:
        store.read_settings()
