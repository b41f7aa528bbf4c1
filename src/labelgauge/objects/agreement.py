"""The figures of a team, or of a rater with themselves: for all classes, and for each against the rest."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from labelgauge.arrays import Array, group, ratio, sums
from labelgauge.result.counts import Context
from labelgauge.result.figures import Figures
from labelgauge.statistics.alpha import class_alpha, nominal_alpha
from labelgauge.statistics.estimate import COEFFICIENT, Estimate
from labelgauge.statistics.jackknife import REST
from labelgauge.table import Table

NO_SHAPES = "nobody drew anything"
NO_MATCHES = "no object was found by two"
ONE_CLASS = "it needs objects that two found, in more than one class"


def alpha_of(counts: Table, context: Context, *keys: str) -> Estimate:
    """Alpha from rows of `label`, `values` and `agreeing`, for each value of the keys."""
    return nominal_alpha(
        context.jackknife(counts, *keys), counts["label"], counts["values"], counts["agreeing"]
    )


def padded(counts: Table, figures: Table, *keys: str) -> Table:
    """Alpha's counts, with an empty row for each figure so that none goes missing."""
    empty = Table(
        {**{key: figures[key] for key in keys}, "image": REST, "label": 0, "values": 0.0, "agreeing": 0.0}
    )
    return Table.concat([Table({name: counts[name] for name in empty.columns}), empty])


def agreement_figures(scenes: Table, classes: Table, context: Context, *keys: str) -> Iterator[Figures]:
    """The all-classes figures, for each `who` and each value of any further keys."""
    keys = ("who", *keys)
    jackknife = context.jackknife(scenes, *keys)
    figures = scenes.take(jackknife.member)
    columns = {"raters": context.raters(figures["who"]), **{key: figures[key] for key in keys[1:]}}
    compared = jackknife.images

    named = {name: classes[name] for name in (*keys, "image", "label")}
    drawn = Table({**named, "values": classes["shapes"], "agreeing": classes["agreeing_with_misses"]})
    absent = Table(
        {
            **{name: scenes[name] for name in (*keys, "image")},
            "label": -1,
            "values": scenes["absences"],
            "agreeing": scenes["agreeing_absences"],
        }
    )
    estimates = [
        ("units", jackknife.count(scenes["units"]), ""),
        ("lone_units", jackknife.count(scenes["lone_units"]), ""),
        (
            "detection_f1",
            jackknife.share(scenes["both"], scenes["either"], trials=scenes["shapes"] / 2),
            NO_SHAPES,
        ),
        ("alpha", alpha_of(padded(classes, figures, *keys), context, *keys), ONE_CLASS),
        (
            "class_agreement",
            jackknife.share(scenes["same_class"], scenes["both"], trials=scenes["values"] / 2),
            NO_MATCHES,
        ),
        (
            "alpha_with_misses",
            alpha_of(Table.concat([drawn, absent]), context, *keys),
            "every unit has one class and all raters",
        ),
        ("l_score", jackknife.mean(scenes["l_score"], scenes["units"]), NO_SHAPES),
        ("l_score_matched", jackknife.mean(scenes["l_score_matched"], scenes["units"]), NO_SHAPES),
    ]
    if "c_score" in scenes.columns:
        estimates.append(("c_score", jackknife.mean(scenes["c_score"], scenes["units"]), NO_SHAPES))
        estimates.append(
            ("label_set_agreement", jackknife.mean(scenes["class_sets"], scenes["has_classes"]), NO_SHAPES)
        )
    limits = {"detection_f1": context.limits.f1_limit, "alpha": context.limits.alpha_limit}
    for metric, estimate, undefined in estimates:
        yield Figures(metric, estimate, undefined, columns, limits.get(metric), compared)


def class_figures(scenes: Table, classes: Table, context: Context) -> Iterator[Figures]:
    """Each class against the rest: a shape of another class counts as absent."""
    jackknife = context.jackknife(classes, "who", "label")
    figures = classes.take(jackknife.member)
    columns = {"raters": context.raters(figures["who"]), "class": context.classes(figures["label"])}
    who, _ = group(np.concatenate([figures["who"], scenes["who"]]))

    def against_the_rest(values: str, agreeing: str, everything: str, of_scenes: Array) -> Estimate:
        own, all_values = jackknife.totals(classes[values]), jackknife.totals(classes[everything])
        # Images without the class hold the rest of the values.
        rest = sums(who[len(figures) :], of_scenes, who.max() + 1)[who[: len(figures)]] - all_values.whole
        totals = own, jackknife.totals(classes[agreeing]), jackknife.plus(all_values, rest)
        estimate = jackknife.combine(class_alpha, *totals, evidence=own, scale=COEFFICIENT)
        return replace(estimate, trials=own.whole * (1 - ratio(own.whole, totals[2].whole)))

    for metric, estimate, undefined in [
        ("units", jackknife.count(classes["units"]), ""),
        ("lone_units", jackknife.count(classes["lone_units"]), ""),
        (
            "detection_f1",
            jackknife.share(classes["both"], classes["either"], trials=classes["shapes"] / 2),
            NO_SHAPES,
        ),
        ("alpha", against_the_rest("values", "agreeing", "all_values", scenes["values"]), ONE_CLASS),
        (
            "class_agreement",
            jackknife.share(classes["both"], classes["matched"], trials=classes["values"] / 2),
            NO_MATCHES,
        ),
        (
            "alpha_with_misses",
            against_the_rest(
                "shapes", "agreeing_with_misses", "all_votes", scenes["units"] * scenes["raters"]
            ),
            "every unit has this class from all raters",
        ),
        ("l_score", jackknife.mean(classes["l_score"], classes["units"]), NO_SHAPES),
        ("l_score_matched", jackknife.mean(classes["l_score_matched"], classes["units"]), NO_SHAPES),
        (
            "c_score",
            jackknife.mean(classes["c_score"], classes["neighbourhoods"]),
            "it is in no neighbourhood",
        ),
    ]:
        yield Figures(metric, estimate, undefined, columns)


def scale_complexity(scenes: Table, grouped: Table, context: Context) -> Figures:
    figures = scenes.take(group(scenes["who"])[1])
    coarse, fine = (
        alpha_of(padded(grouped.take(grouped["grouped"] == side), figures, "who"), context, "who")
        for side in (True, False)
    )
    undefined = "it needs objects that two found, in more than one group"
    return Figures("scale_complexity", coarse - fine, undefined, {"raters": context.raters(figures["who"])})
