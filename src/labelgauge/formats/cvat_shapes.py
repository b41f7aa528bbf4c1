"""The objects that the shape elements of one CVAT image or frame make."""

from collections import defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from msgspec.structs import replace

from labelgauge.arrays import Floats
from labelgauge.errors import InputError
from labelgauge.formats.contract import FOREGROUND_NAME, Labels, Page, Shape
from labelgauge.formats.drawn import number, numbers, patch, ring, turned_box
from labelgauge.formats.limits import check_pixels
from labelgauge.geometry.parts import REGIONS, Ellipse, Keypoints, Line, Part, Rectangle, TurnedBox

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_CORNERS = ("xtl", "ytl", "xbr", "ybr")


class Drawn(NamedTuple):
    element: "Element"
    owner: "Element"
    """Where its label and group are: the element itself, or its track."""


def read_shapes(drawn: list[Drawn], page: Page, labels: Labels) -> list[Shape]:
    """In the order of painting."""
    shapes, groups = [], defaultdict(list)
    if len({element.get("z_order", "0") for element, _ in drawn}) > 1:
        drawn = sorted(drawn, key=lambda each: number(each.element.get("z_order") or "0", "z_order"))
    for layer, (element, owner) in enumerate(drawn):
        label = owner.get("label") or FOREGROUND_NAME
        if (reader := _READERS.get(element.tag)) is None:
            labels.warn(
                f"CVAT shapes of the kind <{element.tag}> cannot be compared, and were left out", page.image
            )
            continue
        try:
            if (part := reader(element, page)) is None:
                continue
            if (group := owner.get("group_id", "0")) not in ("0", ""):
                groups[group, label].append(replace(part, layer=layer))
            elif isinstance(part, Rectangle):
                shapes.append(Shape(label, part.box, None, layer))
            else:
                shapes.append(Shape.of(label, part, layer=layer))
        except InputError as error:
            raise InputError(f"in the {element.tag} {label!r} of image {page.image!r}, {error}") from None
    for (_, label), parts in groups.items():
        shapes += [Shape.of(label, *own, layer=own[0].layer) for own in _objects(parts)]
    return shapes


def _objects(parts: list[Part]) -> list[list[Part]]:
    """A group of one label is one object: its regions, or else its box, with its points.

    Further boxes stay objects of their own, since teams also group boxes to show that they are related.
    """
    regions: list[Part] = [part for part in parts if isinstance(part, REGIONS)]
    boxes: list[Part] = [part for part in parts if isinstance(part, Rectangle | TurnedBox)]
    body, points = regions or boxes[:1], [part for part in parts if isinstance(part, Keypoints)]
    if body and len(points) == 1 and not any(points[0].names):  # a pose, whose points go by their order
        points = [replace(points[0], names=tuple(str(n + 1) for n in range(len(points[0].names))))]
    return [[*body, *points], *([box] for box in boxes[1:])]


def _box(element: "Element", page: Page) -> Part:
    left, top, right, bottom = numbers(list(map(element.get, _CORNERS)), _CORNERS)
    if degrees := element.get("rotation"):
        return turned_box((left, top, right, bottom), number(degrees, "rotation"))
    return Rectangle((left, top, right, bottom))


def _ellipse(element: "Element", page: Page) -> Part:
    x, y, rx, ry = (number(element.get(name), name) for name in ("cx", "cy", "rx", "ry"))
    return Ellipse((x, y), (abs(rx), abs(ry)), number(element.get("rotation") or "0", "rotation"))


def _points(element: "Element") -> Floats:
    text = element.get("points", "").strip("; ")
    try:
        return np.array(text.replace(";", ",").split(","), np.float64).reshape(text.count(";") + 1, 2)
    except ValueError:
        raise InputError(f"its points are not pairs of numbers, as in 1,2;3,4, but {text[:40]!r}") from None


def _loose_points(element: "Element", page: Page) -> Part:
    points = _points(element)
    return Keypoints(points, ("",) * len(points))


def _skeleton(element: "Element", page: Page) -> Part | None:
    placed = [each for each in element.findall("points") if each.get("outside") != "1"]
    placed.sort(key=lambda each: each.get("label", ""))
    if not placed:
        return None
    return Keypoints(
        np.array([_points(each)[0] for each in placed]), tuple(each.get("label", "") for each in placed)
    )


def _mask(element: "Element", page: Page) -> Part:
    left, top, width, height = (
        int(number(element.get(name), name)) for name in ("left", "top", "width", "height")
    )
    try:
        runs = np.array(element.get("rle", "").replace(",", " ").split(), np.int32)
    except (ValueError, OverflowError):
        raise InputError("its rle is not a list of run lengths") from None
    total = int(runs.sum())
    if total == (width + 1) * (height + 1):  # until March 2023, CVAT wrote both one too small
        width, height = width + 1, height + 1
    check_pixels((height, width))
    if not len(runs) or runs.min() < 0 or total > width * height:
        raise InputError(f"its run lengths add up to {total:,} and do not fit its {width} × {height} pixels")
    filled = np.arange(len(runs) + 1) % 2 == 1
    filled[-1] = False  # scripts leave out the last run of background
    return patch(filled.repeat(np.append(runs, -total % width)).reshape(-1, width), left, top, page)


_READERS: dict[str, Callable[["Element", Page], Part | None]] = {
    "box": _box,
    "polygon": lambda element, _: ring(_points(element)),
    "polyline": lambda element, _: Line(_points(element)),
    "points": _loose_points,
    "ellipse": _ellipse,
    "skeleton": _skeleton,
    "mask": _mask,
}
