"""The XML of MIT's LabelMe web tool: one file per image, with a polygon for each object."""

import math
import re
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from labelgauge.errors import InputError
from labelgauge.formats.contract import FOREGROUND_NAME, Labels, Page, Shape
from labelgauge.formats.drawn import number, numbers, photo_name, ring, side
from labelgauge.formats.files import Content
from labelgauge.formats.times import iso_seconds
from labelgauge.geometry.parts import Keypoints, Polygon, bounds
from labelgauge.options.reading import ReadOptions

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_OWN_ELEMENTS = ("<imagesize>", "<sourceAnnotation>", "<pt>", "<segm>")
_DATE = re.compile(r"(\d\d)-(\w{3})-(\d{4}) (.+)")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def recognises(content: Content) -> bool:
    return (
        content.start == "<"
        and any(element in content.text for element in _OWN_ELEMENTS)
        and "<bndbox>" not in content.text
        and content.xml.tag == "annotation"
    )


def read(content: Content, options: ReadOptions) -> Labels:
    root, image = content.xml, content.file.image
    if root.tag != "annotation":
        raise InputError(f"its root is <{root.tag}>, and that of a LabelMe file is <annotation>")
    labels, shapes, objects = Labels(), [], root.findall("object")
    for place, element in enumerate(objects, 1):
        if (element.findtext("deleted") or "").strip() == "1":
            labels.notes.append("Objects that are marked as deleted were left out.")
            continue
        try:
            shapes.append(_shape(element, labels))
        except InputError as error:
            raise InputError(f"in object {place}, {error}") from None
    page = Page(image, shapes=shapes, spelling=photo_name(image, root.findtext("filename")))
    if (size := root.find("imagesize")) is not None:
        page.width, page.height = (side(size.findtext(name), name) for name in ("ncols", "nrows"))
    page.time = max(filter(None, map(_time, objects)), default=math.nan)
    labels.pages.append(page)
    return labels


def _shape(element: "Element", labels: Labels) -> Shape:
    label = (element.findtext("name") or "").strip() or FOREGROUND_NAME
    if (polygon := element.find("polygon")) is None:
        if (box := element.find("segm/box")) is None:
            raise InputError("<polygon> is missing")
        labels.warn("Scribbled masks are kept in other files, so only their boxes were read")
        left, top, right, bottom = (number(box.findtext(n), n) for n in ("xmin", "ymin", "xmax", "ymax"))
        return Shape(label, (left, top, right, bottom))
    texts = [point.findtext(axis) for point in polygon.findall("pt") for axis in "xy"]
    points = np.array(numbers(texts, "xy")).reshape(-1, 2)
    if len(points) == 1:
        return Shape.of(label, Keypoints(points, ("",)))
    if len(points) and (element.findtext("type") or "").strip() == "bounding_box":
        return Shape(label, bounds((Polygon(points),)))
    return Shape.of(label, ring(points))


def _time(element: "Element") -> float | None:
    """From "07-Jun-2018 18:02:05", in any locale."""
    if date := _DATE.fullmatch((element.findtext("date") or "").strip()):
        with suppress(ValueError, OverflowError):
            return iso_seconds(f"{date[3]}-{_MONTHS.index(date[2]) + 1:02}-{date[1]}T{date[4]}")
    return None
