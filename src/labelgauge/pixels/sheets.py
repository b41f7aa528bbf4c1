"""Rings need a grid, so the windows of many layers are laid one below the other, on sheets.

A layer is one class of one scene.
"""

from collections.abc import Iterator, Sequence
from operator import add, sub
from typing import NamedTuple

import numpy as np

from labelgauge.arrays import Ints, starts_run
from labelgauge.geometry.bitmap import BITS, Bitmap, Window, Words, frame, popcounts
from labelgauge.geometry.morphology import edge, reach_of
from labelgauge.pixels.ring import rings
from labelgauge.pixels.scenes import Scene

WORDS_PER_SHEET = 1 << 17
"""Larger sheets fall out of the processor's cache, and on smaller ones threads wait for the GIL."""
NARROW = 8
"""Layers of up to so many words across share sheets. Wider ones join only those of about their width."""


class Places(NamedTuple):
    """Where on a sheet its marked words lie."""

    at: Ints
    shape: tuple[int, ...]
    corners: Ints
    """For each layer, where the sheet's first word would lie on its image."""
    words: Ints
    """How many each layer has."""

    def on_images(self) -> Ints:
        places: Ints = np.unravel_index(self.at, self.shape) + self.corners.T.repeat(self.words, axis=1)
        return places


class Sheet(NamedTuple):
    """What is kept of one: the words in which anyone marked a pixel."""

    words: Words
    rings: Words
    places: Places
    areas: Ints
    """For each layer, the pixels of its masks' union, of its edge, and of each ring."""


class Layers:
    """Each has a window with room for its ring. They are sorted by its width."""

    def __init__(self, scenes: list[Scene], radii: Sequence[int]) -> None:
        self._scenes = scenes
        scene = np.repeat(np.arange(len(scenes)), [len(each.classes) for each in scenes])
        label = np.array([label for each in scenes for label in each.classes], np.int64)
        masks = [own for each in scenes for own in each.classes.values()]

        # A ring gains nothing by reaching further than an image is long.
        longest = np.max([each.ground.shape for each in scenes], axis=0)
        self._reaches = np.minimum(
            [reach_of(each, scenes[0].ground.spacing) for each in radii], longest
        ).tolist()
        down, *between, across = self._reaches[-1]
        self._gap = max(down, 1)
        margin = np.array([self._gap, *between, -(-across // BITS)])
        low, high = _hulls(masks, len(margin))
        low, high = low - margin, high + margin
        grids = np.array([[span.stop for span in frame(each.ground.shape)] for each in scenes])
        start, stop = np.maximum(low, 0), np.minimum(high, grids[scene])
        low[:, 1:], high[:, 1:] = start[:, 1:], stop[:, 1:]  # along the first axis, margins keep layers apart

        order = np.argsort((high - low)[:, 1:].prod(axis=1), kind="stable")
        self.scene, self.label, self._masks = scene[order], label[order], [masks[n] for n in order.tolist()]
        self._low, self._size, self._start, self._stop = np.array([low, high - low, start, stop])[:, order]

    def sheets(self, *, diagonal: bool) -> Iterator[Sheet]:
        words = self._size.prod(axis=1)
        _, width = np.frexp(np.maximum(self._size[:, 1:].prod(axis=1), NARROW))
        begins = starts_run((np.cumsum(words) - words) // WORDS_PER_SHEET) | starts_run(width)
        starts = np.flatnonzero(begins).tolist()
        return (self._sheet(some, diagonal) for some in map(slice, starts or [0], [*starts[1:], None]))

    def _sheet(self, layers: slice, diagonal: bool) -> Sheet:
        size, corners = self._size[layers], self._low[layers].copy()
        tops = np.append(0, np.cumsum(size[:, 0]))
        corners[:, 0] -= tops[:-1]
        shape = (int(tops[-1]), *size[:, 1:].max(axis=0, initial=1).tolist())
        stack, judged = self._laid_out(layers, corners, shape)
        union, row_words = np.bitwise_or.reduce(stack), int(np.prod(shape[1:]))
        at = np.flatnonzero(union != 0)
        words = stack.reshape(len(stack), -1).take(at, axis=1) & judged.take(at)

        # Rows that no ring can reach are cut out.
        top, bottom = (
            at.searchsorted((np.arange(shape[0]) + n) * row_words) for n in (-self._gap, self._gap + 1)
        )
        rows = np.flatnonzero(bottom > top)
        union, bounds = union.take(rows, axis=0), rows.searchsorted(tops) * row_words
        outline = edge(union, diagonal=diagonal)
        regions = np.stack([outline, *rings(outline, self._reaches)])
        regions &= judged.take(rows, axis=0)
        regions, kept = regions.reshape(len(regions), -1), np.flatnonzero(union != 0)
        own = kept.searchsorted(bounds)
        areas = np.vstack([popcounts(union.take(kept), own), popcounts(regions, bounds)]).T
        return Sheet(words, regions[1:].take(kept, axis=1), Places(at, shape, corners, np.diff(own)), areas)

    def _laid_out(self, layers: slice, corners: Ints, shape: tuple[int, ...]) -> tuple[Words, Words]:
        """Each labelling's masks on a sheet, and the pixels that are judged."""
        stack = np.zeros((len(self._scenes[0].panel.labellings), *shape), np.uint64)
        judged, start, stop = np.zeros(shape, np.uint64), self._start[layers], self._stop[layers]
        grounds = (self._scenes[n].ground for n in self.scene[layers].tolist())
        windows = zip(grounds, _windows(start, stop), _windows(start - corners, stop - corners), strict=True)
        for ground, on_image, on_sheet in windows:
            judged[on_sheet] = ground.judged(on_image)
        for masks, corner in zip(self._masks[layers], corners.tolist(), strict=True):
            for own, mask in zip(stack, masks, strict=True):
                if mask is not None:
                    first = list(map(sub, mask.origin, corner))
                    own[tuple(map(slice, first, map(add, first, mask.words.shape)))] = mask.words
        return stack, judged


def _hulls(layers: list[list[Bitmap | None]], axes: int) -> tuple[Ints, Ints]:
    """Where the window around each layer's masks starts and stops; at zero if it has none."""
    drawn = [(n, *mask.origin, *mask.words.shape) for n, own in enumerate(layers) for mask in own if mask]
    owner, starts, sizes = np.split(
        np.array(drawn, np.int64).reshape(-1, 1 + 2 * axes), [1, 1 + axes], axis=1
    )
    high = np.zeros((len(layers), axes), np.int64)
    np.maximum.at(high, owner[:, 0], starts + sizes)
    low = high.copy()
    np.minimum.at(low, owner[:, 0], starts)
    return low, high


def _windows(starts: Ints, stops: Ints) -> Iterator[Window]:
    return (tuple(map(slice, *ends)) for ends in zip(starts.tolist(), stops.tolist(), strict=True))
