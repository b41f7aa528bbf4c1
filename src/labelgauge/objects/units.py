"""Counts that follow from which shapes share a unit."""

import numpy as np

from labelgauge.arrays import Array, Bools, Floats, Ints, group, pairs_within, ratio, sums
from labelgauge.objects.linkage import link
from labelgauge.objects.matching import Matching
from labelgauge.result.figures import TOLERANCE
from labelgauge.statistics.alpha import coincidences
from labelgauge.table import Table


def unit_counts(matching: Matching, unit: Ints) -> tuple[Table, Table]:
    """The counts of each scene, and of each class in it against the rest."""
    size = np.bincount(unit, minlength=len(unit))
    units = np.flatnonzero(size)
    scene, present = matching.scene[units], size[units]
    raters = matching.scenes["raters"]
    absent = raters[scene] - present
    scenes = matching.scenes.assign(
        **_found(scene, present, raters, present == 1),
        values=sums(scene, present * (present > 1), len(raters)),
        absences=sums(scene, absent, len(raters)),
        agreeing_absences=sums(scene, absent * (absent - 1), len(raters)) / (raters - 1),
    )

    place, rows = matching.scene_classes
    cell, votes, agreeing = coincidences(unit, matching.label, size[unit])
    place, present, owner = place[cell], size[unit[cell]], matching.scene[rows]
    found = _found(place, votes, raters[owner], present == 1)
    classes = Table(
        {
            "image": scenes["image"][owner],
            "who": scenes["who"][owner],
            "label": matching.label[rows],
            **found,
            "values": sums(place, votes * (present > 1), len(rows)),
            "agreeing": sums(place, agreeing, len(rows)),
            "agreeing_with_misses": found["both"] / (raters[owner] - 1),
            "matched": sums(place, votes * (present - 1), len(rows)),
            "all_values": scenes["values"][owner],
            "all_votes": (scenes["units"] * raters)[owner],
        }
    )
    return scenes.assign(same_class=sums(owner, found["both"], len(scenes))), classes


def _found(owner: Ints, present: Array, raters: Ints, lone: Bools) -> dict[str, Floats]:
    """Sum, over the units of each owner, how many of its raters found them."""
    count = len(raters)
    units, shapes = sums(owner, None, count), sums(owner, present, count)
    single = sums(owner, present == 1, count)
    return {
        "units": units,
        "lone_units": sums(owner, lone, count),
        "shapes": shapes,
        "both": sums(owner, present * (present - 1), count),  # ordered pairs of raters in one unit
        "either": shapes * (raters - 1),
        "l_score": ((raters - 1) * (units - single) + shapes - single) / (2 * raters - 1),
        "l_score_matched": (shapes - units) / (raters - 1),
    }


def unit_sizes(matching: Matching, unit: Ints) -> Table:
    """How many units of each scene have each number of raters."""
    size = np.bincount(unit)
    units = np.flatnonzero(size)
    sizes = Table({"scene": matching.scene[units], "present": size[units], "units": 1}).totals(
        "scene", "present"
    )
    return by_image(matching, sizes)


def alpha_counts(scene: Ints, unit: Ints, label: Ints) -> Table:
    """What alpha needs of some shapes: each class's values and diagonal coincidences in each scene."""
    present = np.bincount(unit)[unit]
    matched = np.flatnonzero(present > 1)
    cell, values, agreeing = coincidences(unit[matched], label[matched], present[matched])
    rows = matched[cell]
    return Table({"scene": scene[rows], "label": label[rows], "values": values, "agreeing": agreeing}).totals(
        "scene", "label"
    )


def grouped_counts(matching: Matching, unit: Ints, group_of: Ints) -> Table:
    """Alpha's counts with classes as they are, and with each replaced by its group. -1 is left out."""
    kept = np.flatnonzero(group_of[matching.label] >= 0)
    scene, unit, label = matching.scene[kept], unit[kept], matching.label[kept]
    parts = [
        alpha_counts(scene, unit, label).assign(grouped=False),
        alpha_counts(scene, unit, group_of[label]).assign(grouped=True),
    ]
    return by_image(matching, Table.concat(parts))


def counts_without(team: Matching, unit: Ints, threshold: float) -> Table:
    """Alpha's counts on each of a rater's images, with the others matched again without them."""
    unsettled = _unsettled(team, unit, threshold)
    loose = np.flatnonzero(unsettled)
    loose_pairs = team.pairs.among(unsettled)
    raters = team.scenes["raters"]
    first_member, useful = np.cumsum(raters) - raters, np.bincount(unit)[unit] > 1
    parts = []
    for seat in range(raters.max(initial=1)):
        stays = (team.seat != seat) & (raters[team.scene] > max(seat, 2))
        again = stays[loose]
        shapes, units = loose[again], unit.copy()
        units[shapes] = shapes[link(loose_pairs.among(again), team.seat[shapes], threshold).units(threshold)]
        rows = np.flatnonzero(stays & (useful | unsettled))
        counts = alpha_counts(team.scene[rows], units[rows], team.label[rows])
        parts.append(counts.assign(rater=team.members["rater"][first_member[counts["scene"]] + seat]))
    return by_image(team, Table.concat(parts))


def _unsettled(team: Matching, unit: Ints, threshold: float) -> Bools:
    """The shapes whose unit might change when a rater leaves.

    A unit cannot if all its shapes reach the threshold with each other, and none does with any other shape.
    """
    size = np.bincount(unit, minlength=len(unit))
    lacking, open_unit = size * (size - 1) // 2, np.zeros(len(unit), bool)
    for pairs in team.pairs.blocks():
        first, second, _ = pairs.where(pairs.overlap >= threshold - TOLERANCE)
        first, second = unit[first], unit[second]
        lacking -= np.bincount(first[first == second], minlength=len(unit))
        open_unit[first[first != second]] = open_unit[second[first != second]] = True
    unsettled: Bools = (open_unit | (lacking > 0))[unit]
    return unsettled


def pair_counts(matching: Matching, unit: Ints) -> tuple[Table, Table]:
    """For every two members of a scene: what they found and which classes they used; and their naming."""
    members = matching.members
    a, b = pairs_within(members["scene"])
    offset = np.searchsorted(a, np.arange(len(members))) - np.arange(len(members)) - 1  # pair = offset[a] + b

    size = np.bincount(unit)[unit]
    matched = np.flatnonzero(size > 1)
    matched = matched[group(unit[matched], matching.seat[matched])[1]]
    first, second = (matched[side] for side in pairs_within(unit[matched]))
    pair = offset[matching.member[first]] + matching.member[second]
    named = Table(
        {
            "pair": pair,
            "given": matching.label[first],
            "other": matching.label[second],
            "units": 1,
            "coincidences": 1 / (size[first] - 1),
        }
    ).totals("pair", "given", "other")

    place, _ = matching.scene_classes
    used = group(place, matching.seat)[1]
    user = matching.member[used]
    first, second = pairs_within(place[used])
    common = sums(offset[user[first]] + user[second], None, len(a))
    classes, shapes = sums(user, None, len(members)), sums(matching.member, None, len(members))
    any_class = classes[a] + classes[b] - common
    pairs = Table(
        {
            "scene": members["scene"][a],
            "first": members["rater"][a],
            "second": members["rater"][b],
            "first_shapes": shapes[a],
            "second_shapes": shapes[b],
            "both": sums(pair, None, len(a)),
            "same_class": sums(named["pair"], named["units"] * (named["given"] == named["other"]), len(a)),
            "class_sets": np.nan_to_num(ratio(common, any_class)),
            "has_classes": any_class > 0,
        }
    )
    keys = {key: pairs[key][named["pair"]] for key in ("scene", "first", "second")}
    named = Table({**keys, **{name: column for name, column in named.columns.items() if name != "pair"}})
    return pairs, by_image(matching, named)


def by_image(matching: Matching, table: Table) -> Table:
    """Put each row's image, and whose scene it is, in place of the scene."""
    columns = dict(table.columns)
    scene = columns.pop("scene")
    return Table({"image": matching.scenes["image"][scene], "who": matching.scenes["who"][scene], **columns})
