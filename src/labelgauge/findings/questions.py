"""What the verdict asks of a study, and the figures that answer."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from labelgauge.result.measurement import Measurement
from labelgauge.table import Table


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


TENTATIVE = 0.667
F1, ALPHA, KAPPA = "f1_limit", "alpha_limit", "kappa_limit"
QUESTIONS = (
    Question(
        "finding",
        "Do raters find the same objects?",
        "raters find different objects",
        "objects",
        {"detection_f1": F1},
        0,
    ),
    Question(
        "naming",
        "Do they name them alike?",
        "raters name objects differently",
        "objects",
        {"alpha": ALPHA},
        0,
    ),
    Question(
        "repeating_objects",
        "Are objects the same each round?",
        "a rater's objects change between rounds",
        "objects",
        {"detection_f1": F1, "alpha": ALPHA},
        1,
    ),
    Question(
        "standard_objects",
        "Do objects match the standard?",
        "a rater's objects differ from the standard",
        "objects",
        {"recall": F1, "precision": F1, "class_accuracy": ALPHA},
        1,
    ),
    Question(
        "between",
        "Do raters mark the same pixels?",
        "raters mark different pixels",
        "pixels",
        {"kappa_between": KAPPA},
        2,
    ),
    Question(
        "within",
        "Are pixels the same each round?",
        "a rater's masks change between rounds",
        "pixels",
        {"kappa_within": KAPPA},
        1,
    ),
    Question(
        "standard",
        "Do pixels match the standard?",
        "a rater's masks differ from the standard",
        "pixels",
        {"kappa_standard": KAPPA},
        1,
    ),
    Question(
        "rating",
        "Do raters give the same answers?",
        "raters give different answers",
        "ratings",
        {"rating_alpha": ALPHA},
        0,
    ),
    Question(
        "repeating_ratings",
        "Are answers the same each round?",
        "a rater's answers change between rounds",
        "ratings",
        {"rating_alpha": ALPHA},
        1,
    ),
    Question(
        "standard_ratings",
        "Do answers match the standard?",
        "a rater's answers differ from the standard",
        "ratings",
        {"rating_kappa_standard": KAPPA},
        1,
    ),
)


def judged_rows(measurement: Measurement) -> Iterator[tuple[Question, Table]]:
    """The questions that a study can be asked, each with its rows of the summary and their `limit`."""
    summary, overview = measurement.summary, measurement.overview
    for question in QUESTIONS:
        if question.analysis not in overview.analyses:
            continue
        parts = []
        for metric, option in question.limits.items():
            if question.analysis == "objects" and option == ALPHA and len(overview.classes) < 2:
                continue  # one class cannot be misnamed
            plain = metric == "rating_alpha" and not overview.shapes and not overview.masks
            rows = summary.where(metric="alpha" if plain else metric, round=None)
            rows = rows.take(np.fromiter(map(len, rows["raters"]), np.int64, len(rows)) == question.raters)
            pooled = np.equal(rows["class"], np.array(None))
            by_class = question.analysis != "objects" and not pooled.all()
            judged = pooled != by_class
            if question.name == "naming" and not (rows["high"][pooled] < measurement.options[option]).any():
                # Common classes can carry alpha while a rare one is plainly always misnamed.
                judged |= rows["high"] < min(TENTATIVE, measurement.options[option])
            parts.append(rows.take(judged).assign(limit=float(measurement.options[option])))
        if any(map(len, parts)):
            yield question, Table.concat(parts)
