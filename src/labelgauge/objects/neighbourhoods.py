"""Counts in each unit's neighbourhood: its largest shape, and all that lie mostly in it or around it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from labelgauge.arrays import Floats, Ints, group, starts_run, sums
from labelgauge.objects.matching import Matching


class Surroundings(NamedTuple):
    """Sums over neighbourhoods."""

    c_score: Floats
    """For each scene."""
    class_c_score: Floats
    class_neighbourhoods: Floats
    """For each class of each scene."""
    neighbourhoods: Floats
    count_granularity: Floats
    size_granularity: Floats
    """For each member, over the neighbourhoods that have others in them too."""


def surroundings(matching: Matching, unit: Ints) -> Surroundings:
    total = [np.zeros(1)] * len(Surroundings._fields)
    for around in _neighbourhoods(matching, unit):
        total = list(map(np.add, total, (*_c_scores(matching, *around), *_shares(matching, *around))))
    return Surroundings(*total)


def _neighbourhoods(matching: Matching, unit: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Whole neighbourhoods, some at a time: a row for each shape of each, with its centre and the shape."""
    count = len(unit)
    largest, first = np.zeros(count), np.full(count, count)
    np.maximum.at(largest, unit, matching.area)
    np.minimum.at(first, unit, np.where(matching.area == largest[unit], np.arange(count), count))
    pending = first[unit] == np.arange(count)
    for centre, shape, _ in matching.neighbours.around(pending.copy()):
        centres = np.flatnonzero(np.bincount(centre))
        pending[centres] = False
        yield np.concatenate([centres, centre]), np.concatenate([centres, shape])
    yield np.flatnonzero(pending), np.flatnonzero(pending)


def _c_scores(matching: Matching, centre: Ints, shape: Ints) -> tuple[Floats, Floats, Floats]:
    index, member = group(centre, matching.label[shape], matching.seat[shape])
    drawn, centre, shape = np.bincount(index), centre[member], shape[member]
    starts = np.flatnonzero(starts_run(centre) | starts_run(matching.label[shape]))
    users = np.diff(starts, append=len(centre))
    score = (users > 1) * users * np.minimum.reduceat(drawn, starts) / np.add.reduceat(drawn, starts)
    centre, shape = centre[starts], shape[starts]
    place, rows = matching.scene_classes
    by_scene = sums(matching.scene[shape], score / np.bincount(centre)[centre], len(matching.scenes))
    return by_scene, sums(place[shape], score, len(rows)), sums(place[shape], None, len(rows))


def _shares(matching: Matching, centre: Ints, shape: Ints) -> tuple[Floats, Floats, Floats]:
    """In how many each member is, and their shares of the count and of the area."""
    index, member = group(centre, matching.seat[shape])
    centre, owner = centre[member], matching.member[shape[member]]
    shared = np.flatnonzero(np.bincount(centre)[centre] > 1)
    centre, owner, members = centre[shared], owner[shared], len(matching.members)

    def shares(amount: Floats | None) -> Floats:
        own = sums(index, amount, len(member))[shared]
        return sums(owner, own / np.bincount(centre, own)[centre], members)

    return sums(owner, None, members), shares(None), shares(np.maximum(matching.area[shape], 1e-12))
