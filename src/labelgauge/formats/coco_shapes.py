"""A COCO annotation, and its outline where it is more than an upright box."""

import math
import re

import numpy as np
from msgspec import Raw, Struct, msgpack

from labelgauge.arrays import Floats
from labelgauge.errors import InputError
from labelgauge.formats.contract import Page, Shape
from labelgauge.formats.limits import check_pixels
from labelgauge.geometry.parts import Keypoints, Part, Polygon, Rectangle, Runs, TurnedBox, corners, turn
from labelgauge.geometry.rle import parse_lengths

Id = int | str
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]*)?")


class Bbox(Struct, array_like=True, forbid_unknown_fields=True, frozen=True, gc=False):
    x: float = math.nan
    y: float = math.nan
    w: float = math.nan
    h: float = math.nan


_NO_BOX = Bbox()
_PACKED_BOX = np.dtype([("tag", "u1"), ("sides", [("tag", "u1"), ("value", ">f8")], 4)])


class Rle(Struct, gc=False):
    counts: str | tuple[int, ...]
    size: tuple[int, int]


class Attributes(Struct, gc=False):
    rotation: float | str | None = 0.0

    def __post_init__(self) -> None:
        if isinstance(self.rotation, str):  # a number in quotes, or a user's own attribute
            self.rotation = float(self.rotation) if _NUMBER.fullmatch(self.rotation) else None

    def __bool__(self) -> bool:
        return bool(self.rotation)


class Annotation(Struct, gc=False):
    id: Id | None = -1
    image_id: Id | None = None
    category_id: Id | None = None
    bbox: Bbox | None = _NO_BOX
    segmentation: tuple[tuple[float, ...] | float, ...] | Rle | None = None
    keypoints: tuple[float, ...] | None = None
    attributes: Attributes | tuple[Raw, ...] | str | None = None
    segments_info: tuple[Raw, ...] | None = None
    score: float | None = None
    rater_id: Id | None = None
    rater: Id | None = None


def read_boxes(annotations: list[Annotation]) -> Floats:
    """Each bbox as left, top, right and bottom; NaN where there is none."""
    # MessagePack lays each out as four tagged doubles, far faster than Python could visit each number.
    packed = msgpack.encode([each.bbox or _NO_BOX for each in annotations])
    start = len(packed) - len(annotations) * _PACKED_BOX.itemsize
    box = np.frombuffer(packed, _PACKED_BOX, offset=start)["sides"]["value"].astype(np.float64)
    with np.errstate(all="ignore"):  # huge numbers are refused later
        box[:, 2:] += box[:, :2]
    return box


def read_outline(annotation: Annotation, page: Page, point_names: tuple[str, ...]) -> Shape | None:
    """The shape of an annotation, or None if its bbox is all there is."""
    if annotation.segments_info:
        raise InputError(
            "this is a panoptic file, whose shapes are in PNG files. Export COCO "
            "instances, or give the folder of "
            "PNG files with --mask-values instances"
        )
    segmentation = annotation.segmentation
    parts: list[Part] = (
        [_runs(segmentation, page)] if isinstance(segmentation, Rle) else _polygons(segmentation or ())
    )
    points = _keypoints(annotation.keypoints or (), point_names)
    bbox, attributes = annotation.bbox, annotation.attributes
    if not parts and bbox and not math.isnan(bbox.h):
        box = (bbox.x, bbox.y, bbox.x + bbox.w, bbox.y + bbox.h)
        Shape("", box)  # checks the coordinates
        if isinstance(attributes, Attributes) and attributes:
            centre = (bbox.x + bbox.w / 2, bbox.y + bbox.h / 2)
            parts = [TurnedBox(turn(corners(box), float(attributes.rotation or 0), about=centre))]
        elif points and bbox.w > 0 and bbox.h > 0:
            parts = [Rectangle(box)]
    return Shape.of("", *parts, *points) if parts or points else None


def _polygons(segmentation: tuple[tuple[float, ...] | float, ...]) -> list[Part]:
    rings = [ring for ring in segmentation if isinstance(ring, tuple)]
    if len(rings) < len(segmentation):
        if rings:
            raise InputError("its segmentation mixes numbers and lists")
        rings = [segmentation]  # type: ignore[list-item]
    elif len(rings) > 2 and all(len(ring) == 2 for ring in rings):
        rings = [tuple(value for point in rings for value in point)]
    if any(len(ring) % 2 for ring in rings):
        raise InputError("a polygon has an odd number of coordinates")
    return [Polygon(np.array(ring).reshape(-1, 2)) for ring in rings if len(ring) >= 6]


def _runs(rle: Rle, page: Page) -> Runs:
    height, width = rle.size
    check_pixels(rle.size)
    if page.width and page.height and (page.width, page.height) != (width, height):
        raise InputError(f"its mask is {width} × {height}, but the image is {page.width} × {page.height}")
    page.width, page.height = width, height
    lengths = (
        parse_lengths(rle.counts.encode()) if isinstance(rle.counts, str) else np.array(rle.counts, np.int64)
    )
    if (
        not len(lengths)
        or lengths.min() < 0
        or lengths.max() > width * height
        or lengths.sum() != width * height
    ):
        raise InputError(f"its run lengths do not add up to the {width} × {height} pixels of the image")
    return Runs(lengths, height)


def _keypoints(values: tuple[float, ...], names: tuple[str, ...]) -> list[Part]:
    if not values:
        return []
    if len(values) % 3:
        raise InputError("its keypoints are not triples of x, y and visibility")
    triples = np.array(values).reshape(-1, 3)
    placed = np.flatnonzero(triples[:, 2] > 0).tolist()
    own = tuple(names[n] if len(names) == len(triples) else str(n + 1) for n in placed)
    return [Keypoints(triples[placed, :2], own)] if placed else []
