"""The most that is read. Each limit lies well above real work; past it comes a quick refusal."""

import math
from collections.abc import Sequence

from labelgauge.errors import InputError
from labelgauge.geometry.bitmap import MAX_PIXELS

MAX_COORDINATE = 1_000_000
MAX_OUTLINE_LENGTH = 1_000_000
"""In pixels. Painting by COCO's rule takes memory for every one of them, also outside the image."""
MAX_UNPACKED_BYTES = 2_000_000_000
"""Of one member of a zip archive, or one gzipped file."""


def check_pixels(shape: Sequence[int]) -> None:
    """Call this before making an array of a size that a file states."""
    size = " × ".join(map(str, shape[::-1]))
    if min(shape) < 1:
        raise InputError(f"a mask of {size} has no pixels")
    if math.prod(shape) > MAX_PIXELS:
        raise InputError(f"a mask of {size} is over the limit of {MAX_PIXELS:,} pixels. Cut it into tiles")


def check_coordinate(value: float) -> None:
    if not abs(value) <= MAX_COORDINATE:
        raise InputError(f"the coordinate {value:g} is not a number within ±{MAX_COORDINATE:,}")


def check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(f"it unpacks to over the limit of {MAX_UNPACKED_BYTES:,} bytes. Unpack it yourself")
