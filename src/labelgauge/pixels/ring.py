"""The band around the outline of everything that was drawn."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from labelgauge.arrays import Array, Ints
from labelgauge.geometry.bitmap import Words
from labelgauge.geometry.morphology import dilate
from labelgauge.options.measuring import MeasureOptions
from labelgauge.table import Table

NARROW, WIDE = 3, 10
DENSE = 0.1
"""A class that fills this share of the image gets the narrow ring."""


def candidate_radii(options: MeasureOptions) -> tuple[int, ...]:
    """The radii to count under, ascending. Which one holds is known only after every image is counted."""
    return (options.ring,) if isinstance(options.ring, int) else (NARROW, WIDE)


def rings(edge: Words, reaches: Iterable[Sequence[int]]) -> Iterator[Words]:
    """The ring at each of some ascending reaches. Each grows from the one before."""
    reached = None
    for reach in reaches:
        edge, reached = dilate(edge, reach, reached=reached), reach
        yield edge


def radius_for(density: Array) -> Ints:
    return np.where(density < DENSE, WIDE, NARROW)


def class_radii(densities: Table, classes: int) -> Ints:
    """Each class's radius, from its median density where the raters drew it.

    Images with a standard count only for a class that is never compared between raters, so that adding a
    standard changes no other kappa.
    """
    seen = densities.take(densities["density"] > 0)
    among_raters = np.bincount(seen["label"][~seen["standard"]], minlength=classes) > 0
    seen = seen.take(seen["standard"] != among_raters[seen["label"]])
    ranked = np.append(seen["density"][np.lexsort((seen["density"], seen["label"]))], 0)
    sizes = np.bincount(seen["label"], minlength=classes)
    starts = np.cumsum(sizes) - sizes
    median = (ranked[starts + (sizes - 1) // 2] + ranked[starts + sizes // 2]) / 2
    return radius_for(np.where(sizes > 0, median, 0))
