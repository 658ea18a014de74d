"""Real processes, really stopped."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import psutil
import pytest

from pacmarl import studies
from pacmarl.cli import main
from tests.studies.ordinary import EXPECTED, write_study

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")

WALK = str(Path(__file__).with_name("walk.py"))
# A job started in the background inherits an ignored SIGINT, so restore Python's handler.
PACMARL = """import signal, sys, pacmarl.cli
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.exit(pacmarl.cli.main())"""


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return result


@pytest.fixture
def spawn(tmp_path):
    """Start Python with these arguments, and see that it has ended when the test does."""
    started = []

    def start(*arguments):
        with (tmp_path / f"log-{len(started)}").open("w") as log:
            started.append(subprocess.Popen([sys.executable, *arguments], stderr=log, cwd=tmp_path))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture
def command(tmp_path):
    """A study of six runs, one of which waits until `release` is called."""
    (tmp_path / "hold").touch()
    return ["run", WALK, "--out", str(tmp_path / "out"), "--set", f"desk={tmp_path}"]


def release(desk):
    (desk / "hold").unlink()


def held_process(desk, saved):
    """Wait until `saved` runs are on disk and the held run has begun; give its process."""
    wait_for(lambda: len(list(desk.glob("out/runs/*.json"))) >= saved)
    (marker,) = wait_for(lambda: list(desk.glob("started-3-*")))
    return psutil.Process(int(marker.name.split("-")[2]))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def assert_only_the_held_run_was_repeated(desk):
    starts = Counter(int(path.name.split("-")[1]) for path in desk.glob("started-*"))
    assert starts == {0: 1, 1: 1, 2: 1, 3: 2, 4: 1, 5: 1}
    undisturbed = studies.run_study(WALK, desk / "undisturbed").table.drop(columns="desk")
    assert studies.load(desk / "out").table.drop(columns="desk").equals(undisturbed)


@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
@pytest.mark.parametrize("workers, saved", [("1", 3), ("2", 5)])
def test_a_stopped_study_resumes(tmp_path, spawn, command, stop, workers, saved):
    runner = spawn("-c", PACMARL, *command, "--workers", workers)
    worker = held_process(tmp_path, saved)
    runner.send_signal(getattr(signal, stop))
    assert runner.wait(timeout=120) == (130 if stop == "SIGINT" else -9)
    wait_for(lambda: has_ended(worker))
    if stop == "SIGINT":
        said = (tmp_path / "log-0").read_text()
        assert "the same command resumes" in said and "Traceback" not in said
    with pytest.warns(UserWarning, match=f"{saved} of its 6 runs"):
        assert studies.load(tmp_path / "out").table.seed.nunique() == saved

    release(tmp_path)
    assert main(command) == 0
    assert_only_the_held_run_was_repeated(tmp_path)


def test_a_dead_local_worker_is_reported_and_loses_one_run(tmp_path, spawn, command):
    runner = spawn("-c", PACMARL, *command, "--workers", "2")
    held_process(tmp_path, saved=5).kill()
    assert runner.wait(timeout=120) == 1
    assert "a worker process died" in (tmp_path / "log-0").read_text()
    release(tmp_path)
    assert main(command) == 0
    assert_only_the_held_run_was_repeated(tmp_path)


def test_a_second_runner_is_turned_away(tmp_path, spawn, command, capsys):
    first = spawn("-c", PACMARL, *command)
    held_process(tmp_path, saved=3)
    assert main(command) == 1
    assert "another study is running" in capsys.readouterr().err
    release(tmp_path)
    assert first.wait(timeout=120) == 0
    assert len(list(tmp_path.glob("started-*"))) == 6


@pytest.fixture
def scheduler():
    distributed = pytest.importorskip("distributed")
    # With no workers of its own, LocalCluster is a real scheduler that listens on loopback.
    settings = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, **settings) as cluster:
        yield cluster


def join(spawn, scheduler):
    options = "--host 127.0.0.1 --nthreads 1 --no-nanny --dashboard-address 127.0.0.1:0"
    return spawn("-m", "distributed.cli.dask_worker", scheduler.scheduler_address, *options.split())


def test_a_dask_cluster_that_loses_a_worker_gives_the_local_numbers(
    tmp_path, spawn, command, scheduler
):
    workers = {worker.pid: worker for worker in (join(spawn, scheduler) for _ in range(2))}
    wait_for(lambda: len(scheduler.scheduler.workers) == 2)
    runner = spawn("-c", PACMARL, *command, "--scheduler", scheduler.scheduler_address)
    victim = workers[held_process(tmp_path, saved=1).pid]
    victim.kill()
    victim.wait()
    release(tmp_path)
    assert runner.wait(timeout=120) == 0
    assert len(list(tmp_path.glob("started-3-*"))) == 2

    studies.run_study(WALK, tmp_path / "local", settings={"desk": str(tmp_path)})
    tables = [(tmp_path / folder / "results.csv").read_bytes() for folder in ("out", "local")]
    assert tables[0] == tables[1]


def test_a_cluster_is_sent_the_modules_beside_a_study(tmp_path, spawn, scheduler):
    path = write_study(tmp_path / "home")
    study = studies.find_study(str(path))
    shutil.rmtree(path.parent)  # as on another machine
    join(spawn, scheduler)
    wait_for(lambda: scheduler.scheduler.workers)
    results = studies.run_study(study, tmp_path / "out", scheduler=scheduler.scheduler_address)
    assert results.table.y.tolist() == EXPECTED


def test_a_module_that_only_the_worker_lacks_is_blamed_on_it(
    tmp_path, spawn, scheduler, monkeypatch, capsys
):
    monkeypatch.setitem(sys.modules, "only_here", sys)
    (study := tmp_path / "needy.py").write_text(f"import only_here\n{Path(WALK).read_text()}")
    join(spawn, scheduler)
    wait_for(lambda: scheduler.scheduler.workers)
    where = ["--out", str(tmp_path / "out"), "--scheduler", scheduler.scheduler_address]
    assert main(["run", str(study), *where]) == 1
    assert re.search("'only_here'.*on a worker", capsys.readouterr().err)


def test_an_absent_scheduler_is_reported(tmp_path, capsys):
    dask = pytest.importorskip("dask")
    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        deaf.bind(("127.0.0.1", 0))  # ours, and not listening
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        assert main(["run", WALK, "--out", str(tmp_path), "--scheduler", address]) == 1
    assert address in capsys.readouterr().err.splitlines()[-1]
