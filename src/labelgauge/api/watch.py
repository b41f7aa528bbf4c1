"""Follow labels as they arrive."""

import os
import threading
from collections.abc import Generator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from labelgauge.api.live.alerts import Alert, Alerts, now
from labelgauge.api.live.reporter import Reporter, save
from labelgauge.api.live.tracker import Tracker
from labelgauge.api.result import Result
from labelgauge.formats.sources import Sources
from labelgauge.workers import Progress

PAUSE_SECONDS = 0.2
"""Between two looks at the files. Where a look takes longer than this, so does the pause."""


@dataclass(frozen=True)
class Update:
    result: Result | None
    """As `check` would give it now. None while there is nothing to compare."""
    waiting: tuple[str, ...]
    """What is missing or broken, and so left out."""
    recounted: int
    """How many images had to be counted."""
    alerts: tuple[Alert, ...]
    """Those that are new."""
    time: str = field(default_factory=now)


def watch(
    sources: Sources,
    *,
    output: str | os.PathLike[str] | None = None,
    stop: threading.Event | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Generator[Update, None, None]:
    """Yield an update now, and another whenever the files change.

    However the loop ends (`stop`, `close()`, Ctrl-C), the report is then whole and of the latest files.

    Args:
        sources: The raters' files, as `check` takes them. Their folders may still be empty.
        output: A folder in which the report is kept current, with the alerts in alerts.jsonl.
        stop: Set it, from another thread or a signal handler, to end after a last update.
        **options: Those of `check`.

    Raises:
        InputError: An option is wrong, none of the sources exists, or the last report cannot be written.
    """
    folder = None if output is None else Path(output).expanduser().resolve()
    tracker, alerts, stop = Tracker(sources, options, folder, progress), Alerts(), stop or threading.Event()
    reporter, unwritten, last = None if folder is None else Reporter(tracker, folder), "", False
    try:
        while not last:
            last = stop.is_set()
            if tracker.refresh(patient=not last):
                update = _update(tracker, alerts, unwritten)
                if reporter and update.result is not None:
                    reporter.ask(alerts.raised)
                yield update
            if reporter and not last and (outcome := reporter.poll()) not in (None, unwritten):
                yield _update(tracker, alerts, unwritten := outcome or "", recounted=0)
            stop.wait(max(PAUSE_SECONDS, tracker.looking_seconds))
    except (KeyboardInterrupt, GeneratorExit):
        _finish(tracker, alerts, reporter, look=True)
        raise
    else:
        _finish(tracker, alerts, reporter, look=False)
    finally:
        if reporter:
            reporter.close()


def _update(tracker: Tracker, alerts: Alerts, unwritten: str, recounted: int | None = None) -> Update:
    state = tracker.state
    waiting = (*state.waiting, f"The report is not current. {unwritten}") if unwritten else state.waiting
    new = () if state.result is None else alerts.new_in(state.result)
    return Update(state.result, waiting, state.recounted if recounted is None else recounted, new)


def _finish(tracker: Tracker, alerts: Alerts, reporter: Reporter | None, *, look: bool) -> None:
    if reporter is None or tracker.output is None:
        return
    changed = look and tracker.refresh(patient=False)
    reporter.close()
    if (result := tracker.state.result) is not None and (changed or not reporter.is_current):
        alerts.new_in(result)
        save(result, alerts.raised, tracker.output)
