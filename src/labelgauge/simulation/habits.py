"""How a simulated rater turns the true objects into shapes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from labelgauge.arrays import Bools, Floats, Ints, objects
from labelgauge.geometry.parts import Polygon
from labelgauge.simulation.scene import FRUIT, WAIST, Bench, Things
from labelgauge.study import Shapes

Kind = Literal["polygons", "boxes"]


@dataclass(frozen=True, kw_only=True)
class Habits:
    """A rater's skill and faults, on average over images. `Habits(jitter=0)` draws the truth."""

    jitter: float = 1.0
    """The standard deviation of each coordinate's error, in pixels."""
    size: float = 1.0
    """The factor on an object's width and height, or on a stem's thickness."""
    missed: float = 0.0
    """The share of objects left out."""
    extra: float = 0.0
    """Objects drawn that are not there, per object that is."""
    split: float = 0.0
    """The share of objects drawn as two halves."""
    misnamed: float = 0.0
    """The share of objects given any other class."""
    confusions: Mapping[tuple[str, str], float] = field(default_factory=dict)
    """For a true class and a wrong one, the share of the first that is called the second."""
    later: "tuple[int, Habits] | None" = None
    """From the image with this index on, these habits hold instead."""


@dataclass(frozen=True)
class Hand:
    """Draws one labelling."""

    bench: Bench
    kind: Kind
    difficulty: Floats
    """For each image, the factor on every random error."""
    rng: np.random.Generator

    def draw(self, things: Things, habits: Habits) -> list[Shapes]:
        """The shapes for some true objects, in no order, and all as labelling 0."""
        if habits.later:
            start, changed = habits.later
            before = self.draw(things[things.image < start], replace(habits, later=None))
            return before + self.draw(things[things.image >= start], changed)
        imagined = self.rng.poisson(habits.extra * self.difficulty[things.image])
        extra = self.bench.imagine(np.repeat(things.image, imagined), self.rng)
        seen = things[~self._happens(habits.missed, things.image)]
        seen = replace(seen, label=self._name(seen, habits, self.bench.classes))
        return [self._trace(seen, habits), self._trace(extra, habits)]

    def _happens(self, share: float, image: Ints) -> Bools:
        """Likelier on harder images, but `share` on average; never at 0, and always at 1."""
        chance = share + min(share, 1 - share) * (self.difficulty[image] - 1)
        return self.rng.random(len(image)) < chance

    def _name(self, things: Things, habits: Habits, classes: Sequence[str]) -> Ints:
        label = things.label.copy()
        for (true, wrong), share in habits.confusions.items():
            confused = (things.label == classes.index(true)) & self._happens(share, things.image)
            label[confused] = classes.index(wrong)
        slips = self._happens(habits.misnamed, things.image)
        label[slips] += self.rng.integers(1, max(2, len(classes)), np.count_nonzero(slips))
        return label % len(classes)

    def _trace(self, things: Things, habits: Habits) -> Shapes:
        jitter = habits.jitter * self.difficulty[things.image, None, None]
        split = self._happens(habits.split, things.image)
        trace = self._boxes if self.kind == "boxes" else self._polygons
        groups = trace(things, habits.size, jitter, split)
        groups = [np.clip(points, 0, self.bench.size).round(2) for points in groups]
        rows = np.concatenate([np.flatnonzero(~split), np.flatnonzero(split), np.flatnonzero(split)])
        if self.kind == "boxes":
            one, other = np.concatenate(groups).swapaxes(0, 1)
            box, outline = (
                np.hstack([np.minimum(one, other), np.maximum(one, other)]),
                np.full(len(rows), None),
            )
        else:
            box = np.vstack([np.hstack([points.min(axis=1), points.max(axis=1)]) for points in groups])
            outline = objects([(Polygon(polygon),) for points in groups for polygon in points])
        image, depth = things.image[rows], np.minimum(things.look[rows], FRUIT)
        return Shapes(image, 0 * image, things.label[rows], box, outline, depth, np.full(len(rows), -1))

    def _boxes(self, things: Things, size: float, jitter: Floats, split: Bools) -> list[Floats]:
        """Two corners of each whole box, of each first half and of each second half."""
        margin = (size - 1) / 2 * (things.box[:, 2:] - things.box[:, :2])
        corners = (things.box + np.hstack([-margin, margin])).reshape(-1, 2, 2)
        corners += jitter * self.rng.standard_normal(corners.shape)
        left, right = corners[split], corners[split]
        left[:, 1, 0] = right[:, 0, 0] = left[..., 0].mean(axis=1)
        return [corners[~split], left, right]

    def _polygons(self, things: Things, size: float, jitter: Floats, split: Bools) -> list[Floats]:
        """The vertices of each whole polygon, of each first half and of each second half."""
        spine, rim = things.outlines()
        noise = self.rng.standard_normal(spine.shape)
        wander = (noise + np.roll(noise, 1, axis=1) + np.roll(noise, 2, axis=1)) / np.sqrt(3)
        points = spine + size * rim + jitter * wander
        start, stop = WAIST
        halves = np.roll(points[split], -stop, axis=1), np.roll(points[split], -start, axis=1)
        return [points[~split], *(half[:, : stop - start + 1] for half in halves)]
