"""A table of per-image values, ours or a user's, in the form that the tests work on."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from labelgauge.arrays import Array, Floats, Ints, group, numbered, objects, ratio, sums
from labelgauge.errors import InputError, listed
from labelgauge.result.figures import TOLERANCE
from labelgauge.table import Table

TableLike = Any
"""A Table, a pandas frame, a mapping of columns, or rows as dicts."""


class Figure(NamedTuple):
    """What a value is a value of. Ring kappas under different radii are different figures."""

    metric: str | None
    raters: tuple[str, ...]
    region: str | None
    ring_radius: int | None


class Sample(NamedTuple):
    """One value for each of some images, or blocks, in ascending order of their numbers."""

    at: Ints
    value: Floats

    @classmethod
    def of(cls, at: Ints, value: Floats) -> "Sample":
        """The mean of the values at each place."""
        index, member = group(at)
        return cls(at[member], ratio(sums(index, value, len(member)), sums(index, None, len(member))))

    def beside(self, other: "Sample") -> tuple[Floats, Floats]:
        """The two samples' values at the places that they share."""
        _, own, others = np.intersect1d(self.at, other.at, assume_unique=True, return_indices=True)
        return self.value[own], other.value[others]


@dataclass(frozen=True, eq=False)
class PerImage:
    """The defined values of a table. A figure may have several on one image, one for each class."""

    table: Table
    figures: list[Figure]
    figure: Ints
    image: Ints
    block: Ints
    """What counts as one observation: the image, unless a `block` column groups images."""

    @classmethod
    def of(cls, source: TableLike, *needed: str) -> "PerImage":
        if isinstance(source, PerImage):
            return source
        table = _as_table(source)
        if missing := [name for name in ("image", "value", *needed) if name not in table.columns]:
            raise InputError(
                f"The table has no column {listed(map(repr, missing))}. "
                f"It has: {listed(table.columns, most=12)}."
            )
        numeric = ("value", "iou", "ring_radius")
        table = table.assign(**{name: _numbers(table, name) for name in numeric if name in table.columns})
        table = table.take(np.isfinite(table["value"]) & _headline(table))
        figure, figures = _figures(table)
        image = numbered(table["image"].tolist())[1]
        block = numbered(table["block"].tolist())[1] if "block" in table.columns else image
        return cls(table, figures, figure, image, block)

    def of_figures(self, wanted: Callable[[Figure], bool]) -> "PerImage":
        chosen = np.array(list(map(wanted, self.figures)), bool)
        rows = np.flatnonzero(chosen[self.figure])
        figures, figure = list(filter(wanted, self.figures)), (np.cumsum(chosen) - 1)[self.figure[rows]]
        return PerImage(self.table.take(rows), figures, figure, self.image[rows], self.block[rows])

    def rows(self, *, whole_by_radius: bool = False) -> dict[Figure, Ints]:
        """Each figure's rows. The whole image does not depend on the ring, so its radii go together."""
        figures, into = numbered(
            each if each.region == "ring" or whole_by_radius else each._replace(ring_radius=None)
            for each in self.figures
        )
        return dict(zip(figures, split(into[self.figure], len(figures)), strict=True))

    def sample(self, rows: Ints, column: str = "value") -> Sample:
        return Sample.of(self.block[rows], self.table[column][rows])


def describe(table: TableLike, *, by: str | None = None, limit: float = 0.75) -> Table:
    """Each figure's mean and range over images, and the share of images on which it reaches `limit`.

    Args:
        table: Columns `image` and `value`; and any of `metric`, `raters`, `region` and `ring_radius`.
        by: A column that sorts the images into sets, to describe each by itself.

    >>> describe({"image": ["a", "b"], "value": [0.7, 0.9]})["qualified_rate"].tolist()
    [0.5]
    """
    values = PerImage.of(table, *filter(None, [by]))
    names, part = numbered(_cells(values.table[by]) if by else [None] * len(values.table))

    def described() -> Iterator[dict[str, Any]]:
        for figure, rows in values.rows().items():
            for name, own in zip(names, split(part[rows], len(names)), strict=True):
                if len(each := Sample.of(values.image[rows[own]], values.table["value"][rows[own]]).value):
                    figures = len(each), each.mean(), each.min(), each.max(), np.ptp(each)
                    cells = name, *figure, *figures, np.mean(each >= limit - TOLERANCE)
                    yield dict(zip(columns, cells, strict=True))

    figures = ("n", "image_mean", "image_min", "image_max", "image_range", "qualified_rate")
    columns = (by or "", *Figure._fields, *figures)
    return Table.from_rows(described(), columns if by else columns[1:])


def split(index: Ints, count: int) -> list[Ints]:
    """The rows that have each number."""
    stops = np.cumsum(np.bincount(index, minlength=count))
    return np.split(np.argsort(index, kind="stable"), stops)[:count]


def _figures(table: Table) -> tuple[Ints, list[Figure]]:
    keys = {key: table.columns.get(key, np.full(len(table), None)) for key in Figure._fields}
    keys["ring_radius"] = np.nan_to_num(keys["ring_radius"].astype(np.float64), nan=-1)
    figure, member = group(*(numbered(column.tolist())[1] for column in keys.values()))
    rows = zip(*(_cells(column[member]) for column in keys.values()), strict=True)
    figures, into = numbered(
        Figure(metric, _raters(raters), region, int(radius) if radius >= 0 else None)
        for metric, raters, region, radius in rows
    )
    return into[figure], figures


def _as_table(source: TableLike) -> Table:
    if isinstance(source, Table):
        return source
    if isinstance(source, Mapping) or hasattr(source, "columns"):
        columns = {name: list(source[name]) for name in source}
        if len(lengths := set(map(len, columns.values()))) > 1:
            raise InputError(f"The table's columns differ in length: {listed(sorted(lengths))}.")
        return Table(columns)
    rows = list(source) if isinstance(source, Iterable) else [source]
    if not all(isinstance(row, Mapping) for row in rows):
        raise InputError("Give a Table, a pandas frame, a dict of columns, or a dict for each row.")
    return Table.from_rows(rows, list(dict.fromkeys(name for row in rows for name in row)))


def _numbers(table: Table, name: str) -> Floats:
    column = table[name]
    try:
        return (np.where(column == "", np.nan, column) if column.dtype == object else column).astype(
            np.float64
        )
    except (TypeError, ValueError) as error:
        raise InputError(f"The column {name!r} must hold numbers: {error}.") from None


def _cells(column: Array) -> list[Any]:
    """None for each way in which a table leaves a gap: "" in a CSV file, NaN in pandas."""
    return [None if cell == "" or cell != cell else cell for cell in column.tolist()]


def _headline(table: Table) -> Array:
    """Not single rounds; nor the all-classes rows where there are classes, as they may mix radii."""
    given = {
        name: np.not_equal(objects(_cells(table[name])), np.array(None))
        for name in ("class", "round")
        if name in table.columns
    }
    rows: Array = ~given.get("round", np.zeros(len(table), bool))
    return rows & given["class"] if "class" in given and given["class"].any() else rows


def _raters(cell: Any) -> tuple[str, ...]:
    return () if cell is None else cell if isinstance(cell, tuple) else tuple(str(cell).split("|"))
