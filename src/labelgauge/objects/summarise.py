"""From object counts to figures and tables."""

from collections.abc import Callable
from functools import partial

import numpy as np

from labelgauge.arrays import group, sums
from labelgauge.objects.agreement import agreement_figures, class_figures, scale_complexity
from labelgauge.objects.raters import granularity, pair_figures, standard_figures, vitality
from labelgauge.result.counts import Context, Counts, Summary
from labelgauge.result.figures import Figures, summary_table
from labelgauge.table import Table


def summarise_objects(counts: Counts, context: Context) -> Summary:
    figures: list[Figures] = []
    tables: dict[str, Callable[[], Table]] = {}
    if "scenes" in counts:
        scenes, classes = counts["scenes"], counts["classes"]
        figures += agreement_figures(scenes, classes, context)
        if "grouped" in counts:
            figures.append(scale_complexity(scenes, counts["grouped"], context))
        if len(context.study.classes) > 1:
            figures += class_figures(scenes, classes, context)
        tables["unit_sizes"] = partial(_unit_sizes, counts["sizes"], context)
    if "pairs" in counts:
        figures += pair_figures(counts["pairs"], counts["named"], context)
        figures += granularity(counts["members"], context)
        tables["object_confusion"] = partial(_confusion, counts["named"], context)
    if "without" in counts:
        figures.append(vitality(counts["classes"], counts["members"], counts["without"], context))
    if "standard" in counts:
        figures += standard_figures(counts["standard"], context)
    return Summary(figures, tables)


def sweep_table(counts: Counts, context: Context) -> Table:
    """The main figures at each threshold, from the counts of `count_sweep`."""
    summary = summary_table(list(agreement_figures(counts["scenes"], counts["classes"], context, "step")))
    threshold = np.array(context.options.thresholds)[summary["step"]]
    table = Table(
        {
            "threshold": threshold,
            **{name: summary[name] for name in ("metric", "raters", "value", "low", "high", "note")},
        }
    )
    return table.take(np.argsort(threshold, kind="stable"))


def _unit_sizes(sizes: Table, context: Context) -> Table:
    """p_i: the share of units that i raters, or i rounds of one rater, are in."""
    sizes = Table({name: sizes[name] for name in ("who", "present", "units")}).totals("who", "present")
    who, member = group(sizes["who"])
    share = sizes["units"] / sums(who, sizes["units"], len(member))[who]
    return Table(
        {"raters": context.raters(sizes["who"]), "i": sizes["present"], "units": sizes["units"], "p_i": share}
    )


def _confusion(named: Table, context: Context) -> Table:
    """The units that two raters share, by the class that each gave them."""
    keys = ("first", "second", "given", "other")
    cells = Table({name: named[name] for name in (*keys, "units", "coincidences")}).totals(*keys)
    return Table(
        {
            "raters": context.raters(cells["first"], cells["second"]),
            "first_class": context.classes(cells["given"]),
            "second_class": context.classes(cells["other"]),
            "units": cells["units"],
            "coincidences": cells["coincidences"],
        }
    )
