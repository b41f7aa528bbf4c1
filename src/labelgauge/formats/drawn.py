"""What several readers make in the same way: numbers, sizes, turned boxes, patches of pixels and answers."""

from collections.abc import Iterable, Sequence
from itertools import cycle
from typing import Any

import numpy as np

from labelgauge.arrays import Bools, Floats
from labelgauge.errors import InputError
from labelgauge.formats.contract import Page
from labelgauge.formats.limits import MAX_COORDINATE, check_coordinate
from labelgauge.geometry.bitmap import Bitmap
from labelgauge.geometry.parts import Box, Line, Pixels, Polygon, Rectangle, TurnedBox, bounds, corners, turn

NO_CHOICE = "(none)"


def number(text: str | None, name: str) -> float:
    """A coordinate in an XML file, whose writer may have used a decimal comma."""
    if not text:
        raise InputError(f"{name} is missing")
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        raise InputError(f"{name} is {text!r}, not a number") from None
    check_coordinate(value)
    return value


def numbers(texts: Sequence[Any], names: Sequence[str]) -> list[float]:
    """Many coordinates, whose names go round in turn. Only if one is odd are they looked at one by one."""
    try:
        if sum(map(abs, values := list(map(float, texts)))) <= MAX_COORDINATE:
            return values
    except (TypeError, ValueError):
        pass
    return list(map(number, texts, cycle(names)))


def side(text: str | None, name: str) -> int:
    """An image's width or height, or 0 if it is not given."""
    return max(int(number(text, name)), 0) if text and text.strip() else 0


def turned_box(
    box: Box, degrees: float, *, about: tuple[float, float] | None = None
) -> Rectangle | TurnedBox:
    """A box turned clockwise, about its centre by default. Quarter turns leave it upright."""
    for value in (*box, degrees):
        check_coordinate(value)
    if not degrees:
        return Rectangle(box)
    centre = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    turned = TurnedBox(turn(corners(box), degrees, about=about or centre))
    return turned if degrees % 90 else Rectangle(bounds((turned,)))


def ring(points: Floats) -> Polygon | Line:
    """A polygon, unless it was left with too few points to be one."""
    if not len(points):
        raise InputError("it has no points")
    return Polygon(points) if len(points) != 2 else Line(points)


def patch(mask: Bools, left: int, top: int, page: Page) -> Pixels:
    """The part of a small mask that lies on the image."""
    right = max(page.width - left, 0) if page.width else None
    bottom = max(page.height - top, 0) if page.height else None
    mask = mask[max(-top, 0) : bottom, max(-left, 0) : right]
    bitmap = Bitmap.pack(mask, (max(top, 0), max(left, 0))).trim() if mask.size else None
    return Pixels(bitmap or Bitmap(np.zeros((0, 0), np.uint64), (0, 0)))


def choice(names: Iterable[str]) -> str:
    """Any number of ticked names as one answer."""
    return " + ".join(sorted(set(names))) or NO_CHOICE


def photo_name(image: str, stated: str | None) -> str:
    """The photo of a file per image. Only the extension of the name in the file is trusted: it goes stale."""
    stem, dot, extension = (stated or "").strip().rpartition(".")
    return f"{image}.{extension}" if stem and dot and extension.isalnum() and len(extension) < 5 else ""
