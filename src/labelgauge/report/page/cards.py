"""A card for each rater."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from labelgauge.report.charts.model import Point
from labelgauge.report.charts.rows import figures, having, limit_of, lowest, table_of
from labelgauge.report.glossary import number, term
from labelgauge.report.palette import OUTLINES
from labelgauge.result.measurement import Measurement

MOST_CARDS = 12
_HABITS = {
    "missed": "missed_share",
    "extra": "extra_share",
    "misnamed": "misnamed_share",
    "split": "split_share",
    "merged": "merged_share",
    "overlap": "outline_overlap",
    "size": "relative_size",
}
_REPEATS = {
    ("detection_f1", None): ("Finds the same again", "F1 between this rater’s own rounds."),
    ("kappa_within", "ring"): ("Outlines the same again", "Ring kappa between this rater’s own rounds."),
}


class Fact(NamedTuple):
    name: str
    meaning: str
    value: str
    stands_out: bool


class Card(NamedTuple):
    rater: str
    colour: int | None
    level: str
    score: Point
    basis: str | None
    images: int
    facts: Sequence[Fact]


def rater_cards(measurement: Measurement) -> list[Card]:
    """Everyone's in order of name, or where there are too many, the weakest raters'."""
    table, raters = table_of(measurement, "raters"), measurement.overview.raters
    if table is None:
        return []
    crowded = len(table) > MOST_CARDS
    rows = list(lowest(table, MOST_CARDS, "score") if crowded else table.take(np.argsort(table["rater"])))
    further, shown = defaultdict(list), {(row["rater"],) for row in rows}
    for (metric, region), words in _REPEATS.items():
        limit = limit_of(measurement, metric) or 0
        for row in having(figures(measurement, metric).where(region=region), "raters", shown.__contains__):
            low = row["high"] is not None and row["high"] < limit
            further[row["raters"][0]].append(Fact(*words, number(row["value"]), low))
    if not np.isfinite(table["score"]).any():  # how much each draws still tells them apart
        for row in having(figures(measurement, "relative_area"), "raters", shown.__contains__):
            size = number(None) if row["value"] is None else _size(row["value"])
            further[row["raters"][0]].insert(0, Fact(*term("relative_area"), size, False))
    habits = table_of(measurement, "rater_habits")
    marked = {(row["rater"], row["metric"]) for row in habits.where(stands_out=True)} if habits else set()
    # A fault that nobody has would only be a row of zeros.
    listed = [name for name in _HABITS if any(round(row.get(name) or 0, 2) for row in rows)]
    return [
        Card(
            row["rater"],
            raters.index(row["rater"]) if len(raters) <= len(OUTLINES) else None,
            row["level"],
            Point.of(row, "score"),
            row["basis"],
            row["images"],
            [*_facts(row, listed, marked), *further[row["rater"]]],
        )
        for row in rows
    ]


def _facts(row: Mapping[str, Any], habits: list[str], marked: set[tuple[str, str]]) -> Iterator[Fact]:
    for name in habits:
        value = row[name]
        text = number(None) if value is None else _size(value) if name == "size" else f"{value:.0%}"
        yield Fact(*term(_HABITS[name]), text, (row["rater"], _HABITS[name]) in marked)


def _size(ratio: float) -> str:
    percent = round(100 * (ratio - 1))
    return f"{abs(percent)}% {'larger' if percent > 0 else 'smaller'}" if percent else "the same"
