"""Reduce the shapes of a batch of images to counts, all images at once."""

from collections.abc import Mapping, Sequence

import numpy as np

from labelgauge.arrays import Bools, Ints, ratio, sums
from labelgauge.objects.drawn import Drawn
from labelgauge.objects.matching import (
    Matching,
    first_rounds,
    matchings,
    rows_with_standard,
    standard_matching,
)
from labelgauge.objects.neighbourhoods import surroundings
from labelgauge.objects.scores import score_counts, unmatched_counts
from labelgauge.objects.seats import Seats
from labelgauge.objects.units import (
    by_image,
    counts_without,
    grouped_counts,
    pair_counts,
    unit_counts,
    unit_sizes,
)
from labelgauge.options.measuring import MeasureOptions
from labelgauge.result.counts import NOBODY, Counts, join_counts
from labelgauge.study import Study
from labelgauge.table import Table

EXCLUDED = "excluded"


def count_objects(study: Study, options: MeasureOptions) -> Counts:
    """The counts of a batch. `who` is the rater whose rounds a row compares, or NOBODY for the team.

    scenes, classes   units and agreement on each image, and for each class on it
    sizes             units by their number of raters
    pairs, named      what every two raters found, and the classes that they gave the units they share
    members           each rater's granularity on each of their images
    without           alpha's counts without each rater
    grouped           alpha's counts with classes, and with their groups
    standard          each labelling's shapes against the standard's, by the class that each side gave
    scores            each rater's first round against the standard, or else against the others
    unmatched         why the team's shapes find no match
    """
    drawn = Drawn(study, options)
    parts = [_count_matching(each, study, options) for each in matchings(study, drawn) if len(each.scenes)]
    if study.has_standard:
        matching, first_round = (
            standard_matching(study, drawn),
            first_rounds(study)[rows_with_standard(study)],
        )
        seats = Seats.of(matching, matching.units(options.threshold))
        scores = score_counts(seats).take(2 * np.flatnonzero(first_round)).assign(standard=True)
        parts.append({"standard": _count_standard(seats, first_round), "scores": scores})
    return join_counts(parts)


def count_sweep(study: Study, options: MeasureOptions) -> Counts:
    """`scenes` and `classes` at each `step` of the sweep, all from one history of merges."""
    parts = []
    for matching in matchings(study, Drawn(study, options)):
        merges = matching.link(options.thresholds[0])
        for step, threshold in enumerate(options.thresholds):
            scenes, classes = unit_counts(matching, merges.units(threshold))
            needed = ("image", "who", "label", "shapes", "values", "agreeing", "agreeing_with_misses")
            parts.append(
                {
                    "scenes": scenes.assign(step=step),
                    "classes": Table({name: classes[name] for name in needed}).assign(step=step),
                }
            )
    return join_counts(parts)


def class_groups(classes: Sequence[str], groups: Mapping[str, Sequence[str]]) -> Ints:
    """Each class's group. One that is not listed stays by itself, and one that is excluded has -1."""
    number = {name: n for n, name in enumerate(classes)}
    group_of = np.arange(len(classes))
    for name, members in groups.items():
        labels = [number[member] for member in members if member in number]
        group_of[labels] = -1 if name.strip().casefold() == EXCLUDED else min(labels, default=0)
    return group_of


def _count_matching(matching: Matching, study: Study, options: MeasureOptions) -> Counts:
    unit = matching.units(options.threshold)
    scenes, classes = unit_counts(matching, unit)
    around = surroundings(matching, unit)
    pairs, named = pair_counts(matching, unit)
    class_sets = ratio(
        *(sums(pairs["scene"], pairs[name], len(scenes)) for name in ("class_sets", "has_classes"))
    )
    counts = {
        "scenes": scenes.assign(
            c_score=around.c_score, class_sets=np.nan_to_num(class_sets), has_classes=np.isfinite(class_sets)
        ),
        "classes": classes.assign(c_score=around.class_c_score, neighbourhoods=around.class_neighbourhoods),
        "sizes": unit_sizes(matching, unit),
    }
    if isinstance(options.groups, dict):
        counts["grouped"] = grouped_counts(matching, unit, class_groups(study.classes, options.groups))
    if matching.scenes["who"][0] == NOBODY:
        counts |= {
            "pairs": by_image(matching, pairs),
            "named": named,
            "members": Table(
                {
                    "image": scenes["image"][matching.members["scene"]],
                    "rater": matching.members["rater"],
                    "neighbourhoods": around.neighbourhoods,
                    "count_granularity": around.count_granularity,
                    "size_granularity": around.size_granularity,
                }
            ),
        }
        seats = Seats.of(matching, unit)
        counts["unmatched"] = unmatched_counts(seats)
        if not study.standard_covers[scenes["image"]].all():
            scores = score_counts(seats).assign(standard=False)
            counts["scores"] = scores.take(~study.standard_covers[scores["image"]])
        if len(study.raters) > 2:
            counts["without"] = counts_without(matching, unit, options.threshold)
    return counts


def _count_standard(seats: Seats, first_round: Bools) -> Table:
    """Rows by the standard's class (`given`) and the labelling's (`other`); -1 where a side has no shape."""
    scenes, members = seats.matching.scenes, seats.matching.members
    other, given = np.append(seats.matching.label, -1)[seats.shape].reshape(-1, 2).T
    units = Table({"scene": seats.member[::2] // 2, "given": given, "other": other, "shapes": 1})
    empty = Table({"scene": np.arange(len(scenes)), "given": -1, "other": -1, "shapes": 0})
    columns = dict(Table.concat([empty, units]).totals("scene", "given", "other").columns)
    scene = columns.pop("scene")
    return Table(
        {
            "image": scenes["image"][scene],
            "rater": scenes["who"][scene],
            "labelling": members["labelling"][2 * scene],
            "first_round": first_round[scene],
            **columns,
        }
    )
