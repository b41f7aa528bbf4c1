"""The overlapping shapes of some scenes, which every object measure starts from."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from labelgauge.arrays import Array, Bools, Floats, Ints
from labelgauge.geometry.boxes import Meeting, Sweep
from labelgauge.objects.drawn import Drawn
from labelgauge.result.figures import TOLERANCE

NEIGHBOUR_IOM = 0.5
MOST_PAIRS_HELD, PAIRS_HELD_PER_SHAPE = 1 << 20, 8


class Pairs(NamedTuple):
    """Two shapes each, and their overlap."""

    first: Ints
    second: Ints
    overlap: Floats

    @classmethod
    def concat(cls, blocks: list["Pairs"]) -> "Pairs":
        nothing = cls(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))
        return (
            blocks[0] if len(blocks) == 1 else cls(*map(np.concatenate, zip(nothing, *blocks, strict=True)))
        )

    def take(self, rows: Array) -> "Pairs":
        return Pairs(self.first[rows], self.second[rows], self.overlap[rows])

    def where(self, kept: Bools) -> "Pairs":
        return self.take(np.flatnonzero(kept))

    def blocks(self) -> Iterator["Pairs"]:
        yield self

    def among(self, kept: Bools) -> "Pairs":
        """The pairs among some shapes, which get new numbers."""
        number = np.cumsum(kept) - 1
        first, second, overlap = self.where(kept[self.first] & kept[self.second])
        return Pairs(number[first], number[second], overlap)

    def around(self, own: Bools) -> Iterator["Pairs"]:
        """Each of some shapes, first, with all of its partners. No shape's pairs span two blocks."""
        first, second, overlap = self.where(own[self.second])
        yield Pairs.concat([self.where(own[self.first]), Pairs(second, first, overlap)])


class Crowd:
    """Shapes with too many pairs to hold. It stands in for them, and measures them anew for each use."""

    def __init__(self, drawn: Drawn, shape: Ints, scene: Ints) -> None:
        self._drawn, self._shape, self._scene = drawn, shape, scene
        self._labelling = drawn.shapes.labelling[shape]
        self._sweep = Sweep(scene, drawn.bounds.take(shape, axis=0))

    def blocks(self) -> Iterator[Pairs]:
        return (self._rivals(self._measure(met)[0]) for met in self._sweep.pairs())

    def among(self, kept: Bools) -> "Pairs | Crowd":
        return find_overlaps(self._drawn, self._shape[kept], self._scene[kept])[0]

    def around(self, own: Bools) -> Iterator[Pairs]:
        party = np.where(own, np.arange(len(own)), -1)
        return (_neighbours(self._measure(met)[1]) for met in self._sweep.around(party, np.not_equal))

    def between(self, cluster: Ints, wanted: Callable[[Ints, Ints], Bools]) -> Iterator[Pairs]:
        """The `wanted` pairs. All that begin in one cluster are in one block."""
        blocks = (self._measure(met)[0] for met in self._sweep.around(cluster, wanted))
        return (pairs.where(pairs.overlap > 0) for pairs in blocks)

    def held(self) -> tuple[Pairs, Pairs] | None:
        """The pairs and the neighbours, if they are few enough after all."""
        room, pairs, neighbours = MOST_PAIRS_HELD + PAIRS_HELD_PER_SHAPE * len(self._shape), [], []
        for overlaps, ioms in map(self._measure, self._sweep.pairs()):
            if (room := room - len(overlaps.first)) < 0:
                return None
            pairs.append(self._rivals(overlaps))
            neighbours.append(_neighbours(ioms))
        return Pairs.concat(pairs), Pairs.concat(neighbours)

    def _measure(self, met: Meeting) -> tuple[Pairs, Pairs]:
        first, second, shared = met
        overlap, iom = self._drawn.between(self._shape[first], self._shape[second], shared)
        return Pairs(first, second, overlap), Pairs(first, second, iom)

    def _rivals(self, pairs: Pairs) -> Pairs:
        return pairs.where(
            (self._labelling[pairs.first] != self._labelling[pairs.second]) & (pairs.overlap > 0)
        )


def find_overlaps(drawn: Drawn, shape: Ints, scene: Ints) -> tuple[Pairs, Pairs] | tuple[Crowd, Crowd]:
    """The pairs and the neighbours among some shapes, which come sorted by their scenes.

    Pairs are of different labellings and overlap at all, by the chosen measure. Neighbours are of any
    labellings, and the smaller lies mostly in the larger.
    """
    crowd = Crowd(drawn, shape, scene)
    return crowd.held() or (crowd, crowd)


def _neighbours(ioms: Pairs) -> Pairs:
    return ioms.where(ioms.overlap >= NEIGHBOUR_IOM - TOLERANCE)
