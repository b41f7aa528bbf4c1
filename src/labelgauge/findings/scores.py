"""Each rater's score and habits, against the standard or else the consensus of the others.

Both analyses count the same things for each rater and image, in objects or in pixels:

standard, others    whether the reference is the standard; and how many labellings it is made of
agreed, judged      what rater and reference have in common; and the mean of what each has
expected, missed    what the reference has; and of that, where the rater has nothing
split, merged       and of that, what the rater drew in pieces, or as one with something else (objects only)
drawn, extra        what the rater has; and of that, where nobody else has anything
named, misnamed     what both have; and of that, what the rater gave another class
outlines            what both outlined; with the sums over it of `overlap`, and of `log_size`, the log of the
                    rater's area over the reference's
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from labelgauge.arrays import Bools, Floats, Ints, ratio, sums
from labelgauge.result.counts import Context
from labelgauge.result.figures import Figures
from labelgauge.statistics.estimate import POSITIVE, Estimate
from labelgauge.table import Table

ENOUGH_STANDARD = 10
"""On so many images, or on half of a rater's, the standard is the better judge."""
SHARES = {
    "rater_score": ("agreed", "judged"),
    "missed_share": ("missed", "expected"),
    "extra_share": ("extra", "drawn"),
    "misnamed_share": ("misnamed", "named"),
    "split_share": ("split", "expected"),
    "merged_share": ("merged", "expected"),
}
NOTHING = "there is nothing to judge it on"


@dataclass(frozen=True, eq=False)
class Scores:
    """Columns with a value for each rater who could be scored."""

    rater: Ints
    by_standard: Bools
    images: Ints
    in_pairs: Floats
    """The share of their images on which one other rater is all there is to compare with."""
    estimates: dict[str, Estimate]
    """The first is the score."""

    def figures(self, context: Context) -> Iterator[Figures]:
        columns = {"raters": context.raters(self.rater)}
        for metric, estimate in self.estimates.items():
            yield Figures(metric, estimate, NOTHING, columns, compared=self.images)


def score_raters(counts: Table, context: Context, *, objects: bool) -> Scores:
    team = len(context.study.raters)
    counts = on_one_basis(counts, team)
    jackknife = context.jackknife(counts, "rater")
    by_standard, images = counts["standard"][jackknife.member], jackknife.images
    share = jackknife.share if objects else jackknife.mean
    estimates = {
        metric: share(counts[top], counts[bottom])
        for metric, (top, bottom) in SHARES.items()
        if top in counts.columns and (top != "misnamed" or len(context.study.classes) > 1)
    }
    estimates["outline_overlap"] = jackknife.mean(counts["overlap"], counts["outlines"])

    # Among objects, one who draws large also makes each of the others look small, by a share of as much.
    damping = np.where(counts["standard"] | (not objects), 1, (team - 1) / team)
    logs, outlines = jackknife.totals(counts["log_size"] * damping), jackknife.totals(counts["outlines"])
    size = jackknife.combine(
        lambda log, count: np.exp(ratio(log, count)), logs, outlines, evidence=outlines, scale=POSITIVE
    )
    among_peers = not by_standard.any() and np.isfinite(size.value).sum() > 2
    estimates["relative_size"] = _over_median(size) if among_peers else size
    in_pairs = sums(jackknife.figure, (counts["others"] == 1) & ~counts["standard"], len(images)) / images
    return Scores(counts["rater"][jackknife.member], by_standard, images, in_pairs, estimates)


def score_answers(judged: Table, score: Estimate, context: Context) -> Scores:
    """From the whole-image answers that were judged, on one basis, and each rater's score on them."""
    jackknife = context.jackknife(judged, "rater")
    raters = judged.take(jackknife.member)
    return Scores(
        raters["rater"], raters["standard"], jackknife.images, np.zeros(len(raters)), {"rating_score": score}
    )


def unmatched_figures(counts: Table, context: Context) -> Iterator[Figures]:
    """The team's shapes that find no match, by the reason."""
    jackknife, total = context.jackknife(counts), counts["absent"] + counts["pieces"] + counts["loose"]
    for reason in ("absent", "pieces", "loose"):
        estimate = jackknife.share(counts[reason], total, trials=total / (2 * (counts["raters"] - 1)))
        yield Figures(f"unmatched_{reason}", estimate, "every shape has its match")


def quantile(values: Floats, share: float) -> float:
    """Of the values that are defined. NumPy's own takes 8 ms to import what it needs."""
    ranked = np.sort(values[np.isfinite(values)])
    return float(np.interp(share * (len(ranked) - 1), np.arange(len(ranked)), ranked))


def _over_median(size: Estimate) -> Estimate:
    """Against the median rater, taken as given: their own error would spread over every rater's images."""
    median = quantile(size.value, 0.5)
    return Estimate(
        size.value / median,
        size.images._replace(value=size.images.value / median),
        size.shifts._replace(value=size.shifts.value / median),
        POSITIVE,
    )


def on_one_basis(counts: Table, team: int) -> Table:
    """Each rater's rows against the standard, if there are enough of them, or else against the others."""
    if not counts["standard"].any():
        return counts
    rater = counts["rater"]
    images, judged = sums(rater, None, team), sums(rater, counts["standard"], team)
    by_standard = judged >= (1 if team < 3 else np.minimum(ENOUGH_STANDARD, images / 2))
    return counts.take(counts["standard"] == by_standard[rater])
