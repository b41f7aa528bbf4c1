"""Who votes, and what becomes of a thing that they voted on."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from labelgauge.arrays import Array, Ints, group, objects
from labelgauge.objects.matching import first_rounds
from labelgauge.study import Study

TOO_FEW = "too few raters"
HALF = "tie: half of the raters"
TIED_CLASS = "tie: class"
TIED_PIXELS = "tie: pixels"
TIED_ANSWER = "tie: answer"
REASONS = (TIED_CLASS, TIED_ANSWER, HALF, TIED_PIXELS, TOO_FEW)
"""Why a thing is on the review list, in the order in which it lists them."""


def voters(study: Study) -> Study:
    """The study with each rater's first labelling of each image, and no standard. Tags stay whole."""
    coverage, shapes, width = study.coverage[first_rounds(study)], study.shapes, len(study.labellings)
    counted = np.isin(shapes.image * width + shapes.labelling, coverage.image * width + coverage.labelling)
    return replace(study, coverage=coverage, shapes=shapes if counted.all() else shapes[counted])


def plurality(thing: Ints, choice: Ints) -> tuple[Ints, Ints, Array]:
    """For each thing: its commonest choice (the lowest of several), its votes, and whether it is tied."""
    cell, member = group(thing, choice)
    votes, owner = np.bincount(cell), thing[member]
    order = np.lexsort((-votes, owner))
    best = order[np.searchsorted(owner, np.arange(thing.max(initial=-1) + 1))]
    tied = np.bincount(owner[votes == votes[best][owner]]) > 1
    return choice[member[best]], votes[best], tied


def by_thing(thing: Ints, values: Array, wanted: Iterable[int]) -> Array:
    """For some things, a tuple of the values of their rows. `thing` is sorted."""
    starts, plain = np.searchsorted(thing, np.arange(thing.max(initial=-1) + 2)).tolist(), values.tolist()
    return objects([tuple(plain[starts[n] : starts[n + 1]]) for n in wanted])
