"""What each labelling has where a unit lies: a shape of it, one that falls short, pieces, or nothing."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from labelgauge.arrays import Bools, Floats, Ints, group, ranges
from labelgauge.objects.matching import Matching
from labelgauge.objects.overlaps import Pairs

NEAR = 0.1
"""Two shapes that lack each other's rater and overlap this much mark one object, loosely."""
LARGEST_PIECE, LEAST_COVER = 0.75, 0.3
"""As shares of the whole. Pieces of the whole's own class need not cover any."""


class Cuts(NamedTuple):
    """For each row, how many of the unit's shapes its member drew in pieces, and how many as part of one."""

    splits: Ints
    merges: Ints
    units: Bools
    """Those that hold a whole or a piece."""


class Fits(NamedTuple):
    """For each row, how the unit's shapes compare with those of its member that outline the same object."""

    outlines: Floats
    overlap: Floats
    log_size: Floats
    """Sums over the outlines. The size is the member's area over the other's."""
    near: Bools
    """Whether the member has a shape that would have joined the unit at a lower threshold."""


@dataclass(frozen=True, eq=False)
class Seats:
    """A row for each unit and each member of its scene, in that order."""

    matching: Matching
    unit_of: Ints
    """Each shape's unit, numbered from 0."""
    starts: Ints
    """Each unit's first row."""
    unit: Ints
    member: Ints
    shape: Ints
    """The member's shape in the unit, or -1."""

    @classmethod
    def of(cls, matching: Matching, names: Ints) -> "Seats":
        unit_of, example = group(names)
        raters, scene = matching.scenes["raters"], matching.scene[example]
        stops = np.cumsum(raters)[scene]
        unit, member = ranges(stops - raters[scene], stops)
        starts = np.cumsum(raters[scene]) - raters[scene]
        shape = np.full(len(unit), -1)
        shape[starts[unit_of] + matching.seat] = np.arange(len(names))
        return cls(matching, unit_of, starts, unit, member, shape)

    def facing(self, shape: Ints, other: Ints) -> Ints:
        """The row, in one shape's unit, of whoever drew another."""
        rows: Ints = self.starts[self.unit_of[shape]] + self.matching.seat[other]
        return rows

    @cached_property
    def present(self) -> Bools:
        return self.shape >= 0

    @cached_property
    def sizes(self) -> Ints:
        """How many shapes each unit has."""
        return np.bincount(self.unit_of, minlength=len(self.starts))

    def near(self, pairs: Pairs) -> Pairs:
        """Those that would have matched at a lower threshold."""
        pairs = pairs.where(
            (self.unit_of[pairs.first] != self.unit_of[pairs.second]) & (pairs.overlap >= NEAR)
        )
        first, second, _ = pairs
        return pairs.where(
            ~self.present[self.facing(first, second)] & ~self.present[self.facing(second, first)]
        )

    def pieces(self) -> Iterator[tuple[Ints, Ints, Ints]]:
        """Shapes that another labelling drew in pieces: the whole, a piece, and how many pieces there are."""
        area, label = self.matching.area, self.matching.label
        smallest = np.minimum.reduceat(np.append(area, 0)[self.shape], self.starts)
        for neighbours in self.matching.neighbours.around(smallest[self.unit_of] < LARGEST_PIECE * area):
            whole, piece, _ = neighbours.where(
                area[neighbours.second] < LARGEST_PIECE * area[neighbours.first]
            )
            # A shape that has its like in the other labelling is neither: objects may lie within each other.
            its_whole, its_like = self.shape[self.facing(piece, whole)], self.shape[self.facing(whole, piece)]
            free = ((its_whole < 0) | (its_whole == whole)) & (
                (its_like < 0) | (area[its_like] < LARGEST_PIECE * area[whole])
            )
            whole, piece = whole[free], piece[free]
            index, _ = group(whole, self.matching.seat[piece])
            count, cover = np.bincount(index)[index], np.bincount(index, area[piece])[index]
            alike = np.bincount(index, label[piece] == label[whole])[index]
            kept = (count > 1) & ((alike > 1) | (cover >= LEAST_COVER * area[whole]))
            yield whole[kept], piece[kept], count[kept]

    @cached_property
    def cuts(self) -> Cuts:
        (splits, merges), units = np.zeros((2, len(self.unit))), np.zeros(len(self.starts), bool)
        for whole, piece, count in self.pieces():
            np.add.at(splits, self.facing(whole, piece), 1 / count)
            np.add.at(merges, self.facing(piece, whole), 1.0)
            units[self.unit_of[whole]] = units[self.unit_of[piece]] = True
        return Cuts(np.rint(splits).astype(np.int64), merges.astype(np.int64), units)

    @cached_property
    def fits(self) -> Fits:
        outlines, overlaps, log_size = np.zeros((3, len(self.unit)))
        fits, uncut = (
            Fits(outlines, overlaps, log_size, np.zeros(len(self.unit), bool)),
            ~self.cuts.units[self.unit_of],
        )
        log_area = np.log(np.maximum(self.matching.area, 1e-9))
        for pairs in self.matching.pairs.blocks():
            near = self.near(pairs)
            fits.near[self.facing(near.first, near.second)] = fits.near[
                self.facing(near.second, near.first)
            ] = True
            mates = pairs.where(self.unit_of[pairs.first] == self.unit_of[pairs.second])
            for each in (mates, near):
                first, second, overlap = each.where(uncut[each.first] & uncut[each.second])
                larger = log_area[second] - log_area[first]
                for rows, size in (
                    (self.facing(first, second), larger),
                    (self.facing(second, first), -larger),
                ):
                    np.add.at(outlines, rows, 1.0)
                    np.add.at(overlaps, rows, overlap)
                    np.add.at(log_size, rows, size)
        return fits

    @cached_property
    def blank(self) -> Bools:
        """Where the member has nothing at all that answers to the unit."""
        blank: Bools = ~(self.present | self.fits.near) & (self.cuts.splits == 0) & (self.cuts.merges == 0)
        return blank
