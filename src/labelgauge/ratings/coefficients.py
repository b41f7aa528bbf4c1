"""Agreement beyond chance: alpha and Fleiss' kappa of many answers to an item, and Cohen's kappa of two."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from labelgauge.arrays import Array, group, ratio, sums
from labelgauge.result.counts import Context
from labelgauge.statistics.alpha import coincidences, interval_alpha, midranks, nominal_alpha
from labelgauge.statistics.estimate import COEFFICIENT, Estimate
from labelgauge.statistics.jackknife import Jackknife
from labelgauge.statistics.kappa import kappa_of_many
from labelgauge.table import Table

WHO = ("first", "second")
"""The raters whom a figure is about. Either may be NOBODY."""
KEYS = (*WHO, "question")


class Measured(NamedTuple):
    keys: Table
    """The KEYS of each figure. The question is -1 for all questions together."""
    estimate: Estimate


def alpha(rows: Table, context: Context, *, ordinal: bool) -> Measured:
    """From a row for each answer in a `unit` of two or more. Those without a `place` are nominal."""
    jackknife, unit = context.jackknife(rows, *KEYS), rows["unit"]
    size = np.bincount(unit)[unit]
    cell, values, agreeing = coincidences(unit, rows["answer"], size)
    counts = np.zeros((2, len(rows)))
    counts[:, cell] = values, agreeing
    estimate = nominal_alpha(jackknife, rows["answer"], *counts)
    if (placed := np.isfinite(rows["place"])).any():
        place = np.nan_to_num(rows["place"])
        scaled = interval_alpha(jackknife, unit, midranks(jackknife.figure, place) if ordinal else place)
        chosen, shifts = placed[jackknife.member], estimate.shifts
        estimate = replace(
            estimate,
            value=np.where(chosen, scaled.value, estimate.value),
            shifts=shifts._replace(value=np.where(chosen[shifts.figure], scaled.shifts.value, shifts.value)),
        )
    return _measured(rows, jackknife, estimate)


def fleiss_kappa(rows: Table, context: Context) -> Measured:
    """From the same rows as alpha. Every unit weighs the same, however many answers it has."""
    size = np.bincount(rows["unit"])[rows["unit"]]
    cell, values, agreeing = coincidences(rows["unit"], rows["answer"], size)
    share = values / size[cell]
    return _kappa(rows.take(cell), share, share, agreeing / size[cell], context)


def cohen_kappa(pairs: Table, context: Context) -> Measured:
    """From a row for each two answers, `given` and `other`."""
    sides = Table({key: np.tile(pairs[key], 2) for key in (*KEYS, "image")})
    first = np.repeat([1.0, 0.0], len(pairs))
    agreed = first * np.tile(pairs["given"] == pairs["other"], 2)
    answer = np.concatenate([pairs["given"], pairs["other"]])
    return _kappa(sides.assign(answer=answer), first, 1 - first, agreed, context)


def over_questions(measured: Measured) -> Measured:
    """The plain mean. Pooling the answers would count it as agreement that questions differ."""
    keys, estimate = measured
    into, member = group(*(keys[key] for key in WHO))
    assert estimate.trials is not None
    mean = replace(estimate.mean(into, len(member)), trials=sums(into, estimate.trials, len(member)))
    return Measured(keys.take(member).assign(question=-1), mean)


def _kappa(rows: Table, first: Array, second: Array, agreed: Array, context: Context) -> Measured:
    jackknife = context.jackknife(rows, *KEYS)
    items, products = jackknife.totals(first), jackknife.products(rows["answer"], first, second)
    estimate = jackknife.combine(
        # Sums of thirds leave dust where all answers are the same.
        lambda n, same, chance: np.where(
            n * n - chance > 1e-9 * n * n + 1e-9, kappa_of_many(n, same, chance), np.nan
        ),
        items,
        jackknife.totals(agreed),
        products,
        evidence=items,
        scale=COEFFICIENT,
    )
    trials = np.maximum(items.whole - ratio(products.whole, items.whole), 0)  # those that chance would split
    return _measured(rows, jackknife, replace(estimate, trials=trials))


def _measured(rows: Table, jackknife: Jackknife, estimate: Estimate) -> Measured:
    """One image alone says nothing about chance, so it has no value of its own."""
    images = estimate.images._replace(value=np.full(len(estimate.images.value), np.nan))
    return Measured(
        Table({key: rows[key][jackknife.member] for key in KEYS}), replace(estimate, images=images)
    )
