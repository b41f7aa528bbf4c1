"""The one matcher: average-linkage clustering, in which no cluster takes two shapes of one labelling."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from labelgauge.arrays import Bools, Floats, Ints, group, sums
from labelgauge.objects.overlaps import Crowd, Pairs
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


def link(pairs: Pairs | Crowd, seat: Ints, threshold: float) -> Merges:
    """Merge the closest two clusters while their mean overlap reaches the threshold; on a tie, the first.

    Shapes with the same `seat` never meet. Each pass merges every two clusters that are each other's closest,
    which ends as merging one pair at a time would, since no merge makes a cluster closer to a third.
    """
    clusters, shapes = _Clusters(seat, threshold), np.arange(len(seat))
    while isinstance(pairs, Crowd):  # until the clusters that can still grow have few enough pairs to hold
        cluster = clusters.of(shapes)
        blocks = pairs.between(cluster, partial(clusters.may_join, cluster))
        clusters.merge_closest(clusters.links(block, cluster) for block in blocks)
        growing = clusters.growing[clusters.of(shapes)]
        pairs, shapes = pairs.among(growing), shapes[growing]
    links = clusters.links(pairs, clusters.of(shapes))
    while clusters.merge_closest([links]):
        links = clusters.joined(links, clusters.merges.into)
    return clusters.merges


class _Clusters:
    """Each is named by its first shape. A link holds two of them, and the sum of their shapes' overlaps."""

    def __init__(self, seat: Ints, threshold: float) -> None:
        self.merges = Merges(np.arange(len(seat)), np.full(len(seat), -1.0))
        self.growing = np.ones(len(seat), bool)
        self._threshold, self._size = threshold, np.ones(len(seat))
        self._seats = [
            np.where(seat >> 6 == word, 1 << (seat & 63), 0) for word in range(seat.max(initial=0) // 64 + 1)
        ]

    def of(self, shapes: Ints) -> Ints:
        cluster: Ints = self.merges.units(self._threshold)[shapes]
        return cluster

    def may_join(self, cluster: Ints, first: Ints, second: Ints) -> Bools:
        """Which pairs of shapes are of two clusters that can merge, the earlier one first."""
        a, b = cluster[first], cluster[second]
        return (a < b) & self._fit(a, b)

    def links(self, pairs: Pairs, cluster: Ints) -> Pairs:
        links = pairs._replace(overlap=np.rint(pairs.overlap * _STEPS))
        return self.joined(links, cluster) if self._size.max(initial=1) > 1 else _renamed(links, cluster)

    def joined(self, links: Pairs, cluster: Ints) -> Pairs:
        """One link for every two clusters that can still merge."""
        a, b, total = _renamed(links, cluster)
        a, b, total = Pairs(np.minimum(a, b), np.maximum(a, b), total).where(
            self.growing[a] & self.growing[b] & self._fit(a, b)
        )
        index, member = group(a, b - a)
        return Pairs(a[member], b[member], sums(index, total, len(member)))

    def merge_closest(self, blocks: Iterable[Pairs]) -> bool:
        """Merge the clusters that choose each other. Returns whether there were any."""
        best, partner = self._choices(blocks)
        self.growing = best >= 0
        kept = np.flatnonzero(self.growing)
        kept = kept[(partner[partner[kept]] == kept) & (kept < partner[kept])]
        gone = partner[kept]
        self.merges.into[gone], self.merges.overlap[gone] = kept, best[kept]
        self._size[kept] += self._size[gone]
        for word in self._seats:
            word[kept] |= word[gone]
        return len(kept) > 0

    def _choices(self, blocks: Iterable[Pairs]) -> tuple[Floats, Ints]:
        """Each cluster's highest mean overlap that reaches the threshold, or -1, and with which."""
        count = len(self._size)
        best, partner = np.full(count, -1.0), np.full(count, count)
        for a, b, total in blocks:
            mean = total / (self._size[a] * self._size[b] * _STEPS)
            a, b, mean = Pairs(a, b, mean).where(mean >= self._threshold - TOLERANCE)
            before = best.copy()
            np.maximum.at(best, a, mean)
            np.maximum.at(best, b, mean)
            partner[best > before] = count
            for own, other in ((a, b), (b, a)):
                np.minimum.at(partner, own, np.where(mean == best[own], other, count))
        return best, partner

    def _fit(self, a: Ints, b: Ints) -> Bools:
        fit: Bools = np.logical_and.reduce([word[a] & word[b] == 0 for word in self._seats])
        return fit


def _renamed(links: Pairs, cluster: Ints) -> Pairs:
    return Pairs(cluster[links.first], cluster[links.second], links.overlap)
