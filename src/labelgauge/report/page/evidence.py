"""The tables of tests, time, suggested groups and whole-image labels."""

import numpy as np

from labelgauge.errors import listed
from labelgauge.report.charts.rows import lowest, only, table_of
from labelgauge.report.glossary import REGIONS, short, term, where, without_paths
from labelgauge.report.page.sheet import MOST_ROWS, Column, Entry, Sheet, figure, interval, rest_in, words
from labelgauge.result.measurement import Measurement

_COMPARISONS = {"within": "Within a rater", "between": "Between raters", "standard": "Against the standard"}


def images_needed(measurement: Measurement) -> Sheet:
    rows = [
        [Entry(row["question"]), Entry(where(row) or "Everyone"), Entry(row["reading"])]
        for row in table_of(measurement, "images_needed") or ()
    ]
    caption = "For each check that is not settled yet, if further images are like these."
    return Sheet("How many more images it takes", caption, words("Check", "Weakest", "Outlook"), rows)


def tests(measurement: Measurement) -> Sheet | None:
    table = table_of(measurement, "tests")
    if table is None:
        return None
    clearest, order = lowest(table, MOST_ROWS, "p_holm"), list(dict.fromkeys(table["test"]))
    rows = [
        [
            Entry(short(row["test"].replace("_", " ").capitalize().replace("iou", "IoU"))),
            Entry(", ".join(filter(None, [term(row["metric"]).name, REGIONS.get(row["region"])]))),
            Entry(listed(map(short, row["raters"])) or "Everyone"),
            Entry(without_paths(row["reading"] or "")),
            Entry(_p(row["p_holm"]), row["p_holm"], bool(row["significant"])),
        ]
        for row in sorted(clearest, key=lambda row: (not row["significant"], order.index(row["test"])))
    ]
    return Sheet(
        "Which differences are real?",
        "p is how often chance alone would give such a difference, corrected for the number of tests (Holm)."
        " Marked ones are beyond chance. The rest are not shown to differ, which does not make them equal.",
        [*words("Test", "Measure", "Of", "Reading"), Column("p")],
        rows,
        rest_in(only(len(rows), len(table), "test", which="the clearest"), "tests"),
    )


def work_periods(measurement: Measurement) -> Sheet | None:
    table = table_of(measurement, "work_periods")
    if table is None:
        return None
    rows = [
        [
            Entry(short(row["rater"])),
            Entry(row["start"][:16].replace("T", " ")),
            *(figure(row[name], digits=0) for name in ("minutes", "images", "seconds_per_image")),
        ]
        for row in table.take(np.sort(np.argsort(-table["minutes"], kind="stable")[:MOST_ROWS]))
    ]
    return Sheet(
        "Work periods",
        "A break of 30 minutes or more ends a period.",
        [*words("Rater", "Began (UTC)"), *map(Column, ("Minutes", "Images", "Seconds per image"))],
        rows,
        rest_in(only(len(rows), len(table), "period", which="the longest"), "work_periods"),
    )


def groups(measurement: Measurement) -> Sheet:
    rows = [
        [Entry(" + ".join(map(short, row["classes"]))), figure(row["gain"]), figure(row["alpha"])]
        for row in table_of(measurement, "suggested_groups") or ()
    ]
    return Sheet(
        "Classes worth merging",
        "The merges that would raise agreement on names (alpha) most, each on top of those before it."
        " suggested_groups.json holds them: edit it, and pass it to --groups.",
        [*words("Merge"), Column("Gain"), Column("Alpha then")],
        rows[:MOST_ROWS],
    )


def attribute_agreement(measurement: Measurement) -> Sheet | None:
    table = table_of(measurement, "attribute_agreement")
    if table is None:
        return None
    named = np.fromiter(map(len, table["raters"]), np.int64, len(table))
    rows = [
        [
            Entry(_COMPARISONS[row["comparison"]]),
            Entry(" · ".join(filter(None, [listed(map(short, row["raters"])) or "Everyone", row["class"]]))),
            Entry(f"{row['matched']:,} of {row['inspected']:,}", row["matched"]),
            figure(row["share"]),
            interval(row),
            figure(row["cohen_kappa"]),
            figure(row["fleiss_kappa"]),
        ]
        for row in table.take(np.sort(np.argsort(named, kind="stable")[:MOST_ROWS]))
    ]
    return Sheet(
        "Whole-image labels",
        "An image is matched when all the answers compared are the same. Kappa is agreement beyond chance:"
        " 1 is identical, 0 is chance.",
        [
            *words("Comparison", "Of"),
            *map(Column, ("Matched", "Share", "95% interval", "Cohen’s kappa", "Fleiss’ kappa")),
        ],
        rows,
        rest_in(only(len(rows), len(table), "row", which="the broadest"), "attribute_agreement"),
    )


def _p(value: float | None) -> str:
    return "–" if value is None else "< 0.001" if value < 0.001 else f"{value:.3f}"
