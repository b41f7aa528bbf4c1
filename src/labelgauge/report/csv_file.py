"""Tables as CSV that a spreadsheet opens as it is."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import msgspec

from labelgauge.arrays import Array
from labelgauge.table import Table

ROWS_AT_ONCE = 4000
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def to_csv(table: Table) -> bytes:
    """Lists are joined with "|". Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return b"".join(csv_pieces(table))


def csv_pieces(table: Table) -> Iterator[bytes]:
    yield ",".join(map(_cell, table.columns)).encode() + b"\n"
    spellings = {name: cache(_cell) for name in table.columns}
    for start in range(0, len(table), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        columns = (_cells(table[name][rows], spell) for name, spell in spellings.items())
        yield "\n".join(map(",".join, zip(*columns, strict=True))).encode() + b"\n"


def _cells(column: Array, spell: Callable[[Any], str]) -> list[str]:
    if column.dtype.kind in "biuf":  # JSON spells numbers as CSV does, and ten times as fast as str()
        return msgspec.json.encode(column.tolist())[1:-1].decode().replace("null", "").split(",")
    values = column.tolist()
    if values.count(values[0]) == len(values):  # as the keys of a long table mostly are
        return [spell(values[0])] * len(values)
    return list(map(spell, values))


def _cell(value: Any) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, bool | int | float):
        return str(value).lower()
    text = "|".join(map(str, value)) if isinstance(value, tuple) else str(value)
    if _FORMULA.match(text) and not _NUMBER.fullmatch(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
