"""Count a study batch by batch, wherever the workers are."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from labelgauge.api.costs import BATCH_SECONDS, Cost
from labelgauge.arrays import Ints, keep_freed_memory, starts_run
from labelgauge.result.counts import Counts, join_counts, renumber_counts
from labelgauge.study import Study
from labelgauge.workers import Workers

Counter = Callable[[Study], Counts]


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
    # Arrays would have to be copied to a process, and sending boxes takes about as long as matching them.
    is_portable = all(study.coverage.file.tolist()) if study.has_masks else study.shapes.any_outline
    counted = workers.map(
        partial(_count, counter),
        tasks,
        count=len(batches),
        doing=cost.doing,
        seconds=seconds.sum(),
        portable=is_portable,
    )
    return join_counts(list(counted))


def _count(counter: Counter, task: tuple[Study, Ints]) -> Counts:
    batch, images = task
    keep_freed_memory()
    return renumber_counts(counter(batch.with_geometry()), images)
