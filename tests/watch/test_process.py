"""The real command, in a process of its own."""

import json
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import pytest

import labelgauge as lg
from tests.protocol.builders import figures
from tests.watch.test_following import edit, labelled

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the tests send POSIX signals")
TIMEOUT = 120


@contextmanager
def watching(folder, *arguments):
    command = [sys.executable, "-m", "labelgauge", "watch", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    with subprocess.Popen(command, cwd=folder, start_new_session=True, **pipes) as process:
        lines = queue.Queue()
        reader = threading.Thread(target=lambda: [*map(lines.put, process.stdout), lines.put(None)])
        reader.start()
        try:
            yield process, iter(lambda: lines.get(timeout=TIMEOUT), None)
        finally:
            process.kill()
            reader.join()


def test_adding_editing_and_deleting_ends_with_the_figures_of_a_fresh_check(tmp_path):
    staged = labelled(tmp_path / "staged", "labelme", "boxes", images=8, raters="AB")
    for rater in "AB":
        (tmp_path / rater).mkdir()
    report, seen = tmp_path / "A/report", []
    with watching(tmp_path, "A", "B", "-o", "A/report", "--json", "--fail-under", "detection_f1=1") as (
        process,
        lines,
    ):

        def until(wanted):
            for line in lines:
                seen.append(json.loads(line))
                if wanted(seen[-1]):
                    return seen[-1]
            raise AssertionError(seen)

        until(lambda line: line["event"] == "waiting")
        for rater, folder in staged.items():
            for file in sorted(folder.iterdir()):
                file.rename(tmp_path / rater / file.name)
        until(lambda line: line["event"] == "update" and line["overview"]["images"] == 8)
        deadline = time.monotonic() + TIMEOUT
        while not (report / "report.html").exists():
            assert time.monotonic() < deadline
            time.sleep(0.05)
        time.sleep(0.3)  # long enough for the report to be taken for a change, if it were
        edit(tmp_path / "B/plant_2.json", lambda labels: labels["shapes"].clear())
        update = until(lambda line: line["event"] == "update")
        assert (update["recounted"], update["warnings"]) == (1, [])
        (tmp_path / "A/plant_5.json").unlink()
        os.killpg(process.pid, signal.SIGINT)  # as Ctrl-C does, before the change has been seen
        seen += map(json.loads, lines)
        assert process.wait(TIMEOUT) == 1

    report = report.rename(tmp_path / "report")
    fresh = pytest.approx(figures(lg.check([tmp_path / "A", tmp_path / "B"])))
    assert figures([line for line in seen if line["event"] == "update"][-1]) == fresh
    assert figures(lg.load(report)) == fresh
    alerts = [line for line in seen if line["event"] == "alert"]
    assert [alert["subject"] for alert in alerts if alert["kind"] == "limit"] == ["detection_f1"]
    assert list(map(json.loads, (report / "alerts.jsonl").read_text().splitlines())) == alerts
    assert not list((tmp_path / "A").glob(".*"))


def test_the_screen_names_a_broken_file_and_sigterm_leaves_the_report(tmp_path):
    sources = labelled(tmp_path, "labelme", "boxes")
    (tmp_path / "C/plant_1.json").write_text('{"shapes": [')
    with watching(tmp_path, "A", "B", "C", "-o", "report") as (process, lines):
        assert any(line.startswith("Waiting: C/plant_1.json: it is not valid JSON") for line in lines)
        process.terminate()
        assert "report.html is current" in "".join(lines)
        assert process.wait(TIMEOUT) == 0
    assert figures(lg.load(tmp_path / "report")) == pytest.approx(figures(lg.check(sources, skip_bad=True)))
