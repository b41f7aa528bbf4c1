"""From shapes to pixels, by LabelMe's rule or by COCO's."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, pairwise
from typing import Literal

import numpy as np

from labelgauge.arrays import Ints
from labelgauge.geometry.bitmap import BITS, Bitmap
from labelgauge.geometry.parts import (
    LINE_WIDTH,
    POINT_RADIUS,
    REGIONS,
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
    painted = _rasterise(parts, [shape] * len(parts), rule)
    runs = [part for part in painted if isinstance(part, Runs)]
    bitmaps = iter(_spans_of(runs).bitmaps(np.array([part.height for part in runs])) if runs else ())
    return [next(bitmaps) if isinstance(part, Runs) else part.bitmap for part in painted]


def paint_spans(outlines: Sequence[Outline], grids: Ints, rule: RasterRule) -> Spans:
    """The pixels of many shapes as spans. `grids` has the width and height of each one's image."""
    parts = [painted_parts(outline) for outline in outlines]
    owners = np.repeat(np.arange(len(parts)), list(map(len, parts)))
    painted = _rasterise(list(chain.from_iterable(parts)), _shapes(grids[owners]), rule)
    runs, bitmaps = {}, {}
    for n, (part, height) in enumerate(zip(painted, grids[owners, 1].tolist(), strict=True)):
        if isinstance(part, Runs) and part.height == height:
            runs[n] = part
        else:
            bitmaps[n] = paint_runs(part) if isinstance(part, Runs) else part.bitmap
    pieces = [Spans.empty()]
    if runs:
        pieces.append(_spans_of(list(runs.values())).given_to(owners[list(runs)]))
    if bitmaps:
        own = owners[list(bitmaps)]
        pieces.append(Spans.of_bitmaps(list(bitmaps.values()), grids[own]).given_to(own))
    return Spans.union(pieces)


def rasterised(outlines: Sequence[Outline | None], grids: Ints, rule: RasterRule) -> list[Outline | None]:
    """The same shapes with their regions as pixels, so that no later use has to paint them."""
    owned = [
        (n, part) for n, outline in enumerate(outlines) for part in outline or () if isinstance(part, REGIONS)
    ]
    painted = iter(_rasterise([part for _, part in owned], _shapes(grids[[n for n, _ in owned]]), rule))
    return [
        outline and tuple(next(painted) if isinstance(part, REGIONS) else part for part in outline)
        for outline in outlines
    ]


def _shapes(grids: Ints) -> list[tuple[int, ...]]:
    return list(map(tuple, grids[:, ::-1].tolist()))


def _spans_of(runs: Sequence[Runs]) -> Spans:
    lengths = [part.lengths for part in runs]
    return Spans.of_lengths(np.concatenate(lengths), np.array(list(map(len, lengths))))


def _rasterise(
    parts: Sequence[Part], shapes: Sequence[tuple[int, ...]], rule: RasterRule
) -> list[Runs | Pixels]:
    """Each part on its grid. COCO's rule takes one call for all the parts that have the same size of grid."""
    painted: dict[int, Runs | Pixels] = {}
    batches: defaultdict[tuple[int, ...], dict[int, list[float]]] = defaultdict(dict)
    for n, (part, shape) in enumerate(zip(parts, shapes, strict=True)):
        if isinstance(part, Runs | Pixels):
            painted[n] = part
        elif rule == "coco" and isinstance(part, _Filled):
            points = corners(part.box) if isinstance(part, Rectangle) else part.points
            batches[shape][n] = points.ravel().tolist() if len(points) > 2 else [0] * 6
        else:
            painted[n] = Pixels(_paint_with_pillow(part, shape), layer=part.layer)
    if batches:
        from pycocotools import mask

        encoded = (
            each for shape, batch in batches.items() for each in mask.frPyObjects([*batch.values()], *shape)
        )
        lengths, counts = parse_many([each["counts"] for each in encoded])
        ends = pairwise([0, *np.cumsum(counts).tolist()])
        for n, (start, stop) in zip(chain.from_iterable(batches.values()), ends, strict=True):
            painted[n] = Runs(lengths[start:stop], shapes[n][0], layer=parts[n].layer)
    return [painted[n] for n in range(len(parts))]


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
