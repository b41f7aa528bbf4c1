"""Counts in each unit's neighbourhood: its largest shape, and all that lie mostly in it or around it."""

from typing import NamedTuple

import numpy as np

from labelgauge.arrays import Floats, Ints, group, starts_run, sums
from labelgauge.objects.matching import Matching
from labelgauge.table import Table


class Neighbourhoods(NamedTuple):
    """A row for each shape of each neighbourhood."""

    unit: Ints
    shape: Ints


def neighbourhoods(matching: Matching, unit: Ints) -> Neighbourhoods:
    count = len(unit)
    largest, centre = np.zeros(count), np.full(count, count)
    np.maximum.at(largest, unit, matching.area)
    np.minimum.at(centre, unit, np.where(matching.area == largest[unit], np.arange(count), count))
    is_centre = centre[unit] == np.arange(count)
    first, second, _ = matching.neighbours
    around, shape = (
        np.concatenate([np.arange(count), first, second]),
        np.concatenate([np.arange(count), second, first]),
    )
    rows = np.flatnonzero(is_centre[around])
    return Neighbourhoods(unit[around[rows]], shape[rows])


def c_scores(matching: Matching, around: Neighbourhoods) -> tuple[Floats, Floats, Floats]:
    """Each scene's sum of C-scores. And for each class in it: the sum of its scores, and their number."""
    index, member = group(around.unit, matching.label[around.shape], matching.seat[around.shape])
    drawn, unit, shape = np.bincount(index), around.unit[member], around.shape[member]
    starts = np.flatnonzero(starts_run(unit) | starts_run(matching.label[shape]))
    users = np.diff(starts, append=len(unit))
    score = (users > 1) * users * np.minimum.reduceat(drawn, starts) / np.add.reduceat(drawn, starts)
    unit, shape = unit[starts], shape[starts]
    place, rows = matching.scene_classes
    by_scene = sums(matching.scene[shape], score / np.bincount(unit)[unit], len(matching.scenes))
    return by_scene, sums(place[shape], score, len(rows)), sums(place[shape], None, len(rows))


def granularity_counts(team: Matching, around: Neighbourhoods) -> Table:
    """Each rater's shares of the count and of the area, summed over neighbourhoods with others in them."""
    index, member = group(around.unit, team.seat[around.shape])
    unit, owner = around.unit[member], team.member[around.shape[member]]
    shared = np.flatnonzero(np.bincount(unit)[unit] > 1)
    unit, owner = unit[shared], owner[shared]

    def shares(amount: Floats | None) -> Floats:
        own = sums(index, amount, len(member))[shared]
        return sums(owner, own / np.bincount(unit, own)[unit], len(team.members))

    return Table(
        {
            "image": team.scenes["image"][team.members["scene"]],
            "rater": team.members["rater"],
            "neighbourhoods": sums(owner, None, len(team.members)),
            "count_granularity": shares(None),
            "size_granularity": shares(np.maximum(team.area[around.shape], 1e-12)),
        }
    )
