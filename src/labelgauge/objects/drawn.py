"""The objects of a batch, and how much two of them overlap."""

import numpy as np

from labelgauge.arrays import Floats, Ints, starts_run
from labelgauge.geometry.boxes import box_areas, order_by_content
from labelgauge.options.measuring import MeasureOptions
from labelgauge.result.figures import TOLERANCE
from labelgauge.study import Shapes, Study

THRONG = 1000
"""In an image with more shapes, a tie of IoM goes to the higher IoU. Ties in a pile take a pass each."""


class Drawn:
    """What all labellings drew.

    Attributes:
        shapes: In the order of their content, which settles every tie.
        bounds: Boxes that overlap wherever their shapes do.
    """

    def __init__(self, study: Study, options: MeasureOptions) -> None:
        shapes = study.shapes if (study.shapes.label >= 0).all() else study.shapes[study.shapes.label >= 0]
        area, self._by_iou, self._true_shapes = box_areas(shapes.box), options.overlap == "iou", None
        if options.match == "shape" and shapes.any_outline:
            from labelgauge.geometry.overlap import ShapeOverlaps

            grids = study.sizes[shapes.image]
            self._true_shapes = ShapeOverlaps(shapes.outline, shapes.box, grids, study.raster)
            area = self._true_shapes.areas
        self._order = order_by_content(shapes.image, shapes.box, area, shapes.label, shapes.labelling)
        self.shapes, self.area = shapes[self._order], area[self._order]
        self.bounds = self.shapes.box if self._true_shapes is None else self._true_shapes.bounds[self._order]
        self._in_throng = (np.bincount(shapes.image) > THRONG)[self.shapes.image]
        copy = _copy_numbers(self.shapes, self.area)
        self._copy = copy if copy.any() else None

    def between(self, first: Ints, second: Ints, shared_bounds: Floats) -> tuple[Floats, Floats]:
        """The overlap of pairs of shapes by the chosen measure, and their IoM."""
        if self._true_shapes is None:
            a, b = self.area[first], self.area[second]
            iou, iom = shared_bounds / (a + b - shared_bounds), shared_bounds / np.minimum(a, b)
        else:
            earlier, later = np.minimum(first, second), np.maximum(first, second)
            iou, iom = self._true_shapes.between(self._order[earlier], self._order[later])
        overlap = iou if self._by_iou else iom * (1 - self._in_throng[first] * (1 - iou) * 0.8 * TOLERANCE)
        if self._copy is not None:
            overlap = overlap * np.where(self._copy[first] == self._copy[second], 1, 1 - TOLERANCE / 10)
        return overlap, iom


def _copy_numbers(shapes: Shapes, area: Floats) -> Ints:
    """Number each labelling's exact duplicates of a shape from 0.

    All their overlaps tie. Letting equal numbers win by a hair matches a whole pile of them in one pass.
    """
    rows = np.arange(len(shapes))
    repeats = rows[~starts_run(shapes.labelling) & ~starts_run(area)]
    for column in (shapes.image, shapes.label, *shapes.box.T):
        repeats = repeats[column[repeats] == column[repeats - 1]]
    first = rows.copy()
    first[repeats] = 0
    numbers: Ints = rows - np.maximum.accumulate(first)
    return numbers
