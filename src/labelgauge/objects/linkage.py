"""The one matcher: average-linkage clustering, in which no cluster takes two shapes of one labelling."""

from typing import NamedTuple

import numpy as np

from labelgauge.arrays import Bools, Floats, Ints, group, sums
from labelgauge.objects.overlaps import Pairs
from labelgauge.result.figures import TOLERANCE

# Overlaps become whole numbers, so that their sums are exact and ties stay ties in any order of adding.
_STEPS = 2.0**36


class Merges(NamedTuple):
    """For each shape, the earlier one whose cluster its own joined, and at what mean overlap."""

    into: Ints
    overlap: Floats

    def units(self, threshold: float) -> Ints:
        """Each shape's unit, named by its first shape, at the linked threshold or any higher one."""
        unit = np.where(self.overlap >= threshold - TOLERANCE, self.into, np.arange(len(self.into)))
        while ((onward := unit[unit]) != unit).any():
            unit = onward
        return unit


def link(pairs: Pairs, seat: Ints, threshold: float) -> Merges:
    """Merge the closest two clusters while their mean overlap reaches the threshold; on a tie, the first.

    Shapes with the same `seat` never meet. Each pass merges every two clusters that are each other's closest,
    which ends as merging one pair at a time would, since no merge makes a cluster closer to a third.
    """
    count = len(seat)
    into, height, size = np.arange(count), np.full(count, -1.0), np.ones(count)
    seats = [
        np.where(seat >> 6 == word, 1 << (seat & 63), 0) for word in range(seat.max(initial=0) // 64 + 1)
    ]
    a, b, total = pairs.first, pairs.second, np.rint(pairs.overlap * _STEPS)
    mean = total / _STEPS
    while len(close := np.flatnonzero(mean >= threshold - TOLERANCE)):
        near = Pairs(a, b, mean).take(close)
        mutual, has_partner = _closest_to_each_other(near, count)
        kept, gone, overlap = near.take(mutual)
        into[gone], height[gone] = kept, overlap
        size[kept] += size[gone]
        for word in seats:
            word[kept] |= word[gone]

        possible = has_partner[a] & has_partner[b]
        a, b = into[a], into[b]
        for word in seats:
            possible &= word[a] & word[b] == 0
        a, b, total = Pairs(np.minimum(a, b), np.maximum(a, b), total).take(np.flatnonzero(possible))
        index, member = group(a, b - a)
        a, b, total = a[member], b[member], sums(index, total, len(member))
        mean = total / (size[a] * size[b] * _STEPS)
    return Merges(into, height)


def _closest_to_each_other(near: Pairs, count: int) -> tuple[Ints, Bools]:
    """The pairs whose clusters choose each other, and the clusters that have any choice."""
    best, partner = np.full(count, -1.0), np.full(count, count)
    sides = ((near.first, near.second), (near.second, near.first))
    for own, _ in sides:
        np.maximum.at(best, own, near.overlap)
    for own, other in sides:
        np.minimum.at(partner, own, np.where(near.overlap == best[own], other, count))
    return np.flatnonzero(
        (partner[near.first] == near.second) & (partner[near.second] == near.first)
    ), best >= 0
