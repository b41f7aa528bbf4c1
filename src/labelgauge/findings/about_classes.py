"""Findings about classes: those that are confused, and those that fail."""

from collections.abc import Iterator

import numpy as np

from labelgauge.arrays import objects
from labelgauge.errors import counted
from labelgauge.findings.evidence import middle_row, percent, rows_of, surely_below, with_interval
from labelgauge.findings.finding import Finding
from labelgauge.findings.scores import quantile
from labelgauge.result.measurement import Measurement

MOST_NAMED = 10
LEAST_GAP = 0.1
CLASS_FIGURES = (
    ("detection_f1", 0, "f1_limit"),
    ("recall", 1, "f1_limit"),
    ("kappa_between", 2, "kappa_limit"),
    ("kappa_standard", 1, "kappa_limit"),
)
"""Each with the number of raters that its rows name, and the option that holds its limit."""


def class_findings(measurement: Measurement) -> Iterator[Finding]:
    if len(measurement.overview.classes) < 2:
        return
    confused = list(_confused(measurement))
    yield from confused[:MOST_NAMED]
    failing = _failing(measurement, {name for finding in confused for name in finding.classes})
    yield from sorted(failing, key=lambda finding: -finding.weight)[:MOST_NAMED]


def _confused(measurement: Measurement) -> Iterator[Finding]:
    merges = list(measurement.tables.get("suggested_groups", ()))
    for row in measurement.tables.get("confused_classes", ()):
        pair = row["first_class"], row["second_class"]
        merge = next((merge for merge in merges if set(pair) <= set(merge["classes"])), None)
        share = with_interval({**row, "value": row["share"]}, share=True)
        yield Finding(
            "confused_classes",
            f"'{pair[0]}' and '{pair[1]}' get confused: that is {percent(row['share'])} of "
            f"{'wrong classes' if row['basis'] == 'standard' else 'class disagreements'}.",
            f"{share} on {counted(row['images'], 'image')}, "
            f"where random slips would give {percent(row['by_chance'])}",
            "Tell them apart in the guideline"
            + (f", or merge them: alpha would rise by {merge['gain']:.2f}." if merge else "."),
            min(row["rate"] * (0.5 + row["share"] / 2), 1.0),
            classes=pair,
        )


def _failing(measurement: Measurement, explained: set[str]) -> Iterator[Finding]:
    """Classes that fail for most raters, and do clearly worse than the other classes."""
    for metric, raters, option in CLASS_FIGURES:
        rows = rows_of(measurement, metric, raters=raters, by_class=True)
        rows = rows.take(rows["region"] != "ring")
        if not len(rows):
            continue
        usual = quantile(rows["value"], 0.75)
        failing = rows.take(surely_below(rows, min(measurement.options[option], usual - LEAST_GAP)))
        for name in dict.fromkeys(failing["class"]):
            own = rows.take(rows["class"] == objects([name]))
            row, mostly = middle_row(own), np.mean(own["value"] < measurement.options[option]) > 2 / 3
            if name in explained or not mostly or row["value"] > usual - LEAST_GAP:
                continue
            explained.add(name)
            yield Finding(
                "failing_class",
                f"The class '{name}' is labelled far less reliably than others.",
                f"{metric} {with_interval(row)}, where the better classes reach {usual:.2f}",
                f"Rewrite the guideline for '{name}', with examples of what it is and is not.",
                min((usual - row["value"]) / 3, 1.0),
                classes=(name,),
            )
