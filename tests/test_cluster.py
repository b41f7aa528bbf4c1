"""A real Dask scheduler and two workers, on loopback."""

import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack

import numpy as np
import pytest
from distributed import Client
from PIL import Image

import labelgauge as lg
from labelgauge.formats.files import File
from labelgauge.simulation import Habits, simulate
from tests.helpers import assert_same_tables, labelgauge, write_study
from tests.readers.builders import save
from tests.readers.test_one_study_in_every_format import WRITERS, coco, simulated

TEAM = {"A": Habits(), "B": Habits(missed=0.2), "C": Habits(size=1.2, misnamed=0.1)}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The scheduler's address, a client, and a way to kill and replace a worker. Workers run elsewhere."""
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

        def replace_worker():
            workers.pop(0).kill()
            workers.append(start("worker", address, "--nthreads", "1", "--no-nanny"))

        yield address, client, replace_worker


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


def assert_same(there, here):
    assert (there.warnings, there.overview) == (here.warnings, here.overview)
    assert_same_tables(there.tables, here.tables)


@pytest.mark.parametrize("kind", ["boxes", "polygons", "masks"])
def test_only_the_workers_read_shapes_and_no_geometry_comes_back(cluster, tmp_path, monkeypatch, kind):
    study, writers, sources = simulated(kind), [coco, *WRITERS[kind]], {}
    for n, labelling in enumerate(study.labellings):
        for name, text in writers[n % len(writers)](study, n).items():
            save(tmp_path / str(n) / name, text)
        sources[f"{labelling.rater}@{labelling.round}"] = tmp_path / str(n)
    here = lg.check(sources)
    with monkeypatch.context() as patch:
        patch.delattr(File, "read")
        there = lg.check(sources, scheduler=cluster[1])
        assert there.verdict == here.verdict
    assert there.run.study.shapes.box.size == there.run.study.shapes.outline.size == 0
    assert_same(there, here)


def test_numbered_objects_stay_on_the_workers(cluster, tmp_path):
    for rater, shift in (("A", 0), ("B", 1)):
        (tmp_path / rater).mkdir()
        for image in range(4):
            mask = np.kron(np.arange(6, dtype=np.uint8).reshape(2, 3), np.ones((10, 10), np.uint8))
            Image.fromarray(np.roll(mask, shift * image, 1)).save(tmp_path / rater / f"{image}.png")
    sources = [tmp_path / "A", tmp_path / "B"]
    there, here = (lg.check(sources, mask_values="instances", scheduler=each) for each in (cluster[1], None))
    assert there.run.study.shapes.outline.size == 0
    assert_same(there, here)


def test_odd_shapes_are_told_of_and_arrays_may_join_in(cluster, tmp_path):
    boxes = [[0, 0, 9, 9], [0, 0, 9, 9], [30, 30, -9, 9], [50, 50, 0, 9]]
    content = {
        "images": [{"id": 1, "file_name": "a.png"}, {"id": 2, "file_name": "b.png"}],
        "categories": [{"id": 1, "name": "cat"}],
        "annotations": [
            {"id": n, "image_id": 1, "category_id": 1, "bbox": box} for n, box in enumerate(boxes)
        ],
    }
    save(tmp_path / "A.json", json.dumps(content))
    for other in (tmp_path / "A.json", {"a": lg.Boxes([[22, 30, 9, 9]], ["cat"])}):
        there, here = (
            lg.check({"A": tmp_path / "A.json", "B": other}, scheduler=s) for s in (cluster[1], None)
        )
        for words in ("negative size", "without area", "exact duplicate"):
            assert any(words in warning for warning in there.warnings)
        assert_same(there, here)


def test_a_real_study_gives_the_same_report(cluster, shared, tmp_path):
    folder = shared / "data" / "drone"
    sources, timing = sorted(folder.glob("*_GT.json")), sorted(folder.glob("*_time.json"))
    for name, scheduler in (("here", None), ("there", cluster[0])):
        lg.check(sources, timing=timing, scheduler=scheduler).save(tmp_path / name)
    for file in (tmp_path / "here").iterdir():
        assert (tmp_path / "there" / file.name).read_bytes() == file.read_bytes(), file.name


def test_a_file_that_changes_between_the_two_readings_is_named(cluster, tmp_path, monkeypatch):
    sources = write_study(tmp_path, simulate(images=5, raters=TEAM), "labelme")
    monkeypatch.chdir(tmp_path)
    file = min((tmp_path / "B_1").glob("*.json"))
    with pytest.raises(lg.InputError, match=f"{file.name} changed during the check"):
        lg.check(sources, scheduler=cluster[1], progress=lambda *_: os.utime(file, (1, 1)))


@pytest.mark.parametrize("format", ["masks", "labelme"])
def test_a_worker_may_die_part_way(cluster, tmp_path, monkeypatch, format):
    _, client, replace_worker = cluster
    sources = write_study(tmp_path, simulate(images=400, raters=TEAM, size=(200, 150)), format)
    monkeypatch.chdir(tmp_path)
    client.wait_for_workers(2, timeout=60)
    killed = []

    def kill_one(doing, done, total):
        if doing == "Comparing pixels" and done == 1 and total > 2:
            replace_worker()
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
