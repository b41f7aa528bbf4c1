"""How long each image is likely to take."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from labelgauge.arrays import Floats
from labelgauge.study import Study


class Cost(NamedTuple):
    """Rough guesses, which only decide how the work is shared out."""

    seconds: Floats
    """For each image."""
    gil_share: float
    doing: str


BATCH_SECONDS = 0.1


def total(costs: Sequence[Cost]) -> Cost:
    """Of doing several things to each batch."""
    amounts = [float(each.seconds.sum()) for each in costs]
    gil_share = float(np.average([each.gil_share for each in costs], weights=amounts))
    return Cost(
        np.sum([each.seconds for each in costs], axis=0), gil_share, costs[amounts.index(max(amounts))].doing
    )


def object_cost(study: Study) -> Cost:
    outlined = study.shapes.any_outline
    shapes = np.bincount(study.shapes.image, minlength=len(study.images))
    # Any two shapes of an image may overlap, so crowded images go into small batches to bound the memory.
    crowding = np.minimum(shapes**2 * 2e-8, BATCH_SECONDS)
    return Cost(
        5e-6 + shapes * (4e-5 if outlined else 2e-6) + crowding, 0.8 if outlined else 0.05, "Matching objects"
    )


def pixel_cost(study: Study) -> Cost:
    shapes, masks = (
        np.bincount(rows.image, minlength=len(study.images)) for rows in (study.shapes, study.coverage)
    )
    if not study.has_masks:
        return Cost(5e-4 + shapes * 1.5e-4, 1.0, "Comparing pixels")
    pixels = study.sizes.prod(axis=1)
    pixels = np.where(pixels > 0, pixels, pixels.max() or _pixels_of_a_mask(study))
    handling, decoding = 4e-4 + masks * 2e-4 + shapes * 1.5e-4, masks * pixels * 4e-9
    in_files = all(study.coverage.file.tolist())  # arrays would have to be copied to a process
    return Cost(
        handling + decoding,
        in_files * float(handling.sum() / (handling + decoding).sum()),
        "Comparing pixels",
    )


def _pixels_of_a_mask(study: Study) -> int:
    mask = next(filter(None, study.coverage.mask))
    return math.prod(mask.load().shape)
