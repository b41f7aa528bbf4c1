"""Reduce the shapes of a batch of images to counts, all images at once."""

from collections.abc import Mapping, Sequence

import numpy as np

from labelgauge.arrays import Ints, matches, ratio, sums
from labelgauge.objects.matching import Matching, first_rounds, match_standard, matchings
from labelgauge.objects.neighbourhoods import c_scores, granularity_counts, neighbourhoods
from labelgauge.objects.overlaps import Overlaps, find_overlaps
from labelgauge.objects.scores import score_counts, unmatched_counts
from labelgauge.objects.seats import Seats, beside_standard, rows_with_standard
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
    overlaps = find_overlaps(study, options)
    parts = [
        _count_matching(matching, study, options)
        for matching in matchings(study, overlaps)
        if len(matching.scenes)
    ]
    if study.has_standard:
        matched = match_standard(study, overlaps, options.threshold)
        rows = np.flatnonzero(rows_with_standard(study) & first_rounds(study))
        scores = score_counts(beside_standard(study, overlaps, rows, *matched)).take(slice(0, None, 2))
        parts.append(
            {"standard": _count_standard(study, overlaps, *matched), "scores": scores.assign(standard=True)}
        )
    return join_counts(parts)


def count_sweep(study: Study, options: MeasureOptions) -> Counts:
    """`scenes` and `classes` at each `step` of the sweep, all from one history of merges."""
    parts = []
    for matching in matchings(study, find_overlaps(study, options)):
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
    unit = matching.link(options.threshold).units(options.threshold)
    scenes, classes = unit_counts(matching, unit)
    around = neighbourhoods(matching, unit)
    c_score, class_c_score, class_neighbourhoods = c_scores(matching, around)
    pairs, named = pair_counts(matching, unit)
    class_sets = ratio(
        *(sums(pairs["scene"], pairs[name], len(scenes)) for name in ("class_sets", "has_classes"))
    )
    counts = {
        "scenes": scenes.assign(
            c_score=c_score, class_sets=np.nan_to_num(class_sets), has_classes=np.isfinite(class_sets)
        ),
        "classes": classes.assign(c_score=class_c_score, neighbourhoods=class_neighbourhoods),
        "sizes": unit_sizes(matching, unit),
    }
    if isinstance(options.groups, dict):
        counts["grouped"] = grouped_counts(matching, unit, class_groups(study.classes, options.groups))
    if matching.scenes["who"][0] == NOBODY:
        counts |= {
            "pairs": by_image(matching, pairs),
            "named": named,
            "members": granularity_counts(matching, around),
        }
        seats = Seats.of(matching, unit)
        counts["unmatched"] = unmatched_counts(seats)
        if not study.standard_covers[scenes["image"]].all():
            scores = score_counts(seats).assign(standard=False)
            counts["scores"] = scores.take(~study.standard_covers[scores["image"]])
        if len(study.raters) > 2:
            counts["without"] = counts_without(matching, unit, options.threshold)
    return counts


def _count_standard(study: Study, overlaps: Overlaps, own: Ints, partner: Ints) -> Table:
    """Rows by the standard's class (`given`) and the labelling's (`other`); -1 where a side has no shape."""
    coverage, shapes = study.coverage, overlaps.shapes
    judged = rows_with_standard(study)
    rows = np.flatnonzero(judged)

    given = np.full(len(shapes), -1)
    given[own] = shapes.label[partner]
    drawn = np.flatnonzero(judged[overlaps.coverage_row])
    expected = np.flatnonzero(shapes.labelling == len(study.labellings) - 1)
    owner, which = matches(coverage.image[rows], shapes.image[expected])
    cells = Table.concat(
        [
            Table({"row": rows, "given": -1, "other": -1, "shapes": 0}),  # so that empty images are counted
            Table(
                {
                    "row": overlaps.coverage_row[drawn],
                    "given": given[drawn],
                    "other": shapes.label[drawn],
                    "shapes": 1,
                }
            ),
            # Each of the standard's shapes is missed, less those that were matched.
            Table({"row": rows[owner], "given": shapes.label[expected[which]], "other": -1, "shapes": 1}),
            Table({"row": overlaps.coverage_row[own], "given": given[own], "other": -1, "shapes": -1}),
        ]
    ).totals("row", "given", "other")
    columns = dict(cells.columns)
    row = columns.pop("row")
    labelling = coverage.labelling[row]
    return Table(
        {
            "image": coverage.image[row],
            "rater": study.rater_of[labelling],
            "labelling": labelling,
            "first_round": first_rounds(study)[row],
            **columns,
        }
    )
