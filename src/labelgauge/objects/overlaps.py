"""The one list of overlapping shapes that every object measure starts from."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from labelgauge.arrays import Array, Floats, Ints, starts_run
from labelgauge.geometry.boxes import box_areas, order_by_content, overlapping_pairs
from labelgauge.options.measuring import MeasureOptions
from labelgauge.result.figures import TOLERANCE
from labelgauge.study import Shapes, Study

NEIGHBOUR_IOM = 0.5


class Pairs(NamedTuple):
    """Two shapes each, the first before the second."""

    first: Ints
    second: Ints
    overlap: Floats

    def take(self, rows: Array) -> "Pairs":
        return Pairs(self.first[rows], self.second[rows], self.overlap[rows])

    def among(self, shapes: Ints, count: int) -> "Pairs":
        """The pairs among some of `count` shapes, which are ascending and get new numbers."""
        if len(shapes) == count:
            return self
        number = np.full(count, -1)
        number[shapes] = np.arange(len(shapes))
        first, second = number[self.first], number[self.second]
        return Pairs(first, second, self.overlap).take(np.flatnonzero((first >= 0) & (second >= 0)))


@dataclass(frozen=True, eq=False)
class Overlaps:
    shapes: Shapes
    """The objects of a batch in the order of their content, which settles every tie."""
    coverage_row: Ints
    area: Floats
    pairs: Pairs
    """Shapes of different labellings that overlap at all, by the chosen measure."""
    neighbours: Pairs
    """Shapes of any labellings of which the smaller lies mostly in the larger, by their IoM."""


def find_overlaps(study: Study, options: MeasureOptions) -> Overlaps:
    shapes = study.shapes if (study.shapes.label >= 0).all() else study.shapes[study.shapes.label >= 0]
    bounds, area, true_shapes = shapes.box, box_areas(shapes.box), None
    if options.match == "shape" and any(shapes.outline.tolist()):
        from labelgauge.geometry.overlap import ShapeOverlaps

        true_shapes = ShapeOverlaps(shapes.outline, shapes.box, study.sizes[shapes.image], study.raster)
        bounds, area = true_shapes.bounds, true_shapes.areas
    order = order_by_content(shapes.image, shapes.box, area, shapes.label, shapes.labelling)
    shapes, area = shapes[order], area[order]
    copy = _copy_numbers(shapes, area)

    nothing = Pairs(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))
    pairs, neighbours = [nothing], [nothing]
    for first, second, shared in overlapping_pairs(
        shapes.image, shapes.box if true_shapes is None else bounds[order]
    ):
        if true_shapes is None:
            a, b = area[first], area[second]
            iou, iom = shared / (a + b - shared), shared / np.minimum(a, b)
        else:
            iou, iom = true_shapes.between(order[first], order[second])
        overlap = iou if options.overlap == "iou" else iom
        if copy.any():
            overlap = overlap * np.where(copy[first] == copy[second], 1, 1 - TOLERANCE / 10)
        apart = shapes.labelling[first] != shapes.labelling[second]
        pairs.append(Pairs(first, second, overlap).take(np.flatnonzero(apart & (overlap > 0))))
        neighbours.append(Pairs(first, second, iom).take(np.flatnonzero(iom >= NEIGHBOUR_IOM - TOLERANCE)))

    coverage, labellings = study.coverage, len(study.labellings)
    row = np.searchsorted(
        coverage.image * labellings + coverage.labelling, shapes.image * labellings + shapes.labelling
    )
    return Overlaps(shapes, row, area, _joined(pairs), _joined(neighbours))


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


def _joined(blocks: list[Pairs]) -> Pairs:
    return Pairs(*map(np.concatenate, zip(*blocks, strict=True)))
