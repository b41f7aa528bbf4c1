"""The figures on the screen: those that decide the verdict, and the few others that matter."""

import numpy as np
from rich.cells import cell_len
from rich.text import Text

from labelgauge.findings.evidence import Row, middle_row, rows_of, team_row
from labelgauge.findings.questions import TENTATIVE
from labelgauge.findings.verdict import Answer, Verdict
from labelgauge.report.terminal_layout import Page, fitted, name, number, span, subject
from labelgauge.result.measurement import Measurement

MARGIN, INDENT = 12, 7
"""Where text begins beside a label; and where a question does, beside its mark."""
WIDE, NARROW = 96, 72
MOST_PROPERTIES = 3
MARKS = {"pass": ("pass", "green"), "fail": ("FAIL", "bold red"), "undecided": ("unsure", "yellow")}


def questions(measurement: Measurement, verdict: Verdict, page: Page) -> list[Text]:
    """A line for each, with the figure that decides it. What does not fit goes on a second line."""
    if not verdict.answers:
        return []
    asked = max(len(answer.question) for answer in verdict.answers)
    spans = max(len(text) for text in ("95% interval", *(span(each.worst) for each in verdict.answers)))
    heading = f"{'':<{INDENT + asked}} value  {'95% interval':<{spans}} needs  "
    lines = [Text(heading + "deciding figure" * (page.width >= WIDE), "dim")] if page.width >= NARROW else []
    for answer in verdict.answers:
        row, mark, about = answer.worst, Text(*MARKS[answer.status]), _about(measurement, answer)
        value, limit = _beside_limit(row["value"], row["limit"]), number(row["limit"])
        if page.width < NARROW:
            lines += page.hang(mark, answer.question, indent=INDENT)
            lines += page.hang("", f"{value} ({span(row)}), needs {limit}; ", (about, "dim"), indent=INDENT)
            continue
        figures = f"{answer.question:<{asked}} {value:>5}  {span(row):<{spans}} {limit:>5}"
        line = Text.assemble(mark, " " * (INDENT - mark.cell_len), figures)
        if page.width >= WIDE and cell_len(about) <= page.width - len(heading):
            lines += page.hang(line, (about, "dim"), indent=len(heading))
        else:
            lines += [line, *page.hang("", (about, "dim"), indent=INDENT + 2)]
    return lines


def forecast(measurement: Measurement, verdict: Verdict, page: Page) -> list[Text]:
    """One question that fails decides the study, but a pass takes all of them."""
    if verdict.status != "undecided" or not (needed := measurement.tables.get("images_needed")):
        return []
    doubtful = [row for row in needed if row["leans"] == "fail"]
    pick = min if doubtful else max
    row = pick(doubtful or needed, key=lambda row: row["more_for_even_chance"] or np.inf)
    which = f"{row['question']} " * (len(verdict.answers) > 1)
    return page.hang("To decide", which + row["reading"], indent=MARGIN)


def other_figures(measurement: Measurement, page: Page) -> list[Text]:
    """Of figures that each pair of raters has, the middle pair's."""
    analyses, unit = measurement.overview.analyses, measurement.overview.settled.get("distance_unit", "px")
    parts = []
    if "pixels" in analyses:
        for metric, raters in (("kappa_between", 2), ("kappa_standard", 1), ("kappa_within", 1)):
            rows = rows_of(measurement, metric, raters=raters)
            if len(whole := rows.where(region="whole")) and len(ring := rows.where(region="ring")):
                usual = "median " * (len(whole) > 1)
                parts.append(
                    f"{usual}kappa {number(middle_row(whole)['value'])} on whole images, "
                    f"{number(middle_row(ring)['value'])} in the ring along outlines"
                )
                break
    wanted = {"scale_complexity": "+z.2f"}
    if "objects" in analyses and "pixels" not in analyses:
        wanted = {"alpha_with_misses": "z.2f", "l_score": "z.2f", "c_score": "z.2f", **wanted}
    if "ratings" in analyses:
        wanted |= {"rating_fleiss_kappa": "z.2f"} | ({} if "pixels" in analyses else {"fleiss_kappa": "z.2f"})
        wanted |= dict.fromkeys(("matched_within", "matched_between", "matched_standard"), ".0%")
    parts += [
        f"{metric} {row['value']:{spec}}"
        for metric, spec in wanted.items()
        if (row := team_row(measurement, metric))
    ]
    if "distances" in analyses:
        for metric, ending in (
            ("mean_distance", f" {unit}"),
            ("hausdorff_95", f" {unit}"),
            ("surface_dice", ""),
        ):
            kinds = (
                measurement.summary.where({"class": None}, metric=metric + own) for own in ("", "_standard")
            )
            if pairs := next(filter(len, kinds), None):
                row = middle_row(pairs)
                parts.append(f"{row['metric']} {number(row['value'])}{ending}")
    return page.hang("Also", ("; ".join(parts), "dim"), indent=MARGIN) if parts else []


def slices(measurement: Measurement, verdict: Verdict, page: Page) -> list[Text]:
    """For each property of --by, the figure that is furthest from its limit, worst slice first."""
    defined = [answer.worst for answer in verdict.answers if answer.worst["value"] is not None]
    if (table := measurement.tables.get("slices")) is None or not defined:
        return []
    worst = min(defined, key=lambda row: row["value"] - row["limit"])
    # Each slice has a ring radius of its own, so only whole images can be ranked.
    figure = {**worst, "region": worst["region"] and "whole"}
    table = table.where({key: figure[key] for key in ("metric", "raters", "round", "class", "region")})
    lines, about = [], ", ".join([figure["metric"], *subject(figure)])
    for by in list(dict.fromkeys(table["property"]))[:MOST_PROPERTIES]:
        rows = table.where(property=by)
        shown = rows.take(np.argsort(rows["value"], kind="stable")[:12])
        items = [f"{name(row['slice'])} {number(row['value'])} ({span(row)})" for row in shown]
        head = f"{name(by)} ({about}): "
        text = head + fitted(items, 2 * (page.width - MARGIN) - 14 - len(head), total=len(rows))
        lines += page.hang("By", text, indent=MARGIN)
    return lines


def _beside_limit(value: float | None, limit: float) -> str:
    """With a third digit where two would hide that it falls short."""
    short = value is not None and value < limit - 1e-9 and number(value) == number(limit)
    return number(value, ".3f" if short else "z.2f")


def _about(measurement: Measurement, answer: Answer) -> str:
    row: Row = answer.worst
    metric = "kappa" if "kappa_" in row["metric"] else row["metric"]
    parts = [metric, *subject(row)]
    if row["value"] is None:
        whose = f" for {', '.join(parts[1:])}" * (len(parts) > 1)
        return f"{metric} is undefined{whose}: {row['note']}"
    if metric.endswith("alpha") and TENTATIVE <= row["value"] < row["limit"]:
        parts[0] = f"tentative {metric}"
    if (
        answer.name == "naming"
        and row["class"] is None
        and (same := team_row(measurement, "class_agreement"))
    ):
        parts.append(f"{same['value']:.0%} alike")
    return ", ".join(parts) + (f"; {row['note']}" if row["low"] is None else "")
