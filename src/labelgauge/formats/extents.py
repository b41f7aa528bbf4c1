"""Shapes that would take too much time or memory to paint are refused before any is."""

import math
from collections.abc import Callable

import numpy as np

from labelgauge.arrays import Array, Floats, Ints
from labelgauge.errors import InputError
from labelgauge.formats.limits import MAX_OUTLINE_LENGTH
from labelgauge.geometry.bitmap import MAX_PIXELS
from labelgauge.geometry.parts import Ellipse, Line, Outline, Polygon, has_region


def refuse_unpaintable(outlines: Array, box: Floats, grid: Ints, place: Callable[[int], str]) -> None:
    # No edge is longer than this, which spares nearly every outline from being measured.
    longest_edges = (box[:, 2:] - box[:, :2]).sum(axis=1)
    for n, (outline, longest_edge) in enumerate(zip(outlines, longest_edges.tolist(), strict=True)):
        if _is_too_long(outline, longest_edge):
            raise InputError(
                f"The outline of {place(n)} is over the limit of {MAX_OUTLINE_LENGTH:,} "
                "pixels in length. Look for points that lie far outside the image."
            )
    grid = np.where(grid.all(axis=1, keepdims=True), grid, np.ceil(box[:, 2:].clip(0)).astype(np.int64))
    for n in np.flatnonzero(grid.prod(axis=1) > MAX_PIXELS).tolist():
        if has_region(outlines[n]):
            raise InputError(
                f"The shape {place(n)} needs an image of {grid[n, 0]} × {grid[n, 1]}, "
                f"which is over the limit of {MAX_PIXELS:,} pixels. Cut it into tiles, or export boxes."
            )


def _is_too_long(outline: Outline, longest_edge: float) -> bool:
    for part in outline:
        if isinstance(part, Ellipse):
            length = math.tau * max(part.radii)
        elif isinstance(part, Polygon | Line) and len(part.points) * longest_edge > MAX_OUTLINE_LENGTH:
            length = np.hypot(*(part.points - np.roll(part.points, 1, axis=0)).T).sum()
        else:
            continue
        if length > MAX_OUTLINE_LENGTH:
            return True
    return False
