"""A card for each rater."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from labelgauge.findings.finding import Finding
from labelgauge.report.charts.model import Point
from labelgauge.report.charts.rows import figures, having, lowest, table_of
from labelgauge.report.glossary import number
from labelgauge.report.palette import OUTLINES
from labelgauge.result.measurement import Measurement

MOST_CARDS = 12
_FAULTS = {
    "missed": ("Leaves out", "The share of the agreed objects that this rater lacks."),
    "extra": ("Adds", "The share of this rater’s objects that the others lack."),
    "misnamed": ("Names otherwise", "The share of shared objects given another class."),
}
_REPEATS = {
    ("detection_f1", None): ("Finds the same again", "F1 between this rater’s own rounds."),
    ("kappa_within", "ring"): ("Outlines the same again", "Ring kappa between this rater’s own rounds."),
}


class Card(NamedTuple):
    rater: str
    colour: int | None
    level: str
    score: Point
    basis: str
    images: int
    facts: Sequence[tuple[str, str, str]]
    """A name, what it means, and its value."""
    findings: Sequence[Finding]


def rater_cards(measurement: Measurement, findings: Sequence[Finding]) -> list[Card]:
    """Everyone's in order of name, or where there are too many, the weakest raters'."""
    table, raters = table_of(measurement, "raters"), measurement.overview.raters
    if table is None:
        return []
    rows = list(
        lowest(table, MOST_CARDS, "score")
        if len(table) > MOST_CARDS
        else table.take(np.argsort(table["rater"]))
    )
    repeats, shown = defaultdict(list), {(row["rater"],) for row in rows}
    for (metric, region), words in _REPEATS.items():
        for row in having(figures(measurement, metric).where(region=region), "raters", shown.__contains__):
            repeats[row["raters"][0]].append((*words, number(row["value"])))
    return [
        Card(
            row["rater"],
            raters.index(row["rater"]) if len(raters) <= len(OUTLINES) else None,
            str(row["level"] or ""),
            Point.of(row, "score"),
            row["basis"] or "",
            row["images"],
            [*_facts(row), *repeats[row["rater"]]],
            [each for each in findings if row["rater"] in each.raters][:3],
        )
        for row in rows
    ]


def _facts(row: Mapping[str, Any]) -> list[tuple[str, str, str]]:
    facts = [(*words, f"{row[name]:.0%}") for name, words in _FAULTS.items() if row.get(name) is not None]
    if row.get("size") is not None:
        percent = round(100 * (row["size"] - 1))
        size = f"{abs(percent)}% {'larger' if percent > 0 else 'smaller'}" if percent else "the same size"
        facts.append(("Draws", "The area of this rater’s shapes against the others’.", size))
    return facts
