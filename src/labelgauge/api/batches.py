"""Count a study batch by batch, wherever the workers are."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from labelgauge.arrays import Floats, Ints, keep_freed_memory, starts_run
from labelgauge.result.counts import Counts, join_counts, renumber_counts
from labelgauge.study import Study
from labelgauge.workers import PROCESSES_PAY_AFTER_SECONDS, Workers

Counter = Callable[[Study], Counts]


class Cost(NamedTuple):
    """Rough guesses, which only decide how the work is shared out."""

    seconds: Floats
    """For each image."""
    gil_share: float
    doing: str


BATCH_SECONDS = 0.1


def object_cost(study: Study) -> Cost:
    outlined = any(study.shapes.outline.tolist())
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


def compared_images(study: Study) -> Ints:
    """Those that two or more labellings cover."""
    return np.flatnonzero(np.bincount(study.coverage.image, minlength=len(study.images)) > 1)


def count_in_batches(counter: Counter, study: Study, images: Ints, cost: Cost, workers: Workers) -> Counts:
    """The counts of some images. `counter` sees a few at a time, as a study of their own."""
    seconds = cost.seconds[images]
    starts = np.flatnonzero(starts_run((np.cumsum(seconds) - seconds) // BATCH_SECONDS))
    batches = np.split(images, starts[1:]) if len(images) else []
    study = replace(study, photos=np.full(len(study.images), None))
    tasks = ((study.select(batch), batch) for batch in batches)
    gil_seconds = float(seconds.sum()) * cost.gil_share
    if cost.gil_share > 0.75 and gil_seconds <= PROCESSES_PAY_AFTER_SECONDS:
        workers = replace(workers, jobs=1)  # threads would only wait for each other
    counted = workers.map(
        partial(_count, counter), tasks, count=len(batches), doing=cost.doing, gil_seconds=gil_seconds
    )
    return join_counts(list(counted))


def _count(counter: Counter, task: tuple[Study, Ints]) -> Counts:
    batch, images = task
    keep_freed_memory()
    return renumber_counts(counter(batch), images)
