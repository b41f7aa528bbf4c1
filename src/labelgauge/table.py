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
        columns = {}
        for name in dict.fromkeys(name for table in tables for name in table.columns):
            floats = all(table[name].dtype.kind == "f" for table in tables if name in table.columns)
            parts = [
                table[name] if name in table.columns else np.full(len(table), np.nan if floats else None)
                for table in tables
            ]
            columns[name] = np.concatenate(parts) if len(parts) > 1 else parts[0]
        return cls(columns)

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
        return {
            name: (
                np.where(np.isfinite(column), column.astype(object), objects([None]))
                if column.dtype.kind == "f"
                else column
            ).tolist()
            for name, column in self.columns.items()
        }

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


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return f"{cell:.6g}" if cell.is_integer() else f"{cell:.3f}"
    text = "" if cell is None else "|".join(map(str, cell)) if isinstance(cell, tuple) else str(cell)
    return text if text.isprintable() else repr(text)
