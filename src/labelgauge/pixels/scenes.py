"""The masks of a batch, image by image."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from labelgauge.geometry.bitmap import Bitmap, Window, Words, extent, on_grid
from labelgauge.pixels.comparisons import Panel, panels
from labelgauge.study import Drawing, Study, grid_error


class Ground(NamedTuple):
    """The grid of an image, and the part of it that is judged."""

    shape: tuple[int, ...]
    spacing: tuple[float, ...]
    left_out: Bitmap | None
    pixels: int

    def judged(self, window: Window) -> Words:
        row = on_grid(window, self.shape)
        return (
            np.broadcast_to(row, extent(window))
            if self.left_out is None
            else row & ~self.left_out.within(window)
        )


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
