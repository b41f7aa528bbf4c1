"""Advice on the threshold: how well shapes overlap another rater's on the same image, and on another image.

Overlaps across images are what chance and the usual layout of a scene give. The threshold that best tells
the two apart is where their distributions lie furthest from each other, as in the Kolmogorov-Smirnov test.
"""

from dataclasses import replace

import numpy as np

from labelgauge.arrays import Ints, matches, ratio, starts_run
from labelgauge.objects.drawn import Drawn
from labelgauge.objects.matching import first_rounds, team_matching
from labelgauge.options.measuring import MeasureOptions
from labelgauge.result.counts import Counts
from labelgauge.result.figures import TOLERANCE
from labelgauge.study import Labelling, Stamps, Study, Tags
from labelgauge.table import Table

THRESHOLDS = np.arange(1, 20) / 20
SAMPLED_SHAPES = 20_000
"""Enough to know each share to within 0.01."""


def meetings(study: Study, seed: int) -> Study:
    """A study of two labellings, with two images for each labelling of an image that is sampled.

    On the even one, it meets another rater's labelling of the same image. On the odd one, it meets
    another's labelling of another image, of the same size if there is one.
    """
    random = np.random.default_rng(seed)
    coverage, labellings = study.coverage, len(study.labellings)
    rows = np.flatnonzero(first_rounds(study)) if len(study.raters) > 1 else np.arange(len(coverage))
    rows = rows[np.bincount(coverage.image[rows])[coverage.image[rows]] > 1]
    shuffled = np.lexsort((random.random(len(study.images)), *study.sizes.T))
    rows = rows[np.lexsort((random.random(len(rows)), np.argsort(shuffled)[coverage.image[rows]]))]
    begins = starts_run(coverage.image[rows])
    starts, image = np.flatnonzero(begins), np.cumsum(begins) - 1
    raters, next_seat = np.bincount(image), np.arange(len(rows)) - starts[image] + 1
    elsewhere = _next_of_its_size(study.sizes[coverage.image[rows[starts]]])[image]
    here, there, beside = (
        rows[starts[each] + (next_seat + step) % raters[each]]
        for each, step in ((image, 0), (elsewhere, 0), (elsewhere, 1))
    )
    there = np.where(coverage.labelling[there] == coverage.labelling[rows], beside, there)

    keys = study.shapes.image * labellings + study.shapes.labelling
    order = np.argsort(keys, kind="stable")
    keys, wanted = keys[order], coverage.image * labellings + coverage.labelling
    drawn = (keys.searchsorted(wanted, "right") - keys.searchsorted(wanted))[rows]
    sample = random.permutation(np.flatnonzero(drawn * (len(starts) > 1)))
    sample = sample[np.cumsum(drawn[sample]) - drawn[sample] < SAMPLED_SHAPES]
    met = np.column_stack([rows, here, rows, there])[sample].ravel()

    side, taken = matches(wanted[met], keys)
    images = coverage.image[met].reshape(-1, 2)
    scene, labelling = np.divmod(np.arange(len(met)), 2)
    bare = replace(study, shapes=study.shapes[:0], tags=Tags.empty(), stamps=Stamps.empty())
    return replace(
        bare.select(images[:, 0]),
        sizes=study.sizes[images].max(axis=1) * study.sizes[images].all(axis=1),
        labellings=(Labelling("own"), Labelling("other")),
        coverage=replace(coverage[met], image=scene, labelling=labelling),
        shapes=replace(study.shapes[order[taken]], image=scene[side], labelling=labelling[side]),
    )


def _next_of_its_size(sizes: Ints) -> Ints:
    """For images sorted by size, the next in a circle of each size; the one before, for a size of its own."""
    begins = starts_run(sizes[:, 0]) | starts_run(sizes[:, 1])
    run, own = np.cumsum(begins) - 1, np.arange(len(sizes))
    start, length = np.flatnonzero(begins)[run], np.bincount(run)[run]
    return np.where(length > 1, start + (own - start + 1) % length, np.abs(own - 1) % len(own))


def count_best_overlaps(study: Study, options: MeasureOptions) -> Counts:
    """For each shape of the first labelling, its best overlap with one of the second."""
    matching = team_matching(study, Drawn(study, options))
    best, own = np.zeros(len(matching.shape)), matching.seat == 0
    for first, second, overlap in matching.pairs.blocks():
        np.maximum.at(best, first, overlap)
        np.maximum.at(best, second, overlap)
    return {"best": Table({"image": matching.scenes["image"][matching.scene[own]], "overlap": best[own]})}


def advice_table(counts: Counts) -> Table:
    """The share of shapes whose best overlap reaches each threshold, from the counts of `meetings`."""
    best = counts.get("best", Table({"image": np.zeros(0, np.int64), "overlap": np.zeros(0)}))
    reached = best["overlap"] >= THRESHOLDS[:, None] - TOLERANCE
    same, different = (reached[:, best["image"] % 2 == side].sum(axis=1) for side in (0, 1))
    gap, shapes = same - different, len(best) // 2
    widest = np.flatnonzero((gap == gap.max()) & (gap > 0))
    return Table(
        {
            "threshold": THRESHOLDS,
            "same_image": ratio(same, shapes),
            "different_images": ratio(different, shapes),
            "separation": ratio(gap, shapes),
            "advised": np.isin(np.arange(len(gap)), widest[len(widest) // 2 :][:1]),
            "shapes": shapes,
            "note": None if shapes else "it needs shapes, and two images that two labellings cover",
        }
    )
