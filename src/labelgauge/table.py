"""Named columns of one length: the form of every count and every result."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np

from labelgauge.arrays import Array, group, objects
from labelgauge.errors import counted, import_extra

if TYPE_CHECKING:
    import pandas as pd

SHOWN_ROWS = 20


class Table:
    """A tidy table. `table["value"]` is a NumPy column, and iterating gives each row as a dict.

    A missing value is None in rows, and NaN in columns of floats.
    """

    def __init__(self, columns: Mapping[str, Any]) -> None:
        """Columns are arrays or lists. Anything else is one value for all rows."""
        rows = next((len(each) for each in columns.values() if isinstance(each, np.ndarray | list)), 0)
        self.columns: dict[str, Array] = {name: _column(each, rows) for name, each in columns.items()}
        self._rows = rows

    @classmethod
    def from_rows(cls, rows: Iterable[Mapping[str, Any]], names: Sequence[str]) -> "Table":
        rows = list(rows)
        return cls({name: [row.get(name) for row in rows] for name in names})

    @classmethod
    def concat(cls, tables: Sequence["Table"]) -> "Table":
        """The rows of several tables. Where one lacks a column, its values are missing."""
        names = dict.fromkeys(name for table in tables for name in table.columns)
        return cls(
            {name: _joined([table.columns.get(name, len(table)) for table in tables]) for name in names}
        )

    def __len__(self) -> int:
        return self._rows

    def __getitem__(self, name: str) -> Array:
        return self.columns[name]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        lists = self.to_lists()
        return (dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True))

    def take(self, rows: Array | slice) -> "Table":
        """Some rows, by index or by mask."""
        return Table({name: column[rows] for name, column in self.columns.items()})

    def where(self, wanted: Mapping[str, Any] | None = None, /, **more: Any) -> "Table":
        """The rows that have these values: `where(metric="alpha")`, `where({"class": None})`."""
        rows = np.arange(len(self))
        for name, value in {**more, **(wanted or {})}.items():
            rows = rows[self[name][rows] == objects([tuple(value) if isinstance(value, list) else value])]
        return self.take(rows)

    def assign(self, **columns: Any) -> "Table":
        """A table with these columns added or replaced."""
        return Table({**self.columns, **columns})

    def totals(self, *keys: str) -> "Table":
        """One row for each value of some integer columns, with the sums of all the others."""
        index, member = group(*(self[key] for key in keys))
        columns = {}
        for name, column in self.columns.items():
            if name in keys:
                columns[name] = column[member]
            else:
                total = np.bincount(index, column, len(member))
                columns[name] = total.astype(np.float64 if column.dtype.kind == "f" else np.int64, copy=False)
        return Table(columns)

    def to_lists(self) -> dict[str, list[Any]]:
        """Each column as plain Python values."""
        return {name: _plain(column).tolist() for name, column in self.columns.items()}

    def to_pandas(self) -> "pd.DataFrame":
        pandas = import_extra("pandas", extra="pandas", needed_for="to_pandas()")
        frame: pd.DataFrame = pandas.DataFrame(self.columns)
        return frame

    def __repr__(self) -> str:
        lines = [list(self.columns), *self._head()]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        text = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
        return "\n".join([*text, f"[{counted(len(self), 'row')}]"])

    def _repr_html_(self) -> str:
        header = "".join(f"<th>{escape(name)}</th>" for name in self.columns)
        body = "".join(
            f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in row)}</tr>" for row in self._head()
        )
        return f"<table><tr>{header}</tr>{body}</table><p>{counted(len(self), 'row')}</p>"

    def _head(self) -> list[list[str]]:
        return [[_text(cell) for cell in row.values()] for row in self.take(slice(SHOWN_ROWS))]


def _column(values: Any, rows: int) -> Array:
    if isinstance(values, np.ndarray):
        return values
    if not isinstance(values, list):
        return np.repeat(np.array([values]) if isinstance(values, int | float) else objects([values]), rows)
    kinds = set(map(type, values))
    if kinds & {float, np.float64} and kinds <= {float, np.float64, int, type(None)}:
        return np.array(values, np.float64)
    if kinds in ({int}, {bool}):
        return np.array(values)
    return objects(
        [tuple(each) if isinstance(each, list) else each for each in values] if list in kinds else values
    )


def _joined(parts: list[Array | int]) -> Array:
    """Columns end to end. A number stands for so many missing values."""
    if len(parts) == 1 and isinstance(parts[0], np.ndarray):
        return parts[0]
    given = [part for part in parts if isinstance(part, np.ndarray)]
    objects_among = [part for part in given if part.dtype == object]
    if any(part.dtype.kind == "f" for part in given) and all(
        set(part.tolist()) <= {None} for part in objects_among
    ):
        return np.concatenate(
            [
                np.full(part, np.nan) if isinstance(part, int) else part.astype(np.float64, copy=False)
                for part in parts
            ]
        )
    return np.concatenate([np.full(part, None) if isinstance(part, int) else _plain(part) for part in parts])


def _plain(column: Array) -> Array:
    """With None in place of NaN."""
    if column.dtype.kind != "f":
        return column
    return np.where(np.isfinite(column), column.astype(object), objects([None]))


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return f"{cell:.6g}" if cell.is_integer() else f"{cell:.3f}"
    text = "" if cell is None else "|".join(map(str, cell)) if isinstance(cell, tuple) else str(cell)
    return text if text.isprintable() else repr(text)
