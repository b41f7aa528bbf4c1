"""Object keypoint similarity (OKS), as COCO defines it, made symmetric.

Two points of one name, d apart, score exp(-d² / (2 s² (2 sigma)²)). Here s² is the mean of the two objects'
areas, and sigma is COCO's figure for that name, or DEFAULT_SIGMA. The scores are summed and divided by the
number of points that either rater placed, so a point that only one placed scores 0. Where both placed the
same points on objects of one area, that is COCO's OKS. Where a name repeats, each point takes its best
partner.

A lone point has no object to give it a scale. It scores 0.5 at LONE_DISTANCE pixels, where LabelMe's dots
touch.
"""

import math
from collections.abc import Sequence

import numpy as np

from labelgauge.arrays import Floats, Ints, matches, ranges, sums
from labelgauge.geometry.parts import POINT_RADIUS, Keypoints, Outline

_SIDED = {"eye": 0.025, "ear": 0.035, "shoulder": 0.079, "elbow": 0.072, "wrist": 0.062}
_SIDED |= {"hip": 0.107, "knee": 0.087, "ankle": 0.089}
COCO_SIGMAS = {"nose": 0.026} | {
    f"{side}_{name}": _SIDED[name] for name in _SIDED for side in ("left", "right")
}
DEFAULT_SIGMA = 0.07
"""About the mean of COCO's."""
LONE_DISTANCE = 2 * POINT_RADIUS

_LONE_VARIANCE = LONE_DISTANCE**2 / (2 * math.log(2))
_REACH = 3  # deviations around each point; two points that do not reach each other score under 0.0002


class Poses:
    """The keypoints of some shapes, each of which has at least one."""

    def __init__(self, outlines: Sequence[Outline], areas: Floats) -> None:
        numbers: dict[str, int] = {}
        rows = []
        for owner, (outline, area) in enumerate(zip(outlines, areas.tolist(), strict=True)):
            parts = [part for part in outline if isinstance(part, Keypoints)]
            named = [each for part in parts for each in zip(part.names, part.points.tolist(), strict=True)]
            for name, (x, y) in named:
                lone = len(parts) == len(outline) and (not name or len(named) == 1)
                sigma = COCO_SIGMAS.get(name.casefold().replace(" ", "_"), DEFAULT_SIGMA)
                variance = _LONE_VARIANCE if lone or not area else area * (2 * sigma) ** 2
                rows.append((owner, numbers.setdefault(name, len(numbers)), x, y, variance))
        table = np.array(sorted(rows)).reshape(-1, 5)
        owners, self._name = table[:, :2].astype(np.int64).T
        self._points, self._variance = table[:, 2:4], table[:, 4]
        self._names = len(numbers)
        self._key = owners * self._names + self._name
        self._starts = owners.searchsorted(np.arange(len(outlines) + 1))

    @property
    def bounds(self) -> Floats:
        """The box beyond which a shape's points score next to nothing."""
        reach, starts = _REACH * np.sqrt(self._variance)[:, None], self._starts[:-1]
        lows = np.minimum.reduceat(self._points - reach, starts)
        return np.hstack([lows, np.maximum.reduceat(self._points + reach, starts)])

    def between(self, first: Ints, second: Ints) -> tuple[Floats, Floats]:
        """Each pair's score over the points of either shape, and over those of the one that has fewer."""
        score, partnered = np.minimum(self._towards(first, second), self._towards(second, first))
        counts = np.diff(self._starts)
        either = counts[first] + counts[second] - partnered
        return score / either, score / np.minimum(counts[first], counts[second])

    def _towards(self, first: Ints, second: Ints) -> Floats:
        """The summed scores of the first shape's points, and how many of them have a partner."""
        pair, own = ranges(self._starts[first], self._starts[first + 1])
        row, other = matches(second[pair] * self._names + self._name[own], self._key)
        squared = ((self._points[own[row]] - self._points[other]) ** 2).sum(axis=1)
        best = np.full(len(own), -1.0)
        np.maximum.at(best, row, np.exp(-squared / (self._variance[own[row]] + self._variance[other])))
        return np.array([sums(pair, best.clip(0), len(first)), sums(pair, best >= 0, len(first))])
