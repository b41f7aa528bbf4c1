"""A real Dask scheduler and two workers, on loopback."""

import json
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest
from distributed import Client

import labelgauge as lg
from labelgauge.simulation import Habits, simulate
from tests.helpers import labelgauge, write_study

TEAM = {"A": Habits(), "B": Habits(missed=0.2), "C": Habits(size=1.2, misnamed=0.1)}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The scheduler's address, a client, and the workers' processes, which work in another folder."""
    address, home = f"tcp://127.0.0.1:{free_port()}", tmp_path_factory.mktemp("cluster")
    with ExitStack() as stack:

        def start(*arguments):
            command = [
                sys.executable,
                "-m",
                "dask",
                *arguments,
                "--host",
                "127.0.0.1",
                "--no-dashboard",
                "--dashboard-address",
                "127.0.0.1:0",
            ]
            process = stack.enter_context(subprocess.Popen(command, cwd=home, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", address.rpartition(":")[2])
        workers = [start("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
        client = stack.enter_context(Client(address, timeout=60, set_as_default=False))
        client.wait_for_workers(2, timeout=60)
        yield address, client, workers


@pytest.mark.parametrize("format", ["masks", "labelme"])
def test_the_command_gives_the_same_on_a_cluster(cluster, tmp_path, format):
    sources = write_study(tmp_path, simulate(images=40, raters=TEAM, size=(200, 150)), format)
    here, there = (
        labelgauge("check", *sources, "--json", *more, cwd=tmp_path)
        for more in ((), ("--scheduler", cluster[0]))
    )
    assert there.returncode == 0, there.stderr
    assert json.loads(there.stdout) == json.loads(here.stdout)


def test_a_bad_file_on_a_worker_is_an_input_error(cluster, tmp_path, monkeypatch):
    sources = write_study(tmp_path, simulate(images=40, raters=TEAM, size=(200, 150), classes=1), "masks")
    broken = sorted((tmp_path / "B_1").glob("*.png"))[1]
    broken.write_bytes(broken.read_bytes()[:70])
    monkeypatch.chdir(tmp_path)
    with pytest.raises(lg.InputError, match=broken.name):
        lg.check(sources, scheduler=cluster[1])


def test_a_worker_may_die_part_way(cluster, tmp_path, monkeypatch):
    _, client, workers = cluster
    sources = write_study(tmp_path, simulate(images=300, raters=TEAM, size=(200, 150)), "masks")
    monkeypatch.chdir(tmp_path)
    killed = []

    def kill_one(doing, done, total):
        if doing == "Comparing pixels" and done == 1 and total > 2:
            workers[0].kill()
            killed.append(done)

    there, here = lg.check(sources, scheduler=client, progress=kill_one), lg.check(sources)
    assert killed
    assert list(there.summary) == list(here.summary)
    assert list(there.pixels) == list(here.pixels)


def test_a_scheduler_that_does_not_answer_is_named(tmp_path):
    sources = write_study(tmp_path, simulate(images=3, raters=TEAM, kind="boxes"), "coco")
    address = f"tcp://127.0.0.1:{free_port()}"
    done = labelgauge("check", *sources, "--scheduler", address, cwd=tmp_path)
    assert done.returncode == 2
    assert f"No Dask scheduler answers at {address}" in done.stderr
    assert "Traceback" not in done.stderr
