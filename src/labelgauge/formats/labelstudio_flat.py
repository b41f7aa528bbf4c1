"""Label Studio's JSON_MIN and CSV exports, which have a row for each annotation, as tasks."""

import re
from collections import Counter, defaultdict
from typing import Any

import msgspec
from msgspec import Raw

from labelgauge.errors import InputError
from labelgauge.formats.contract import Labels
from labelgauge.formats.labelstudio_records import Annotation, Result, Task, Value
from labelgauge.formats.sheet import Sheet, header_key, plain_number

_BOOKKEEPING = frozenset(
    {
        "id",
        "annotator",
        "annotation_id",
        "created_at",
        "updated_at",
        "lead_time",
        "agreement",
        "reviews",
        "history",
    }
)
_IS_JSON = re.compile(r'\[\]|\[?\s*\{\s*"|\["')
_PHOTO_KEYS = ("image", "img", "image_url", "url", "photo")
_PHOTO_ENDINGS = (".jpg", ".jpeg", ".png", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".svg")


class _Region(Value):
    original_width: float | None = None
    original_height: float | None = None


_CELL = msgspec.json.Decoder(
    list[_Region | str | float | list[Any]] | _Region | str | float | bool | None, strict=False
)
_ANY = msgspec.json.Decoder()


def photos_in(data: dict[str, Any]) -> tuple[str, list[str]]:
    """The key of a task's image or images, which each project chooses, and their names."""
    for key in (*_PHOTO_KEYS, *data):
        if (value := data.get(key)) and isinstance(value, str | list):
            names = [value] if isinstance(value, str) else value
            if all(isinstance(name, str) and (key in _PHOTO_KEYS or _is_photo(name)) for name in names):
                return key, names
    return "", []


def _is_photo(name: str) -> bool:
    return any(part.endswith(_PHOTO_ENDINGS) for part in name.lower().split("?", 1))


def tasks_of_json(rows: list[dict[str, Raw]], labels: Labels) -> list[Task]:
    """A row has its task's data first, then "id", then what the rater did."""
    tasks = []
    for row in rows:
        keys = list(row)
        start = keys.index("id") if "id" in row else 0
        data = {key: _ANY.decode(row[key]) for key in keys[:start]}
        if "annotator" in data or not photos_in(data)[0]:  # the keys were sorted, or the data had an id
            keys = list(dict.fromkeys(key for each in rows for key in each))
            return _tasks_of_columns({key: [_text(each.get(key)) for each in rows] for key in keys}, labels)
        fields = {key: _ANY.decode(row[key]) for key in row.keys() & _BOOKKEEPING}
        tasks.append(
            _task(fields, data, {key: _cell(key, row[key]) for key in keys[start:] if key not in fields})
        )
    return tasks


def _text(raw: Raw | None) -> str:
    """A value as the CSV export has it."""
    value = None if raw is None else _ANY.decode(raw)
    return "" if value is None else value if isinstance(value, str) else msgspec.json.encode(value).decode()


def tasks_of_sheet(sheet: Sheet, labels: Labels) -> list[Task]:
    known = {header_key(key): key for key in (*_BOOKKEEPING, *_PHOTO_KEYS)}
    keys = [known.get(header_key(header), header) for header in sheet.headers]
    return _tasks_of_columns(dict(zip(keys, sheet.columns, strict=True)), labels)


def _tasks_of_columns(columns: dict[str, list[str]], labels: Labels) -> list[Task]:
    """Out of order, a column of plain text is surely a choice only if raters differ in it."""
    photo = photos_in({key: next(filter(None, cells), "") for key, cells in columns.items()})[0]
    others = [key for key in columns if key not in _BOOKKEEPING and key != photo and any(columns[key])]
    controls = [key for key in others if any(map(_IS_JSON.match, columns[key]))]
    for key in [key for key in others if key not in controls]:
        ids = columns.get("id") or columns.get(photo) or columns[key]
        answered = {(id, cell) for id, cell in zip(ids, columns[key], strict=True) if cell}
        if len(others) == 1 or len(answered) > len({id for id, _ in answered}):
            controls.append(key)
        else:
            labels.warn(
                "Columns that may be task data or choices were left out; export JSON to keep choices", key
            )
    if "lead_time" in columns:
        columns["lead_time"] = list(map(plain_number, columns["lead_time"]))
    tasks = []
    for cells in zip(*columns.values(), strict=True):
        row = {key: cell for key, cell in zip(columns, cells, strict=True) if cell}
        done = {key: row[key] for key in controls if key in row}
        done |= {key: _cell(key, cell) for key, cell in done.items() if _IS_JSON.match(cell)}
        tasks.append(_task(row, {photo: row.get(photo)}, done))
    return tasks


def _cell(key: str, text: Raw | str) -> Any:
    try:
        return _CELL.decode(text)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(
            f"a value of {key!r} is not as Label Studio writes it ({error}). A spreadsheet cuts long "
            "cells short; export the project as JSON"
        ) from None


def _task(fields: dict[str, Any], data: dict[str, Any], controls: dict[str, Any]) -> Task:
    given = {"id": fields.get("annotation_id"), "completed_by": fields.get("annotator")}
    given |= {key: fields.get(key) for key in ("created_at", "lead_time")}
    try:
        task = msgspec.convert(
            {"id": fields.get("id"), "data": data, "annotations": [given]}, Task, strict=False
        )
    except msgspec.ValidationError as error:
        raise InputError(
            f"a value in the row of task {fields.get('id')} is not what the format needs ({error})"
        ) from None
    (annotation,) = task.annotations or [Annotation()]
    annotation.result = [result for key, cell in controls.items() for result in _results(key, cell)]
    if annotation.id is None and annotation.completed_by is None:  # nobody has touched the task
        task.annotations = []
    elif sum(isinstance(cell, list) for cell in controls.values()) > 1:
        _identify(annotation.result)
    return task


def _results(control: str, cell: Any) -> list[Result]:
    if isinstance(cell, str | float | bool):
        return [Result(Value(choices=(str(cell).removesuffix(".0"),)), from_name=control)]
    return [
        Result(each, None, control, control, "", None, each.original_width, each.original_height)
        if isinstance(each, _Region)
        else Result(type=control)
        for each in (cell if isinstance(cell, list) else [cell] if cell else [])
    ]


def _identify(results: list[Result]) -> None:
    """A shape and its label may be in two controls. Their id is lost, but their geometry is the same."""
    ids: defaultdict[object, int] = defaultdict(lambda: len(ids))
    seen: Counter[object] = Counter()
    for result in results:
        if result.value and result.value.has_geometry:
            geometry = result.value.geometry
            seen[result.from_name, geometry] += 1
            result.id = ids[geometry, seen[result.from_name, geometry]]
