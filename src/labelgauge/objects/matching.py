"""Who is matched with whom: the team, each rater's rounds, and each labelling with the standard."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from labelgauge.arrays import Bools, Floats, Ints, group, matches, starts_run
from labelgauge.objects.drawn import Drawn
from labelgauge.objects.linkage import Merges, link
from labelgauge.objects.overlaps import Crowd, Pairs, find_overlaps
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
    """The shapes, scene by scene, as rows of `Drawn.shapes`. The columns and pairs below follow these."""
    member: Ints
    label: Ints
    area: Floats
    pairs: Pairs | Crowd
    neighbours: Pairs | Crowd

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

    def units(self, threshold: float) -> Ints:
        """Each shape's unit, named by its first shape."""
        return self.link(threshold).units(threshold)


def first_rounds(study: Study) -> Bools:
    """The rows of the coverage that speak for a rater: their first labelling of each image."""
    rater = study.rater_of[study.coverage.labelling]
    return (starts_run(study.coverage.image) | starts_run(rater)) & (rater < len(study.raters))


def team_matching(study: Study, drawn: Drawn) -> Matching:
    rows = np.flatnonzero(first_rounds(study))
    return _matching(study, drawn, rows, study.coverage.image[rows], who=np.full(len(rows), NOBODY))


def matchings(study: Study, drawn: Drawn) -> Iterator[Matching]:
    """The team's, and that of raters with themselves where any did several rounds."""
    yield team_matching(study, drawn)
    if len(study.labellings) - study.has_standard > len(study.raters):
        who = study.rater_of[study.coverage.labelling]
        yield _matching(study, drawn, np.arange(len(who)), group(study.coverage.image, who)[0], who=who)


def standard_matching(study: Study, drawn: Drawn) -> Matching:
    """A scene for each of `rows_with_standard`, with the standard in its second seat."""
    image, own = study.coverage.image, np.flatnonzero(rows_with_standard(study))
    rows = np.column_stack([own, image.searchsorted(image[own], "right") - 1]).ravel()
    who = study.rater_of[study.coverage.labelling[own]]
    return _matching(study, drawn, rows, own.repeat(2), who=who.repeat(2))


def rows_with_standard(study: Study) -> Bools:
    """The raters' rows of the coverage on images that the standard has too."""
    coverage = study.coverage
    is_rater = study.rater_of[coverage.labelling] < len(study.raters)
    rows: Bools = study.standard_covers[coverage.image] & is_rater
    return rows


def _matching(study: Study, drawn: Drawn, rows: Ints, scene: Ints, *, who: Ints) -> Matching:
    """Match those rows of the coverage that are in the same scene. Scenes are sorted."""
    compared = np.bincount(scene)[scene] > 1
    coverage, who, begins = study.coverage[rows[compared]], who[compared], starts_run(scene[compared])
    scene, starts = np.cumsum(begins) - 1, np.flatnonzero(begins)
    scenes = Table({"image": coverage.image[starts], "who": who[starts], "raters": np.bincount(scene)})
    members = Table(
        {
            "scene": scene,
            "seat": np.arange(len(scene)) - starts[scene],
            "rater": study.rater_of[coverage.labelling],
            "labelling": coverage.labelling,
        }
    )

    shapes, width = drawn.shapes, len(study.labellings)
    pages = coverage.image * width + coverage.labelling
    by_page = np.argsort(pages, kind="stable")
    shape, member = matches(shapes.image * width + shapes.labelling, pages[by_page])
    member = by_page[member]
    by_scene = np.argsort(scene[member], kind="stable")
    shape, member = shape[by_scene], member[by_scene]
    overlaps = find_overlaps(drawn, shape, scene[member])
    return Matching(scenes, members, shape, member, shapes.label[shape], drawn.area[shape], *overlaps)
