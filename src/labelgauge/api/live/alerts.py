"""What a lead should hear of at once, and only once."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from labelgauge.api.result import Result


def now() -> str:
    return datetime.now(UTC).astimezone().isoformat(timespec="seconds")


@dataclass(frozen=True)
class Alert:
    kind: Literal["limit", "verdict", "drift"]
    subject: str
    """The metric, the verdict's question, or the rater."""
    message: str
    time: str = field(default_factory=now)
    event: Literal["alert"] = "alert"


class Alerts:
    """A missed limit is raised again only if it was met in between, and drift for each further alarm."""

    def __init__(self) -> None:
        self.raised: list[Alert] = []
        self._missed: set[tuple[str, str]] = set()
        self._alarms: dict[str, int] = {}

    def new_in(self, result: Result) -> tuple[Alert, ...]:
        missed = {(alert.kind, alert.subject): alert for alert in _missed(result)}
        new = (*(alert for key, alert in missed.items() if key not in self._missed), *self._drift(result))
        self._missed = set(missed)
        self.raised += new
        return new

    def _drift(self, result: Result) -> Iterator[Alert]:
        """Alarms go by their number: as images arrive, a chart's limits move, and its alarms with them."""
        alarms = defaultdict(list)
        for row in result.tables.get("drift_alarms", ()):
            alarms[row["rater"]].append(row)
        for rater, rows in alarms.items():
            if len(rows) > self._alarms.get(rater, 0):
                self._alarms[rater] = len(rows)
                yield Alert("drift", rater, rows[-1]["reading"])


def _missed(result: Result) -> Iterator[Alert]:
    for sentence in result.missed_limits:
        yield Alert("limit", sentence.split()[0], f"Missed --fail-under: {sentence}")
    for answer in result.verdict.answers:
        if answer.status == "fail":
            worst = answer.worst
            where = ", ".join([*worst["raters"], *filter(None, [worst["class"], worst["region"]])])
            figure = f"{worst['metric']}{f' ({where})' * bool(where)} is {worst['value']:.2f}"
            yield Alert("verdict", answer.name, f"{answer.question} No: {figure}, under {worst['limit']:g}.")
