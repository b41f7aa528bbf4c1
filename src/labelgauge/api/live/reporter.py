"""Write the report in a process of its own, so that it never holds up the next change.

That process follows the files by itself. Sending it each study would cost the watcher more than a refresh.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from labelgauge.api.live.alerts import Alert
from labelgauge.api.live.tracker import Tracker
from labelgauge.api.result import Result
from labelgauge.errors import InputError
from labelgauge.files import Content, write_folder
from labelgauge.findings.groups import GROUPS_FILE

ALERTS_FILE = "alerts.jsonl"


def save(result: Result, alerts: Sequence[Alert], output: Path) -> None:
    def files() -> Iterator[tuple[str, Content]]:
        yield from result.files()
        yield ALERTS_FILE, msgspec.json.Encoder().encode_lines(alerts)

    write_folder(output, files(), inputs=result.inputs(), optional=[GROUPS_FILE])


class Reporter:
    def __init__(self, tracker: Tracker, output: Path) -> None:
        self._job = tracker.sources, {**tracker.options, "jobs": 1, "scheduler": None}, output
        self._thread = ThreadPoolExecutor(1)
        self._process: subprocess.Popen[bytes] | None = None
        self._writing: Future[str] | None = None
        self._due: list[Alert] | None = None
        self._failed = False

    @property
    def is_current(self) -> bool:
        return self._due is None and self._writing is None and not self._failed

    def ask(self, alerts: Sequence[Alert]) -> None:
        self._due = list(alerts)

    def poll(self) -> str | None:
        """Start a report that is due. If one has just ended, say what went wrong, or "" if nothing did."""
        outcome = None
        if self._writing is not None and self._writing.done():
            outcome, self._writing = self._writing.result(), None
            self._failed = bool(outcome)
        if self._writing is None and self._due is not None:
            messages: list[Any] = [self._due]
            if self._process is None or self._process.poll() is not None:
                self._end_process()
                self._process, messages = _start(), [self._job, self._due]
            self._writing, self._due = self._thread.submit(_exchange, self._process, messages), None
        return outcome

    def close(self) -> None:
        """A report that is under way is abandoned, which leaves the one before it."""
        self._end_process()
        self._thread.shutdown()

    def _end_process(self) -> None:
        if self._process is not None:
            with suppress(OSError), self._process:
                self._process.kill()


def _start() -> "subprocess.Popen[bytes]":
    """In a group of its own, which Ctrl-C does not reach. It ends when its input does."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _exchange(process: "subprocess.Popen[bytes]", messages: list[Any]) -> str:
    assert process.stdin is not None
    assert process.stdout is not None
    try:
        process.stdin.write(b"".join(map(pickle.dumps, messages)))
        process.stdin.flush()
        return str(pickle.load(process.stdout))
    except (OSError, EOFError, ValueError):
        return "The process that writes it has stopped, perhaps for lack of memory."


def _serve() -> None:
    if hasattr(os, "nice"):
        os.nice(5)
    requests, answers, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    with suppress(EOFError, BrokenPipeError):
        sources, options, output = pickle.load(requests)
        tracker = None
        while True:
            alerts, trouble = pickle.load(requests), ""
            try:
                tracker = tracker or Tracker(sources, options, output)
                tracker.refresh(patient=False)
                if tracker.state.result is None:
                    raise InputError(" ".join(tracker.state.waiting))
                save(tracker.state.result, alerts, output)
            except InputError as error:
                trouble = str(error)
            answers.write(pickle.dumps(trouble))
            answers.flush()


if __name__ == "__main__":
    _serve()
