"""From shapes to pixels, by LabelMe's rule or by COCO's."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

import numpy as np

from labelgauge.arrays import Ints
from labelgauge.geometry.bitmap import BITS, Bitmap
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
from labelgauge.geometry.rle import paint_runs, parse_many
from labelgauge.geometry.spans import Spans

RasterRule = Literal["labelme", "coco"]
"""LabelMe cuts coordinates to integers and paints the boundary too. COCO keeps a pixel by its centre."""

_Filled = Rectangle | TurnedBox | Polygon | Ellipse


def painted_parts(outline: Outline) -> Outline:
    """The parts that make a shape's pixels: points count only where there is nothing else."""
    if len(outline) == 1:
        return outline
    return tuple(part for part in outline if not isinstance(part, Keypoints)) or outline


def paint_outline(outline: Outline, shape: tuple[int, ...], rule: RasterRule) -> Bitmap:
    """The pixels of a whole shape on a grid."""
    return Bitmap.union(paint_each(painted_parts(outline), shape, rule))


def paint(part: Part, shape: tuple[int, ...], rule: RasterRule) -> Bitmap:
    """The pixels of one part on a grid. Lines and points have LabelMe's rule only."""
    return paint_each([part], shape, rule)[0]


def paint_each(parts: Sequence[Part], shape: tuple[int, ...], rule: RasterRule) -> list[Bitmap]:
    """The pixels of each of many parts on one grid."""
    filled = [n for n, part in enumerate(parts) if _has_coco_rule(part, rule)]
    done = {}
    if filled:
        spans = _fill([parts[n] for n in filled], np.tile(shape[::-1], (len(filled), 1)))
        done = dict(zip(filled, spans.bitmaps(len(filled), shape[0]), strict=True))
    return [done.get(n) or _paint_alone(part, shape) for n, part in enumerate(parts)]


def paint_spans(outlines: Sequence[Outline], grids: Ints, rule: RasterRule) -> Spans:
    """The pixels of many shapes as spans. `grids` has the width and height of each one's image."""
    parts = [(n, part) for n, outline in enumerate(outlines) for part in painted_parts(outline)]
    sizes = grids.tolist()
    filled, runs, bitmaps = [], [], []
    for n, part in parts:
        if _has_coco_rule(part, rule):
            filled.append((n, part))
        elif isinstance(part, Runs) and part.height == sizes[n][1]:
            runs.append((n, part.lengths))
        else:
            bitmaps.append((n, _paint_alone(part, tuple(sizes[n][::-1]))))
    pieces = [Spans.empty()]
    if filled:
        owners = np.array([n for n, _ in filled])
        pieces.append(_fill([part for _, part in filled], grids[owners]).given_to(owners))
    if runs:
        lengths, counts = np.concatenate([each for _, each in runs]), [len(each) for _, each in runs]
        pieces.append(Spans.of_lengths(lengths, np.array(counts)).given_to(np.array([n for n, _ in runs])))
    if bitmaps:
        owners = np.array([n for n, _ in bitmaps])
        pieces.append(Spans.of_bitmaps([each for _, each in bitmaps], grids[owners]).given_to(owners))
    return Spans.union(pieces)


def _has_coco_rule(part: Part, rule: RasterRule) -> bool:
    return rule == "coco" and isinstance(part, _Filled)


def _fill(parts: Sequence[Part], grids: Ints) -> Spans:
    """COCO's rule, with one call for all the parts that have the same size of grid."""
    from pycocotools import mask

    batches = defaultdict(list)
    for n, (part, (width, height)) in enumerate(zip(parts, grids.tolist(), strict=True)):
        assert isinstance(part, _Filled)
        points = corners(part.box) if isinstance(part, Rectangle) else part.points
        batches[height, width].append((n, points.ravel().tolist() if len(points) > 2 else [0] * 6))
    texts = [b""] * len(parts)
    for shape, batch in batches.items():
        rows, polygons = zip(*batch, strict=True)
        for n, encoded in zip(rows, mask.frPyObjects(list(polygons), *shape), strict=True):
            texts[n] = encoded["counts"]
    return Spans.of_lengths(*parse_many(texts))


def _paint_alone(part: Part, shape: tuple[int, ...]) -> Bitmap:
    if isinstance(part, Pixels):
        return part.bitmap
    return paint_runs(part) if isinstance(part, Runs) else _paint_with_pillow(part, shape)


def _paint_with_pillow(part: _Filled | Line | Keypoints, shape: tuple[int, ...]) -> Bitmap:
    from PIL import Image, ImageDraw

    (height, width), box = shape, bounds((part,))
    left, right = min(max(math.floor(box[0]) - 2, 0), width), min(max(math.ceil(box[2]) + 3, 0), width)
    top, bottom = min(max(math.floor(box[1]) - 2, 0), height), min(max(math.ceil(box[3]) + 3, 0), height)
    # The canvas starts at x = 0: Pillow's rounding depends on x, but not on y.
    canvas = Image.new("L", (right, bottom - top))
    draw = ImageDraw.ImageDraw(canvas)
    if isinstance(part, Rectangle):
        draw.rectangle((box[0], box[1] - top, box[2], box[3] - top), fill=1)
    elif isinstance(part, Ellipse) and not part.degrees:
        (x, y), (rx, ry) = part.centre, part.radii
        draw.ellipse((x - rx, y - ry - top, x + rx, y + ry - top), fill=1, outline=1)
    elif isinstance(part, Keypoints):
        for x, y in part.points.tolist():
            draw.circle((x, y - top), POINT_RADIUS, fill=1, outline=1)
    elif isinstance(part, Line):
        draw.line([(x, y - top) for x, y in part.points.tolist()], fill=1, width=LINE_WIDTH, joint="curve")
    elif len(points := part.points) > 1:
        draw.polygon((points - (0.0, top)).ravel().tolist(), fill=1)
    # Whole words are cut out, so that they pack without being moved.
    first, last = left // BITS, -(-right // BITS)
    pixels = canvas.crop((first * BITS, 0, last * BITS, bottom - top)).tobytes()
    words = np.packbits(np.frombuffer(pixels, np.uint8), bitorder="little").view("<u8")
    return Bitmap(words.reshape(bottom - top, last - first), (top, first))
