"""From the outcomes of a family of tests to a table, with what each means in plain words."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from labelgauge.inference.per_image import Figure
from labelgauge.inference.scores import LEVEL
from labelgauge.statistics.estimate import FEWEST_BLOCKS
from labelgauge.statistics.significance import Outcome, holm
from labelgauge.table import Table

DIFFERENCE = "first less second"
COLUMNS = (
    *("test", *Figure._fields, "first", "second", "statistic", "value", "low", "high", "p", "p_holm"),
    *("significant", "paired", "n_first", "n_second", "first_mean", "second_mean"),
    *("n_first_higher", "n_second_higher", "reading"),
)


class Trial(NamedTuple):
    figure: Figure
    first: str
    second: str
    paired: bool
    outcome: Outcome


def trial_table(test: str, trials: Iterable[Trial], *, statistic: str = DIFFERENCE) -> Table:
    trials = [each for each in trials if each.outcome.n_first or each.outcome.n_second]
    rows = (
        {
            "test": test,
            "statistic": statistic,
            **trial._asdict(),
            **trial.figure._asdict(),
            **trial.outcome._asdict(),
            "p_holm": p_holm,
            "significant": None if math.isnan(p_holm) else p_holm < LEVEL,
            "reading": _difference(trial, p_holm) if statistic == DIFFERENCE else _correlation(trial.outcome),
        }
        for trial, p_holm in zip(trials, holm([each.outcome.p for each in trials]).tolist(), strict=True)
    )
    return Table.from_rows(rows, COLUMNS)


def _difference(trial: Trial, p_holm: float) -> str:
    figure, first, second, _, outcome = trial
    if min(outcome.n_first, outcome.n_second) < FEWEST_BLOCKS:
        ring = "" if figure.ring_radius is None else f" under a ring of radius {figure.ring_radius}"
        return (
            f"Not tested: it needs {FEWEST_BLOCKS} images on each side{ring}, "
            f"and has {outcome.n_first} and {outcome.n_second}."
        )
    if math.isnan(p_holm):
        return f"Not tested: the difference is {round(outcome.value, 9):.3g} throughout, without any scatter."
    low, high = sorted((abs(outcome.low), abs(outcome.high)))
    if outcome.p >= LEVEL:
        return (
            f"No difference is shown between {first} and {second}, "
            f"but one of up to {high:.2g} is not ruled out."
        )
    side = f"{'Higher' if outcome.value > 0 else 'Lower'} for {first} than for {second}"
    size = f"by {abs(outcome.value):.2g} ({low:.2g} to {high:.2g})"
    return f"{side}, {size}" + ("." if p_holm < LEVEL else "; but among so many tests that may be chance.")


def _correlation(outcome: Outcome) -> str:
    if math.isnan(outcome.p):
        return f"Not tested: it needs {FEWEST_BLOCKS + 1} images on which kappa and IoU vary."
    if outcome.low >= 0.9:
        return "Kappa and IoU follow each other closely: either would pick out the hard images."
    if outcome.low > 0:
        return "Kappa and IoU rise together, but may pick out different images as hard."
    if outcome.high < 0:
        return "Kappa falls where IoU rises: they pick out different images as hard."
    return "No link between kappa and IoU is shown, though one is not ruled out."
