"""The screen of `labelgauge compare`."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from rich.console import RenderableType
from rich.text import Text

from labelgauge.errors import counted
from labelgauge.findings.changes import INCOMPARABLE, UNCLEAR
from labelgauge.findings.contrasts import HABITS
from labelgauge.findings.evidence import Row
from labelgauge.findings.questions import QUESTIONS
from labelgauge.findings.verdict import Verdict
from labelgauge.report.terminal_figures import MARGIN
from labelgauge.report.terminal_layout import Page, Screen, number, span, subject
from labelgauge.result.measurement import Measurement
from labelgauge.table import Table

MOST_ROWS = 18
LEAST_HABIT_CHANGE = 0.03
NARROW = 78
STYLES = {"better": "green", "worse": "bold red", INCOMPARABLE: "yellow"}
_JUDGED = {(metric, question.raters) for question in QUESTIONS for metric in question.limits}


def screen(
    changes: Table, results: Sequence[Measurement], verdicts: Sequence[Verdict], warnings: Sequence[str]
) -> RenderableType:
    return Screen(partial(_lines, changes, results, verdicts, warnings))


def _lines(
    changes: Table,
    results: Sequence[Measurement],
    verdicts: Sequence[Verdict],
    warnings: Sequence[str],
    page: Page,
) -> list[Text]:
    headline = list(changes.where({"class": None}, round=None))
    main = [row for row in headline if (row["metric"], len(row["raters"])) in _JUDGED]
    main = main or [row for row in headline if not row["raters"]]
    habits = [
        row for row in headline if row["metric"] in HABITS and row["reading"] not in (UNCLEAR, INCOMPARABLE)
    ]
    rows = [*main, *(row for row in habits if abs(row["change"]) >= LEAST_HABIT_CHANGE)]
    order = sorted(
        range(len(rows)),
        key=lambda n: (
            bool(rows[n]["raters"]),
            rows[n]["reading"] in (UNCLEAR, INCOMPARABLE),
            -abs(rows[n]["change"] or 0),
        ),
    )
    shown = [rows[n] for n in sorted(order[:MOST_ROWS])]

    lines = []
    for label, result, verdict in zip(("Old", "New"), results, verdicts, strict=True):
        size = f"{counted(result.overview.images, 'image')}, {counted(len(result.overview.raters), 'rater')}"
        lines += page.hang(label, f"{verdict.status}: {size}", indent=MARGIN)
    paired = int(changes["paired"].max())
    blocks = counted(paired, "group" if results[0].options["resample_by"] else "image")
    lines += page.hang("Paired", f"on {blocks} of the same name" if paired else "on no image", indent=MARGIN)
    lines += [
        Text(),
        *page.hang("Change", (_conclusion(main), "bold"), indent=MARGIN),
        Text(),
        *_table(shown, page),
    ]

    notes = [f"Not shown: {counted(len(rows) - len(shown), 'figure')} that moved less."] * (
        len(rows) > len(shown)
    )
    if any(row["reading"] == UNCLEAR for row in shown):
        notes.append("Unclear is not unchanged: the change may lie anywhere in its interval.")
    lines += [line for note in notes for line in page.hang("", (note, "dim"), indent=0)]
    obstacles = Counter(changes.where(reading=INCOMPARABLE)["note"].tolist())
    warnings = [
        *(
            f"{counted(count, 'figure')} cannot be compared: {reason}."
            for reason, count in obstacles.most_common(3)
        ),
        *warnings,
    ]
    return lines + [
        line for text in warnings for line in page.hang("Warning", (text, "yellow"), indent=MARGIN)
    ]


def _conclusion(main: Sequence[Row]) -> str:
    readings = Counter(row["reading"] for row in main)
    if set(readings) <= {INCOMPARABLE}:
        return "The main figures cannot be compared. Check both studies with the same options."
    if not readings["better"] and not readings["worse"]:
        return "These images show no clear change. That does not mean that there is none."
    trend = (
        "is mixed" if readings["better"] and readings["worse"] else "rose" if readings["better"] else "fell"
    )
    tally = ", ".join(f"{count:,} {reading}" for reading, count in readings.most_common())
    return f"Agreement {trend}. Of {counted(len(main), 'main figure')}: {tally}."


def _table(rows: Sequence[Row], page: Page) -> list[Text]:
    heading = f"{'':<8}{'old':>6}{'new':>6}{'change':>8}  {'95% interval':<18}"
    lines = [Text(heading + "figure" * (page.width >= NARROW), "dim")]
    for row in rows:
        word = "n/a" if row["reading"] == INCOMPARABLE else row["reading"]
        figures = f"{number(row['old']):>6}{number(row['new']):>6}{number(row['change'], '+z.3f'):>8}  "
        line = Text.assemble((f"{word:<8}", STYLES.get(row["reading"], "")), figures, span(row, "+.3f"))
        about = ", ".join([row["metric"], *subject(row)])
        if page.width >= NARROW:
            lines += page.hang(line, about, indent=len(heading))
        else:
            lines += [*page.hang("", about, indent=0), line]
    return lines
