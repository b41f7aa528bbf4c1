import signal
import sys
import threading
from argparse import ArgumentParser
from pathlib import Path
from typing import TYPE_CHECKING, Any

from labelgauge.cli.options import add_json, add_output, add_settings, add_sources
from labelgauge.cli.output import say
from labelgauge.errors import counted

if TYPE_CHECKING:
    from labelgauge.api.live.alerts import Alert
    from labelgauge.api.watch import Update

MOST_LINES = 5


def describe(parser: ArgumentParser) -> None:
    add_sources(parser)
    add_output(parser, "DIR", "Keep report.html, results.json, the CSV tables and alerts.jsonl current here.")
    add_json(parser, "Print each update and alert as a line of JSON.")
    add_settings(parser)


def run(sources: list[str], output: Path | None, json: bool, **options: Any) -> None:
    from labelgauge.api.watch import watch

    stop, result = _stop_on_signals(), None
    alerts: list[Alert] = []
    for update in watch(sources, output=output, stop=stop, **options):
        result = update.result
        alerts += update.alerts
        if json:
            _print_lines(update)
        else:
            _show(update, alerts, output)
    if result is not None and output is not None and not json:
        say(f"\nStopped. {output / 'report.html'} is current.", style="bold")
    if result is not None and result.missed_limits:
        sys.exit(1)


def _stop_on_signals() -> threading.Event:
    """The first Ctrl-C finishes the report. A second one leaves the report before it."""
    stop = threading.Event()

    def finish() -> None:
        stop.set()
        if sys.stderr.isatty():
            say(" Finishing. Ctrl-C again stops at once.", style="dim", stderr=True)

    def on_signal(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=finish).start()  # this thread may be holding the event's lock

    for name in "SIGINT", "SIGTERM", "SIGBREAK":
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), on_signal)
    return stop


def _print_lines(update: "Update") -> None:
    import msgspec

    line = {
        "event": "waiting" if update.result is None else "update",
        "time": update.time,
        "recounted": update.recounted,
        "waiting": update.waiting,
    }
    if update.result is not None:
        line |= msgspec.json.decode(update.result.to_json(), type=dict[str, msgspec.Raw])
    sys.stdout.buffer.write(msgspec.json.Encoder().encode_lines([line, *update.alerts]))
    sys.stdout.buffer.flush()


def _show(update: "Update", alerts: "list[Alert]", output: Path | None) -> None:
    """A terminal shows the present state and the latest alerts. A log gets each state and alert once."""
    from rich.text import Text

    from labelgauge.report.console import harmless, make_console

    console = make_console()

    def line(text: str, style: str) -> None:
        console.print(Text(harmless(text), style), soft_wrap=True)

    with console:  # one write, without flicker
        console.clear()
        if update.result is not None:
            console.print(update.result, "")
        for text in update.waiting[:MOST_LINES]:
            line(f"Waiting: {text}", "yellow")
        if len(update.waiting) > MOST_LINES:
            line(f"Waiting: and {len(update.waiting) - MOST_LINES:,} more.", "yellow")
        for alert in alerts[-max(MOST_LINES, len(update.alerts)) :] if console.is_terminal else update.alerts:
            line(f"Alert at {alert.time[11:19]}: {alert.message}", "bold red")
        if update.alerts:
            console.bell()
        done = (
            "Nothing to compare yet"
            if update.result is None
            else f"Counted {counted(update.recounted, 'image')}"
        )
        report = "" if output is None else f" The report goes to {output / 'report.html'}."
        line(f"{update.time[11:19]} {done}.{report} Watching; Ctrl-C stops.\n", "dim")
