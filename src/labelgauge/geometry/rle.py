"""COCO's run lengths: from its strings, and into bitmaps."""

import numpy as np

from labelgauge.arrays import Ints
from labelgauge.geometry.bitmap import Bitmap
from labelgauge.geometry.parts import Runs, run_bounds

_MORE, _SIGN, _DATA = 0x20, 0x10, 0x1F


def parse_lengths(text: bytes) -> Ints:
    """The run lengths in a compressed string. Raises ValueError if it is not one."""
    codes = np.frombuffer(text, np.uint8).astype(np.int64) - 48
    if not len(codes) or codes.min() < 0 or codes.max() > 63 or codes[-1] & _MORE:
        raise ValueError("the text is not a COCO run-length string")
    lasts = np.flatnonzero(codes < _MORE)
    sizes = np.diff(lasts, prepend=-1)
    firsts = lasts + 1 - sizes
    places = np.arange(len(codes)) - np.repeat(firsts, sizes)
    lengths: Ints = np.add.reduceat((codes & _DATA) << (5 * places), firsts)
    lengths -= (codes[lasts] & _SIGN > 0) << (5 * sizes)
    # From the fourth on, each number is a difference from the run two places earlier.
    lengths[1::2] = np.cumsum(lengths[1::2])
    lengths[2::2] = np.cumsum(lengths[2::2])
    return lengths


def paint_runs(runs: Runs) -> Bitmap:
    """The pixels of some runs, unpacked only inside their bounds."""
    left, top, right, bottom = run_bounds(runs)
    height, size = bottom - top, (bottom - top) * (right - left)
    x, y = np.divmod(np.cumsum(runs.lengths), runs.height)
    stops = np.clip((x - left) * height + np.clip(y - top, 0, height), 0, size)
    lengths = np.diff(stops, prepend=0, append=size)
    filled = np.zeros(len(lengths), bool)
    filled[1:-1:2] = True
    return Bitmap.pack(np.repeat(filled, lengths).reshape(right - left, height).T, (top, left))
