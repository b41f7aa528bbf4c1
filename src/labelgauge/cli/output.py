"""What every command prints: progress, results and complaints."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from labelgauge.api.result import Result
    from labelgauge.workers import Progress

PATIENCE_SECONDS, REDRAW_SECONDS = 0.5, 0.1


@contextmanager
def progress_bar() -> Iterator["Progress | None"]:
    """A bar on standard error, which appears only on a terminal and once the work has taken a moment."""
    if not sys.stderr.isatty():
        yield None
        return
    due, bars = time.monotonic() + PATIENCE_SECONDS, list[Any]()
    with ExitStack() as stack:

        def advance(doing: str, done: int, total: int) -> None:
            nonlocal due
            if time.monotonic() < due:
                return
            due = time.monotonic() + REDRAW_SECONDS
            if not bars:
                from rich.progress import Progress

                from labelgauge.report.console import make_console

                # With a thread that redraws it, the workers could not be forked.
                bar = stack.enter_context(
                    Progress(
                        console=make_console(stderr=True),
                        transient=True,
                        redirect_stdout=False,
                        auto_refresh=False,
                    )
                )
                bar.console.show_cursor()  # or a killed run would leave it hidden
                bars.append((bar, bar.add_task(doing)))
            bar, task = bars[0]
            bar.update(task, description=doing, completed=done, total=total, refresh=True)

        yield advance


def say(text: str, *, style: str = "", stderr: bool = False) -> None:
    from labelgauge.report.console import harmless, make_console

    make_console(stderr=stderr).print(harmless(text), style=style, soft_wrap=True)


def print_json(text: str) -> None:
    """As UTF-8, whatever the console's encoding."""
    sys.stdout.buffer.write(text.encode() + b"\n")
    sys.stdout.buffer.flush()


def complain(text: str) -> None:
    say(f"Error: {text}", style="red", stderr=True)


def present(result: "Result", *, output: Path | None, as_json: bool) -> None:
    """Print a result that is already saved if it was to be, and exit with 1 if it misses a limit."""
    if as_json:
        print_json(result.to_json())
    else:
        from labelgauge.report.console import make_console

        make_console().print(result)
        if output is None:
            say("\nAdd -o DIR for the report, which shows every disagreement on its image.", style="dim")
        else:
            say(f"\nOpen {output / 'report.html'} to review the disagreements.", style="bold")
    for missed in result.missed_limits:
        say(f"Missed --fail-under: {missed}", style="red", stderr=True)
    if result.missed_limits:
        sys.exit(1)
