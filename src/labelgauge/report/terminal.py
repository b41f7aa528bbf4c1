"""The one screen of `labelgauge check`."""

from collections.abc import Sequence
from functools import partial

from rich.console import RenderableType
from rich.text import Text

from labelgauge.errors import counted
from labelgauge.findings.contrasts import LEVELS
from labelgauge.findings.finding import Finding
from labelgauge.findings.verdict import Verdict
from labelgauge.report.terminal_figures import MARGIN, forecast, other_figures, questions, slices
from labelgauge.report.terminal_layout import Page, Screen, fitted, name, number
from labelgauge.result.measurement import Measurement

HEIGHT = 33
"""The command adds two lines of its own."""
FEWEST_FINDINGS, MOST_FINDINGS = 3, 5
MOST_NOTES, MOST_WARNINGS = 3, 4
BANNERS = {"pass": "bold reverse green", "fail": "bold reverse red", "undecided": "bold reverse yellow"}


def screen(measurement: Measurement, verdict: Verdict, findings: Sequence[Finding]) -> RenderableType:
    return Screen(partial(_lines, measurement, verdict, findings))


def _lines(measurement: Measurement, verdict: Verdict, findings: Sequence[Finding], page: Page) -> list[Text]:
    banner = Text(f" {verdict.status.upper()} ", BANNERS[verdict.status])
    above = [
        *_what_was_read(measurement, page),
        Text(),
        *page.hang(banner, (verdict.sentence, "bold"), indent=max(MARGIN, banner.cell_len + 1)),
        Text(),
        *questions(measurement, verdict, page),
    ]
    below = [
        *forecast(measurement, verdict, page),
        *_levels(measurement, page),
        *_first_images(measurement, page),
        *slices(measurement, verdict, page),
        *other_figures(measurement, page),
    ]
    below += _some("Warning", measurement.warnings, MOST_WARNINGS, "yellow", page)
    middle = _findings(findings, HEIGHT - len(above) - len(below) - 2, page)
    return [*above, *(line for part in (middle, below) if part for line in (Text(), *part))]


def _what_was_read(measurement: Measurement, page: Page) -> list[Text]:
    overview = measurement.overview
    rounds = max(map(len, overview.rounds.values()), default=1)
    who = counted(len(overview.raters), "rater")
    if rounds > 1:
        who += f" in {'up to ' * any(len(own) < rounds for own in overview.rounds.values())}{rounds} rounds"
    amounts = {"shape": overview.shapes, "mask": overview.masks, "answer": overview.tags}
    what = " and ".join(counted(count, noun) for noun, count in amounts.items() if count) or "no shapes"
    what += f" of {counted(len(overview.classes), 'class', 'classes')}" * bool(overview.classes)
    what += f" ({', '.join(overview.formats)})" * bool(overview.formats)
    text = f"{counted(overview.images, 'image')}, {who}{' and a standard' * overview.has_standard}: {what}."
    if overview.images_left_out:
        text += f" Left out: {counted(overview.images_left_out, 'image')} that nobody else labelled."
    return [*page.hang("Read", text, indent=MARGIN), *_some("", overview.notes, MOST_NOTES, "dim", page)]


def _some(label: str, texts: Sequence[str], most: int, style: str, page: Page) -> list[Text]:
    if len(texts) > most + 1:
        texts = [*texts[:most], f"There are {len(texts) - most:,} more: see --json, or the report."]
    return [line for text in texts for line in page.hang(label, (text, style), indent=MARGIN)]


def _findings(findings: Sequence[Finding], room: int, page: Page) -> list[Text]:
    """As many as fit, and with their evidence if they are few and that fits too."""

    def written(count: int, *, evidence: bool) -> list[Text]:
        lines = []
        for n, finding in enumerate(findings[:count], 1):
            label = f"{'To fix' if n == 1 else '':<{MARGIN - 3}}{n}."
            lines += page.hang(label, (finding.sentence, "bold"), indent=MARGIN)
            lines += page.hang("", (finding.evidence, "dim"), indent=MARGIN) if evidence else []
            lines += page.hang("", finding.advice, indent=MARGIN)
        if (rest := len(findings) - count) > 0:
            more = f"{counted(rest, 'more finding')} in the report, and in --json."
            lines += page.hang("", (more, "dim"), indent=MARGIN)
        return lines

    most = min(len(findings), MOST_FINDINGS)
    if most <= FEWEST_FINDINGS and len(lines := written(most, evidence=True)) <= room:
        return lines
    while len(lines := written(most, evidence=False)) > room and most > FEWEST_FINDINGS:
        most -= 1
    return lines


def _levels(measurement: Measurement, page: Page) -> list[Text]:
    """The raters by level, with their scores. At the two lower levels, the worst come first."""
    if (raters := measurement.tables.get("raters")) is None:
        return []
    groups = {level: rows for level in LEVELS[:-1] if len(rows := raters.where(level=level))}
    listings = {}
    for level, rows in groups.items():
        shown = rows.take(slice(None, None, -1 if level in LEVELS[2:] else 1)).take(slice(12))
        items = [f"{name(row['rater'])} {number(row['score'])}" for row in shown]
        listings[level] = f"{level}: " + fitted(items, page.width - MARGIN - len(level) - 2, total=len(rows))
    texts = list(listings.values())
    if len(joined := "; ".join(texts)) <= page.width - MARGIN:
        texts = [joined] if texts else []
    return [
        line for n, text in enumerate(texts) for line in page.hang("" if n else "Raters", text, indent=MARGIN)
    ]


def _first_images(measurement: Measurement, page: Page) -> list[Text]:
    if not (images := measurement.tables.get("worst_images")):
        return []
    names = [name(image, 60) for image in images["image"][:5]]
    return page.hang("Open first", fitted(names, page.width - MARGIN, total=0), indent=MARGIN)
