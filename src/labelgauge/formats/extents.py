"""Shapes that would take too much time or memory to paint are refused before any is."""

import math

import numpy as np

from labelgauge.arrays import Ints
from labelgauge.errors import InputError
from labelgauge.formats.contract import Table
from labelgauge.formats.limits import MAX_OUTLINE_LENGTH
from labelgauge.formats.pages import Pages
from labelgauge.formats.shapes import place_of
from labelgauge.geometry.bitmap import MAX_PIXELS
from labelgauge.geometry.parts import REGIONS, Ellipse, Line, Outline, Polygon


def refuse_unpaintable(table: Table, rows: Ints, pages: Pages, sizes: Ints) -> None:
    rows = rows[table.outline.astype(bool)[rows]]
    box, grid = table.box[rows], sizes[pages.image[table.page[rows]]]
    # No edge is longer than this, which spares nearly every outline from being measured.
    longest_edges = (box[:, 2:] - box[:, :2]).sum(axis=1)
    for row, longest_edge in zip(rows.tolist(), longest_edges.tolist(), strict=True):
        if _is_too_long(table.outline[row], longest_edge):
            raise InputError(
                f"The outline of {place_of(table, pages, row)} is over the limit of {MAX_OUTLINE_LENGTH:,} "
                "pixels in length. Look for points that lie far outside the image."
            )
    grid = np.where(grid.all(axis=1, keepdims=True), grid, np.ceil(box[:, 2:].clip(0)).astype(np.int64))
    for n in np.flatnonzero(grid.prod(axis=1) > MAX_PIXELS).tolist():
        if any(isinstance(part, REGIONS) for part in table.outline[rows[n]]):
            raise InputError(
                f"The shape {place_of(table, pages, rows[n])} needs an image of {grid[n, 0]} × {grid[n, 1]}, "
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
