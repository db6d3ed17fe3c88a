"""`sweep --scheduler`, on a real Dask scheduler and two workers on loopback."""

import json
import signal
import socket
import subprocess
import sys
from types import SimpleNamespace

import pytest

from tests.support.command import COMMAND, QUEUE
from tests.support.tools import alive, descendants, wait_until
from wms_symbolic import InputError, sweep
from wms_symbolic.batch.sweeps import cluster as cluster_module

pytest.importorskip("distributed")

# size + 1 states, and no end with size = -1.
COUNTER = """\
map size: Int;
eqn size = 0;
act tick;
proc P(n: Int) = (n != size) -> tick . P(n + 1);
init P(0);
"""
ENDLESS_POINT = "--define=size=-1"
LOOPBACK = "--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"


@pytest.fixture
def cluster(tmp_path):
    processes = []

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        with open(tmp_path / f"dask-{len(processes)}.log", "w") as log:
            processes.append(subprocess.Popen(command, cwd=tmp_path, stdout=log, stderr=log))
        return processes[-1]

    file = tmp_path / "scheduler.json"
    try:
        scheduler = start("scheduler", "--port=0", f"--scheduler-file={file}")
        options = f"--scheduler-file={file}", "--nthreads=1", "--no-nanny"
        workers = [start("worker", *options) for _ in range(2)]
        logs = [tmp_path / f"dask-{number}.log" for number in (1, 2)]
        wait_until(lambda: all("Registered to" in log.read_text() for log in logs), 60)
        address = json.loads(file.read_text())["address"]
        yield SimpleNamespace(address=address, scheduler=scheduler, workers=workers)
    finally:
        for process in processes:
            process.kill()
            process.wait()


def start_sweep(cluster, *arguments):
    """The model comes on standard input, so no worker can have read it from a file."""
    command = [*COMMAND, "sweep", "-", "--scheduler", cluster.address, "--json", "-q", *arguments]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    process.stdin.write(COUNTER)
    process.stdin.close()
    return process


def endless_point(cluster):
    """The worker that runs it, and its processes."""

    def busy():
        return [w for w in alive_workers if descendants(w.pid, ENDLESS_POINT)]

    alive_workers = [worker for worker in cluster.workers if worker.poll() is None]
    (worker,) = wait_until(busy)
    return worker, descendants(worker.pid)


def test_a_sweep_outlives_a_worker_and_leaves_nothing_running(cluster):
    formulas = "--invariant", "P.n < 3", "--ltl", "X {tick}"
    with start_sweep(cluster, "-D", "size=1,-1,2..4", "--timeout", "2", *formulas) as process:
        worker, started = endless_point(cluster)
        worker.kill()
        rows = json.load(process.stdout)["rows"]
    assert process.returncode == 3
    assert [row["status"] for row in rows] == ["done", "timeout", "done", "done", "done"]
    assert [row["states"] for row in rows if row["counted"]] == [2, 3, 4, 5]
    assert [list(rows[n]["verdicts"].values()) for n in (0, 4)] == [[True, False], [False, True]]
    assert not alive(started)

    with start_sweep(cluster, "-D", "size=-1", "--timeout", "50") as process:
        _, started = endless_point(cluster)
        process.send_signal(signal.SIGINT)
        assert json.load(process.stdout)["rows"] == []
    assert process.returncode == 130
    wait_until(lambda: not alive(started), 10)

    with start_sweep(cluster, "-D", "size=-1", "--timeout", "50") as process:
        endless_point(cluster)
        cluster.scheduler.kill()
        assert "has gone away" in json.load(process.stdout)["stopped"]
    assert process.returncode == 3


def test_an_address_without_a_scheduler_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.3)
    (tmp_path / "queue.mcrl2").write_text(QUEUE)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for address in f"tcp://127.0.0.1:{deaf.getsockname()[1]}", "":
            with pytest.raises(InputError, match="scheduler"):
                sweep(tmp_path / "queue.mcrl2", {"size": 1}, scheduler=address)
