"""From shapes to pixels, by LabelMe's rule or by COCO's."""

import math
from typing import Literal

import numpy as np

from labelgauge.geometry.bitmap import Bitmap
from labelgauge.geometry.parts import (
    LINE_WIDTH,
    POINT_RADIUS,
    Ellipse,
    Keypoints,
    Line,
    Outline,
    Part,
    Pixels,
    Polygon,
    Rectangle,
    Runs,
    TurnedBox,
    bounds,
    corners,
)
from labelgauge.geometry.rle import paint_runs, parse_lengths

RasterRule = Literal["labelme", "coco"]
"""LabelMe cuts coordinates to integers and paints the boundary too. COCO keeps a pixel by its centre."""


def painted_parts(outline: Outline) -> Outline:
    """The parts that make a shape's pixels: points count only where there is nothing else."""
    return tuple(part for part in outline if not isinstance(part, Keypoints)) or outline


def paint_outline(outline: Outline, shape: tuple[int, ...], rule: RasterRule) -> Bitmap:
    """The pixels of a whole shape on a grid."""
    return Bitmap.union([paint(part, shape, rule) for part in painted_parts(outline)])


def paint(part: Part, shape: tuple[int, ...], rule: RasterRule) -> Bitmap:
    """The pixels of one part on a grid. Lines and points have LabelMe's rule only."""
    if isinstance(part, Pixels):
        return part.bitmap
    if isinstance(part, Runs):
        return paint_runs(part)
    if rule == "labelme" or isinstance(part, Line | Keypoints):
        return _paint_with_pillow(part, shape)
    points = corners(part.box) if isinstance(part, Rectangle) else part.points
    if len(points) < 3:
        return Bitmap.pack(np.zeros((0, 0), bool))
    from pycocotools import mask

    (encoded,) = mask.frPyObjects([points.ravel().tolist()], *shape)
    return paint_runs(Runs(parse_lengths(encoded["counts"]), shape[0]))


def _paint_with_pillow(
    part: Rectangle | TurnedBox | Polygon | Line | Ellipse | Keypoints, shape: tuple[int, ...]
) -> Bitmap:
    from PIL import Image, ImageDraw

    box = bounds((part,))
    left, top = (min(max(math.floor(low) - 2, 0), n) for low, n in zip(box[:2], shape[::-1], strict=True))
    right, bottom = (
        min(max(math.ceil(high) + 3, 0), n) for high, n in zip(box[2:], shape[::-1], strict=True)
    )
    # The canvas starts at x = 0: Pillow's rounding depends on x, but not on y.
    canvas = Image.new("L", (right, bottom - top))
    draw = ImageDraw.Draw(canvas)
    if isinstance(part, Rectangle):
        draw.rectangle((box[0], box[1] - top, box[2], box[3] - top), fill=1, outline=1)
    elif isinstance(part, Ellipse) and not part.degrees:
        (x, y), (rx, ry) = part.centre, part.radii
        draw.ellipse((x - rx, y - ry - top, x + rx, y + ry - top), fill=1, outline=1)
    else:
        points = [(x, y - top) for x, y in part.points.tolist()]
        if isinstance(part, Keypoints):
            for point in points:
                draw.circle(point, POINT_RADIUS, fill=1, outline=1)
        elif isinstance(part, Line):
            draw.line(points, fill=1, width=LINE_WIDTH, joint="curve")
        elif len(points) > 1:
            draw.polygon(points, fill=1, outline=1)
    left -= left % 8
    return Bitmap.pack(np.asarray(canvas.crop((left, 0, right, bottom - top))), (top, left))
