"""Edges and dilation of packed masks, by shifting whole words."""

from collections.abc import Sequence

import numpy as np

from labelgauge.geometry.bitmap import BITS, Words


def edge(words: Words, *, diagonal: bool = False) -> Words:
    """The pixels that have background beside them along an axis, or also across a corner.

    All that lies outside the array is background.
    """
    inner = words
    for axis in range(words.ndim):
        source = inner if diagonal else words
        inner = inner & _shifted(source, axis, 1) & _shifted(source, axis, -1)
    return words ^ inner


def dilate(words: Words, reach: Sequence[int], *, reached: Sequence[int] | None = None) -> Words:
    """Grow a mask by a box that reaches so far along each axis.

    If it is already grown by `reached`, it goes on from there. Pixels may spill into the spare bits of a row.
    """
    for axis, goal in enumerate(reach):
        done = reached[axis] if reached else 0
        while done < goal:
            step = min(done + 1, goal - done, BITS - 1)  # a longer one would leave gaps at the border
            grown = _shifted(words, axis, step)
            grown |= _shifted(words, axis, -step)
            grown |= words
            words, done = grown, done + step
    return words


def reach_of(radius: int, spacing: Sequence[float]) -> tuple[int, ...]:
    """A radius in the finest voxels, as voxels along each axis."""
    return tuple(round(radius * min(spacing) / step) for step in spacing)


def _shifted(words: Words, axis: int, step: int) -> Words:
    """Move every pixel `step` along an axis, by less than a word."""
    ahead, behind = slice(abs(step), None), slice(None, -abs(step))
    if axis < words.ndim - 1:
        target, source = (ahead, behind) if step > 0 else (behind, ahead)
        moved = np.zeros(words.shape, np.uint64)
        moved[(slice(None),) * axis + (target,)] = words[(slice(None),) * axis + (source,)]
        return moved
    # Carry between words as if all rows were one, which NumPy does much faster than row by row.
    words = np.ascontiguousarray(words)
    if step > 0:
        moved, carry = words << np.uint64(step), words >> np.uint64(BITS - step)
        carry[..., -1] = 0
        moved.reshape(-1)[1:] |= carry.reshape(-1)[:-1]
    else:
        moved, carry = words >> np.uint64(-step), words << np.uint64(BITS + step)
        carry[..., 0] = 0
        moved.reshape(-1)[:-1] |= carry.reshape(-1)[1:]
    return moved
