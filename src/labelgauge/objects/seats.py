"""What each labelling has where a unit lies: a shape of it, one that falls short, pieces, or nothing."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from labelgauge.arrays import Array, Bools, Ints, group, matches, ranges, sums
from labelgauge.objects.matching import Matching
from labelgauge.objects.overlaps import Overlaps, Pairs
from labelgauge.study import Study
from labelgauge.table import Table

NEAR = 0.1
"""Two shapes that lack each other's rater and overlap this much mark one object, loosely."""
LARGEST_PIECE, LEAST_COVER = 0.75, 0.3
"""As shares of the whole. Pieces of the whole's own class need not cover any."""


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

    def count(self, rows: Ints) -> Ints:
        return np.bincount(rows, minlength=len(self.unit))

    @cached_property
    def present(self) -> Bools:
        return self.shape >= 0

    @cached_property
    def sizes(self) -> Ints:
        """How many shapes each unit has."""
        return np.bincount(self.unit_of, minlength=len(self.starts))

    @cached_property
    def together(self) -> Bools:
        """Which of the matching's pairs are in one unit."""
        together: Bools = self.unit_of[self.matching.pairs.first] == self.unit_of[self.matching.pairs.second]
        return together

    @cached_property
    def near(self) -> Pairs:
        """Shapes that would have matched at a lower threshold."""
        pairs = self.matching.pairs
        pairs = pairs.take(np.flatnonzero(~self.together & (pairs.overlap >= NEAR)))
        first, second, _ = pairs
        return pairs.take(
            ~self.present[self.facing(first, second)] & ~self.present[self.facing(second, first)]
        )

    @cached_property
    def pieces(self) -> tuple[Ints, Ints, Ints]:
        """Shapes that another labelling drew in pieces: the whole, a piece, and how many pieces there are."""
        area, label, (first, second, _) = self.matching.area, self.matching.label, self.matching.neighbours
        one, other = area[first], area[second]
        rows = np.flatnonzero(np.minimum(one, other) < LARGEST_PIECE * np.maximum(one, other))
        first, second, larger = first[rows], second[rows], one[rows] > other[rows]
        whole, piece = np.where(larger, first, second), np.where(larger, second, first)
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
        return whole[kept], piece[kept], count[kept]

    @cached_property
    def splits(self) -> Ints:
        """For each row, how many of the unit's shapes its member drew in pieces."""
        whole, piece, count = self.pieces
        return np.rint(sums(self.facing(whole, piece), 1 / count, len(self.unit))).astype(np.int64)

    @cached_property
    def merges(self) -> Ints:
        """For each row, how many of the unit's shapes are pieces of one that its member drew."""
        whole, piece, _ = self.pieces
        return self.count(self.facing(piece, whole))

    @cached_property
    def blank(self) -> Bools:
        """Where the member has nothing at all that answers to the unit."""
        first, second, _ = self.near
        blank: Bools = ~self.present & (self.splits == 0) & (self.merges == 0)
        blank[self.facing(first, second)] = blank[self.facing(second, first)] = False
        return blank

    @cached_property
    def in_pieces(self) -> Bools:
        """The units that hold a whole or a piece."""
        touched = np.zeros(len(self.starts), bool)
        touched[self.unit_of[np.concatenate(self.pieces[:2])]] = True
        return touched

    def outlines(self) -> Pairs:
        """Every two shapes that outline one object."""
        mates = self.matching.pairs.take(np.flatnonzero(self.together))
        columns: list[Array] = [np.concatenate(own) for own in zip(mates, self.near, strict=True)]
        pairs = Pairs(*columns)
        cut = self.in_pieces[self.unit_of]
        return pairs.take(np.flatnonzero(~cut[pairs.first] & ~cut[pairs.second]))


def beside_standard(study: Study, overlaps: Overlaps, rows: Ints, own: Ints, partner: Ints) -> Seats:
    """A scene for each of some rows of the coverage, with the standard in its second seat.

    `own` and `partner` are the shapes that match, as `match_standard` gives them.
    """
    coverage, shapes, standard = study.coverage, overlaps.shapes, len(study.labellings) - 1
    scene_of_row = np.full(len(coverage), -1)
    scene_of_row[rows] = np.arange(len(rows))
    scene, is_standard = scene_of_row[overlaps.coverage_row], shapes.labelling == standard
    drawn, expected = np.flatnonzero(scene >= 0), np.flatnonzero(is_standard)
    owner, which = matches(coverage.image[rows], shapes.image[expected])
    shape = np.concatenate([drawn, expected[which]])

    # Each scene has its own copy of the standard's shapes, after all the raters'.
    rank = np.where(is_standard, np.cumsum(is_standard), np.cumsum(scene >= 0)) - 1
    offset = (
        len(drawn)
        + np.searchsorted(owner, np.arange(len(rows)))
        - np.searchsorted(shapes.image[expected], coverage.image[rows])
    )

    def copied(pairs: Pairs) -> Pairs:
        swap = is_standard[pairs.first]
        mine, theirs = np.where(swap, pairs.second, pairs.first), np.where(swap, pairs.first, pairs.second)
        mine, theirs, overlap = Pairs(mine, theirs, pairs.overlap).take(
            (scene[mine] >= 0) & is_standard[theirs]
        )
        return Pairs(rank[mine], offset[scene[mine]] + rank[theirs], overlap)

    labelling = np.column_stack([coverage.labelling[rows], np.full(len(rows), standard)]).ravel()
    seats = np.arange(len(labelling))
    matching = Matching(
        Table({"image": coverage.image[rows], "who": study.rater_of[labelling[::2]], "raters": 2}),
        Table(
            {
                "scene": seats // 2,
                "seat": seats % 2,
                "rater": study.rater_of[labelling],
                "labelling": labelling,
            }
        ),
        shape,
        np.concatenate([2 * scene[drawn], 2 * owner + 1]),
        shapes.label[shape],
        overlaps.area[shape],
        copied(overlaps.pairs),
        copied(overlaps.neighbours),
    )
    unit = np.arange(len(shape))
    mine, theirs, _ = copied(Pairs(own, partner, np.zeros(len(own))))
    unit[mine] = theirs
    return Seats.of(matching, unit)


def rows_with_standard(study: Study) -> Bools:
    """The raters' rows of the coverage on images that the standard has too."""
    coverage = study.coverage
    is_rater = study.rater_of[coverage.labelling] < len(study.raters)
    rows: Bools = study.standard_covers[coverage.image] & is_rater
    return rows
