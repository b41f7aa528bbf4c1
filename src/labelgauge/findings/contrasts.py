"""Which raters stand out from their team, beyond chance and by enough to matter."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from labelgauge.arrays import Array, Bools, Floats, Ints, objects, ratio
from labelgauge.findings.scores import Scores
from labelgauge.result.counts import Context
from labelgauge.statistics.student import t_quantile
from labelgauge.table import Table

RISK = 0.04
"""The chance, over all raters and habits together, of accusing someone in a team of equals."""
LEVELS = ("precise", "sound", "unproven", "needs review", "not ranked")
PRECISE = 0.9


class Habit(NamedTuple):
    least: float
    """The smallest excess over the usual rater that is worth a word."""
    factor: float = 1.5
    """And how many times the usual rater's fault it must be."""
    mirror: str | None = None
    """The habit of others that looks like this one, where there is only one other to compare with."""
    mirrored: float = 1
    """How much of this habit it shows as: one object that is split makes several that look merged."""


HABITS = {
    "missed_share": Habit(0.03, mirror="extra_share"),
    "extra_share": Habit(0.03, mirror="missed_share"),
    "misnamed_share": Habit(0.03),
    "split_share": Habit(0.03, mirror="merged_share", mirrored=0.6),
    "merged_share": Habit(0.03, mirror="split_share", mirrored=2.5),
    "relative_size": Habit(0.07, 1),
    "outline_overlap": Habit(0.015, 1.15),
    "rating_score": Habit(0.05),
}
COLUMNS = ("metric", "rater", "basis", "value", "low", "high", "usual", "excess", "error", "stands_out")


def critical_t(tests: int, blocks: Array) -> Floats:
    """How many standard errors a one-sided test needs, as one of so many (Bonferroni)."""
    return t_quantile(1 - 2 * RISK / max(tests, 1), blocks - 1)


def fault_of(metric: str, value: Floats) -> Floats:
    """A habit's figure, turned so that 0 is faultless and more is worse."""
    if metric == "relative_size":
        return np.abs(np.log(np.maximum(value, 1e-9)))
    return 1 - value if metric in ("outline_overlap", "rating_score") else value


def usual_rater(fault: Floats, *, quantile: float = 1 / 3) -> int:
    """One of the better raters, so that a fault which two of three share is still seen."""
    return int(np.argsort(fault, kind="stable")[int(max(np.isfinite(fault).sum() - 1, 0) * quantile)])


def contrast_table(all_scores: Sequence[Scores], context: Context) -> Table:
    """Each habit of each rater beside the usual rater's, paired on the images that they share."""
    tables = {
        metric: _contrast(metric, scores, context)
        for metric in HABITS
        for scores in all_scores
        if metric in scores.estimates
    }
    if "relative_size" in tables:
        size, outline = tables["relative_size"], tables["outline_overlap"]
        sized = size["stands_out"] & (outline["excess"] <= size["excess"])  # that alone spoils the overlap
        tables["outline_overlap"] = outline.assign(stands_out=outline["stands_out"] & ~sized)
    return Table.concat(list(tables.values()) or [Table({name: [] for name in COLUMNS})])


def rater_table(scores: Scores | None, contrasts: Table, context: Context, *, objects_matched: bool) -> Table:
    """Every rater, the best first."""
    names, count = context.study.raters, len(context.study.raters)
    limit = context.limits.f1_limit if objects_matched else context.limits.kappa_limit
    columns: dict[str, Array] = {name: np.full(count, np.nan) for name in ("score", "low", "high")}
    columns |= {"basis": np.full(count, None), "images": np.zeros(count, np.int64)}
    level = np.full(count, LEVELS.index("not ranked"))
    if scores is not None:
        score, own = next(iter(scores.estimates.values())), scores.rater
        low, high = score.interval()
        known = {"score": score.value, "low": low, "high": high, "images": scores.images}
        known["basis"] = _bases(scores, context)
        known |= {
            metric.removesuffix("_share").removeprefix("relative_").removeprefix("outline_"): estimate.value
            for metric, estimate in scores.estimates.items()
            if metric in HABITS and estimate is not score
        }
        for name, values in known.items():
            columns.setdefault(name, np.full(count, np.nan))[own] = values
        accused = set(contrasts["rater"][contrasts["stands_out"]].tolist())
        faulty = np.array([names[n] in accused for n in own.tolist()], bool)
        conditions = {
            "not ranked": (known["basis"] == "other rater") | np.isnan(score.value),
            "needs review": faulty | (high < limit),
            "precise": low >= max(PRECISE, limit),
            "sound": low >= limit,
        }
        level[own] = np.select(
            list(conditions.values()), list(map(LEVELS.index, conditions)), LEVELS.index("unproven")
        )
    table = Table({"rater": objects(list(names)), "level": objects(list(LEVELS))[level], **columns})
    return table.take(np.lexsort((-np.nan_to_num(columns["score"]).round(9), level)))


def _contrast(metric: str, scores: Scores, context: Context) -> Table:
    estimate, habit, count = scores.estimates[metric], HABITS[metric], len(scores.rater)
    value = estimate.value
    fault = fault_of(metric, value)
    usual = _usual_raters(metric, np.where(estimate.blocks > 2, fault, np.nan), scores)
    error, blocks = _paired_error(scores, metric, usual), np.minimum(estimate.blocks, estimate.blocks[usual])
    excess = fault - np.maximum(fault[usual], _explained(metric, scores))
    if metric == "relative_size":
        excess, error = np.abs(np.log(value / value[usual])), ratio(error, np.minimum(value, value[usual]))
    tests = count * (2 if metric == "rating_score" else len(HABITS))  # size can stray either way
    stands_out: Bools = (
        (excess > critical_t(tests, blocks) * error)
        & (excess >= habit.least)
        & (fault >= np.maximum(habit.factor * fault[usual], habit.least / 3))
    )
    low, high = estimate.interval()
    names = objects(list(context.study.raters))[scores.rater]
    columns = metric, names, _bases(scores, context), value, low, high, value[usual], excess, error
    return Table(dict(zip(COLUMNS, (*columns, stands_out), strict=True)))


def _usual_raters(metric: str, fault: Floats, scores: Scores) -> Ints:
    """For each rater, the one to measure them by, among those judged on the same basis."""
    # Peers' outlines are measured against each other, so the best figure may only show who met whom.
    quantile = 0.5 if metric == "outline_overlap" else 1 / 3
    by_standard = usual_rater(np.where(scores.by_standard, fault, np.nan))
    by_peers = usual_rater(np.where(scores.by_standard, np.nan, fault), quantile=quantile)
    return np.where(scores.by_standard, by_standard, by_peers)


def _paired_error(scores: Scores, metric: str, usual: Ints) -> Floats:
    """The standard error of each rater's difference from the usual one. A share's is at least binomial."""
    estimate = scores.estimates[metric]
    (figure, block, shift), error = estimate.shifts, estimate.error
    together = np.zeros(len(estimate))
    for rater in set(usual.tolist()):
        theirs = np.zeros(block.max(initial=0) + 1)
        theirs[block[figure == rater]] = shift[figure == rater]
        together += np.bincount(figure, shift * theirs[block], len(estimate)) * (usual == rater)
    blocks = np.minimum(estimate.blocks, estimate.blocks[usual])
    variance = error**2 + error[usual] ** 2 - 2 * together * ratio(blocks - 1, blocks)
    if (trials := estimate.trials) is not None:
        binomial = ratio(estimate.value * (1 - estimate.value), trials)
        variance = np.maximum(variance, binomial + binomial[usual])
    return np.sqrt(np.maximum(variance, 0))


def _explained(metric: str, scores: Scores) -> Floats:
    """How much of a habit would show in a rater who does not have it, because of other habits."""
    estimates, count = scores.estimates, len(scores.rater)
    explained = np.zeros(count)
    if (mirror := HABITS[metric].mirror) is not None and count > 2:
        theirs = np.nan_to_num(estimates[mirror].value)
        theirs = HABITS[metric].mirrored * (theirs.sum() - theirs) / (count - 1)
        # What all the others happened to miss looks like an addition.
        all_missed = 1.5 * theirs**2 * (metric == "extra_share")
        explained += np.where(
            scores.by_standard, 0, scores.in_pairs * theirs + (1 - scores.in_pairs) * all_missed
        )
    classes_of_pixels = "misnamed_share" in estimates and "split_share" not in estimates
    if classes_of_pixels and metric in ("missed_share", "extra_share"):
        explained += np.nan_to_num(estimates["misnamed_share"].value) / 5  # the rim of a misnamed region
    return explained


def _bases(scores: Scores, context: Context) -> Array:
    peers = "others" if len(context.study.raters) > 2 else "other rater"
    bases: Array = objects([peers, "standard"])[scores.by_standard * 1]
    return bases
