"""Pass, fail or undecided: each question on its own, by where the intervals lie."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from labelgauge.arrays import Floats
from labelgauge.errors import listed
from labelgauge.findings.questions import Question, judged_rows
from labelgauge.result.figures import TOLERANCE
from labelgauge.result.measurement import Measurement
from labelgauge.statistics.estimate import wilson
from labelgauge.table import Table

Status = Literal["pass", "fail", "undecided"]


@dataclass(frozen=True)
class Answer:
    name: str
    question: str
    status: Status
    leans: Literal["pass", "fail"] | None
    """The side that the values are on, whatever their intervals. None if no value is defined."""
    worst: dict[str, Any]
    """The row of the summary that decides, with its `limit`."""
    failing: int
    judged: int
    """How many figures fail, of how many."""


@dataclass(frozen=True)
class Verdict:
    status: Status
    sentence: str
    answers: tuple[Answer, ...]

    def __str__(self) -> str:
        return f"{self.status}: {self.sentence}"


def judge(measurement: Measurement) -> Verdict:
    asked = list(judged_rows(measurement))
    answers = tuple(_answer(question, rows) for question, rows in asked)
    failed = [each for each, answer in zip(asked, answers, strict=True) if answer.status == "fail"]
    if complaints := [question.complaint + _extent(question, rows) for question, rows in failed]:
        if len(complaints) > 2:
            complaints[1:] = [f"{len(complaints) - 1} more checks fail"]
        return Verdict("fail", f"These labels are not reliable yet: {', and '.join(complaints)}.", answers)
    if answers and all(answer.status == "pass" for answer in answers):
        return Verdict("pass", _reassurance(measurement), answers)
    sides = {answer.leans for answer in answers if answer.status == "undecided"}
    if sides <= {None}:
        return Verdict("undecided", "There is too little here to judge these labels.", answers)
    look = "doubtful" if "fail" in sides else "good"
    return Verdict("undecided", f"These labels look {look}, but it takes more images to be sure.", answers)


def _reassurance(measurement: Measurement) -> str:
    """A team can pass although one of its raters, or the study itself, is in doubt."""
    if any("like a copy of" in warning for warning in measurement.warnings):
        return "Every check clears its limit, but some labels look copied, and copies prove nothing."
    raters = measurement.tables.get("raters")
    if raters is not None and len(weak := raters.where(level="needs review")["rater"]):
        return f"The team clears every limit, but the work of {listed(weak)} needs review."
    return "These labels can be trusted: every check clears its limit."


def failing_rows(rows: Table) -> Table:
    """The judged rows whose interval lies wholly below their limit, the lowest first."""
    failing = rows.take(_ceiling(rows) < rows["limit"] - TOLERANCE)
    return failing.take(np.argsort(failing["value"], kind="stable"))


def _extent(question: Question, rows: Table) -> str:
    """Where a check fails, if not throughout."""
    failing = failing_rows(rows)
    classes, judged = set(failing["class"]), set(rows["class"])
    extent = " along the outlines" * bool((failing["region"] == "ring").all())
    if question.name == "naming" and None not in classes:
        return f" in {listed(map(repr, sorted(classes)))}"
    if len(classes) < len(judged) and question.analysis == "pixels":
        extent += (
            f" of {classes.pop()!r}"
            if len(classes) == 1
            else f" in {len(classes):,} of {len(judged):,} classes"
        )
    return extent


def _answer(question: Question, rows: Table) -> Answer:
    if np.isfinite(rows["value"]).any():
        rows = rows.take(np.isfinite(rows["value"]))
    limit = rows["limit"] - TOLERANCE
    fails, passes, below = _ceiling(rows) < limit, rows["low"] >= limit, rows["value"] < limit
    worst = np.lexsort((rows["value"] - limit, passes, ~fails))[:1]
    row = next(iter(rows.take(worst)))
    status: Status = "fail" if fails.any() else "pass" if passes.all() else "undecided"
    leans: Literal["pass", "fail"] | None = (
        None if row["value"] is None else "fail" if below.any() else "pass"
    )
    return Answer(question.name, question.text, status, leans, row, int(fails.sum()), len(rows))


def _ceiling(rows: Table) -> Floats:
    """The top of each interval. An image or two give none and never pass, but their objects can fail."""
    return np.where(np.isnan(rows["high"]), wilson(rows["value"], rows["trials"], 0.999)[1], rows["high"])
