"""The region that most raters drew around one object, as pixels or as polygons."""

from collections.abc import Sequence

import numpy as np

from labelgauge.arrays import Floats
from labelgauge.geometry.bitmap import Bitmap, Words, hull
from labelgauge.geometry.components import bridge, trace
from labelgauge.geometry.morphology import dilate
from labelgauge.geometry.parts import Polygon
from labelgauge.geometry.raster import paint_each

SMALL_PIXELS = 100
"""Polygons are fused on a grid with four steps to a pixel up to this size, and with two above it."""
MOST_STEPS = 2000


def fuse_pixels(bitmaps: Sequence[Bitmap]) -> Bitmap:
    """The pixels that most have. Where exactly half have them, the outline runs down the middle."""
    drawn = [tight for bitmap in bitmaps if (tight := bitmap.trim())]
    if not drawn:
        return bitmaps[0]
    window = tuple(slice(span.start - 1, span.stop + 1) for span in hull(each.window for each in drawn))
    masks = [each.within(window) for each in drawn]
    at_least = np.zeros((len(masks) // 2 + 2, *masks[0].shape), np.uint64)
    at_least[0] = ~np.uint64(0)
    for mask in masks:
        at_least[1:] |= at_least[:-1] & mask
    most = at_least[-1]
    if not most.any():
        return drawn[0]
    words = most if len(masks) % 2 else _down_the_middle(most, at_least[-2], masks[0])
    return Bitmap.at(window, words).trim() or drawn[0]


def _down_the_middle(inner: Words, outer: Words, decider: Words) -> Words:
    """Grow the inside and the outside until they meet. `decider` has the pixels that both reach at once."""
    outside, open_pixels, step = ~outer, outer & ~inner, (0,) + (1,) * inner.ndim
    while open_pixels.any():
        from_inside, from_outside = dilate(np.stack([inner, outside]), step) & open_pixels
        taken = from_inside & (decider | ~from_outside)
        inner, outside = inner | taken, outside | (from_outside & ~taken)
        open_pixels &= ~(from_inside | from_outside)
    return inner


def fuse_polygons(shapes: Sequence[Sequence[Floats]]) -> list[Floats]:
    """A ring for each part of the fused shape, with any holes bridged, from each rater's rings."""
    points = [np.concatenate(rings) for rings in shapes]
    if all(np.array_equal(each, points[0]) for each in points):
        return list(shapes[0])
    everything = np.concatenate(points)
    corner = np.floor(everything.min(axis=0))
    span = everything.max(axis=0) - corner + 1
    steps = min(4 if span.max() <= SMALL_PIXELS else 2, MOST_STEPS / span.max())
    width, height = np.ceil(span * steps).astype(int).tolist()
    polygons = [Polygon((ring - corner) * steps) for rings in shapes for ring in rings]
    painted = iter(paint_each(polygons, (height, width), "coco"))
    fused = fuse_pixels([Bitmap.union([next(painted) for _ in rings]) for rings in shapes])
    parts = []
    for rings in trace(fused) if fused.area else ():
        # Where outlines cross, they leave specks of less than a pixel.
        if kept := [_smoothed(ring) for ring in rings if _area(ring) >= steps**2]:
            parts.append(bridge(kept))
    return [(ring / steps + corner).round(2) for ring in parts] or list(shapes[0])


def _area(ring: Floats) -> float:
    """Of a traced ring, whose sides run along the axes."""
    x, y = ring.T
    return abs(float(x[:-1] @ (y[1:] - y[:-1]) + x[-1] * (y[0] - y[-1])))


def _smoothed(ring: Floats) -> Floats:
    """Without the steps of the grid."""
    import shapely

    line = shapely.simplify(shapely.linestrings(np.vstack([ring, ring[:1]])), 1.0, preserve_topology=False)
    points: Floats = shapely.get_coordinates(line)[:-1]
    return points if len(points) > 2 else ring
