"""The figures of pairs of raters, and of each rater in the team and against the standard."""

from collections.abc import Iterator

import numpy as np

from labelgauge.arrays import Array, matches, objects, sums
from labelgauge.objects.agreement import NO_MATCHES, NO_SHAPES, ONE_CLASS, alpha_of, padded
from labelgauge.result.counts import NOBODY, Context
from labelgauge.result.figures import Figures
from labelgauge.statistics.jackknife import REST
from labelgauge.table import Table

PAIR = ("first", "second")


def pair_figures(pairs: Table, named: Table, context: Context) -> Iterator[Figures]:
    """The team's measures for every two raters who share an image, on the team's units."""
    jackknife = context.jackknife(pairs, *PAIR)
    figures = pairs.take(jackknife.member)
    columns = {"raters": context.raters(figures["first"], figures["second"])}
    both, shapes = pairs["both"], pairs["first_shapes"] + pairs["second_shapes"]
    limits = {"detection_f1": context.limits.f1_limit, "alpha": context.limits.alpha_limit}
    l_score = jackknife.mean(both, shapes - both)  # with two raters, both L-scores are this
    for metric, estimate, undefined in [
        ("detection_f1", jackknife.share(both, shapes / 2), NO_SHAPES),
        ("alpha", alpha_of(padded(_alpha_counts(named), figures, *PAIR), context, *PAIR), ONE_CLASS),
        ("class_agreement", jackknife.share(pairs["same_class"], both), NO_MATCHES),
        ("l_score", l_score, NO_SHAPES),
        ("l_score_matched", l_score, NO_SHAPES),
        ("label_set_agreement", jackknife.mean(pairs["class_sets"], pairs["has_classes"]), NO_SHAPES),
    ]:
        yield Figures(metric, estimate, undefined, columns, limits.get(metric), jackknife.images)


def _alpha_counts(named: Table) -> Table:
    same = named["given"] == named["other"]
    rows = np.append(np.arange(len(named)), np.flatnonzero(~same))  # where they differ, a row for each class
    values = (named["units"] * (1 + same))[rows]
    return Table({name: named[name][rows] for name in (*PAIR, "image")}).assign(
        label=np.append(named["given"], named["other"][~same]), values=values, agreeing=values * same[rows]
    )


def granularity(members: Table, context: Context) -> Iterator[Figures]:
    jackknife = context.jackknife(members, "rater")
    raters = context.raters(members["rater"][jackknife.member])
    for metric in ("count_granularity", "size_granularity"):
        estimate, benchmark = jackknife.mean(members[metric], members["neighbourhoods"]).over_median()
        note = np.full(len(raters), None)
        note[benchmark] = "benchmark rater"
        yield Figures(
            metric,
            estimate,
            "nobody else drew near this rater's shapes",
            {"raters": raters, "note": note},
            compared=jackknife.images,
        )


def vitality(classes: Table, members: Table, without: Table, context: Context) -> Figures:
    """Alpha less alpha without each rater. The two differ only on that rater's images."""
    team = classes.take(np.flatnonzero((classes["who"] == NOBODY) & (classes["values"] > 0)))
    order = np.argsort(team["image"], kind="stable")
    member, row = matches(members["image"], team["image"][order])
    counted = ("values", "agreeing")
    present = Table(
        {
            "rater": members["rater"][member],
            **{name: team[name][order[row]] for name in ("image", "label", *counted)},
        }
    )

    raters, labels = np.flatnonzero(np.bincount(members["rater"])), max(len(context.study.classes), 1)
    cell = np.searchsorted(raters, present["rater"]) * labels + present["label"]
    elsewhere = {
        name: np.tile(sums(team["label"], team[name], labels), len(raters))
        - sums(cell, present[name], len(raters) * labels)
        for name in counted
    }
    rest = Table(
        {
            "rater": raters.repeat(labels),
            "image": REST,
            "label": np.tile(np.arange(labels), len(raters)),
            **elsewhere,
        }
    )
    with_rater, without_rater = (
        alpha_of(Table.concat([Table({name: own[name] for name in rest.columns}), rest]), context, "rater")
        for own in (present, without)
    )
    undefined = "alpha is undefined, with this rater or without"
    return Figures("vitality", with_rater - without_rater, undefined, {"raters": context.raters(raters)})


def standard_figures(cells: Table, context: Context) -> Iterator[Figures]:
    """Each rater's first round against the standard, by class too; and each round where there are several."""
    study = context.study
    first = cells.take(cells["first_round"])
    yield from _against_standard(first, context, "rater")
    yield from _against_standard(
        cells.take(np.bincount(study.rater_of)[cells["rater"]] > 1), context, "rater", "labelling"
    )
    if len(study.classes) > 1:
        right = first["given"] == first["other"]
        for metric, side, counted in (
            ("precision", "other", True),
            ("recall", "given", True),
            ("class_accuracy", "given", first["other"] >= 0),
        ):
            rows = first.assign(label=first[side], hits=first["shapes"] * right).take(
                (first[side] >= 0) & counted
            )
            yield _share(metric, rows, rows["hits"], rows["shapes"], context, "rater", "label")


def _against_standard(cells: Table, context: Context, *keys: str) -> Iterator[Figures]:
    expected, drawn = (cells["shapes"] * (cells[side] >= 0) for side in ("given", "other"))
    matched = np.minimum(expected, drawn)
    yield _share("precision", cells, matched, drawn, context, *keys)
    yield _share("recall", cells, matched, expected, context, *keys)
    yield _share(
        "class_accuracy", cells, matched * (cells["given"] == cells["other"]), matched, context, *keys
    )


def _share(metric: str, cells: Table, hits: Array, count: Array, context: Context, *keys: str) -> Figures:
    jackknife = context.jackknife(cells, *keys)
    figures = cells.take(jackknife.member)
    columns = {"raters": context.raters(figures["rater"])}
    if "label" in keys:
        columns["class"] = context.classes(figures["label"])
    if "labelling" in keys:
        columns["round"] = objects([each.round for each in context.study.labellings])[figures["labelling"]]
    undefined = {"precision": "the rater drew nothing", "recall": "the standard has nothing"}.get(
        metric, "no shape matches the standard"
    )
    return Figures(metric, jackknife.share(hits, count), undefined, columns, compared=jackknife.images)
