"""Each object that labellings disagree on: against the standard where an image has one, else among all."""

from dataclasses import replace
from itertools import chain

import numpy as np

from labelgauge.arrays import Array, Bools, Floats, Ints, group, ratio, sums
from labelgauge.objects.drawn import Drawn
from labelgauge.objects.linkage import link
from labelgauge.objects.matching import Matching, rows_with_standard, standard_matching, team_matching
from labelgauge.objects.overlaps import find_overlaps
from labelgauge.objects.seats import Seats
from labelgauge.options.measuring import MeasureOptions
from labelgauge.result.counts import Counts
from labelgauge.result.disagreements import GRAVITY, Disagreement
from labelgauge.study import Labelling, Study
from labelgauge.table import Table

LOOSE = 0.75
"""Matched shapes that overlap less are worth a look."""


def find_disagreements(study: Study, options: MeasureOptions) -> Counts:
    """The `spots` and `votes` of a batch."""
    drawn, judged = Drawn(study, options), rows_with_standard(study)
    parts = []
    if judged.any():
        votes = _votes(standard_matching(study, drawn), options.threshold, standard=True)
        parts.append(_join_extras(votes, drawn, options.threshold))
    has_standard = np.bincount(study.coverage.image[judged], minlength=len(study.images)) > 0
    if not has_standard.all():
        everyone = replace(study, labellings=tuple(Labelling(str(n)) for n in range(len(study.labellings))))
        votes = _votes(team_matching(everyone, drawn), options.threshold)
        parts.append(votes.take(~has_standard[drawn.shapes.image[votes["anchor"]]]))
    votes = Table.concat(parts)
    return _spots(votes.take(group(votes["anchor"], votes["kind"], votes["labelling"])[1]), drawn, study)


def _votes(matching: Matching, threshold: float, *, standard: bool = False) -> Table:
    """What each member says of each unit in dispute. `anchor` is the shape that stands for the unit."""
    seats = Seats.of(matching, matching.units(threshold))
    unit, present, units, in_pieces = seats.unit, seats.present, len(seats.starts), seats.cuts.units
    say = np.where(matching.members["seat"][seats.member] == 1, 3, 1) if standard else np.ones(len(unit))

    def total(rows: Array) -> Floats:
        return sums(unit, say * rows, units)

    def strays(rows: Bools, among: Bools) -> Bools:
        """The smaller side; and both where they tie."""
        side, everyone = total(rows & among)[unit], total(among)[unit]
        odd: Bools = among & (2 * np.where(rows, side, everyone - side) <= everyone)
        return odd

    label = np.append(matching.label, -1)[seats.shape]
    camp, _ = group(unit, label)
    backing = np.bincount(camp, say * present)[camp]
    lead = np.lexsort((label, -backing, unit))[seats.starts]
    anchor = matching.shape[seats.shape[lead]]
    tied = total(backing == backing[lead][unit]) > backing[lead]
    listed = ~_absorbed(seats, total(present))
    drew, everyone = ~seats.blank, np.ones(len(unit), bool)

    # What the standard has in pieces is shown by the shape that was drawn around them.
    shapes, around = np.zeros(len(unit), np.int64), np.full(units, -1)
    for whole, piece, count in seats.pieces():
        for own, amount in ((whole, 1), (piece, count)):
            np.maximum.at(shapes, seats.facing(whole, own), amount)
            np.maximum.at(shapes, seats.facing(piece, own), amount)
        np.maximum.at(around, seats.unit_of[piece], matching.shape[whole])
    around = np.where(around < 0, anchor, around)

    fit = ratio(seats.fits.overlap, seats.fits.outlines)
    worst = np.ones(units)
    np.fmin.at(worst, unit, fit)
    apart = drew & ~present
    loose = ~in_pieces & ((worst < LOOSE) | (total(apart) > 0))
    off = drew & (say == 1) & np.where(total(apart)[unit] > 0, apart, fit <= worst[unit] + 0.05)

    absent = total(~drew) > 0
    minority = 2 * total(drew) < total(everyone)
    kinds = {
        Disagreement.MISSED: (listed & absent & ~minority, everyone, drew, strays(drew, everyone)),
        Disagreement.EXTRA: (listed & minority, everyone, drew, drew),
        Disagreement.WRONG_CLASS: (
            total(present) > backing[lead],
            present,
            label,
            tied[unit] | (label != label[lead][unit]),
        ),
        Disagreement.LOOSE: (listed & loose, drew, drew, off),
        Disagreement.SPLIT_OR_MERGED: (
            listed & in_pieces,
            shapes > 0,
            shapes,
            (say == 1) & strays(shapes > 1, shapes > 0),
        ),
    }
    parts = []
    for kind, (disputed, concerned, said, odd) in kinds.items():
        rows = np.flatnonzero(disputed[unit] & concerned)
        columns = {
            "anchor": (around if kind == Disagreement.SPLIT_OR_MERGED else anchor)[unit[rows]],
            "kind": int(kind),
            "labelling": matching.members["labelling"][seats.member[rows]],
            "said": said[rows].astype(np.int64),
            "odd": odd[rows],
            "overlap": worst[unit[rows]],
        }
        parts.append(Table(columns))
    return Table.concat(parts)


def _absorbed(seats: Seats, backing: Floats) -> Bools:
    """The units that mark the same object as a better backed one, and are listed with that."""
    absorbed = np.zeros(len(backing), bool)
    for first, second, _ in chain(seats.pieces(), map(seats.near, seats.matching.pairs.blocks())):
        one, other = seats.unit_of[first], seats.unit_of[second]
        absorbed[np.where(backing[one] >= backing[other], other, one)[one != other]] = True
    return absorbed


def _join_extras(votes: Table, drawn: Drawn, threshold: float) -> Table:
    """What several raters added to the standard is one disagreement."""
    extra = votes["kind"] == Disagreement.EXTRA
    shapes: Ints = np.unique(votes["anchor"][extra])
    pairs, _ = find_overlaps(drawn, shapes, drawn.shapes.image[shapes])
    first = np.arange(len(drawn.shapes))
    first[shapes] = shapes[link(pairs, drawn.shapes.labelling[shapes], threshold).units(threshold)]
    return votes.assign(anchor=np.where(extra, first[votes["anchor"]], votes["anchor"]))


def _spots(votes: Table, drawn: Drawn, study: Study) -> Counts:
    shapes = drawn.shapes
    spot, member = group(votes["anchor"], votes["kind"])
    anchor, kind = votes["anchor"][member], votes["kind"][member]
    image, overlap = shapes.image[anchor], np.ones(len(member))
    np.minimum.at(overlap, spot, votes["overlap"])
    strays = sums(spot, votes["odd"], len(member)) / np.bincount(study.coverage.image)[image]
    extent = np.sqrt(drawn.area[anchor])
    usual = (
        sums(shapes.image, np.sqrt(drawn.area), len(study.images))[image] / np.bincount(shapes.image)[image]
    )
    weight = (
        np.array(GRAVITY)[kind]
        * np.where(kind == Disagreement.LOOSE, 0.8 * (1 - overlap), 1)
        * (0.6 + 0.4 * strays)
        * (0.5 + 0.5 * np.nan_to_num(ratio(extent, extent + usual)))
    )
    spots = {"image": image, "spot": np.arange(len(member)), "kind": kind, "label": shapes.label[anchor]}
    return {
        "spots": Table(spots).assign(box=shapes.box[anchor], weight=weight, overlap=overlap, unlisted=0),
        "votes": Table(
            {"image": image[spot], "spot": spot, **{key: votes[key] for key in ("labelling", "said", "odd")}}
        ),
    }
