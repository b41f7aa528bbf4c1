"""Many scenes at once, reduced to the words in which anyone marked a pixel.

A layer is one class of one scene. Rings need a grid, so the layers' windows are first laid one below the
other on a sheet. All that follows works on the marked words alone, however they are scattered.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import add, sub
from typing import NamedTuple

import numpy as np

from labelgauge.arrays import Ints, starts_run
from labelgauge.geometry.bitmap import BITS, Words, frame, popcounts
from labelgauge.geometry.morphology import edge, reach_of
from labelgauge.pixels.comparisons import Panel
from labelgauge.pixels.ring import rings
from labelgauge.pixels.scenes import Scene

WORDS_AT_ONCE = 1 << 17
WORDS_PER_SHEET = 1 << 15
"""So many stay in the processor's cache."""


def alike(scenes: Iterable[Scene]) -> Iterator[list[Scene]]:
    """Some scenes at a time, whose panels have the same tables and whose grids the same spacing."""
    waiting: defaultdict[object, list[Scene]] = defaultdict(list)
    words = 0
    for scene in scenes:
        waiting[scene.panel.layout, scene.ground.spacing].append(scene)
        words += sum(
            mask.words.size for masks in scene.classes.values() for mask in masks if mask is not None
        )
        if words > WORDS_AT_ONCE:
            yield from waiting.values()
            waiting, words = defaultdict(list), 0
    yield from waiting.values()


class _Sheet(NamedTuple):
    words: Words
    rings: Words
    counts: Ints
    """For each layer: its marked words, its union's pixels, its edge's, and each ring's."""
    at: Ints
    shape: tuple[int, ...]
    corners: Ints
    """For each layer, where the sheet's first word would lie on its image."""

    def places(self) -> Ints:
        places: Ints = np.unravel_index(self.at, self.shape) + self.corners.T.repeat(
            self.counts[:, 0], axis=1
        )
        return places


@dataclass(frozen=True, eq=False)
class Marks:
    scenes: list[Scene]
    scene: Ints
    label: Ints
    marked: Ints
    edge: Ints
    ring_sizes: Ints
    """For each layer. `marked` is the area of the masks' union, with the pixels that are not judged."""
    bounds: Ints
    """Each layer's first word, and the end."""
    words: Words
    """A row for each labelling, with only the pixels that are judged."""
    rings: Words
    _sheets: list[_Sheet]

    @classmethod
    def of(cls, scenes: list[Scene], radii: Sequence[int], *, diagonal: bool) -> "Marks":
        layers = _Layers(scenes, radii)
        sheets = [layers.sheet(some, diagonal=diagonal) for some in layers.per_sheet()]
        counts = np.concatenate([sheet.counts for sheet in sheets])
        return cls(
            scenes,
            layers.scene,
            layers.label,
            counts[:, 1],
            counts[:, 2],
            counts[:, 3:],
            np.append(0, np.cumsum(counts[:, 0])),
            np.concatenate([sheet.words for sheet in sheets], axis=1),
            np.concatenate([sheet.rings for sheet in sheets], axis=1),
            [sheet._replace(words=sheet.words[:0].copy(), rings=sheet.rings[:0].copy()) for sheet in sheets],
        )

    @property
    def panel(self) -> Panel:
        """Its rows and tables hold for all the scenes."""
        return self.scenes[0].panel

    @cached_property
    def layer(self) -> Ints:
        """Of each word."""
        return np.repeat(np.arange(len(self.scene)), np.diff(self.bounds))

    @cached_property
    def place(self) -> Ints:
        """Where each word lies on its image: a row for each axis."""
        return np.concatenate([sheet.places() for sheet in self._sheets], axis=1)

    @cached_property
    def by_place(self) -> tuple[Ints, Ints]:
        """The words in the order of scene, place and class; and in that order, a number for each place."""
        key = self.scene[self.layer]
        for axis in self.place:
            key = key * (axis.max(initial=0) + 1) + axis
        order = np.argsort(key * (self.label.max(initial=0) + 1) + self.label[self.layer], kind="stable")
        return order, np.cumsum(starts_run(key[order])) - 1


class _Layers:
    """Each has a window with room for its ring, and they are sorted by its width."""

    def __init__(self, scenes: list[Scene], radii: Sequence[int]) -> None:
        self._scenes, self._radii, self._spacing = scenes, radii, scenes[0].ground.spacing
        axes, found = (
            len(self._spacing),
            [(n, *each) for n, s in enumerate(scenes) for each in s.classes.items()],
        )
        drawn = [
            (n, row, mask)
            for n, (_, _, masks) in enumerate(found)
            for row, mask in enumerate(masks)
            if mask is not None
        ]
        owner = np.array([n for n, _, _ in drawn], np.int64)
        starts = np.array([mask.origin for *_, mask in drawn], np.int64).reshape(-1, axes)
        stops = starts + np.array([mask.words.shape for *_, mask in drawn], np.int64).reshape(-1, axes)
        low, high = (
            np.full((len(found), axes), np.iinfo(np.int32).max),
            np.zeros((len(found), axes), np.int64),
        )
        np.minimum.at(low, owner, starts)
        np.maximum.at(high, owner, stops)

        scene = np.array([n for n, _, _ in found], np.int64)
        grids = np.array([[span.stop for span in frame(each.ground.shape)] for each in scenes])
        *outer, across = reach_of(radii[-1], self._spacing)
        margin = np.minimum([*outer, -(-across // BITS)], grids.max(axis=0))
        self._gap = margin[0] = max(margin[0], 1)
        low, high = np.minimum(low, high) - margin, high + margin
        inside = np.maximum(low, 0), np.minimum(high, grids[scene])
        low[:, 1:], high[:, 1:] = inside[0][:, 1:], inside[1][:, 1:]  # the first axis keeps layers apart

        order = np.argsort((high - low)[:, 1:].prod(axis=1), kind="stable")
        self.scene, self.label = scene[order], np.array([label for _, label, _ in found], np.int64)[order]
        self._low, self._size = low[order], (high - low)[order]
        self._inside = inside[0][order], inside[1][order]
        self._masks = [found[n][2] for n in order.tolist()]

    def per_sheet(self) -> Iterator[slice]:
        words = self._size.prod(axis=1)
        starts = np.flatnonzero(starts_run((np.cumsum(words) - words) // WORDS_PER_SHEET)).tolist()
        return map(slice, starts or [0], [*starts[1:], None])

    def sheet(self, layers: slice, *, diagonal: bool) -> _Sheet:
        size, corners = self._size[layers], self._low[layers].copy()
        tops = np.append(0, np.cumsum(size[:, 0]))
        corners[:, 0] -= tops[:-1]
        shape = (int(tops[-1]), *size[:, 1:].max(axis=0, initial=1).tolist())
        stack, judged = self._laid_out(layers, corners, shape)
        union, row_words = np.bitwise_or.reduce(stack), int(np.prod(shape[1:]))
        at = np.flatnonzero(union != 0)
        words = stack.reshape(len(stack), -1).take(at, axis=1) & judged.take(at)

        # Rows that no ring can reach are cut out.
        used_before = at.searchsorted(
            (np.arange(shape[0]) + np.array([[-self._gap], [self._gap + 1]])) * row_words
        )
        rows = np.flatnonzero(used_before[1] > used_before[0])
        union, judged = union.take(rows, axis=0), judged.take(rows, axis=0)
        outline = edge(union, diagonal=diagonal)
        regions = np.stack([outline, *rings(outline, self._radii, self._spacing)])
        regions &= judged
        regions, bounds = regions.reshape(len(regions), -1), rows.searchsorted(tops) * row_words
        kept = np.flatnonzero(union != 0)
        own = kept.searchsorted(bounds)
        counts = np.vstack([np.diff(own), popcounts(union.take(kept), own), popcounts(regions, bounds)])
        return _Sheet(words, regions[1:].take(kept, axis=1), counts.T, at, shape, corners)

    def _laid_out(self, layers: slice, corners: Ints, shape: tuple[int, ...]) -> tuple[Words, Words]:
        """Each labelling's masks on a sheet, and the pixels that are judged."""
        stack = np.zeros((len(self._scenes[0].panel.labellings), *shape), np.uint64)
        judged, (low, high) = np.zeros(shape, np.uint64), (each[layers] for each in self._inside)
        columns = (
            each.tolist() for each in (self.scene[layers], corners, low, high, low - corners, high - corners)
        )
        for masks, scene, corner, start, stop, *on_sheet in zip(self._masks[layers], *columns, strict=True):
            judged[tuple(map(slice, *on_sheet))] = self._scenes[scene].ground.judged(
                tuple(map(slice, start, stop))
            )
            for own, mask in zip(stack, masks, strict=True):
                if mask is not None:
                    first = list(map(sub, mask.origin, corner))
                    own[tuple(map(slice, first, map(add, first, mask.words.shape)))] = mask.words
        return stack, judged
