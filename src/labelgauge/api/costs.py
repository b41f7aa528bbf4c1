"""How long each image is likely to take."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from labelgauge.arrays import Floats
from labelgauge.study import Study


class Cost(NamedTuple):
    """Rough guesses, which decide how large the batches are and where they run, but no result."""

    seconds: Floats
    """For each image."""
    doing: str


BATCH_SECONDS = 0.1


def total(costs: Sequence[Cost]) -> Cost:
    """Of doing several things to each batch."""
    largest = max(costs, key=lambda each: float(each.seconds.sum()))
    return Cost(np.sum([each.seconds for each in costs], axis=0), largest.doing)


def object_cost(study: Study) -> Cost:
    shapes = np.bincount(study.shapes.image, minlength=len(study.images))
    # Any two shapes of an image may overlap, so crowded images go into batches whose pairs can be held.
    crowding = np.minimum(shapes**2 * 2e-8, BATCH_SECONDS)
    each = 8e-5 + study.sizes.prod(axis=1) * 1e-10 if study.shapes.any_outline else 7e-7
    return Cost(2e-6 + shapes * each + crowding, "Matching objects")


def pixel_cost(study: Study) -> Cost:
    shapes, masks = (
        np.bincount(rows.image, minlength=len(study.images)) for rows in (study.shapes, study.coverage)
    )
    seconds = 1e-4 + masks * 1e-4 + shapes * 1e-4
    if study.has_masks:
        pixels = study.sizes.prod(axis=1)
        pixels = np.where(pixels > 0, pixels, pixels.max() or _pixels_of_a_mask(study))
        decoding, counting = 2.5e-9 * any(study.coverage.file), 5e-10 * len(study.classes) ** 0.5
        seconds += masks * (1e-4 + pixels * (decoding + counting))
    return Cost(seconds, "Comparing pixels")


def _pixels_of_a_mask(study: Study) -> int:
    return math.prod(next(filter(None, study.coverage.mask)).load().shape)
