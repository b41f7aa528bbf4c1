"""A table of the page, as plain data. Each holds the worst rows, and says where the rest are."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

from labelgauge.report.glossary import number
from labelgauge.result.figures import TOLERANCE

MOST_ROWS = 150


class Column(NamedTuple):
    title: str
    meaning: str = ""
    group: str = ""
    numeric: bool = True


class Entry(NamedTuple):
    text: str
    value: float | None = None
    """What it sorts by, if not its text."""
    flagged: bool = False
    image: str | None = None
    """The image that it leads to, if that is in the queue."""


@dataclass(frozen=True)
class Sheet:
    title: str
    caption: str
    columns: list[Column]
    rows: list[list[Entry]]
    note: str = ""
    footer: tuple[list[Entry], ...] = ()

    @property
    def groups(self) -> list[tuple[str, int]]:
        """The headings above the columns' own, and how many each spans."""
        names = [column.group for column in self.columns]
        return [(name, len(list(run))) for name, run in groupby(names)] if any(names) else []


def figure(value: float | None, limit: float | None = None, digits: int = 2) -> Entry:
    return Entry(
        number(value, digits), value, value is not None and limit is not None and value < limit - TOLERANCE
    )


def interval(row: dict[str, Any], digits: int = 2) -> Entry:
    if row["low"] is None or row["high"] is None:
        return Entry("–")
    return Entry(f"{number(row['low'], digits)} to {number(row['high'], digits)}", row["low"])


def rest_in(note: str, table: str) -> str:
    return note and f"{note} {table}.csv has them all."


def words(*titles: str) -> list[Column]:
    return [Column(title, numeric=False) for title in titles]
