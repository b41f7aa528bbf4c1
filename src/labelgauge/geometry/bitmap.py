"""Masks packed 64 pixels to a word, and cropped to where they have any."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import add

import numpy as np
from numpy.typing import NDArray

from labelgauge.arrays import Array, Bools, Ints, group, starts_run

Words = NDArray[np.uint64]
"""Pixel x of a row is bit x % 64 of word x // 64."""
Window = tuple[slice, ...]
"""A part of a packed grid: pixels on every axis but the last, which counts words."""

BITS = 64
MAX_PIXELS = 1_000_000_000
"""Of one mask or volume, or an image that shapes are painted on."""


@dataclass(frozen=True, slots=True, eq=False)
class Bitmap:
    """A set of pixels, or of voxels: the words inside one window of a grid."""

    words: Words
    origin: tuple[int, ...]

    @classmethod
    def pack(cls, mask: Array, corner: Sequence[int] | None = None) -> "Bitmap":
        """Pack the non-zero pixels of an array whose first pixel lies at `corner` of the grid."""
        *outer, left = corner or (0,) * mask.ndim
        if left % 8:
            shifted = np.zeros((*mask.shape[:-1], left % 8 + mask.shape[-1]), bool)
            shifted[..., left % 8 :] = mask
            mask = shifted
        packed = np.packbits(mask, axis=-1, bitorder="little")
        lead, length = left % BITS // 8, packed.shape[-1]
        if lead or length % 8:
            padded = np.zeros((*mask.shape[:-1], -(-(lead + length) // 8) * 8), np.uint8)
            padded[..., lead : lead + length] = packed
            packed = padded
        return cls(np.ascontiguousarray(packed).view("<u8"), (*outer, left // BITS))

    @classmethod
    def union(cls, bitmaps: Sequence["Bitmap"]) -> "Bitmap":
        """The pixels that any of one or more bitmaps has."""
        if len(bitmaps) == 1:
            return bitmaps[0]
        windows = [bitmap.window for bitmap in bitmaps]
        words = np.zeros(extent(window := hull(windows)), np.uint64)
        for bitmap, own in zip(bitmaps, windows, strict=True):
            words[inside(own, window)] |= bitmap.words
        return cls.at(window, words)

    @classmethod
    def blank(cls, shape: Sequence[int]) -> "Bitmap":
        """A whole grid with no pixel set."""
        return cls(np.zeros(extent(frame(shape)), np.uint64), (0,) * len(shape))

    @classmethod
    def full(cls, shape: Sequence[int]) -> "Bitmap":
        everything = cls.blank(shape)
        everything.words[:] = on_grid(frame(shape), shape)
        return everything

    @classmethod
    def at(cls, window: Window, words: Words) -> "Bitmap":
        return cls(words, tuple(span.start for span in window))

    @property
    def window(self) -> Window:
        return tuple(map(slice, self.origin, map(add, self.origin, self.words.shape)))

    @property
    def area(self) -> int:
        return int(np.bitwise_count(self.words).sum())

    def within(self, window: Window) -> Words:
        """A copy of the words in any window, with zeros where the bitmap does not reach."""
        words = np.zeros(extent(window), np.uint64)
        common = meet(self.window, window)
        words[inside(common, window)] = self.words[inside(common, self.window)]
        return words

    def __and__(self, other: "Bitmap") -> "Bitmap":
        common = meet(self.window, other.window)
        return Bitmap.at(common, self.words[inside(common, self.window)] & other.within(common))

    def __sub__(self, other: "Bitmap") -> "Bitmap":
        return Bitmap(self.words & ~other.within(self.window), self.origin)

    def trim(self) -> "Bitmap | None":
        """The same pixels in the smallest window, or None if there are none."""
        used, window = self.words != 0, []
        for _ in range(used.ndim):
            flat = used.reshape(-1)
            if not flat.size or not flat[first := flat.argmax()]:
                return None
            step, last = flat.size // len(used), flat.size - 1 - flat[::-1].argmax()
            window.append(slice(int(first) // step, int(last) // step + 1))
            used = used[window[-1]].any(axis=0)
        origin = tuple(start + span.start for start, span in zip(self.origin, window, strict=True))
        return Bitmap(np.ascontiguousarray(self.words[tuple(window)]), origin)

    def crop(self) -> tuple[Bools, tuple[int, ...]]:
        """The smallest array that holds the pixels, and where its first pixel lies."""
        tight = self.trim()
        if tight is None:
            return np.zeros((0,) * self.words.ndim, bool), (0,) * self.words.ndim
        mask = unpack(tight.words)
        columns = np.flatnonzero(mask.reshape(-1, mask.shape[-1]).any(axis=0))
        corner = (*tight.origin[:-1], tight.origin[-1] * BITS + int(columns[0]))
        return mask[..., columns[0] : columns[-1] + 1], corner

    def to_array(self, shape: Sequence[int]) -> Bools:
        """The whole grid, unpacked."""
        return unpack(self.within(frame(shape)))[..., : shape[-1]]


def split_values(values: Array, *, skip: int | None = 0) -> dict[int, Bitmap]:
    """A trimmed bitmap for each value in an integer array, but `skip`. The work follows its runs."""
    flat, width = values.reshape(-1), values.shape[-1]
    begins = starts_run(flat)
    begins.reshape(-1, width)[:, ::BITS] = True  # so that each run lies in one word
    starts = np.flatnonzero(begins)
    value, lengths = flat[starts], np.diff(starts, append=flat.size)
    if skip is not None:
        kept = np.flatnonzero(value != skip)
        starts, value, lengths = starts[kept], value[kept], lengths[kept]
    if not len(starts):
        return {}
    which, member = group(value.astype(np.int64))
    *outer, x = np.unravel_index(starts, values.shape)
    bits = ~np.uint64(0) >> (BITS - lengths).view(np.uint64) << (x & BITS - 1).view(np.uint64)
    place = (*outer, x >> 6)

    # The windows lie end to end in one array.
    low, high = np.full((values.ndim, len(member)), flat.size), np.zeros((values.ndim, len(member)), np.int64)
    at, size, first = np.zeros_like(starts), np.ones(len(member), np.int64), np.zeros(len(member), np.int64)
    for axis in reversed(range(values.ndim)):
        np.minimum.at(low[axis], which, place[axis])
        np.maximum.at(high[axis], which, place[axis])
        at += place[axis] * size[which]
        first, size = first + low[axis] * size, size * (high[axis] + 1 - low[axis])
    stops = np.cumsum(size)
    words = np.zeros(stops[-1], np.uint64)
    np.add.at(words, at + (stops - size - first)[which], bits)
    windows = zip(np.split(words, stops[:-1]), low.T.tolist(), (high + 1 - low).T.tolist(), strict=True)
    bitmaps = (Bitmap(own.reshape(extent), tuple(origin)) for own, origin, extent in windows)
    return dict(zip(value[member].tolist(), bitmaps, strict=True))


def stack_up(masks: Sequence[Bitmap | None], window: Window) -> Words:
    """Masks as the rows of one array."""
    stack = np.zeros((len(masks), *extent(window)), np.uint64)
    for row, mask in zip(stack, masks, strict=True):
        if mask is not None:
            row[inside(mask.window, window)] = mask.words
    return stack


def unpack(words: Words) -> Bools:
    return np.unpackbits(np.ascontiguousarray(words).view(np.uint8), axis=-1, bitorder="little").view(bool)


def set_bits(words: Words) -> Ints:
    """The place of each pixel, counting through all rows. Only the bytes that have any are unpacked."""
    octets = np.ascontiguousarray(words).reshape(-1).view(np.uint8)
    used = np.flatnonzero(octets != 0)
    bits = np.flatnonzero(np.unpackbits(octets[used], bitorder="little").view(bool))
    places: Ints = used[bits >> 3] * 8 + (bits & 7)
    return places


def popcount(words: Words) -> Ints:
    """The number of pixels along the last axis. MAX_PIXELS fits in 32 bits, which add up faster."""
    counts: Ints = np.bitwise_count(words).sum(axis=-1, dtype=np.uint32).astype(np.int64)
    return counts


def popcounts(words: Words, bounds: Ints) -> Ints:
    """The number of pixels between each bound and the next, along the last axis, which they span."""
    counts = np.zeros((*words.shape[:-1], len(bounds) - 1), np.int64)
    used = np.flatnonzero(bounds[1:] > bounds[:-1])
    counts[..., used] = np.add.reduceat(np.bitwise_count(words), bounds[used], axis=-1, dtype=np.uint32)
    return counts


def frame(shape: Sequence[int]) -> Window:
    """The window of a whole grid."""
    return tuple(slice(0, n) for n in (*shape[:-1], -(-shape[-1] // BITS)))


def extent(window: Window) -> tuple[int, ...]:
    return tuple(span.stop - span.start for span in window)


def hull(windows: Iterable[Window]) -> Window:
    """The smallest window around one or more."""
    return tuple(
        slice(min(span.start for span in spans), max(span.stop for span in spans))
        for spans in zip(*windows, strict=True)
    )


def meet(first: Window, second: Window) -> Window:
    """What two windows share, which may be nothing."""
    return tuple(
        slice(start := max(a.start, b.start), max(start, min(a.stop, b.stop)))
        for a, b in zip(first, second, strict=True)
    )


def inside(window: Window, outer: Window) -> Window:
    """A window, counted from the start of another."""
    return tuple(slice(a.start - b.start, a.stop - b.start) for a, b in zip(window, outer, strict=True))


def widen(window: Window, reach: Sequence[int], shape: Sequence[int]) -> Window:
    """A window with room for `reach` more pixels along each axis, as far as the grid goes."""
    margins = (*reach[:-1], -(-reach[-1] // BITS))
    wider = tuple(slice(span.start - n, span.stop + n) for span, n in zip(window, margins, strict=True))
    return meet(wider, frame(shape))


def on_grid(window: Window, shape: Sequence[int]) -> Words:
    """The bits of one row of a window that are pixels: the last word of a grid may have spare ones."""
    row = np.full(extent(window)[-1], ~np.uint64(0))
    if (spare := window[-1].stop * BITS - shape[-1]) > 0:
        row[-1] >>= np.uint64(spare)
    return row
