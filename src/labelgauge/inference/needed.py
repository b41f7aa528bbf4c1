"""How many more images it takes to decide a question of the verdict."""

from typing import Any

import numpy as np

from labelgauge.arrays import Floats, Ints
from labelgauge.errors import counted
from labelgauge.findings.questions import judged_rows
from labelgauge.findings.verdict import judge
from labelgauge.result.measurement import Measurement
from labelgauge.statistics.estimate import COEFFICIENT, FEWEST_BLOCKS, SHARE, interval, wilson
from labelgauge.statistics.student import t_p_value, t_quantile
from labelgauge.table import Table

LARGEST_GROWTH = 100
"""A forecast for a study more than so many times as large would be guesswork."""
ROUND_NUMBERS = np.append(range(1, 10), np.outer(10 ** np.arange(8), [*range(10, 20), *range(20, 100, 5)]))
MOST_FIGURES = 8
"""Only the figures that are nearest to failing are forecast."""
_COUNTS = np.array([*range(13), 15, 20, 30, 50, 100, 1000])
FIGURE = ("metric", "raters", "class", "region", "value", "low", "high", "limit")
COLUMNS = (
    "name",
    "question",
    "leans",
    *FIGURE,
    "images",
    "more_for_even_chance",
    "more_for_80_percent",
    "reading",
)


def images_needed(measurement: Measurement) -> Table:
    """For each undecided question: how many more images give an even chance of a decision, and 4 in 5."""
    answers, images = {each.name: each for each in judge(measurement).answers}, measurement.overview.images
    more = ROUND_NUMBERS[: ROUND_NUMBERS.searchsorted(max(images, 1) * LARGEST_GROWTH, "right")]
    found = []
    for question, rows in judged_rows(measurement):
        if (answer := answers[question.name]).status != "undecided":
            continue
        chance = chance_of_decision(rows.take(np.isfinite(rows["value"])), 1 + more / max(images, 1))
        even, likely = (
            int(more[reached][0]) if (reached := chance >= aim).any() else None for aim in (0.5, 0.8)
        )
        row = {"name": answer.name, "question": answer.question, "leans": answer.leans, "images": images}
        row |= {**answer.worst, "more_for_even_chance": even, "more_for_80_percent": likely}
        found.append({**row, "reading": _reading(row, forecast=bool(np.isfinite(chance).any()))})
    return Table.from_rows(found, COLUMNS)


def chance_of_decision(rows: Table, growth: Floats) -> Floats:
    """The chance that some figures all pass, or one fails, in a study that is `growth` times as large.

    The images so far are kept, so a value can still move by its error × sqrt(1 - 1 / growth). That allows for
    the truth being unknown. Figures of one question are taken to move together.
    """
    measured = np.isfinite(rows["low"])
    if not measured.any():
        return np.full(len(growth), np.nan)
    all_measured = (
        np.maximum(rows["blocks"][~measured], 1).min(initial=FEWEST_BLOCKS) * growth >= FEWEST_BLOCKS
    )
    rows = rows.take(measured)
    rows = rows.take(np.argsort(rows["low"] - rows["limit"], kind="stable")[:MOST_FIGURES])
    passes, fails = zip(*(_chances(row, growth) for row in rows), strict=True)
    chance: Floats = np.min(passes, axis=0) * all_measured + np.max(fails, axis=0)
    return chance


def _chances(row: dict[str, Any], growth: Floats) -> tuple[Floats, Floats]:
    """That one figure will pass, and that it will fail."""
    value, limit, trials = row["value"], row["limit"], row["trials"]
    scale = COEFFICIENT if {"kappa", "alpha"} & set(row["metric"].split("_")) else SHARE
    error, blocks = row["error"], _rounded(row["blocks"] * growth)
    # A decision is near only when the value is near the limit, so the interval is taken from there.
    low, high = interval(np.full(len(growth), limit), error / np.sqrt(growth), blocks, scale)
    margin = t_quantile(0.95, blocks - 1) * error / np.sqrt(growth)  # which the scale's ends would cut short
    above, below = np.fmax(limit - low, margin), np.fmax(high - limit, margin)
    if trials is not None:
        floor, ceiling = wilson(limit, trials * growth)
        above, below = np.fmax(above, ceiling - limit), np.fmax(below, limit - floor)
        independent = wilson(value, trials)
        error = float(np.fmax(error, (independent[1] - independent[0]) / 4))
    movement = max(error, 1e-9) * np.sqrt(1 - 1 / growth)

    def beyond(distance: Floats) -> Floats:
        tail = t_p_value(distance / movement, row["blocks"] - 1) / 2
        return np.where(distance > 0, tail, 1 - tail)

    return beyond(limit + above - value), beyond(value - limit + below)


def _rounded(blocks: Floats) -> Ints:
    """Down to few distinct counts, each of which costs a t quantile."""
    counts: Ints = _COUNTS[_COUNTS.searchsorted(blocks, "right") - 1]
    return counts


def _reading(row: dict[str, Any], *, forecast: bool) -> str:
    even, likely = row["more_for_even_chance"], row["more_for_80_percent"]
    if row["value"] is None:
        return "No forecast: the figure is undefined. Add images that hold what it measures."
    if not forecast:
        return f"No forecast: it takes {FEWEST_BLOCKS} images, or groups of them, to see the scatter."
    if even is None:
        return "More images would hardly decide it: the figure is too near its limit, or too rare."
    chance = "a chance of 4 in 5" if likely == even else "an even chance"
    then = "" if likely in (None, even) else f"; with {likely:,}, a chance of 4 in 5"
    return (
        f"It leans to a {row['leans']}. With about {counted(even, 'more image')} like these "
        f"there is {chance} of a decision{then}."
    )
