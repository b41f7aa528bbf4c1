"""The command as users meet it: exit statuses, messages, consoles and interruption."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import labelgauge as lg
from labelgauge.simulation import Habits, simulate
from tests.formats.builders import coco, save
from tests.helpers import labelgauge, write_study

STORED = Path(__file__).with_name("stored")


@pytest.fixture
def files(tmp_path):
    save(tmp_path / "A.json", coco({}, {"category_id": 1, "bbox": [20, 2, 9, 9]}))
    save(tmp_path / "猫.json", coco({}))
    save(tmp_path / "other.json", coco({}, names=["b.png"]))
    save(tmp_path / "broken.json", json.dumps(coco({}))[:-20])
    save(tmp_path / "wide" / "a.png", np.eye(20, 40, dtype=bool))
    save(tmp_path / "tall" / "a.png", np.eye(40, 20, dtype=bool))
    return tmp_path


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("A.json B.json", ["B.json", "no file"]),
        ("A.json broken.json", ["broken.json", "JSON"]),
        ("wide tall", ["40 × 20", "20 × 40", "Nothing is resized"]),
        ("A.json other.json", ["no image in common", "'a'", "'b'", "{image}"]),
        ("A.json", ["only one labelling"]),
        ("A.json 猫.json --treshold 0.4", ["Did you mean '--threshold'"]),
        ("A.json 猫.json --threshold 2", ["--threshold", "between 0 and 1"]),
        ("A.json 猫.json --overlap dice", ["--overlap", "iou"]),
        ("A.json 猫.json --ring wide", ["--ring", "radius"]),
        ("A.json 猫.json --fail-under recal=0.8", ["Did you mean 'recall'"]),
        ("A.json 猫.json -o A.json", ["A.json is a file"]),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(files, arguments, words):
    done = labelgauge("check", *arguments.split(), cwd=files)
    assert (done.returncode, done.stdout) == (2, "")
    assert [word for word in words if word not in done.stderr] == [], done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("gate", "status"),
    [("detection_f1=0.6", 0), ("detection_f1=0.7", 1), ("alpha=0", 1), ("kappa_between=0", 1)],
)
def test_json_is_all_that_is_printed_and_a_gate_sets_the_status(files, gate, status):
    done = labelgauge("check", "A.json", "猫.json", "--json", "--fail-under", gate, cwd=files)
    printed = json.loads(done.stdout)
    assert (done.returncode, printed["schema"], type(printed["warnings"])) == (status, 1, list)
    fixed = [
        "metric",
        "raters",
        "round",
        "class",
        "region",
        "value",
        "low",
        "high",
        "image_mean",
        "qualified_rate",
        "n",
        "note",
    ]
    assert list(printed["summary"][0])[: len(fixed)] == fixed


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_any_console_will_do(files, encoding):
    done = labelgauge("check", "A.json", "猫.json", cwd=files, env={"PYTHONIOENCODING": encoding})
    assert (done.returncode, done.stderr) == (0, "")
    assert "UNDECIDED" in done.stdout


@pytest.mark.parametrize("arguments", [["--help"], ["check", "--help"], ["merge", "--help"]])
def test_help_does_not_wait_for_numpy(arguments):
    done = labelgauge(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.stdout.startswith("usage: labelgauge")
    assert "numpy" not in done.stderr


def test_a_plain_check_imports_nothing_heavy_and_opens_no_socket(files):
    imported = labelgauge(
        "check", "A.json", "猫.json", cwd=files, env={"PYTHONPROFILEIMPORTTIME": "1"}
    ).stderr.split()
    assert "numpy" in imported
    assert not {"scipy", "matplotlib", "shapely", "PIL", "jinja2", "yaml", "loky", "socket"} & set(imported)


def test_processes_give_the_same_bytes_as_one_core(tmp_path):
    study = simulate(images=700, raters={"A": Habits(), "B": Habits(missed=0.2)}, size=(96, 64))
    sources = write_study(tmp_path, study, "coco")
    one, two = (
        labelgauge(
            "check", *sources, "--json", "--jobs", jobs, cwd=tmp_path, env={"PYTHONPROFILEIMPORTTIME": "1"}
        )
        for jobs in (1, 2)
    )
    assert ("multiprocessing" in one.stderr, "multiprocessing" in two.stderr) == (False, True)
    assert one.stdout == two.stdout != ""


def test_ctrl_c_leaves_the_earlier_output(tmp_path):
    study = simulate(images=700, raters={"A": Habits(), "B": Habits(missed=0.2)}, size=(96, 64))
    sources = write_study(tmp_path, study, "coco")
    lg.check(study.select(np.arange(3))).save(tmp_path / "out")
    before = {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    command = [sys.executable, "-m", "labelgauge", "check", *sources, "-o", "out"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        while not any(tmp_path.glob(".out*")) and process.poll() is None:  # until it has begun to write
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode in (130, -signal.SIGINT)  # a shell shows both as 130
    assert {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()} == before


def test_a_result_of_schema_1_opens_whole():
    """The file is of a simulated study, and stays as the first release wrote it."""
    stored = json.loads((STORED / "results-1.json").read_text(encoding="utf-8"))
    result = lg.load(STORED / "results-1.json")
    assert json.loads(result.to_json())["summary"] == stored["summary"]
    assert {name: len(result.tables[name]) for name in stored["tables"]} == {
        name: len(next(iter(columns.values()))) for name, columns in stored["tables"].items()
    }
    assert result.verdict.status == stored["verdict"]["status"]
