"""Findings about one rater's work, and about habits that the whole team has against the standard."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from labelgauge.findings.contrasts import critical_t, fault_of, usual_rater
from labelgauge.findings.evidence import Row, percent, row_at, rows_of, surely_below, with_interval
from labelgauge.findings.finding import Finding
from labelgauge.findings.questions import ALPHA, F1, KAPPA
from labelgauge.result.measurement import Measurement
from labelgauge.table import Table


class Wording(NamedTuple):
    kind: str
    sentence: str
    """`{by}` is the reference: "the standard has", or "the others agree on"."""
    neutral: str | None
    """For two raters, of whom either may be right. None where the other's habit says the same."""
    advice: str


WORDINGS = {
    "missed_share": Wording(
        "misses",
        "{who} leaves out {amount} of the {things} that {by}.",
        "{who} has nothing for {amount} of {other}'s {things}: {who} misses them, or {other} adds them.",
        "Go through the 'missed' cases with {who}, then have those images completed.",
    ),
    "extra_share": Wording(
        "adds",
        "{who} adds things: {amount} of their {things} {nobody}.",
        None,
        "Check the 'extra' cases: mistakes, or things that the guideline should rule on.",
    ),
    "misnamed_share": Wording(
        "misnames",
        "{who} gives another class to {amount} of the {things} that {by}.",
        None,
        "Go through the class definitions with {who}, on the 'wrong_class' cases.",
    ),
    "split_share": Wording(
        "splits",
        "{who} draws {amount} of the {things} that {by} in several pieces.",
        "{who} draws {amount} of {other}'s {things} in several pieces.",
        "Define what counts as one object, and show {who} the 'split_or_merged' cases.",
    ),
    "merged_share": Wording(
        "merges",
        "{who} lumps {amount} of the {things} that {by} together with others.",
        None,
        "Define what counts as one object, and show {who} the 'split_or_merged' cases.",
    ),
    "relative_size": Wording(
        "draws_{direction}",
        "{who} draws {amount} {direction} than {reference}, by area.",
        "{who} draws {amount} {direction} than {other}, by area.",
        "Show {who} where an outline belongs, on a few of the 'loose' cases.",
    ),
    "outline_overlap": Wording(
        "loose_outlines",
        "{who} outlines less precisely than others do: the overlap with {reference} is {amount}.",
        None,
        "Ask {who} to zoom in, and give the precise work to others.",
    ),
    "rating_score": Wording(
        "answers_differ",
        "{who} often answers differently from {reference}.",
        None,
        "Go through the images in dispute with {who}, and agree on what each answer means.",
    ),
}
EITHER = "Either may be right. Settle a few cases together, or add a standard or a third rater."
EVERYONE = "Training one rater will not help: check the guideline, and the standard."
SHARED_FAULT = 0.08
"""A habit that even the better raters have this much of is the team's."""
LEAST_GAP = 0.05
REPEATS = {"detection_f1": F1, "alpha": ALPHA, "kappa_within": KAPPA, "rating_alpha": ALPHA}


def rater_findings(measurement: Measurement) -> Iterator[Finding]:
    habits = measurement.tables.get("rater_habits")
    if habits is not None and len(habits):
        said = set()
        for row in habits.where(stands_out=True):
            if row["basis"] != "other rater":
                yield _blamed(row, measurement)
            elif WORDINGS[row["metric"]].neutral and row["metric"] not in said:
                said.add(row["metric"])
                yield _neutral(row, measurement)
        yield from _shared_habits(habits.where(basis="standard"), measurement)
    yield from _inconsistent(measurement)


def _words(row: Row, measurement: Measurement, who: str) -> dict[str, str]:
    standard, objects = row["basis"] == "standard", "objects" in measurement.overview.analyses
    size = row["metric"] == "relative_size"
    return {
        "who": who,
        "amount": percent(abs(row["value"] - size)),
        "direction": "larger" if row["value"] > 1 else "smaller",
        "things": "objects" if objects else "pixels",
        "by": "the standard has" if standard else "the others agree on",
        "reference": "the standard" if standard else "the others",
        "nobody": "are not in the standard" if standard else "are marked by nobody else",
    }


def _figure(row: Row, value: float | None = None) -> str:
    share = row["metric"] not in ("relative_size", "rating_score")
    return with_interval(row if value is None else {"value": value, "low": None}, share=share)


def _weight(row: Row) -> float:
    fault = float(fault_of(row["metric"], np.array(row["value"])))
    return min(fault if row["metric"].endswith("_share") else fault / 2, 1.0)


def _blamed(row: Row, measurement: Measurement) -> Finding:
    wording, words = WORDINGS[row["metric"]], _words(row, measurement, row["rater"])
    return Finding(
        wording.kind.format(**words),
        wording.sentence.format(**words),
        f"{row['metric']} {_figure(row)}; a good rater here has {_figure(row, row['usual'])}",
        wording.advice.format(**words),
        _weight(row),
        (row["rater"],),
    )


def _neutral(row: Row, measurement: Measurement) -> Finding:
    wording, words = WORDINGS[row["metric"]], _words(row, measurement, row["rater"])
    (words["other"],) = set(measurement.overview.raters) - {row["rater"]}
    evidence = f"{row['metric']} {_figure(row)}, against {_figure(row, row['usual'])} the other way round"
    weight = _weight(row)
    if row["metric"] == "relative_size":  # each is measured from the middle of the two
        row = {**row, **{key: row[key] and row[key] ** 2 for key in ("value", "low", "high")}}
        words["amount"], evidence = percent(abs(row["value"] - 1)), f"ratio of areas {_figure(row)}"
    kind = {"missed_share": "one_marks_more", "split_share": "granularity_differs"}
    return Finding(
        kind.get(row["metric"], "sizes_differ"),
        str(wording.neutral).format(**words),
        evidence,
        EITHER,
        weight,
    )


def _shared_habits(habits: Table, measurement: Measurement) -> Iterator[Finding]:
    for metric, wording in WORDINGS.items():
        rows = habits.where(metric=metric)
        faults = [fault_of(metric, rows[key].astype(float)) for key in ("value", "low", "high")]
        if not len(rows) or metric == "outline_overlap":
            continue
        n = usual_rater(faults[0])
        row, least = row_at(rows, n), SHARED_FAULT
        if metric == "rating_score":
            least = 1 - measurement.options[KAPPA]
        if not np.minimum(faults[1][n], faults[2][n]) >= least or row["low"] < 1 < row["high"]:
            continue
        alone = len(rows) == 1
        words = _words(row, measurement, row["rater"] if alone else "Even one of the better raters")
        yield Finding(
            ("" if alone else "team_") + wording.kind.format(**words),
            wording.sentence.format(**words),
            f"{metric} {_figure(row)}" + ("" if alone else f" for {row['rater']}"),
            wording.advice.format(**words) if alone else EVERYONE,
            _weight(row),
            (row["rater"],) * alone,
        )


def _inconsistent(measurement: Measurement) -> Iterator[Finding]:
    """Raters who disagree with their own other rounds: more than a good rater does, or all of them."""
    named: set[tuple[str, ...]] = set()
    for metric, option in REPEATS.items():
        rows = rows_of(measurement, metric, raters=1)
        rows = rows.take((rows["region"] != "ring") & np.isfinite(rows["error"].astype(float)))
        if not len(rows):
            continue
        value, usual = rows["value"], usual_rater(-rows["value"])
        variance = np.fmax(rows["error"] ** 2, np.abs(value * (1 - value)) / np.maximum(rows["trials"], 1))
        tests, blocks = 3 * len(REPEATS) * len(rows), np.minimum(rows["blocks"], rows["blocks"][usual])
        margin = critical_t(tests, blocks) * np.sqrt(variance + variance[usual])
        below = surely_below(rows, measurement.options[option])
        alone = len(measurement.overview.raters) == 1
        for row in rows.take((value[usual] - value > np.maximum(margin, LEAST_GAP)) | (below & alone)):
            if row["raters"] not in named:
                named.add(row["raters"])
                (who,) = row["raters"]
                yield Finding(
                    "inconsistent",
                    f"{who} labels the same images differently from one round to the next.",
                    f"{metric} between {who}'s rounds {with_interval(row)}"
                    + ("" if alone else f"; a good rater here has {value[usual]:.2f}"),
                    f"Ask {who} whether the rules changed in between. If not, have their work checked.",
                    min((1 - row["value"]) / 3, 1.0),
                    row["raters"],
                )
        if below[usual] and not alone and () not in named:
            named.add(())
            row = row_at(rows, usual)
            yield Finding(
                "team_inconsistent",
                "Even one of the better raters labels the same images differently the second time.",
                f"{metric} between {row['raters'][0]}'s rounds {with_interval(row)}",
                "The task is ambiguous, or the tool too coarse. Mend that before training anyone.",
                min((1 - row["value"]) / 2, 1.0),
            )
