"""YOLO text: one file per image, and a row for each box, polygon, turned box or pose. Also DOTA's rows."""

import re
from collections.abc import Iterator

import numpy as np

from labelgauge.arrays import Floats
from labelgauge.errors import InputError, counted
from labelgauge.formats.contract import Labels, Page, Shape
from labelgauge.formats.files import Content
from labelgauge.formats.yolo_names import Legend, read_legend
from labelgauge.geometry.parts import Box, Keypoints, Polygon, Rectangle, TurnedBox
from labelgauge.options.reading import ReadOptions

_NUMBER = r"[-+]?(?:\d[\d.,]*|\.\d+)(?:e[-+]?\d+)?"
_ROW = re.compile(rf"^[ \t]*[^\s,;]+(?:[ \t,;]+{_NUMBER}){{3}}", re.MULTILINE | re.IGNORECASE)
_REMARKS = ("#", "imagesource:", "gsd:")
_LOWEST, _HIGHEST = -1, 2
"""A shape may reach past the image, but a value beyond these is in pixels."""


def recognises(content: Content) -> bool:
    start = content.text[:1000].replace('"', "")
    return _ROW.search(start) is not None or next(_rows(content.text), None) is None


def read(content: Content, options: ReadOptions) -> Labels:
    rows, page = list(_rows(content.text)), Page(content.file.image)
    labels = Labels([page], no_file_is_empty=True)
    is_dota = (
        bool(rows)
        and len(rows[0][1]) > 8
        and rows[0][1][8].strip("0123456789.-+eE").lower() not in ("", "nan", "inf")
    )
    legend = read_legend(content.file.sidecars, options.encoding)
    only_quads = all(len(fields) in (9, 10) for _, fields in rows)
    page.shapes, page.relative = [], not is_dota
    for line, fields in rows:
        try:
            shape, score = (_dota(fields), None) if is_dota else _shape(fields, legend, only_quads)
        except InputError as error:
            raise InputError(f"in line {line}, {error}") from None
        if score is not None:
            labels.notes = [f"Shapes with a score under {options.min_score:g} are left out; see --min-score."]
        if score is None or score >= options.min_score:
            page.shapes.append(shape)
    if not is_dota:
        labels.class_ids = legend.names
        if rows and not legend.names:
            labels.notes.append("No data.yaml or classes.txt names the YOLO classes, so they go by number.")
    if legend.from_label_studio:
        labels.warn(
            "Label Studio's YOLO export keeps one annotation of each image, and loses raters and, except as "
            "YOLO OBB, rotation. Export the project as JSON instead"
        )
    return labels


def _rows(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's line and fields."""
    text = text.replace('"', "").replace(";", " ")
    if "," in text:  # a decimal comma, unless points or the lack of spaces show that it parts the fields
        text = text.replace(
            ",", " " if "." in text or ", " in text or not re.search(r"\d[ \t]+\d", text) else "."
        )
    for line, row in enumerate(text.splitlines(), 1):
        if (fields := row.split()) and not fields[0].startswith(_REMARKS):
            yield line, fields


def _numbers(fields: list[str]) -> list[float]:
    try:
        return list(map(float, fields))
    except ValueError as error:
        raise InputError(f"{str(error).partition(': ')[2][:40]} is not a number") from None


def _shape(fields: list[str], legend: Legend, only_quads: bool) -> tuple[Shape, float | None]:
    """A row's shape, and a model's confidence in it."""
    if len(fields) < 5:
        raise InputError(
            f"there are {counted(len(fields), 'value')}, but a box needs 5: class, x, y, width, height"
        )
    values, score = _numbers(fields[1:]), None
    class_id = fields[0] if fields[0] in legend.names else _class_id(fields[0], legend)
    label = legend.names.get(class_id, class_id)
    pose = _pose(values, legend) if len(values) > 5 else None
    if len(values) > 4 + pose[0] * pose[1] if pose else len(values) % 2:
        last = values.pop()
        score = None if fields[-1].isdecimal() and last != 1 else last  # a whole number is a track's id
        if score is not None and not 0 <= score <= 1:
            raise InputError(
                f"the last value is {fields[-1]}, which is neither a confidence nor a track's id"
            )
    _refuse_pixels(values[:4] if pose else values)
    if len(values) == 4:
        return Shape(label, _box(*values)), score
    if pose:
        points = _keypoints(np.array(values[4:]).reshape(pose), legend.point_names.get(class_id))
        return Shape.of(label, Rectangle(_box(*values[:4])), *points), score
    corners = np.array(values).reshape(-1, 2)
    return Shape.of(label, _quad(corners, 1e-4) if only_quads else Polygon(corners)), score


def _class_id(field: str, legend: Legend) -> str:
    """A number without its decimals; a name in its place stays."""
    if field[0] not in "0123456789-+.":
        return field
    if not ((value := _numbers([field])[0]) >= 0 and value.is_integer()):
        raise InputError(f"the class is {field}, not a whole number from 0")
    if legend.names and str(int(value)) not in legend.names:
        raise InputError(
            f"the class {int(value)} has no name in {legend.file}, which lists {len(legend.names)}. "
            "Put the right data.yaml or classes.txt beside the labels"
        )
    return str(int(value))


def _refuse_pixels(values: list[float]) -> None:
    for value in values:
        if not _LOWEST <= value <= _HIGHEST:
            raise InputError(
                f"a coordinate is {value:g}, but YOLO's run from 0 to 1. Divide pixels by the image's size"
            )


def _box(x: float, y: float, width: float, height: float) -> Box:
    return x - width / 2, y - height / 2, x + width / 2, y + height / 2


def _pose(values: list[float], legend: Legend) -> tuple[int, int] | None:
    """The number of keypoints in a row and of values for each: by kpt_shape, or else by their flags."""
    if pose := legend.poses.get(len(values)) or legend.poses.get(len(values) - 1):
        return pose
    flags = set(values[6::3])
    if len(values) % 3 == 1 and flags <= {0, 1, 2} and (2 in flags or len(values) % 2):
        return (len(values) - 4) // 3, 3
    return None


def _keypoints(table: Floats, names: object) -> list[Keypoints]:
    """A point is not placed if its flag is 0, a model doubts it, or it has no flag and lies at 0, 0."""
    placed = np.flatnonzero(table[:, 2] >= 0.5 if table.shape[1] == 3 else (table != 0).any(axis=1)).tolist()
    _refuse_pixels(table[placed, :2].ravel().tolist())
    known = names if isinstance(names, list) and len(names) == len(table) else range(1, len(table) + 1)
    return [Keypoints(table[placed, :2], tuple(str(known[n]) for n in placed))] if placed else []


def _quad(corners: Floats, slack: float) -> Polygon | TurnedBox:
    """Four corners are a box if its diagonals halve each other, which holds on any scale."""
    (ax, ay), (bx, by), (cx, cy), (dx, dy) = corners.tolist()
    return (
        TurnedBox(corners) if abs(ax + cx - bx - dx) + abs(ay + cy - by - dy) <= slack else Polygon(corners)
    )


def _dota(fields: list[str]) -> Shape:
    if len(fields) < 9:
        raise InputError(
            f"there are {counted(len(fields), 'value')}, but DOTA needs 8 coordinates and a class"
        )
    name = fields[8:-1] if len(fields) > 9 and fields[-1].isdecimal() else fields[8:]  # less "difficult"
    return Shape.of(" ".join(name), _quad(np.array(_numbers(fields[:8])).reshape(4, 2), 2))
