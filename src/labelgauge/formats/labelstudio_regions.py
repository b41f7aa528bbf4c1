"""The shapes and answers in the results of one Label Studio annotation."""

from collections import defaultdict

import numpy as np

from labelgauge.errors import InputError
from labelgauge.formats.contract import FOREGROUND_NAME, Labels, Page, Shape
from labelgauge.formats.drawn import choice, ring, turned_box
from labelgauge.formats.labelstudio_brush import read_bitmask, read_brush
from labelgauge.formats.labelstudio_records import Id, Result, Value
from labelgauge.formats.limits import check_coordinate
from labelgauge.geometry.parts import Ellipse, Keypoints, Part, Rectangle

_FINE = 10**9
"""Pixels are rounded to this part of one, since 11.999… would be cut to another pixel than 12."""


def fill_page(page: Page, results: list[Result], labels: Labels) -> None:
    """Give a page its shapes and tags. Without a size, its coordinates run from 0 to 1."""
    page.relative = not page.width
    regions, by_id, others = _regions(results)
    for result in others:
        answers = result.value.answers if result.value else []
        if answers and result.id in by_id:
            by_id[result.id].append(result)
        elif answers:
            page.tags = (page.tags or {}) | {result.from_name: choice(answers)}
        elif result.type not in ("choices", "taxonomy", "rating", "number"):
            labels.warn(
                f"Results of the type {result.type!r} cannot be compared, and were left out", page.image
            )
    if len({region[0].to_name for region in regions}) > 1:
        raise InputError("its regions lie on several images of one task. Give each image a task of its own")
    drawn = [(region[0], _label(region, labels), _part(region[0].value, page)) for region in regions]
    page.shapes = (
        _with_poses(drawn)
        if any(first.parentID for first, _, _ in drawn)
        else [_shape(*each[1:]) for each in drawn]
    )


def _regions(results: list[Result]) -> tuple[list[list[Result]], dict[Id | None, list[Result]], list[Result]]:
    """The results that make up each region, the regions by id, and the results that have no geometry."""
    regions, others = [], []
    by_id: dict[Id | None, list[Result]] = {}
    for result in results:
        if not (result.value and result.value.has_geometry):
            others.append(result)
        elif (region := by_id.get(result.id)) and _is_same_region(region[0], result):
            region.append(result)
        else:
            regions.append([result])
            by_id[result.id] = regions[-1]
    by_id.pop(None, None)
    return regions, by_id, others


def _is_same_region(first: Result, second: Result) -> bool:
    """Scripts give many regions one id, so the geometry must be the same too."""
    assert first.value
    assert second.value
    return first.from_name != second.from_name and first.value.geometry == second.value.geometry


def _label(region: list[Result], labels: Labels) -> str:
    if len(region) == 1 and (value := region[0].value) and len(classes := value.classes) == 1:
        return str(classes[0])
    values = [result.value for result in region if result.value]
    names = [str(name) for value in values for name in value.classes]
    answers = [answer for value in values for answer in value.answers]
    if names and answers:
        labels.notes.append("What raters chose about single regions is not compared, only their labels.")
    return choice(names or answers) if names or answers else FOREGROUND_NAME


def _part(value: Value | None, page: Page) -> Part:
    assert value
    across, down = (
        (_FINE / 100,) * 2 if page.relative else (page.width * _FINE / 100, page.height * _FINE / 100)
    )
    if value.rle:
        return read_brush(value.rle, page)
    if value.imageDataURL:
        return read_bitmask(value.imageDataURL, page)
    if value.points:
        points = np.array(value.points)
        check_coordinate(np.abs(points).max())
        return ring(np.rint(points * (across, down)) / _FINE)
    if value.x is None or value.y is None:
        raise InputError("a region has an x but no y")
    x, y, degrees = _pixels(value.x, across), _pixels(value.y, down), value.rotation or 0
    if value.radiusX is not None and value.radiusY is not None:
        check_coordinate(degrees)
        return Ellipse(
            (x, y), (_pixels(abs(value.radiusX), across), _pixels(abs(value.radiusY), down)), degrees
        )
    if value.width is None or value.height is None:
        return Keypoints(np.array([[x, y]]), ("",))
    box = x, y, _pixels(value.x + value.width, across), _pixels(value.y + value.height, down)
    if degrees and page.relative:
        raise InputError(
            "a turned rectangle has no original_width and original_height, which turning it needs"
        )
    return turned_box(box, degrees, about=(x, y)) if degrees else Rectangle(box)


def _pixels(percent: float, scale: float) -> float:
    check_coordinate(percent)
    return round(percent * scale) / _FINE


def _shape(label: str, part: Part) -> Shape:
    return Shape(label, part.box) if isinstance(part, Rectangle) else Shape.of(label, part)


def _with_poses(drawn: list[tuple[Result, str, Part]]) -> list[Shape]:
    """Keypoints that were dragged under another region are its pose, and their labels name them."""
    bodies = {result.id for result, _, part in drawn if not isinstance(part, Keypoints)} - {None}
    poses, rest = defaultdict(list), []
    for result, label, part in drawn:
        if isinstance(part, Keypoints) and result.parentID in bodies:
            poses[result.parentID].append((label, part.points))
        else:
            rest.append((result.id, label, part))
    shapes = []
    for id, label, part in rest:
        if pose := poses.pop(id, None):
            names, points = zip(*pose, strict=True)
            shapes.append(Shape.of(label, part, Keypoints(np.concatenate(points), names)))
        else:
            shapes.append(_shape(label, part))
    return shapes
