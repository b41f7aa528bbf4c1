"""Edges and dilation of packed masks, by shifting whole words."""

from collections.abc import Sequence

import numpy as np

from labelgauge.geometry.bitmap import BITS, Words

_FIRST_BIT, _LAST_BIT, _ALL_BITS = np.uint64(1), np.uint64(1 << 63), ~np.uint64(0)


def edge(words: Words, *, diagonal: bool = False) -> Words:
    """The pixels that have background beside them along an axis, or also across a corner.

    All that lies outside the array is background.
    """
    outside = ~words
    for axis in range(words.ndim):
        grown = _grown(outside if diagonal else ~words, axis, 1)
        first, last = (slice(None),) * axis + (slice(1),), (slice(None),) * axis + (slice(-1, None),)
        grown[first] |= _FIRST_BIT if axis == words.ndim - 1 else _ALL_BITS
        grown[last] |= _LAST_BIT if axis == words.ndim - 1 else _ALL_BITS
        outside |= grown
    return words & outside


def dilate(words: Words, reach: Sequence[int], *, reached: Sequence[int] | None = None) -> Words:
    """Grow a mask by a box that reaches so far along each axis.

    If it is already grown by `reached`, it goes on from there. Pixels may spill into the spare bits of a row.
    """
    for axis, goal in enumerate(reach):
        done = reached[axis] if reached else 0
        while done < goal:
            step = min(done + 1, goal - done, BITS - 1)  # a longer one would leave gaps at the border
            words, done = _grown(words, axis, step), done + step
    return words


def reach_of(radius: int, spacing: Sequence[float]) -> tuple[int, ...]:
    """A radius in the finest voxels, as voxels along each axis."""
    return tuple(round(radius * min(spacing) / step) for step in spacing)


def _grown(words: Words, axis: int, step: int) -> Words:
    """A mask together with itself moved `step` each way along an axis, by less than a word."""
    if axis < words.ndim - 1:
        ahead, behind = (slice(None),) * axis + (slice(step, None),), (slice(None),) * axis + (slice(-step),)
        grown = words.copy()
        grown[ahead] |= words[behind]
        grown[behind] |= words[ahead]
        return grown
    # Carry between words as if all rows were one, which NumPy does much faster than row by row.
    flat, width = words.reshape(-1), words.shape[-1]
    grown = flat << np.uint64(step)
    grown |= flat >> step
    grown |= flat
    if width > 1:
        rightwards, leftwards = flat[:-1] >> BITS - step, flat[1:] << BITS - step
        rightwards[width - 1 :: width] = leftwards[width - 1 :: width] = 0
        grown[1:] |= rightwards
        grown[:-1] |= leftwards
    return grown.reshape(words.shape)
