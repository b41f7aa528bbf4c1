"""Where work runs, and that nothing is left behind."""

import gc
import json
import os
import shutil
import subprocess
import sys
import threading

import pytest

import labelgauge as lg
from labelgauge.simulation import Habits, simulate
from labelgauge.workers import Workers
from tests.helpers import assert_same_tables, labelgauge, write_study

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="workers are forked only on Linux")


@pytest.fixture
def another_thread():
    done = threading.Event()
    threading.Thread(target=done.wait).start()
    yield
    done.set()


def places(**hints):
    return set(Workers(2).map(lambda _: os.getpid(), range(8), count=8, doing="Testing", **hints))


def script(text, **options):
    header = "import os, sys, time; from labelgauge.workers import Workers\n"
    return subprocess.Popen(
        [sys.executable, "-c", header + text], stdout=subprocess.PIPE, text=True, **options
    )


@pytest.mark.usefixtures("another_thread")
def test_only_long_and_portable_work_leaves_the_process():
    assert places(seconds=0.1, portable=True) == places(seconds=9) == {os.getpid()}
    assert os.getpid() not in places(seconds=9, portable=True)


@pytest.mark.usefixtures("another_thread")
def test_spawned_processes_give_every_table_of_one_core():
    study = simulate(images=500, raters={"A": Habits(), "B": Habits(missed=0.2)}, size=(96, 64))
    one, two = (lg.check(study, jobs=jobs).tables for jobs in (1, 2))
    names = ("summary", "pixels", "images", "disagreements")
    assert_same_tables(*({name: tables[name] for name in names} for tables in (two, one)))


@on_linux
def test_a_killed_worker_is_an_error_that_says_so():
    process = script(
        "try: list(Workers(2).map(os._exit, [9] * 8, count=8, doing='Testing', seconds=9, portable=True))\n"
        "except Exception as error: print(type(error).__name__, error)"
    )
    assert process.communicate(timeout=60)[0].startswith("InputError Testing: a worker was killed")


@on_linux
def test_workers_end_when_the_main_process_is_killed():
    process = script(
        "for _ in Workers(2).map(time.sleep, [0.1] * 999, count=999, doing='', seconds=99, portable=True):\n"
        "    print('working', flush=True)"
    )
    assert process.stdout.readline() == "working\n"
    process.kill()
    process.communicate(timeout=60)  # the pipe closes only when the last worker has gone
    assert process.returncode < 0


def test_a_check_leaves_the_garbage_collector_as_it_was():
    before = gc.get_threshold()
    lg.check({rater: {"a": lg.Boxes([[0, 0, 5, 5]], ["cat"])} for rater in "AB"})
    assert gc.get_threshold() == before


@on_linux
def test_forked_workers_read_an_archive_as_one_process_does(tmp_path):
    study = simulate(images=400, raters={"A": Habits(), "B": Habits(missed=0.2)}, size=(96, 64))
    write_study(tmp_path, study, "masks")
    archives = [shutil.make_archive(tmp_path / rater, "zip", tmp_path / f"{rater}_1") for rater in "AB"]
    one, two = (labelgauge("check", *archives, "--json", "--jobs", jobs) for jobs in (1, 2))
    assert two.stderr == ""
    assert json.loads(two.stdout)["summary"] == json.loads(one.stdout)["summary"]


@on_linux
def test_an_interrupt_while_workers_start_ends_the_run():
    process = script(
        "import signal\n"
        "os.register_at_fork(after_in_parent=lambda: os.killpg(0, signal.SIGINT))\n"
        "try: list(Workers(2).map(abs, range(8), count=8, doing='', seconds=9, portable=True))\n"
        "except KeyboardInterrupt: print('interrupted')",
        stderr=subprocess.STDOUT,
        process_group=0,
    )
    assert process.communicate(timeout=60)[0] == "interrupted\n"
