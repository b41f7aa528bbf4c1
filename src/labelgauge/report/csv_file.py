"""Tables as CSV that a spreadsheet opens as it is."""

import re
from functools import cache
from typing import Any

import msgspec

from labelgauge.arrays import Array
from labelgauge.table import Table

ROWS_AT_ONCE = 100_000
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def to_csv(table: Table) -> bytes:
    """Lists are joined with "|". Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    lines = [",".join(map(_cell, table.columns))]
    for start in range(0, len(table), ROWS_AT_ONCE):
        columns = table.take(slice(start, start + ROWS_AT_ONCE)).columns.values()
        lines.append("\n".join(map(",".join, zip(*map(_cells, columns), strict=True))))
    return "\n".join([*lines, ""]).encode()


def _cells(column: Array) -> list[str]:
    if column.dtype.kind in "biuf":  # JSON spells numbers as CSV does, and ten times as fast as str()
        return msgspec.json.encode(column.tolist())[1:-1].decode().replace("null", "").split(",")
    return list(map(cache(_cell), column.tolist()))


def _cell(value: Any) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, bool | int | float):
        return str(value).lower()
    text = "|".join(map(str, value)) if isinstance(value, tuple) else str(value)
    if _FORMULA.match(text) and not _NUMBER.fullmatch(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
