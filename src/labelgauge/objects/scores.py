"""Each rater against what most of the others drew; beside the standard, that is the standard alone."""

import numpy as np

from labelgauge.arrays import Bools, Floats, Ints, group, sums
from labelgauge.objects.seats import Seats
from labelgauge.table import Table


def score_counts(seats: Seats) -> Table:
    """A row for each member of each scene, with the columns that `findings.scores` describes."""
    matching, unit, present = seats.matching, seats.unit, seats.present
    members, scenes = matching.members, matching.scenes
    others = scenes["raters"][members["scene"]] - 1
    majority, backing = (others // 2 + 1)[seats.member], seats.sizes[unit] - present
    expected = backing >= majority

    def total(rows: Bools) -> Floats:
        return sums(seats.member[rows], None, len(members))

    split = expected & (seats.cuts.splits >= majority)
    merged = expected & (seats.cuts.merges >= majority) & ~split
    found = expected & present & ~split & ~merged
    outvoted, undecided = _naming(seats, majority)
    alone = np.bincount(unit[~seats.blank], minlength=len(seats.starts)) == 1
    asked, missed, extra = total(expected), total(expected & seats.blank), total(present & alone[unit])
    matched, misnamed, unclear = total(found), total(found & outvoted), total(found & undecided)
    named = matched - unclear
    return Table(
        {
            "image": scenes["image"][members["scene"]],
            "rater": members["rater"],
            "others": others,
            "agreed": matched - misnamed,
            "judged": asked + (extra - missed) / 2,
            "expected": asked,
            "missed": missed,
            "split": total(split),
            "merged": total(merged),
            "drawn": sums(matching.member, None, len(members)),
            "extra": extra,
            "named": named,
            "misnamed": misnamed,
            "outlines": sums(seats.member, seats.fits.outlines, len(members)),
            "overlap": sums(seats.member, seats.fits.overlap, len(members)),
            "log_size": sums(seats.member, seats.fits.log_size, len(members)),
        }
    )


def unmatched_counts(seats: Seats) -> Table:
    """Why shapes find no match, counted for each shape and each other rater as `detection_f1` counts them."""
    scenes, rows = seats.matching.scenes, np.flatnonzero(~seats.present)
    scene, shapes = seats.matching.members["scene"][seats.member[rows]], seats.sizes[seats.unit[rows]]
    blank, pieces = seats.blank[rows], (seats.cuts.splits[rows] > 0) | (seats.cuts.merges[rows] > 0)
    reasons = {"absent": blank, "pieces": pieces, "loose": ~blank & ~pieces}
    columns = {name: sums(scene, shapes * holds, len(scenes)) for name, holds in reasons.items()}
    return Table({"image": scenes["image"], "raters": scenes["raters"], **columns})


def _naming(seats: Seats, majority: Ints) -> tuple[Bools, Bools]:
    """The rows where most of the others agree on another class; and those where they agree on none."""
    label, unit_of = seats.matching.label, seats.unit_of
    any_label, mixed = np.zeros(len(seats.starts), label.dtype), np.zeros(len(seats.starts), bool)
    any_label[unit_of] = label
    mixed[unit_of[label != any_label[unit_of]]] = True
    shapes = np.flatnonzero(mixed[unit_of])
    rows, unit = seats.facing(shapes, shapes), unit_of[shapes]
    camp, _ = group(unit, label[shapes])
    allies, needed = np.bincount(camp)[camp], majority[rows]
    strong = allies * (allies >= needed)
    outvoted, undecided = np.zeros((2, len(majority)), bool)
    outvoted[rows] = sums(unit, strong > 0, len(mixed))[unit] > strong
    undecided[rows] = ~outvoted[rows] & (allies <= needed)
    return outvoted, undecided
