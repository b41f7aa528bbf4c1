"""Pascal VOC XML: one file per image, with a box for each object."""

import math
from typing import TYPE_CHECKING

import numpy as np

from labelgauge.errors import InputError
from labelgauge.formats.contract import FOREGROUND_NAME, Labels, Page, Shape
from labelgauge.formats.drawn import number, numbers, photo_name, ring, side, turned_box
from labelgauge.formats.files import Content
from labelgauge.options.reading import ReadOptions

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_CORNERS = ("xmin", "ymin", "xmax", "ymax")
_NOTES = (
    "Pascal VOC corners were taken to count from 0, as most tools write them; see --voc-origin.",
    "Pascal VOC corners were taken to count from 1 and to include both ends; see --voc-origin.",
)


def recognises(content: Content) -> bool:
    return content.start == "<" and content.xml.tag == "annotation"


def read(content: Content, options: ReadOptions) -> Labels:
    root, image = content.xml, content.file.image
    if root.tag != "annotation":
        raise InputError(f"its root is <{root.tag}>, and that of a Pascal VOC file is <annotation>")
    origin = options.voc_origin
    if origin is None:
        origin = 1 if "<database>The VOC20" in content.text else 0  # only the original data sets say so
    shapes = []
    for place, element in enumerate(root.findall("object"), 1):
        try:
            shapes.append(_shape(element, origin))
        except InputError as error:
            raise InputError(f"in object {place}, {error}") from None
    page = Page(image, shapes=shapes, spelling=photo_name(image, root.findtext("filename")))
    if (size := root.find("size")) is not None:
        page.width, page.height = (side(size.findtext(name), name) for name in ("width", "height"))
    labels = Labels([page], notes=[_NOTES[origin]])
    if origin and any(-1 in shape.box[:2] for shape in shapes):
        labels.warn("Pascal VOC corners of 0 cannot count from 1; see --voc-origin")
    if "<name>Label Studio</name>" in content.text:
        labels.warn(
            "Label Studio's VOC export keeps one annotation of each image, and loses raters and rotation. "
            "Export the project as JSON instead"
        )
    return labels


def _shape(element: "Element", origin: int) -> Shape:
    """Only direct children count: an object's parts have names and boxes of their own."""
    label = (element.findtext("name") or "").strip() or FOREGROUND_NAME
    if (polygon := element.find("polygon")) is not None and len(polygon):
        names = [f"{axis}{n + 1}" for n in range(math.ceil(len(polygon) / 2)) for axis in "xy"]
        texts = {child.tag: child.text for child in polygon}
        points = np.array([number(texts.get(name), name) for name in names]).reshape(-1, 2)
        return Shape.of(label, ring(points - origin))
    if (turned := element.find("robndbox")) is not None:  # roLabelImg's
        x, y, w, h, angle = (number(turned.findtext(n), n) for n in ("cx", "cy", "w", "h", "angle"))
        return Shape.of(label, turned_box((x - w / 2, y - h / 2, x + w / 2, y + h / 2), math.degrees(angle)))
    if (corners := element.find("bndbox")) is None:
        raise InputError("<bndbox> is missing")
    left, top, right, bottom = numbers(list(map(corners.findtext, _CORNERS)), _CORNERS)
    box = left - origin, top - origin, right, bottom
    for attribute in element.iter("attribute"):  # as CVAT writes a turned box
        if attribute.findtext("name") == "rotation":
            return Shape.of(label, turned_box(box, number(attribute.findtext("value") or "0", "rotation")))
    return Shape(label, box)
