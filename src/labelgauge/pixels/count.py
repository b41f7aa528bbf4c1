"""Reduce the masks of a batch of images to counts."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from labelgauge.arrays import Array, Ints
from labelgauge.options.measuring import MeasureOptions
from labelgauge.pixels.confusion import confusion
from labelgauge.pixels.marks import Marks, alike
from labelgauge.pixels.ring import candidate_radii
from labelgauge.pixels.scenes import Scene, scenes
from labelgauge.pixels.scores import judged_rows, score_counts, score_tallies
from labelgauge.pixels.tally import tally
from labelgauge.result.counts import Counts, join_counts
from labelgauge.study import Study
from labelgauge.table import Table


def count_pixels(study: Study, options: MeasureOptions) -> Counts:
    """The counts of a batch.

    comparisons   the judged pixels of each comparison on each image
    tables        its confusion table for each class that occurs there, in the whole image and each ring
    densities     the share of the image that each class takes up
    areas         each labelling's area of each class
    differences   the pixels in which every two labellings differ, and those that either drew
    confusion     the pixels of each comparison by the class that each side gave them
    scores        each rater's first round against the standard, or else against two or more others
    """
    parts = []
    scored = study.has_masks or options.only == "pixels"  # otherwise raters are scored on their objects
    for some in alike(_scenes(study)):
        rows = _Rows(some, candidate_radii(options), options.ring_neighbours)
        parts += [rows.kappa_counts(), rows.labelling_counts()]
        if len(study.classes) > 1:
            parts.append({"confusion": rows.confusion()})
        basis = study.standard_covers[rows.image] == rows.panel.has_standard
        if scored and basis.any() and judged_rows(rows.panel):
            parts.append({"scores": rows.scores().take(basis.repeat(len(rows.panel.rounds)))})
    return _in_order(parts)


def count_rings(study: Study, settings: Mapping[str, MeasureOptions]) -> Counts:
    """Just what kappas need, under each of several settings. A table's name begins with its setting's."""
    parts, radii = [], sorted({radius for each in settings.values() for radius in candidate_radii(each)})
    for some in alike(_scenes(study)):
        by_edge = {
            n: _Rows(some, radii, n).kappa_counts()
            for n in {each.ring_neighbours for each in settings.values()}
        }
        for setting, options in settings.items():
            counts = by_edge[options.ring_neighbours]
            regions = [0, *(1 + radii.index(radius) for radius in candidate_radii(options))]
            counts = counts | {
                "tables": counts["tables"].assign(counts=counts["tables"]["counts"][:, regions])
            }
            parts.append({f"{setting}/{name}": table for name, table in counts.items()})
    return _in_order(parts)


def _scenes(study: Study) -> Iterator[Scene]:
    """A study with one class has a table even where nobody drew it."""
    for scene in scenes(study):
        drawn = scene.classes or len(study.classes) > 1
        yield scene if drawn else scene._replace(classes={0: [None] * len(scene.panel.labellings)})


def _in_order(parts: list[Counts]) -> Counts:
    """By image, panel and class, however the scenes were grouped."""
    counts = join_counts(parts)
    for name, table in counts.items():
        keys = [table[key] for key in ("label", "standard", "image") if key in table.columns]
        counts[name] = table.take(np.lexsort(keys))
    return counts


class _Rows:
    """The counts of some scenes that are alike."""

    def __init__(self, scenes: list[Scene], radii: Sequence[int], neighbours: int) -> None:
        self.marks = Marks.of(scenes, radii, diagonal=neighbours == 8)
        self.panel, self.image = self.marks.panel, np.array([scene.image for scene in scenes])
        self._tables, self._areas = tally(self.marks)
        self._keys = np.array([scene.panel.keys for scene in scenes])
        self._labellings = np.array([scene.panel.labellings for scene in scenes])

    def kappa_counts(self) -> Counts:
        marks, panel, grounds = self.marks, self.panel, [scene.ground for scene in self.marks.scenes]
        density = marks.marked / np.array([math.prod(each.shape) for each in grounds])[marks.scene]
        scene, comparison = _grid(len(grounds), len(panel.keys))
        layer, own = _grid(len(density), len(panel.keys))
        counts = np.add.reduceat(self._tables, panel.starts, axis=1)
        return {
            "comparisons": self._compared(scene, comparison).assign(
                tables=panel.tables[comparison],
                pixels=np.array([each.pixels for each in grounds])[scene] * panel.tables[comparison],
            ),
            "tables": self._compared(marks.scene[layer], own).assign(
                tables=panel.tables[own],
                label=marks.label[layer],
                edge=marks.edge[layer] * panel.tables[own],
                density=density[layer],
                counts=counts.reshape(-1, *counts.shape[2:]),
            ),
            "densities": self._of(marks.scene).assign(label=marks.label, density=density),
        }

    def labelling_counts(self) -> Counts:
        marks, panel = self.marks, self.panel
        layer, row = _grid(*self._areas.shape)
        areas = self._of(marks.scene[layer]).assign(
            label=marks.label[layer],
            labelling=self._labellings[marks.scene[layer], row],
            area=self._areas.ravel(),
        )
        # A panel's last tables are those of single labellings.
        singles = slice(len(panel.rounds) if panel.has_standard else panel.starts[-1], None)
        first, second = (self._labellings[:, side[singles]] for side in (panel.first, panel.second))
        totals = np.zeros((*first.shape, 4), np.int64)
        np.add.at(totals, marks.scene, self._tables[:, singles, 0])
        differences = self._of(_grid(*first.shape)[0]).assign(
            first=first.ravel(), second=second.ravel(), counts=totals.reshape(-1, 4)
        )
        return {"areas": areas, "differences": differences}

    def confusion(self) -> Table:
        cells = dict(confusion(self.marks).columns)
        return self._compared(cells.pop("scene"), cells.pop("comparison")).assign(**cells)

    def scores(self) -> Table:
        panel, raters = self.panel, np.array([list(scene.panel.rounds) for scene in self.marks.scenes])
        rows = self._of(_grid(*raters.shape)[0]).assign(
            rater=raters.ravel(),
            others=1 if panel.has_standard else len(panel.rounds) - 1,
            tallies=score_tallies(self.marks).reshape(raters.size, -1),
        )
        return score_counts(rows)

    def _of(self, scene: Ints) -> Table:
        return Table({"image": self.image[scene], "standard": self.panel.has_standard})

    def _compared(self, scene: Ints, comparison: Ints) -> Table:
        kind, first, second = self._keys[scene, comparison].T
        return self._of(scene).assign(kind=kind, first=first, second=second)


def _grid(rows: int, columns: int) -> tuple[Array, Array]:
    return np.divmod(np.arange(rows * columns), columns)
