"""Run each side in a process of its own, and take its time and peak memory. Linux and macOS only."""

import json
import subprocess
import sys
import tempfile
import venv
from functools import cache
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
DATA = HERE.parents[1] / "shared" / "data"
LABELGAUGE = Path(sys.executable).with_name("labelgauge")
LONG_SECONDS = 50
"""A side that takes longer is run once."""


class Outcome(NamedTuple):
    seconds: float
    megabytes: float
    """Of the largest process."""
    answer: dict


def measure(command):
    """Run in an empty folder. A last line of JSON is the answer; its `seconds` replace the process's."""
    with tempfile.NamedTemporaryFile("r") as report, tempfile.TemporaryDirectory() as cwd:
        # A child starts out as large as its parent, so a small one in between does the measuring.
        timed = [sys.executable, "-S", HERE / "stopwatch.py", report.name, *command]
        done = subprocess.run(list(map(str, timed)), cwd=cwd, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr[-2000:]}")
        seconds, megabytes = json.load(report)
    last = done.stdout.strip().rpartition("\n")[2]
    answer = json.loads(last) if last.startswith("{") else {}
    return Outcome(answer.pop("seconds", seconds), megabytes, answer)


def in_turn(commands, repeats, first_outcomes=lambda *outcomes: None):
    """Each command's best run. They take turns, so that a busy moment falls on all alike."""
    best = [measure(command) for command in commands]
    first_outcomes(*best)
    for _ in range(repeats - 1):
        for n, command in enumerate(commands):
            if best[n].seconds < LONG_SECONDS:
                best[n] = min(best[n], measure(command), key=lambda outcome: outcome.seconds)
    return best


@cache
def peers_python():
    """The peers live apart from the product."""
    home, wanted = HERE.parent / ".venv-peers", (HERE / "peers.txt").read_text()
    python, installed = home / "bin" / "python", home / "installed.txt"
    if not installed.exists() or installed.read_text() != wanted:
        venv.create(home, with_pip=True, symlinks=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "-r", HERE / "peers.txt"], check=True)
        installed.write_text(wanted)
    return python


def peer(script, *arguments):
    return [peers_python(), HERE / "contenders" / f"{script}.py", *arguments]


def ours(*arguments):
    return [sys.executable, HERE / "contenders" / "with_labelgauge.py", *arguments]


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*names):
    print_row(*names)
    print("|" + "---|" * len(names))


def spent(outcome):
    time = f"{outcome.seconds:.3g} s" if outcome.seconds >= 0.1 else f"{outcome.seconds * 1000:.3g} ms"
    return f"{time}, {outcome.megabytes:,.0f} MB"
