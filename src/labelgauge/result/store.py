"""results.json: a measurement, whole, in a form that every later version opens."""

import os
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from labelgauge.errors import InputError
from labelgauge.result.figures import SUMMARY_COLUMNS
from labelgauge.result.measurement import Measurement, Overview, Tables
from labelgauge.table import Table
from labelgauge.version import __version__

SCHEMA = 1
RESULTS_FILE = "results.json"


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


def encode(measurement: Measurement, conclusions: dict[str, Any]) -> bytes:
    """`conclusions` are for other programs. Loading draws them again from the tables."""
    tables = {
        name: msgspec.Raw(msgspec.json.encode(measurement.tables[name].to_lists()))
        for name in measurement.tables
        if name != "summary"
    }
    return msgspec.json.encode({**headline(measurement), **conclusions, "tables": tables}) + b"\n"


def load_measurement(path: str | os.PathLike[str]) -> Measurement:
    """Read a results.json, or the one in a folder."""
    file = Path(path, RESULTS_FILE) if Path(path).is_dir() else Path(path)
    try:
        text = file.read_text("utf-8-sig")
        if (schema := msgspec.json.decode(text, type=_Schema).schema) != SCHEMA:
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
    try:
        return _table(msgspec.json.decode(raw, type=dict[str, list[Any]]))
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{place} is damaged: {error}. Save the result again.") from None


def _table(lists: dict[str, list[Any]]) -> Table:
    """JSON cannot say that a column of nulls is one of numbers."""
    numbers = {
        name: [float("nan")] * len(own)
        for name, own in lists.items()
        if name in _NUMBERS and set(own) == {None}
    }
    return Table({**lists, **numbers})


_NUMBERS = frozenset(
    {"value", "low", "high", "image_mean", "qualified_rate", "error", "trials", "shift", "iou", "dice"}
)
