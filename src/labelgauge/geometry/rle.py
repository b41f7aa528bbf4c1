"""COCO's run lengths: from its strings, and into bitmaps."""

from collections.abc import Sequence

import numpy as np

from labelgauge.arrays import Ints
from labelgauge.geometry.bitmap import Bitmap
from labelgauge.geometry.parts import Runs
from labelgauge.geometry.spans import Spans

_MORE, _SIGN, _DATA = 0x20, 0x10, 0x1F


def parse_lengths(text: bytes) -> Ints:
    """The run lengths in a compressed string. Raises ValueError if it is not one."""
    return parse_many([text])[0]


def parse_many(texts: Sequence[bytes]) -> tuple[Ints, Ints]:
    """The run lengths of one or more strings, end to end, and how many each has."""
    codes = np.frombuffer(b"".join(texts), np.uint8) - np.uint8(48)
    ends = np.cumsum([len(text) for text in texts]) - 1
    if not all(texts) or codes.max() > 63 or codes[ends].max() >= _MORE:
        raise ValueError("the text is not a COCO run-length string")
    lasts = np.flatnonzero(codes < _MORE)
    numbers = ((codes[lasts].view(np.int8) ^ _SIGN) - _SIGN).astype(np.int64)
    # Go back through the longer numbers. Before the first character lies the last, which ends a number.
    longer, back = np.flatnonzero(codes[lasts - 1] >= _MORE), 1
    while len(longer):
        numbers[longer] = numbers[longer] << 5 | codes[lasts[longer] - back] & _DATA
        back += 1
        longer = longer[codes[lasts[longer] - back] >= _MORE]
    stops = lasts.searchsorted(ends, "right")
    starts = np.concatenate([[0], stops[:-1]])
    # From the fourth on, each number is a difference from the run two places earlier.
    for start, stop in zip(starts.tolist(), stops.tolist(), strict=True):
        odd, even = numbers[start + 1 : stop : 2], numbers[start + 2 : stop : 2]
        np.add.accumulate(odd, out=odd)
        np.add.accumulate(even, out=even)
    return numbers, stops - starts


def paint_runs(runs: Runs) -> Bitmap:
    """The pixels of some runs."""
    return Spans.of_lengths(runs.lengths, np.array([len(runs.lengths)])).bitmaps(np.array([runs.height]))[0]
