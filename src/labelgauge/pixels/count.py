"""Reduce the masks of a batch of images to counts, one image at a time."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from labelgauge.arrays import Array
from labelgauge.geometry.bitmap import Bitmap
from labelgauge.options.measuring import MeasureOptions
from labelgauge.pixels.comparisons import Panel, panels
from labelgauge.pixels.confusion import confusion
from labelgauge.pixels.nearness import wandering_reach
from labelgauge.pixels.ring import candidate_radii
from labelgauge.pixels.scores import judged_rows, score_counts, score_tallies
from labelgauge.pixels.tally import Ground, tally
from labelgauge.result.counts import Counts
from labelgauge.study import Drawing, Study, grid_error
from labelgauge.table import Table


class Scene(NamedTuple):
    """One panel's masks of one image."""

    image: int
    panel: Panel
    ground: Ground
    classes: dict[int, list[Bitmap | None]]
    """For each class that anyone drew, in order, each labelling's mask."""


def scenes(study: Study) -> Iterator[Scene]:
    """Load each image in turn, and give its panels."""
    for image in range(len(study.images)):
        drawings = study.drawings(image)
        labellings = tuple(drawings)
        raters = tuple(study.rater_of[list(labellings)].tolist())
        outside = outside_roi(study, image, drawings[labellings[0]].shape)
        for panel in panels(labellings, raters, has_standard=study.labellings[labellings[-1]].is_standard):
            members = [drawings[n] for n in panel.labellings]
            labels = sorted({label for drawing in members for label in drawing.classes})
            classes = {label: [drawing.classes.get(label) for drawing in members] for label in labels}
            yield Scene(image, panel, ground_of(members, outside), classes)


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
    rows = _Rows()
    radii, many = candidate_radii(options), len(study.classes) > 1
    with_standard = images_with_standard(study)
    scored = study.has_masks or options.only == "pixels"  # otherwise raters are scored on their objects
    for image, panel, ground, classes in scenes(study):
        reaches = {}
        keys, tables, labellings = panel.keys, panel.tables, np.array(panel.labellings)
        rows.add(
            "comparisons", len(keys), image=image, key=keys, tables=tables, pixels=ground.pixels * tables
        )
        singles = slice(panel.starts[-1] if not panel.has_standard else len(panel.rounds), None)
        totals = np.zeros((len(panel.first), 4), np.int64)
        # A study with one class has a table even where nobody drew it.
        for label, masks in (classes if many or classes else {0: [None] * len(labellings)}).items():
            counted = tally(masks, panel, ground, radii, diagonal=options.ring_neighbours == 8)
            totals += counted.tables[:, 0]
            reaches[label] = wandering_reach(counted.density * math.prod(ground.shape), counted.edge)
            rows.add(
                "tables",
                len(keys),
                image=image,
                label=label,
                key=keys,
                tables=tables,
                edge=counted.edge * tables,
                density=counted.density,
                counts=np.add.reduceat(counted.tables, panel.starts),
            )
            rows.add(
                "densities", 1, image=image, label=label, standard=panel.has_standard, density=counted.density
            )
            rows.add(
                "areas",
                len(masks),
                image=image,
                label=label,
                standard=panel.has_standard,
                labelling=labellings,
                area=counted.areas,
            )
        first, second = labellings[panel.first[singles]], labellings[panel.second[singles]]
        rows.add("differences", len(first), image=image, first=first, second=second, counts=totals[singles])
        if many:
            cells = confusion(classes, panel, ground)
            rows.add(
                "confusion",
                len(cells),
                image=image,
                key=cells[:, :3],
                given=cells[:, 3],
                other=cells[:, 4],
                pixels=cells[:, 5],
            )
        if scored and panel.has_standard == (image in with_standard) and judged_rows(panel):
            rows.add(
                "scores",
                len(panel.rounds),
                image=image,
                rater=np.array(list(panel.rounds)),
                others=1 if panel.has_standard else len(panel.rounds) - 1,
                standard=panel.has_standard,
                tallies=score_tallies(classes, panel, ground, reaches),
            )
    counts = rows.tables()
    return counts | {"scores": score_counts(counts["scores"])} if "scores" in counts else counts


def images_with_standard(study: Study) -> set[int]:
    coverage = study.coverage
    return set(coverage.image[study.rater_of[coverage.labelling] == len(study.raters)].tolist())


class _Rows:
    """Collects small runs of rows, and makes each table once at the end."""

    def __init__(self) -> None:
        self._runs: defaultdict[str, list[tuple[int, Mapping[str, Any]]]] = defaultdict(list)

    def add(self, table: str, length: int, **columns: Any) -> None:
        self._runs[table].append((length, columns))

    def tables(self) -> Counts:
        return {name: self._table(runs) for name, runs in self._runs.items()}

    @staticmethod
    def _table(runs: list[tuple[int, Mapping[str, Any]]]) -> Table:
        lengths = [length for length, _ in runs]
        columns: dict[str, Array] = {}
        for name, example in runs[0][1].items():
            parts = [run[name] for _, run in runs]
            columns[name] = (
                np.concatenate(parts) if isinstance(example, np.ndarray) else np.repeat(parts, lengths)
            )
        if (key := columns.pop("key", None)) is not None:
            columns["kind"], columns["first"], columns["second"] = key.T
        return Table(columns)


def outside_roi(study: Study, image: int, shape: tuple[int, ...]) -> Bitmap | None:
    if study.rois[image] is None:
        return None
    roi: Drawing = study.rois[image].load()
    if roi.shape != shape:
        raise grid_error(study.images[image], {shape: "its labels", roi.shape: "its --roi mask"})
    outside = Bitmap.full(shape)
    return outside - Bitmap.union(list(roi.classes.values())) if roi.classes else outside


def ground_of(drawings: list[Drawing], outside: Bitmap | None) -> Ground:
    shape = drawings[0].shape
    spacing = next((drawing.spacing for drawing in drawings if drawing.spacing), (1.0,) * len(shape))
    parts = [part for part in (outside, *(drawing.void for drawing in drawings)) if part is not None]
    left_out = Bitmap.union(parts) if parts else None
    return Ground(shape, spacing, left_out, math.prod(shape) - (0 if left_out is None else left_out.area))
