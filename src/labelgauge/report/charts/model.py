"""A chart as plain data. The page and Matplotlib each know how to draw these three kinds of panel."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from labelgauge.report.palette import BLUES, DARK_FROM, ORANGES


class Point(NamedTuple):
    """A value and its 95% interval."""

    value: float | None
    low: float | None = None
    high: float | None = None

    @classmethod
    def of(cls, row: Mapping[str, Any] | None, value: str = "value") -> "Point":
        return cls(None) if row is None else cls(row[value], row.get("low"), row.get("high"))


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: tuple[float, ...]

    @classmethod
    def around(cls, values: Iterable[float | None], *, steps: int = 5) -> "Axis":
        """The shortest axis with round ticks that holds some values."""
        known = [value for value in values if value is not None and math.isfinite(value)] or [0.0]
        low, high = min(known), max(known)
        rough = (high - low or 1) / (steps + 0.99)
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * times for times in (1, 2, 2.5, 5, 10) if power * times >= rough)
        first = math.floor(low / step + 1e-9)
        last = max(math.ceil(high / step - 1e-9), first + 1)
        # A value just past a tick is not worth a whole further step.
        start = low - step / 10 if low / step - first > 0.6 else first * step
        end = high + step / 10 if last - high / step > 0.6 and high > low else last * step
        ticks = (round(n * step, 12) for n in range(first, last + 1))
        return cls(start, end, tuple(each for each in ticks if start - 1e-9 <= each <= end + 1e-9))

    def share(self, value: float) -> float:
        """How far along a value lies, in percent. One beyond an end stays at that end."""
        return round(100 * min(max((value - self.low) / (self.high - self.low), 0), 1), 2)


class Row(NamedTuple):
    label: str
    points: Sequence[Point]
    """One for each series."""
    limit: float | None = None


@dataclass(frozen=True)
class Dots:
    """A row for each thing, with its values and their intervals along one axis."""

    title: str
    measure: str
    rows: Sequence[Row]
    series: Sequence[str] = ("",)
    span: tuple[float, ...] = (0, 1)
    """What the axis must hold besides the values."""
    limit_name: str = "limit"
    kind = "dots"

    @property
    def has_values(self) -> bool:
        return any(point.value is not None for row in self.rows for point in row.points)

    @property
    def has_intervals(self) -> bool:
        return any(point.low is not None for row in self.rows for point in row.points)

    @cached_property
    def axis(self) -> Axis:
        points = [point for row in self.rows for point in row.points]
        bounded = self.span == (0, 1)  # a wild interval must not squeeze a coefficient's scale
        reached = [value for point in points for value in (point[:1] if bounded else point)]
        return Axis.around([*self.span, *reached], steps=4)


class Cell(NamedTuple):
    text: str
    strength: float = 0
    """From 0 to 1."""
    good: bool = True

    @property
    def shade(self) -> int:
        return round(min(max(self.strength, 0), 1) * (len(BLUES) - 1))

    @property
    def colour(self) -> str:
        return (BLUES if self.good else ORANGES)[self.shade]

    @property
    def is_dark(self) -> bool:
        return self.shade >= DARK_FROM


@dataclass(frozen=True)
class Grid:
    title: str
    rows: Sequence[str]
    columns: Sequence[str]
    cells: Sequence[Sequence[Cell | None]]
    kind = "grid"


class Series(NamedTuple):
    name: str
    x: Sequence[float]
    points: Sequence[Point]
    style: Literal["line", "dots", "dashes", "band"] = "line"
    colour: int = 0
    labels: Sequence[str] = ()
    """What each point is of."""

    @property
    def known(self) -> list[tuple[float, float]]:
        return [
            (x, each.value) for x, each in zip(self.x, self.points, strict=True) if each.value is not None
        ]

    @property
    def band(self) -> list[tuple[float, float, float]]:
        return [
            (x, each.low, each.high)
            for x, each in zip(self.x, self.points, strict=True)
            if each.low is not None and each.high is not None
        ]


@dataclass(frozen=True)
class Plot:
    title: str
    x_title: str
    y_title: str
    series: Sequence[Series]
    x_span: tuple[float, ...] = ()
    y_span: tuple[float, ...] = ()
    x_rule: tuple[float, str] | None = None
    y_rule: tuple[float, str] | None = None
    """A line across the plot, and its name."""
    kind = "plot"

    @cached_property
    def x_axis(self) -> Axis:
        rule = self.x_rule[:1] if self.x_rule else ()
        return Axis.around([*self.x_span, *rule, *(x for each in self.series for x in each.x)])

    @cached_property
    def y_axis(self) -> Axis:
        shown = 1 if self.y_span == (0, 1) else 3
        values = (value for each in self.series for point in each.points for value in point[:shown])
        return Axis.around([*self.y_span, *(self.y_rule[:1] if self.y_rule else ()), *values])


Panel = Dots | Grid | Plot


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    """How to read it."""
    panels: Sequence[Panel]
    note: str = ""
    """What was left out, if anything."""

    def __post_init__(self) -> None:
        kept = [each for each in self.panels if not isinstance(each, Dots) or each.has_values]
        object.__setattr__(self, "panels", kept)

    @property
    def is_small(self) -> bool:
        """Whether half the width of a page will do."""
        if all(isinstance(panel, Grid) for panel in self.panels):
            return sum(len(each.columns) + 1 for each in self.panels if isinstance(each, Grid)) <= 7
        return len(self.panels) == 1
