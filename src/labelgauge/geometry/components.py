"""The connected regions of a mask, and their outlines."""

import math
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

from labelgauge.arrays import Floats, Ints, ranges
from labelgauge.geometry.bitmap import BITS, Bitmap, Words, set_bits


@dataclass(frozen=True, eq=False)
class Regions:
    """The connected regions of a bitmap, in the order of their first pixels."""

    areas: Ints
    boxes: Ints
    """Left, top, right and bottom; in a volume, of the region's shadow along the first axis."""
    _runs: Ints
    """A row per run of pixels along x, sorted by region: its first pixel on each axis, and its length."""
    _starts: Ints

    def __len__(self) -> int:
        return len(self.areas)

    def bitmap(self, region: int) -> Bitmap:
        """The pixels of one region."""
        runs = self._runs[self._starts[region] : self._starts[region + 1]]
        corner = runs[:, :-1].min(axis=0)
        *outer, x = (runs[:, :-1] - corner).T
        marks = np.zeros([*(axis.max() + 1 for axis in outer), (x + runs[:, -1]).max() + 1], np.int8)
        marks[(*outer, x)], marks[(*outer, x + runs[:, -1])] = 1, -1
        return Bitmap.pack(marks.cumsum(axis=-1, dtype=np.int8)[..., :-1], corner.tolist())

    def shared(self, other: Bitmap) -> Ints:
        """How many of each region's pixels another bitmap has."""
        words = _with_margin(other)
        *outer, x = (self._runs[:, :-1] - _corner(other)).T
        row = np.ravel_multi_index(outer, words.shape[:-1], mode="clip") * words.shape[-1]
        before = np.cumsum(np.bitwise_count(words), dtype=np.int64)
        ends = np.minimum(np.maximum([x, x + self._runs[:, -1]], 0), words.shape[-1] * BITS - 1)
        word, bit = row + (ends >> 6), (ends & BITS - 1).view(np.uint64)
        counts = before[word] - np.bitwise_count(words.ravel()[word] >> bit)
        return np.add.reduceat(counts[1] - counts[0], self._starts[:-1])

    def holding(self, parts: "Regions") -> Ints:
        """The region in which each of some others lies. They must be of a part of the same bitmap."""
        firsts, grid = (
            parts._runs[parts._starts[:-1], :-1],
            self._runs[:, :-1].max(axis=0) + self._runs[:, -1].max(),
        )
        own, sought = (np.ravel_multi_index(tuple(each.T), grid) for each in (self._runs[:, :-1], firsts))
        order = np.argsort(own, kind="stable")
        run = order[own[order].searchsorted(sought, "right") - 1]
        region: Ints = self._starts.searchsorted(run, "right") - 1
        return region


@dataclass(frozen=True, eq=False)
class _RowRuns:
    """The runs of pixels along x, as places in a padded window whose rows follow each other."""

    start: Ints
    stop: Ints
    shape: tuple[int, ...]
    corner: Ints

    @classmethod
    def of(cls, bitmap: Bitmap) -> "_RowRuns":
        words = _with_margin(bitmap)  # which keeps rows apart
        flat = words.reshape(-1)
        changes = flat ^ (flat << np.uint64(1))
        changes[1:] ^= flat[:-1] >> np.uint64(BITS - 1)
        start, stop = set_bits(changes).reshape(-1, 2).T.copy()
        return cls(start, stop, (*words.shape[:-1], words.shape[-1] * BITS), _corner(bitmap))

    def pixels(self, places: Ints) -> Ints:
        """A row for each place, with its index on each axis of the grid."""
        return np.column_stack(np.unravel_index(places, self.shape)) + self.corner

    def region(self, *, diagonal: bool) -> Ints:
        """The number of each run's region."""
        links = []
        for step in product((-1, 0, 1), repeat=len(self.shape) - 1):
            offset = sum(n * math.prod(self.shape[axis + 1 :]) for axis, n in enumerate(step))
            if offset > 0 and (diagonal or np.count_nonzero(step) == 1):
                low, high = self.start + offset - diagonal, self.stop + offset + diagonal
                links.append(ranges(self.stop.searchsorted(low, "right"), self.start.searchsorted(high)))
        root = _roots(len(self.start), *np.hstack(links))
        numbers: Ints = np.cumsum(root == np.arange(len(root))) - 1
        return numbers[root]


def regions(bitmap: Bitmap, *, diagonal: bool = True) -> Regions:
    """Find the regions whose pixels touch along an axis, or also across a corner."""
    found = _RowRuns.of(bitmap)
    region = found.region(diagonal=diagonal)
    order = np.argsort(region, kind="stable")
    runs = np.column_stack([found.pixels(found.start[order]), (found.stop - found.start)[order]])
    starts = np.concatenate([[0], np.cumsum(np.bincount(region))])
    y, x, length = runs[:, -3:].T
    lows = [np.minimum.reduceat(each, starts[:-1]) for each in (x, y)]
    highs = [np.maximum.reduceat(each, starts[:-1]) for each in (x + length, y + 1)]
    return Regions(np.add.reduceat(length, starts[:-1]), np.column_stack(lows + highs), runs, starts)


def _with_margin(bitmap: Bitmap) -> Words:
    words = np.zeros([n + 2 for n in bitmap.words.shape], np.uint64)
    words[(slice(1, -1),) * words.ndim] = bitmap.words
    return words


def _corner(bitmap: Bitmap) -> Ints:
    """Where the first pixel of a bitmap lies, once it has a margin of one row and one word."""
    return np.array([*(n - 1 for n in bitmap.origin[:-1]), (bitmap.origin[-1] - 1) * BITS])


def _roots(count: int, first: Ints, second: Ints) -> Ints:
    """The lowest node that each one is linked to, by any path."""
    root = np.arange(count)
    while len(first):
        np.minimum.at(root, np.maximum(first, second), np.minimum(first, second))
        while not np.array_equal(higher := root[root], root):
            root = higher
        first, second = root[first], root[second]
        apart = first != second
        first, second = first[apart], second[apart]
    return root


def trace(bitmap: Bitmap) -> list[list[Floats]]:
    """A polygon for each region of a flat mask: its outer ring, then its holes, as open rows of x, y.

    Rings follow the sides of pixels, so COCO's raster rule gives the same pixels back. The work grows with
    the length of the outline, not with the area.
    """
    runs = _RowRuns.of(bitmap)
    count, width = len(runs.start), runs.shape[1]
    # A ring goes up the left side of runs and down their right. Along each line between two rows, the nth
    # side to end there leads on to the nth that begins there.
    begins = np.concatenate([runs.start + width, runs.stop])
    ends = np.concatenate([runs.start, runs.stop + width])
    following = np.empty(2 * count, np.int64)
    following[np.argsort(ends, kind="stable")] = np.argsort(begins, kind="stable")
    sides, firsts = _cycles(following.tolist(), count)
    moves = np.column_stack([ends[sides], begins[following[sides]]])
    turns = moves[:, 0] != moves[:, 1]
    points = runs.pixels(moves[turns].ravel())[:, ::-1].astype(np.float64)
    limits = np.concatenate([[0], 2 * np.cumsum(turns)])[[*firsts, len(sides)]].tolist()
    polygons: dict[int, list[Floats]] = {}
    region = runs.region(diagonal=True)[sides[firsts]].tolist()
    for number, (start, stop) in zip(region, pairwise(limits), strict=True):
        polygons.setdefault(number, []).append(points[start:stop])
    return list(polygons.values())


def _cycles(following: list[int], starts: int) -> tuple[Ints, list[int]]:
    """All nodes, cycle by cycle, and where each cycle begins. Each has a node below `starts`."""
    nodes: list[int] = []
    firsts = []
    for node in range(starts):
        if following[node] >= 0:
            firsts.append(len(nodes))
            while (after := following[node]) >= 0:
                nodes.append(node)
                following[node], node = -1, after
    return np.array(nodes, np.int64), firsts


def bridge(rings: list[Floats]) -> Floats:
    """One ring that fills, even-odd, what several do: each is joined on by a path that is walked both ways.

    Each ring hangs from the nearest point of the first, to keep the bridges short.
    """
    first, *others = rings
    if not others:
        return first
    from scipy.spatial import KDTree

    distances, nearest = KDTree(first).query(np.concatenate(others))
    stops = np.cumsum([len(ring) for ring in others]).tolist()
    loops = []
    for ring, (start, stop) in zip(others, pairwise([0, *stops]), strict=True):
        n = int(np.argmin(np.asarray(distances)[start:stop]))
        at = int(np.asarray(nearest)[start + n])
        loops.append((at, np.vstack([first[at], ring[n:], ring[: n + 1]])))
    places = np.repeat([at for at, _ in loops], [len(loop) for _, loop in loops])
    return np.insert(first, places, np.vstack([loop for _, loop in loops]), axis=0)
