"""Random masks and shapes, and the plain full-frame way to paint them."""

import numpy as np
from PIL import Image, ImageDraw
from pycocotools import mask as coco
from scipy import ndimage

from labelgauge.geometry.bitmap import Bitmap
from labelgauge.geometry.parts import (
    Ellipse,
    Keypoints,
    Line,
    Pixels,
    Polygon,
    Rectangle,
    Runs,
    TurnedBox,
    corners,
    turn,
)

SHAPES = [(1, 1), (1, 70), (40, 1), (23, 63), (17, 64), (31, 65), (50, 200), (5, 9, 130), (12, 14, 20)]


def random_mask(rng, shape):
    """Noise or blobs, sparse or dense, often in one corner only."""
    field = ndimage.uniform_filter(rng.random(shape), rng.choice([1, 3, 9]))
    mask = field >= np.quantile(field, rng.choice([0, 0.1, 0.5, 0.9, 0.99]))
    if rng.random() < 0.5:
        for axis, n in enumerate(shape):
            np.moveaxis(mask, axis, 0)[: rng.integers(n)] = False
    return mask


def packed(mask):
    bitmap = Bitmap.pack(mask)
    return bitmap.trim() or bitmap


def runs_of(mask):
    flat = np.concatenate([[False], mask.T.ravel()])
    return Runs(np.diff(np.flatnonzero(flat[1:] != flat[:-1]), prepend=0, append=mask.size), len(mask))


def random_part(
    rng, shape, kinds=(Polygon, Polygon, Rectangle, TurnedBox, Ellipse, Line, Keypoints, Pixels, Runs)
):
    """Inside the grid, on its border or beyond it. Polygons may cross themselves."""
    kind = kinds[rng.integers(len(kinds))]
    centre = rng.uniform(-0.1, 1.1, 2) * shape[::-1]
    points = centre + rng.normal(0, rng.choice([1, 8, 40]), (rng.integers(3, 9), 2))
    points = points.round(rng.choice([0, 1, 6]))
    box = (*points.min(axis=0).tolist(), *points.max(axis=0).tolist())
    return {
        Polygon: lambda: Polygon(points),
        Rectangle: lambda: Rectangle(box),
        TurnedBox: lambda: TurnedBox(turn(corners(box), rng.uniform(0, 90), about=tuple(centre))),
        Ellipse: lambda: Ellipse(tuple(points[0]), tuple(rng.uniform(1, 30, 2)), rng.choice([0, 30])),
        Line: lambda: Line(points[: rng.integers(2, 5)]),
        Keypoints: lambda: Keypoints(points[:2], ("", "")),
        Pixels: lambda: Pixels(packed(random_mask(rng, shape))),
        Runs: lambda: runs_of(random_mask(rng, shape)),
    }[kind]()


def decoded(encoded):
    """The mask of a pycocotools RLE, read pixel by pixel with a plain loop over its string."""
    lengths, value, shift = [], 0, 0
    for code in np.frombuffer(encoded["counts"], np.uint8).tolist():
        value, shift = value | ((code - 48) & 31) << shift, shift + 5
        if not (code - 48) & 32:
            value -= bool((code - 48) & 16) << shift
            lengths.append(value + (lengths[-2] if len(lengths) > 2 else 0))
            value = shift = 0
    return expanded(lengths, encoded["size"])


def expanded(lengths, shape):
    return np.repeat(np.arange(len(lengths)) % 2 == 1, lengths).reshape(shape[::-1]).T


def full_frame(part, shape, rule):
    if isinstance(part, Pixels):
        return part.bitmap.to_array(shape)
    if isinstance(part, Runs):
        return expanded(part.lengths, shape)
    if rule == "coco" and not isinstance(part, Line | Keypoints):
        points = corners(part.box) if isinstance(part, Rectangle) else part.points
        return decoded(coco.frPyObjects([points.ravel().tolist()], *shape)[0])
    image = Image.new("L", shape[::-1])
    draw = ImageDraw.Draw(image)
    match part:
        case Rectangle():
            draw.rectangle(part.box, fill=1, outline=1)
        case Ellipse(centre=(x, y), radii=(rx, ry), degrees=0):
            draw.ellipse((x - rx, y - ry, x + rx, y + ry), fill=1, outline=1)
        case Keypoints():
            for x, y in part.points:
                draw.ellipse((x - 5, y - 5, x + 5, y + 5), fill=1, outline=1)
        case Line():
            draw.line(list(map(tuple, part.points.tolist())), fill=1, width=10, joint="curve")
        case _:
            draw.polygon(part.points.ravel().tolist(), fill=1, outline=1)
    return np.asarray(image) > 0
