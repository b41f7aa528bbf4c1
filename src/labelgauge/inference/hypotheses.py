"""The tests that can be run on a table of per-image values.

Each function gives one family of tests, which Holm's correction is applied to. The table needs the columns
`image` and `value`. Any of `metric`, `raters`, `region` and `ring_radius` tell its figures apart, and `block`
groups images that are not independent.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Literal

import numpy as np

from labelgauge.arrays import Array, Ints, numbered, ratio, sums
from labelgauge.inference.per_image import Figure, PerImage, Sample, TableLike, split
from labelgauge.inference.readings import Trial, trial_table
from labelgauge.statistics.significance import Moments, Outcome, correlation, difference, t_test
from labelgauge.table import Table

FEW = 6
"""Up to so many raters, pairs or sets are tested one by one. Beyond that the tests would drown each other."""
FIRST_IMAGES = 10


def compare_raters(table: TableLike, *, paired: bool = True) -> Table:
    """Raters against each other on each metric: every two, or, if they are many, each against the others.

    On a metric of pairs, a rater's value is the mean of their pairs. `paired=False` gives Welch's test.
    """
    values = PerImage.of(table, "raters")

    def trials() -> Iterator[Trial]:
        for family, members in _families(values.rows()).items():
            samples = _by_rater(values, members)
            few = len(samples) <= FEW
            for name, sample, other_name, other in _every_two(samples) if few else _each_and_others(samples):
                outcome = _difference(sample, other, paired=paired)
                raters = (name, other_name) if few else (name,)
                if outcome.n_first:
                    yield Trial(family._replace(raters=raters), name, other_name, paired, outcome)

    return trial_table("raters", trials())


def compare_regions(table: TableLike, *, paired: bool = True) -> Table:
    """Each figure on the whole image against the same in the ring."""
    values = PerImage.of(table, "region")
    figures = _bounded(values.rows(whole_by_radius=True))

    def trials() -> Iterator[Trial]:
        for figure, rows in figures.items():
            whole = figure._replace(region="whole")
            whole = whole if whole in figures else whole._replace(ring_radius=None)
            if figure.region == "ring" and whole in figures:
                outcome = _difference(values.sample(figures[whole]), values.sample(rows), paired=paired)
                yield Trial(figure._replace(region=None), "the whole image", "the ring", paired, outcome)

    return trial_table("whole against ring", trials())


def compare_sets(table: TableLike, by: str) -> Table:
    """The sets of images that the column `by` names: every two or, of many, each against the rest."""
    values = PerImage.of(table, by)
    names, index = numbered(map(str, values.table[by].tolist()))

    def trials() -> Iterator[Trial]:
        for figure, rows in _bounded(values.rows()).items():
            samples = [values.sample(rows[own]) for own in split(index[rows], len(names))]
            if len(names) <= FEW:
                for (name, sample), (other_name, other) in combinations(zip(names, samples, strict=True), 2):
                    yield _between_sets(figure, name, sample, other_name, other)
                continue
            everything = Moments.of(np.concatenate([each.value for each in samples]))
            for name, sample in zip(names, samples, strict=True):
                if (part := Moments.of(sample.value)).n:
                    yield Trial(figure, name, "the rest", False, t_test(part, everything.without(part)))

    return trial_table(f"sets by {by}", trials())


def compare_first(
    table: TableLike,
    k: int | None = None,
    *,
    order: Sequence[str] | Array | None = None,
    against: Literal["rest", "all"] = "rest",
    ordered_by: str = "",
) -> Table:
    """The first k images against the rest: would a study of k images have told the same story?

    Args:
        k: By default 10, or half of fewer than 20 images.
        order: The images' names from first to last. By default, as the table has them.
        against: "all" includes the first k on both sides, which hides most shifts. It is there to
            reproduce published tests.
        ordered_by: What the order is, for the table's wording.
    """
    values = PerImage.of(table)
    present = dict.fromkeys(values.table["image"].tolist())
    names = list(present) if order is None else [name for name in order if name in present]
    k = min(FIRST_IMAGES, len(names) // 2) if k is None else k
    chosen = set(names[:k])
    early = np.fromiter(map(chosen.__contains__, values.table["image"].tolist()), bool)
    name = f"the first {len(chosen)} images" + (ordered_by and f" by {ordered_by}")

    def trials() -> Iterator[Trial]:
        for figure, rows in _bounded(values.rows()).items():
            first = values.sample(rows[early[rows]])
            if against == "all":
                yield Trial(figure, name, "all", False, _difference(first, values.sample(rows), paired=False))
            else:
                yield _between_sets(figure, name, first, "the rest", values.sample(rows[~early[rows]]))

    return trial_table(f"first against {against}", trials() if chosen else ())


def kappa_against_iou(table: TableLike) -> Table:
    """Pearson's r of each figure's `value` and its `iou`, over images."""
    values = PerImage.of(table, "iou")

    def trials() -> Iterator[Trial]:
        for figure, rows in _bounded(values.rows()).items():
            outcome = correlation(values.sample(rows).value, values.sample(rows, "iou").value)
            yield Trial(figure, "kappa", "IoU", True, outcome)

    return trial_table("kappa against IoU", trials(), statistic="Pearson's r")


def _difference(first: Sample, second: Sample, *, paired: bool) -> Outcome:
    return difference(*(first.beside(second) if paired else (first.value, second.value)), paired=paired)


def _between_sets(figure: Figure, name: str, first: Sample, other_name: str, second: Sample) -> Trial:
    """Sets share no image, but may share blocks: patients seen at both sites. Those pair up, if most do."""
    paired = 2 * len(first.beside(second)[0]) > max(len(first.at), len(second.at))
    return Trial(figure, name, other_name, paired, _difference(first, second, paired=paired))


def _families(figures: dict[Figure, Ints]) -> dict[Figure, dict[tuple[str, ...], Ints]]:
    """Figures that differ only in who the raters are, under a figure whose raters are blank."""
    families: defaultdict[Figure, dict[tuple[str, ...], Ints]] = defaultdict(dict)
    for figure, rows in figures.items():
        families[figure._replace(raters=("",) * len(figure.raters))][figure.raters] = rows
    return families


def _bounded(figures: dict[Figure, Ints]) -> dict[Figure, Ints]:
    """Where a metric has many raters or pairs, their mean on each image stands in for them."""
    families, bounded = _families(figures), dict[Figure, Ints]()
    crowded = {(family.metric, family.raters) for family, members in families.items() if len(members) > FEW}
    for family, members in families.items():
        if (family.metric, family.raters) in crowded:
            members = {(): np.concatenate(list(members.values()))}
        for raters in sorted(members):
            bounded.setdefault(family._replace(raters=raters), members[raters])
    return bounded


def _by_rater(values: PerImage, members: dict[tuple[str, ...], Ints]) -> dict[str, Sample]:
    """Each rater's values. An image with just one pair cannot tell its two raters apart."""
    pairs = np.bincount(np.concatenate([np.unique(values.image[rows]) for rows in members.values()]))
    own = defaultdict(list)
    for raters, rows in members.items():
        for rater in raters:
            own[rater].append(rows if len(raters) == 1 else rows[pairs[values.image[rows]] > 1])
    return {rater: values.sample(np.concatenate(own[rater])) for rater in sorted(own)}


def _every_two(samples: dict[str, Sample]) -> Iterator[tuple[str, Sample, str, Sample]]:
    for first, second in combinations(samples.items(), 2):
        yield *first, *second


def _each_and_others(samples: dict[str, Sample]) -> Iterator[tuple[str, Sample, str, Sample]]:
    at, value = map(np.concatenate, zip(*samples.values(), strict=True))
    total, count = sums(at, value, 0), sums(at, None, 0)
    for rater, own in samples.items():
        yield rater, own, "the others", Sample(own.at, ratio(total[own.at] - own.value, count[own.at] - 1))
