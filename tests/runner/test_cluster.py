import os
import time

import pytest

from octokick import OctokickError
from octokick.core.worker import WorkerLostError
from octokick.runner import cluster
from octokick.runner.cluster import run_on_cluster

distributed, dask = pytest.importorskip("distributed"), pytest.importorskip("dask")
LOCAL_CLUSTER = {"host": "127.0.0.1", "dashboard_address": None, "protocol": "tcp://", "threads_per_worker": 1}


def test_a_job_that_ends_its_worker_fails_alone():
    def run_job(name):
        time.sleep(0.3)  # Until the next job is queued on this worker.
        return os._exit(1) if name == "fatal" else name

    results = {}
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        distributed.LocalCluster(n_workers=1, **LOCAL_CLUSTER) as local_cluster,
    ):
        run_on_cluster(run_job, ["fatal", "queued", "later"], local_cluster.scheduler_address, results.__setitem__)
    assert isinstance(results.pop("fatal"), WorkerLostError)
    assert results == {"queued": "queued", "later": "later"}


def test_a_run_stops_when_every_worker_has_left(monkeypatch):
    monkeypatch.setattr(cluster, "_NO_WORKER_TIMEOUT_SECONDS", 0.5)
    with (
        distributed.LocalCluster(n_workers=1, processes=False, **LOCAL_CLUSTER) as local_cluster,
        pytest.raises(OctokickError, match=r"no worker for 0\.5 s\. The same command resumes"),
    ):
        run_on_cluster(time.sleep, [0.01] * 999, local_cluster.scheduler_address, lambda *_: local_cluster.scale(0))
