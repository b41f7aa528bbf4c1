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
from labelgauge.pixels.tally import Ground, Tally, tally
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
    rows, many = _Rows(), len(study.classes) > 1
    scored = study.has_masks or options.only == "pixels"  # otherwise raters are scored on their objects
    for scene in scenes(study):
        image, panel, ground, classes = scene
        tallies = _add_tables(rows, scene, options, many=many)
        _add_labellings(rows, scene, tallies)
        if many:
            cells = confusion(classes, panel, ground)
            given, other, pixels = cells[:, 3:].T
            rows.add(
                "confusion",
                len(cells),
                image=image,
                key=cells[:, :3],
                given=given,
                other=other,
                pixels=pixels,
            )
        if scored and panel.has_standard == study.standard_covers[image] and judged_rows(panel):
            size = math.prod(ground.shape)
            reaches = {
                label: wandering_reach(each.density * size, each.edge) for label, each in tallies.items()
            }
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


def count_rings(study: Study, settings: Mapping[str, MeasureOptions]) -> Counts:
    """Just what kappas need, under each of several settings. A table's name begins with its setting's."""
    rows = {setting: _Rows() for setting in settings}
    for scene in scenes(study):
        for setting, options in settings.items():
            _add_tables(rows[setting], scene, options, many=len(study.classes) > 1)
    return {
        f"{setting}/{name}": table for setting, own in rows.items() for name, table in own.tables().items()
    }


def _add_tables(rows: "_Rows", scene: Scene, options: MeasureOptions, *, many: bool) -> dict[int, Tally]:
    image, panel, ground, classes = scene
    if not (many or classes):  # a study with one class has a table even where nobody drew it
        classes = {0: [None] * len(panel.labellings)}
    radii, diagonal = candidate_radii(options), options.ring_neighbours == 8
    tallies = {
        label: tally(masks, panel, ground, radii, diagonal=diagonal) for label, masks in classes.items()
    }
    each = {"image": image, "key": panel.keys, "tables": panel.tables}
    rows.add("comparisons", len(panel.keys), **each, pixels=ground.pixels * panel.tables)
    for label, (tables, _, edge, density) in tallies.items():
        counts = np.add.reduceat(tables, panel.starts)
        rows.add(
            "tables",
            len(counts),
            **each,
            label=label,
            edge=edge * panel.tables,
            density=density,
            counts=counts,
        )
        rows.add("densities", 1, image=image, label=label, standard=panel.has_standard, density=density)
    return tallies


def _add_labellings(rows: "_Rows", scene: Scene, tallies: Mapping[int, Tally]) -> None:
    image, panel, _, _ = scene
    labellings, totals = np.array(panel.labellings), np.zeros((len(panel.first), 4), np.int64)
    for label, counted in tallies.items():
        totals += counted.tables[:, 0]
        where = {"image": image, "label": label, "standard": panel.has_standard}
        rows.add("areas", len(labellings), **where, labelling=labellings, area=counted.areas)
    # A panel's last tables are those of single labellings.
    singles = slice(len(panel.rounds) if panel.has_standard else panel.starts[-1], None)
    first, second = labellings[panel.first[singles]], labellings[panel.second[singles]]
    rows.add("differences", len(first), image=image, first=first, second=second, counts=totals[singles])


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
