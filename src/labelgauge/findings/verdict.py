"""Pass, fail or undecided: each question on its own, by where the intervals lie."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from labelgauge.arrays import Floats
from labelgauge.errors import listed
from labelgauge.result.figures import TOLERANCE
from labelgauge.result.measurement import Measurement
from labelgauge.statistics.estimate import wilson
from labelgauge.table import Table

Status = Literal["pass", "fail", "undecided"]


class Question(NamedTuple):
    name: str
    text: str
    complaint: str
    """What is wrong if it fails."""
    analysis: str
    limits: dict[str, str]
    """The metrics that answer it, and the option that holds each one's limit."""
    raters: int
    """How many raters its rows name."""


QUESTIONS = (
    Question(
        "finding",
        "Do raters find the same objects?",
        "raters do not find the same objects",
        "objects",
        {"detection_f1": "f1_limit"},
        0,
    ),
    Question(
        "naming",
        "Do they name them alike?",
        "raters do not name objects alike",
        "objects",
        {"alpha": "alpha_limit"},
        0,
    ),
    Question(
        "repeating_objects",
        "Does each find and name the same again?",
        "a rater's objects change between rounds",
        "objects",
        {"detection_f1": "f1_limit", "alpha": "alpha_limit"},
        1,
    ),
    Question(
        "standard_objects",
        "Do their objects match the standard?",
        "a rater's objects differ from the standard",
        "objects",
        {"recall": "f1_limit", "precision": "f1_limit", "class_accuracy": "alpha_limit"},
        1,
    ),
    Question(
        "between",
        "Do raters mark the same pixels?",
        "raters do not mark the same pixels",
        "pixels",
        {"kappa_between": "kappa_limit"},
        2,
    ),
    Question(
        "within",
        "Does each mark the same again?",
        "a rater's masks change between rounds",
        "pixels",
        {"kappa_within": "kappa_limit"},
        1,
    ),
    Question(
        "standard",
        "Do their pixels match the standard?",
        "a rater's masks differ from the standard",
        "pixels",
        {"kappa_standard": "kappa_limit"},
        1,
    ),
)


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
    asked = [(question, _answer(question, rows)) for question, rows in judged_rows(measurement)]
    answers = tuple(answer for _, answer in asked)
    if complaints := [question.complaint for question, answer in asked if answer.status == "fail"]:
        return Verdict(
            "fail",
            f"These labels are not reliable yet: {listed(complaints, most=2)}.".replace(
                " more.", " more checks fail."
            ),
            answers,
        )
    if answers and all(answer.status == "pass" for answer in answers):
        return Verdict("pass", "These labels can be trusted: every check clears its limit.", answers)
    sides = {answer.leans for answer in answers if answer.status == "undecided"}
    if sides <= {None}:
        return Verdict(
            "undecided", "There is too little here to judge: a figure that it takes is undefined.", answers
        )
    side = "fail" if "fail" in sides else "pass"
    return Verdict(
        "undecided", f"The figures lean to a {side}, but it takes more images to be sure.", answers
    )


def judged_rows(measurement: Measurement) -> Iterator[tuple[Question, Table]]:
    """The questions that a study can be asked, each with its rows of the summary and their `limit`."""
    summary, overview = measurement.summary, measurement.overview
    named = np.fromiter(map(len, summary["raters"]), np.int64, len(summary))
    headline = summary.assign(named=named).where(round=None)
    for question in QUESTIONS:
        if question.analysis not in overview.analyses:
            continue
        parts = []
        for metric, option in question.limits.items():
            if question.analysis == "objects" and option == "alpha_limit" and len(overview.classes) < 2:
                continue  # one class cannot be misnamed
            rows = headline.where(named=question.raters, metric=metric).assign(
                limit=float(measurement.options[option])
            )
            pooled = np.equal(rows["class"], np.array(None))
            by_class = question.analysis == "pixels" and not pooled.all()
            parts.append(rows.take(pooled != by_class))
        if any(map(len, parts)):
            yield question, Table.concat(parts)


def _answer(question: Question, rows: Table) -> Answer:
    if np.isfinite(rows["value"]).any():
        rows = rows.take(np.isfinite(rows["value"]))
    limit = rows["limit"] - TOLERANCE
    fails, passes, below = _ceiling(rows) < limit, rows["low"] >= limit, rows["value"] < limit
    worst = np.lexsort((rows["value"] - limit, passes, ~fails))[:1]
    row = next(iter(rows.take(worst)))
    del row["named"]
    status: Status = "fail" if fails.any() else "pass" if passes.all() else "undecided"
    leans: Literal["pass", "fail"] | None = (
        None if row["value"] is None else "fail" if below.any() else "pass"
    )
    return Answer(question.name, question.text, status, leans, row, int(fails.sum()), len(rows))


def _ceiling(rows: Table) -> Floats:
    """The top of each interval. An image or two give none and never pass, but enough objects on them can fail."""
    return np.where(np.isnan(rows["high"]), wilson(rows["value"], rows["trials"], 0.999)[1], rows["high"])
