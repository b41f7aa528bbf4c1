"""What `check` returns."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from labelgauge.api.printable import Printable
from labelgauge.api.run import Run
from labelgauge.findings.finding import Finding
from labelgauge.findings.gate import missed_gates
from labelgauge.findings.verdict import Verdict, judge
from labelgauge.garbage import collecting_rarely
from labelgauge.result.measurement import Measurement
from labelgauge.result.store import RESULTS_FILE, headline, json_pieces, load_measurement

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from labelgauge.files import Content


@dataclass(frozen=True, eq=False, repr=False)
class Result(Measurement, Printable):
    """The tables of a check, and what they mean. It prints as the command line's screen."""

    run: Run | None = None
    """The labels themselves, which a result that was loaded no longer has."""
    inputs: Callable[[], Iterable[str]] = tuple

    @cached_property
    def verdict(self) -> Verdict:
        return judge(self)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """What is wrong and whose work it comes from, most pressing first."""
        from labelgauge.findings.gather import gather_findings

        return gather_findings(self)

    @cached_property
    def missed_limits(self) -> tuple[str, ...]:
        """A sentence for each `fail_under` limit that is missed."""
        return tuple(missed_gates(self))

    def to_json(self) -> str:
        """The summary, the warnings and the conclusions, as `--json` prints them."""
        import msgspec

        return msgspec.json.encode({**headline(self), **self._conclusions()}).decode()

    @collecting_rarely()
    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write report.html, results.json and a CSV file per table: all of them, or none."""
        from labelgauge.files import write_folder
        from labelgauge.findings.groups import GROUPS_FILE

        write_folder(folder, self.files(), inputs=self.inputs(), optional=[GROUPS_FILE])

    def files(self) -> Iterator[tuple[str, "Content"]]:
        """The name and content of each file that `save` writes."""
        from labelgauge.api.show import render_report
        from labelgauge.findings.groups import GROUPS_FILE, groups_file
        from labelgauge.report.csv_file import csv_pieces

        yield RESULTS_FILE, json_pieces(self, self._conclusions())
        for name in self.tables:
            yield f"{name}.csv", csv_pieces(self.tables[name])
        if groups := groups_file(self):
            yield GROUPS_FILE, groups
        yield "report.html", render_report(self)

    def show(self, what: str, **options: Any) -> "Figure":
        """Draw a chart or an image by its name, as `labelgauge show` does."""
        from labelgauge.api.show import draw

        return draw(self, what, **options)

    def _conclusions(self) -> dict[str, Any]:
        return {"verdict": self.verdict, "findings": self.findings, "missed_limits": self.missed_limits}

    def __rich__(self) -> Any:
        from labelgauge.report.terminal import screen

        return screen(self, self.verdict, self.findings)


def load(path: str | os.PathLike[str]) -> Result:
    """Open a result that was saved: its folder, or its results.json."""
    return Result(**vars(load_measurement(path)))
