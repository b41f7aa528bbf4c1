"""Krippendorff's alpha: one minus the disagreement observed over the disagreement expected by chance.

Krippendorff, Computing Krippendorff's Alpha-Reliability, 2011. Undefined where all values are the same.
"""

from dataclasses import replace

import numpy as np

from labelgauge.arrays import Array, Floats, group, ratio, sums
from labelgauge.statistics.estimate import COEFFICIENT, Estimate
from labelgauge.statistics.jackknife import Jackknife


def alpha(values: Array, observed: Array, expected: Array) -> Floats:
    """From the summed distances within units (`observed`) and between all values (`expected`)."""
    return 1 - ratio((values - 1) * observed, np.where(expected > 0.5e-9, expected, 0))


def coincidences(unit: Array, label: Array, raters: Array) -> tuple[Array, Floats, Floats]:
    """For each class in each unit: a row that has it, its values, and its diagonal coincidences.

    `raters` is how many values each row's unit has in all.
    """
    index, member = group(unit, label)
    values = sums(index, None, len(member))
    return member, values, values * (values - 1) / np.maximum(raters[member] - 1, 1)


def nominal_alpha(jackknife: Jackknife, label: Array, values: Array, agreeing: Array) -> Estimate:
    """Alpha of unordered classes, from rows that count one class's values and diagonal coincidences."""
    total, squares = jackknife.totals(values), jackknife.products(label, values, values)
    estimate = jackknife.combine(
        lambda n, agreed, squared: alpha(n, n - agreed, n * n - squared),
        total,
        jackknife.totals(agreeing),
        squares,
        evidence=total,
        scale=COEFFICIENT,
    )
    # Only the pairs that chance would split can show that raters tell classes apart.
    return replace(estimate, trials=(total.whole - ratio(squares.whole, total.whole)) / 2)


def class_alpha(values: Array, agreeing: Array, all_values: Array) -> Floats:
    """Alpha of one class against the rest."""
    return alpha(all_values, values - agreeing, values * (all_values - values))


def interval_alpha(jackknife: Jackknife, unit: Array, number: Array) -> Estimate:
    """Alpha by squared differences, from a row for each value in a unit of two or more.

    Sums of squares stand in for the table of all pairs. On `midranks`, this is ordinal alpha.
    """
    figure, size = jackknife.figure, np.bincount(unit)[unit]
    number = number - number[jackknife.member][figure]
    spread = np.sqrt(ratio(np.bincount(figure, number**2), np.bincount(figure)))
    number = number / np.where(spread > 0, spread, 1)[figure]  # so that no unit of measure is too fine
    astray = number - np.bincount(unit, number)[unit] / size
    total = jackknife.totals(np.ones(len(unit)))
    return jackknife.combine(
        lambda n, observed, summed, squared: alpha(
            n, observed / np.maximum(n, 1), squared - ratio(summed**2, n)
        ),
        total,
        jackknife.totals(astray**2 * size / (size - 1)),
        jackknife.totals(number),
        jackknife.totals(number**2),
        evidence=total,
        scale=COEFFICIENT,
    )


def midranks(figure: Array, number: Array) -> Floats:
    """Each value's rank among those of its figure, plus a constant. Equal values share their mean rank."""
    index, member = group(figure, np.unique(number, return_inverse=True)[1])
    counts = sums(index, None, len(member))
    ranks: Floats = (np.cumsum(counts) - counts / 2)[index]
    return ranks
