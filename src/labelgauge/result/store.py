"""results.json: a measurement, whole, in a form that every later version opens."""

import os
from codecs import BOM_UTF8
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from labelgauge.arrays import Array, starts_run
from labelgauge.errors import InputError
from labelgauge.result.figures import SUMMARY_COLUMNS
from labelgauge.result.measurement import Measurement, Overview, Tables
from labelgauge.table import Table
from labelgauge.version import __version__

SCHEMA = 1
RESULTS_FILE = "results.json"

_BEGINNING = b'{"schema":%d,' % SCHEMA
_Cell = str | int | float | bool | tuple[Any, ...] | dict[str, Any] | None


class _Schema(msgspec.Struct):
    schema: int


class _Stored(_Schema):
    overview: Overview
    options: dict[str, Any]
    warnings: tuple[str, ...]
    summary: list[dict[str, Any]]
    tables: dict[str, msgspec.Raw]
    """By column, which is far smaller than by row. Each is decoded when it is asked for."""


def headline(measurement: Measurement) -> dict[str, Any]:
    """What `--json` prints, and what results.json begins with."""
    return {
        "schema": SCHEMA,
        "version": __version__,
        "overview": measurement.overview,
        "options": measurement.options,
        "warnings": measurement.warnings,
        "summary": list(measurement.summary),
    }


def json_pieces(measurement: Measurement, conclusions: dict[str, Any]) -> Iterator[bytes]:
    """A column at a time. `conclusions` are for other programs: loading draws them again from the tables."""
    encode = msgspec.json.encode
    yield encode({**headline(measurement), **conclusions})[:-1] + b',"tables":{'
    for n, name in enumerate(each for each in measurement.tables if each != "summary"):
        yield b"," * (n > 0) + encode(name) + b":{"
        for k, (key, column) in enumerate(measurement.tables[name].columns.items()):
            yield b"," * (k > 0) + encode(key) + b":"
            yield encode(column.tolist())  # NaN becomes null
        yield b"}"
    yield b"}}\n"


def load_measurement(path: str | os.PathLike[str]) -> Measurement:
    """Read a results.json, or the one in a folder."""
    file = Path(path, RESULTS_FILE) if Path(path).is_dir() else Path(path)
    try:
        text = file.read_bytes().removeprefix(BOM_UTF8)
        if (
            not text.startswith(_BEGINNING)
            and (schema := msgspec.json.decode(text, type=_Schema).schema) != SCHEMA
        ):
            raise InputError(f"{file} has schema {schema}, from a later labelgauge. Upgrade to open it.")
        stored = msgspec.json.decode(text, type=_Stored)
    except OSError as error:
        raise InputError(
            f"{file}: {error.strerror}. Save a result with 'labelgauge check ... -o DIR'."
        ) from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"{file} is not a result saved by 'labelgauge check ... -o DIR': {error}.") from None
    columns = dict.fromkeys([*SUMMARY_COLUMNS, *(stored.summary[0] if stored.summary else ())])
    summary = {name: [row.get(name) for row in stored.summary] for name in columns}
    makers = {"summary": partial(_table, summary)}
    makers |= {
        name: partial(_decode_table, raw, f"{file}, table {name}") for name, raw in stored.tables.items()
    }
    return Measurement(stored.overview, stored.options, Tables(makers), stored.warnings)


def _decode_table(raw: msgspec.Raw, place: str) -> Table:
    """Column by column, so that the millions of equal texts in a long table are never all alive."""
    try:
        columns = msgspec.json.decode(raw, type=dict[str, msgspec.Raw])
        return Table({name: _decode_column(name, each) for name, each in columns.items()})
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"{place} is damaged: {error}. Save the result again.") from None


def _decode_column(name: str, raw: msgspec.Raw) -> Array:
    column = _table({name: msgspec.json.decode(raw, type=list[_Cell])})[name]
    if column.dtype != object:
        return column
    begins = starts_run(column)
    shared: Array = column[begins][np.cumsum(begins) - 1]
    return shared


def _table(lists: dict[str, list[Any]]) -> Table:
    """JSON cannot say that a column of nulls is one of numbers."""
    numbers = {
        name: [float("nan")] * len(own)
        for name, own in lists.items()
        if name in _NUMBERS and own and all(value is None for value in own)
    }
    return Table({**lists, **numbers})


_NUMBERS = frozenset(
    {"value", "low", "high", "image_mean", "qualified_rate", "error", "trials", "shift", "iou", "dice"}
)
