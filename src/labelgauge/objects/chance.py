"""A rater who draws at random: the floor that real agreement should be read against."""

from dataclasses import replace

import numpy as np

from labelgauge.arrays import Ints, starts_run
from labelgauge.geometry.boxes import order_by_content
from labelgauge.objects.matching import first_rounds
from labelgauge.objects.raters import pair_figures
from labelgauge.result.counts import Context, Counts
from labelgauge.result.figures import summary_table
from labelgauge.study import Coverage, Labelling, Shapes, Study
from labelgauge.table import Table

SAMPLED_SHAPES = 100_000
"""A larger study is sampled by image."""


def against_chance(study: Study, seed: int) -> tuple[Study, Ints]:
    """A study of two raters: on each image a real one, picked at random, and a random one.

    The random one draws as many boxes as the real one, of the same sizes, anywhere on the image, and gives
    them the study's classes, shuffled. Also returns which of the study's images it has.
    """
    random = np.random.default_rng(seed)
    images = np.random.default_rng(seed).permutation(len(study.images))
    shapes_before = np.cumsum(np.bincount(study.shapes.image, minlength=len(images))[images])
    images = np.sort(images[: shapes_before.searchsorted(SAMPLED_SHAPES) + 1])
    study = study.select(images).with_geometry()
    coverage = study.coverage[first_rounds(study)]
    starts = np.flatnonzero(starts_run(coverage.image))
    coverage = coverage[starts + random.integers(np.diff(starts, append=len(coverage)))]
    picked = np.full(len(study.images), -1)
    picked[coverage.image] = coverage.labelling
    real = study.shapes[(study.shapes.labelling == picked[study.shapes.image]) & (study.shapes.label >= 0)]
    real = real[order_by_content(real.image, real.box, real.label)]

    room = study.sizes.astype(np.float64)
    np.maximum.at(room, real.image, real.box[:, 2:])  # where no size is known
    size = real.box[:, 2:] - real.box[:, :2]
    corner = random.random(size.shape) * np.maximum(room[real.image] - size, 0)
    drawn = replace(real, box=np.hstack([corner, corner + size]), label=random.permutation(real.label))

    shapes = Shapes.concat(
        [replace(each, labelling=np.full(len(real), n)) for n, each in enumerate((real, drawn))]
    )
    both = Coverage.concat([replace(coverage, labelling=np.full(len(coverage), n)) for n in range(2)])
    return replace(
        study,
        labellings=(Labelling("a real rater"), Labelling("at random")),
        coverage=both[np.argsort(both.image, kind="stable")],
        shapes=replace(shapes, outline=np.full(len(shapes), None))[np.argsort(shapes.image, kind="stable")],
    ), images


def chance_table(counts: Counts, context: Context) -> Table:
    """The figures of a study from `against_chance`."""
    summary = summary_table(list(pair_figures(counts["pairs"], counts["named"], context)))
    return Table({name: summary[name] for name in ("metric", "value", "low", "high", "note")})
