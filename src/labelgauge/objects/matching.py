"""Who is matched with whom: the team, each rater's rounds, and each labelling with the standard."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from labelgauge.arrays import Bools, Floats, Ints, group, starts_run
from labelgauge.objects.linkage import Merges, link
from labelgauge.objects.overlaps import Overlaps, Pairs
from labelgauge.result.counts import NOBODY
from labelgauge.study import Study
from labelgauge.table import Table


@dataclass(frozen=True, eq=False)
class Matching:
    """Scenes, each of two or more labellings of one image, and the shapes that are matched within them."""

    scenes: Table
    """`image`; `who`, the rater whose rounds these are, or NOBODY for the team; and `raters`, how many."""
    members: Table
    """The labellings of each scene in turn: `scene`, `seat` (counted within it), `rater` and `labelling`."""
    shape: Ints
    """The shapes, as rows of `Overlaps.shapes`. The columns and pairs below follow these."""
    member: Ints
    label: Ints
    area: Floats
    pairs: Pairs
    neighbours: Pairs

    @cached_property
    def scene(self) -> Ints:
        scene: Ints = self.members["scene"][self.member]
        return scene

    @cached_property
    def seat(self) -> Ints:
        seat: Ints = self.members["seat"][self.member]
        return seat

    @cached_property
    def scene_classes(self) -> tuple[Ints, Ints]:
        """The shapes grouped by scene and class."""
        return group(self.scene, self.label)

    def link(self, threshold: float) -> Merges:
        return link(self.pairs, self.seat, threshold)


def first_rounds(study: Study) -> Bools:
    """The rows of the coverage that speak for a rater: their first labelling of each image."""
    rater = study.rater_of[study.coverage.labelling]
    return (starts_run(study.coverage.image) | starts_run(rater)) & (rater < len(study.raters))


def team_matching(study: Study, overlaps: Overlaps) -> Matching:
    rows = np.flatnonzero(first_rounds(study))
    return _matching(study, overlaps, rows, who=np.full(len(rows), NOBODY))


def matchings(study: Study, overlaps: Overlaps) -> Iterator[Matching]:
    """The team's, and that of raters with themselves where any did several rounds."""
    yield team_matching(study, overlaps)
    if len(study.labellings) - study.has_standard > len(study.raters):
        who = study.rater_of[study.coverage.labelling]
        yield _matching(study, overlaps, np.arange(len(who)), who=who)


def match_standard(study: Study, overlaps: Overlaps, threshold: float) -> tuple[Ints, Ints]:
    """Each shape that matches one of the standard's, and that one. Every labelling is matched on its own."""
    labelling = overlaps.shapes.labelling
    standard = labelling == len(study.labellings) - 1
    first, second, overlap = overlaps.pairs.take(
        standard[overlaps.pairs.first] | standard[overlaps.pairs.second]
    )
    other = np.tile(np.where(standard[first], labelling[second], labelling[first]), 2)
    ends = np.concatenate([first, second])
    copy, member = group(ends, other)  # each labelling meets its own copy of the standard's shapes
    shape = ends[member]
    unit = link(Pairs(copy[: len(first)], copy[len(first) :], overlap), standard[shape] * 1, threshold).units(
        threshold
    )
    joined = np.flatnonzero(unit != np.arange(len(unit)))
    a, b = shape[joined], shape[unit[joined]]
    return np.where(standard[a], b, a), np.where(standard[a], a, b)


def _matching(study: Study, overlaps: Overlaps, rows: Ints, *, who: Ints) -> Matching:
    """Match those rows of the coverage that have the same image and `who`."""
    coverage = study.coverage
    scene, _ = group(coverage.image[rows], who)
    compared = np.bincount(scene)[scene] > 1
    rows, who = rows[compared], who[compared]
    begins = starts_run(scene[compared])
    scene, starts = np.cumsum(begins) - 1, np.flatnonzero(begins)
    scenes = Table({"image": coverage.image[rows[starts]], "who": who[starts], "raters": np.bincount(scene)})
    labelling = coverage.labelling[rows]
    members = Table(
        {
            "scene": scene,
            "seat": np.arange(len(rows)) - starts[scene],
            "rater": study.rater_of[labelling],
            "labelling": labelling,
        }
    )

    member_of_row = np.full(len(coverage), -1)
    member_of_row[rows] = np.arange(len(rows))
    member = member_of_row[overlaps.coverage_row]
    shape = np.flatnonzero(member >= 0)
    member = member[shape]

    def in_one_scene(pairs: Pairs) -> Pairs:
        pairs = pairs.among(shape, len(overlaps.shapes))
        if (who == NOBODY).all():
            return pairs
        return pairs.take(scene[member[pairs.first]] == scene[member[pairs.second]])

    label, area = overlaps.shapes.label[shape], overlaps.area[shape]
    return Matching(
        scenes,
        members,
        shape,
        member,
        label,
        area,
        in_one_scene(overlaps.pairs),
        in_one_scene(overlaps.neighbours),
    )
