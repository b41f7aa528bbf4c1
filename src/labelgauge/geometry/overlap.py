"""How much two shapes overlap, whatever they are made of.

The first rule that fits a pair is used:

1. Both have keypoints: their similarity (see `keypoints`).
2. Either has a polygon, ellipse, line or mask: their pixels, under the study's raster rule. Two shapes that
   are too small, or too far outside the image, to have any pixel are compared by their boxes.
3. Otherwise they are boxes, upright or turned: their exact areas. Points alone count as their box.
"""

from functools import cached_property

import numpy as np

from labelgauge.arrays import Array, Bools, Floats, Ints, objects, ratio
from labelgauge.geometry.boxes import box_areas
from labelgauge.geometry.keypoints import Poses
from labelgauge.geometry.parts import Keypoints, Outline, Rectangle, TurnedBox, bounds, corners, has_region
from labelgauge.geometry.raster import RasterRule, paint_spans
from labelgauge.geometry.spans import Spans


class ShapeOverlaps:
    """The overlaps within a batch of shapes, which may come from many images.

    Args:
        outlines: Each shape's Outline, or None where its box is all there is.
        boxes: Each shape's left, top, right and bottom.
        grids: The width and height of each shape's image; zeros if unknown.

    Attributes:
        areas: The number of pixels of a polygon or a mask, and the exact area of a box.
        bounds: Boxes that overlap wherever their shapes do.
    """

    def __init__(self, outlines: Array, boxes: Floats, grids: Ints, rule: RasterRule) -> None:
        self._outlines, self._boxes, self._rule = outlines, boxes.astype(np.float64), rule
        self._has_region, self._has_points, self._has_boxes = _kinds(outlines)
        self._grids = self._with_stand_in(grids)
        self.areas = box_areas(self._boxes)
        if self._has_boxes.any():
            import shapely

            self.areas[self._has_boxes] = shapely.area(self._polygons[self._has_boxes])
            self._boxes[self._has_boxes] = [bounds(outline) for outline in outlines[self._has_boxes]]
        self._spans = self._paint(np.flatnonzero(self._has_region))
        self.areas[self._has_region] = self._spans.areas(len(boxes))[self._has_region]
        self._poses = Poses(outlines[self._has_points].tolist(), self.areas[self._has_points])

        painted = self._spans.boxes(self._grids)
        # Painting a box can carry it up to a pixel further, and one without area must still meet its copy.
        self.bounds = np.where(np.isnan(painted), self._boxes + np.array([-1, -1, 1, 1]), painted)
        near, reach = self.bounds[self._has_points], self._poses.bounds
        self.bounds[self._has_points] = np.hstack(
            [np.minimum(near, reach)[:, :2], np.maximum(near, reach)[:, 2:]]
        )

    def between(self, first: Ints, second: Ints) -> tuple[Floats, Floats]:
        """The IoU and the IoM of pairs of shapes, each pair from one image."""
        overlaps = np.zeros((2, len(first)))
        left = _box_shared(self.bounds[first], self.bounds[second]) > 0
        for fits, measure in (
            (self._has_points[first] & self._has_points[second], self._by_keypoints),
            (self._has_region[first] & self._has_region[second], self._by_pixels),
            (self._has_region[first] | self._has_region[second], self._by_painting_boxes),
            (self._has_boxes[first] | self._has_boxes[second], self._by_polygons),
            (True, self._by_boxes),
        ):
            if len(pairs := np.flatnonzero(left & fits)):
                overlaps[:, pairs], left[pairs] = measure(first[pairs], second[pairs]), False
        return overlaps[0], overlaps[1]

    def _by_keypoints(self, first: Ints, second: Ints) -> Floats:
        pose = np.cumsum(self._has_points) - 1
        return np.array(self._poses.between(pose[first], pose[second]))

    def _by_pixels(self, first: Ints, second: Ints) -> Floats:
        return self._by_spans(self._spans, self.areas, first, second)

    def _by_painting_boxes(self, first: Ints, second: Ints) -> Floats:
        return self._by_spans(*self._all_painted, first, second)

    def _by_spans(self, spans: Spans, areas: Floats, first: Ints, second: Ints) -> Floats:
        overlaps = _shares(spans.shared(first, second), areas[first], areas[second])
        tiny = areas[first] + areas[second] == 0
        overlaps[:, tiny] = self._by_boxes(first[tiny], second[tiny])
        return overlaps

    def _by_polygons(self, first: Ints, second: Ints) -> Floats:
        import shapely

        shared = shapely.area(shapely.intersection(self._polygons[first], self._polygons[second]))
        overlaps = _shares(shared, self.areas[first], self.areas[second])
        flat = self.areas[first] + self.areas[second] == 0
        overlaps[:, flat] = self._by_boxes(first[flat], second[flat])
        return overlaps

    def _by_boxes(self, first: Ints, second: Ints) -> Floats:
        one, other = self._boxes[first], self._boxes[second]
        overlaps = _shares(_box_shared(one, other), box_areas(one), box_areas(other))
        overlaps[:, (one == other).all(axis=1)] = 1
        return overlaps

    def _with_stand_in(self, grids: Ints) -> Ints:
        """Where a size is unknown, any grid that holds all those shapes gives the same pixels."""
        unknown = grids.min(axis=1) == 0
        if not unknown.any():
            return grids
        ends = [bounds(outline)[2:] for outline in self._outlines[unknown & self._has_region]]
        size = np.vstack([(0, 0), self._boxes[unknown, 2:], *ends]).max(axis=0).astype(np.int64) + 3
        return np.where(unknown[:, None], size, grids)

    def _paint(self, rows: Ints) -> Spans:
        return paint_spans(self._bodies(rows), self._grids[rows], self._rule).given_to(rows)

    def _bodies(self, rows: Ints) -> list[Outline]:
        """Some shapes without their keypoints, or else their boxes."""
        return [
            tuple(part for part in outline or () if not isinstance(part, Keypoints))
            or (Rectangle(tuple(box)),)
            for outline, box in zip(self._outlines[rows], self._boxes[rows].tolist(), strict=True)
        ]

    @cached_property
    def _all_painted(self) -> tuple[Spans, Floats]:
        spans = Spans.union([self._spans, self._paint(np.flatnonzero(~self._has_region))])
        return spans, spans.areas(len(self._boxes))

    @cached_property
    def _polygons(self) -> Array:
        import shapely

        polygons = np.asarray(shapely.box(*self._boxes.T))
        rows = np.flatnonzero(self._has_boxes)
        bodies = self._bodies(rows)
        quads = [
            _corners(part) for body in bodies for part in body if isinstance(part, Rectangle | TurnedBox)
        ]
        parts = iter(np.asarray(shapely.make_valid(shapely.polygons(np.array(quads)))))
        polygons[rows] = objects(
            [
                next(parts) if len(body) == 1 else shapely.union_all([next(parts) for _ in body])
                for body in bodies
            ]
        )
        return polygons


def _kinds(outlines: Array) -> Bools:
    """Whether each shape has a region; has keypoints; and has boxes as parts, but no region."""
    kinds = np.zeros((3, len(outlines)), bool)
    for n, outline in enumerate(outlines.tolist()):
        if outline:
            region = has_region(outline)
            pose = any(isinstance(part, Keypoints) and len(part.points) for part in outline)
            kinds[:, n] = region, pose, not region and not all(isinstance(p, Keypoints) for p in outline)
    return kinds


def _corners(part: Rectangle | TurnedBox) -> Floats:
    return corners(part.box) if isinstance(part, Rectangle) else part.points


def _box_shared(one: Floats, other: Floats) -> Floats:
    sides = (np.minimum(one[:, 2:], other[:, 2:]) - np.maximum(one[:, :2], other[:, :2])).clip(0)
    return np.asarray(sides[:, 0] * sides[:, 1])


def _shares(shared: Floats, one: Floats, other: Floats) -> Floats:
    """The shared area over the union, and over the smaller area."""
    wholes = np.array([one + other - shared, np.minimum(one, other)])
    return np.nan_to_num(ratio(shared, wholes)).clip(0, 1)
