"""A whole simulated study."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from labelgauge.arrays import Array, Ints, matches, objects
from labelgauge.simulation.habits import Habits, Hand, Kind
from labelgauge.simulation.photos import render
from labelgauge.simulation.scene import Bench, Things
from labelgauge.study import STANDARD, Coverage, Labelling, Shapes, Study

CLASSES = ("stem", "leaf", "ripe fruit", "unripe fruit")
HARD = 3
"""How many times as difficult as usual a hard image is."""

_FIRST_MORNING = 1_740_992_400  # 09:00 UTC on 3 March 2025
_HOUR, _WEEK = 3600, 7 * 24 * 3600


def simulate(
    *,
    images: int,
    raters: Mapping[str, Habits],
    rounds: int = 1,
    standard: bool = False,
    kind: Kind = "polygons",
    seed: int = 0,
    size: tuple[int, int] = (640, 480),
    classes: Sequence[str] | int = CLASSES,
    objects_per_image: int | tuple[int, int] = (4, 8),
    raters_per_image: int | None = None,
    difficulty_spread: float = 0.4,
    hard_images: Sequence[int] = (),
) -> Study:
    """Simulate raters who label the same images. The standard, if there is one, is the truth.

    Images are independent draws, so the figures of a huge study are the truth for a small one.

    Args:
        size: Each image's width and height.
        classes: Their names, or their number. "stem" is thin and branching; all others are blobs.
        objects_per_image: An exact number, or the least and the most.
        raters_per_image: Give each image to so many raters, at random. By default all have it.
        difficulty_spread: The standard deviation of the factor, 1 on average, by which an image multiplies
            everyone's random errors.
        hard_images: The indexes of images on which that factor is three times as large.
    """
    rng = np.random.default_rng(seed)
    names = [f"class {n + 1}" for n in range(classes)] if isinstance(classes, int) else list(classes)
    least, most = np.broadcast_to(objects_per_image, 2).tolist()
    bench = Bench(size, names, most)
    truth = bench.lay_out(rng.integers(least, most + 1, images), rng)
    variance = difficulty_spread**2
    difficulty = rng.gamma(1 / variance, variance, images) if variance else np.ones(images)
    difficulty[list(hard_images)] *= HARD
    tasks = [
        (Labelling(rater, str(n + 1)), raters[rater], share, n)
        for rater, share in zip(
            sorted(raters), _assign(images, len(raters), raters_per_image, rng), strict=True
        )
        if len(share)
        for n in range(rounds)
    ]
    if standard:
        tasks.append((STANDARD, Habits(jitter=0), np.arange(images), 0))

    drawn, covered = [], []
    for index, (labelling, habits, share, nth) in enumerate(tasks):
        # Each labelling has its own stream, so that adding a rater changes nobody else's work.
        own = np.random.default_rng([seed, zlib.crc32(labelling.rater.encode()), nth])
        image, rows = matches(share, truth.image)
        for part in Hand(bench, kind, difficulty, own).draw(truth[rows], habits):
            drawn.append(replace(part, labelling=part.labelling + index))
        effort = (1 + np.bincount(image, minlength=len(share))) * (4.0 if kind == "boxes" else 15.0)
        covered.append(_coverage(share, index, effort * np.sqrt(difficulty[share]), nth, own))

    coverage, shapes = Coverage.concat(covered), Shapes.concat(drawn)
    shapes = shapes[np.lexsort((shapes.layer, shapes.labelling, shapes.image))]
    used = sorted(np.flatnonzero(np.bincount(shapes.label)).tolist(), key=names.__getitem__)
    label = np.zeros(len(names), np.int64)
    label[used] = range(len(used))
    stems = [f"plant_{n:0{len(str(images))}}" for n in range(1, images + 1)]
    return Study(
        images=objects(stems),
        sizes=np.tile(size, (images, 1)),
        paths=objects([f"{stem}.jpg" for stem in stems]),
        photos=objects(_photos(truth, images, size)),
        rois=np.full(images, None),
        classes=tuple(names[n] for n in used),
        labellings=tuple(task[0] for task in tasks),
        coverage=coverage[np.argsort(coverage.image, kind="stable")],
        shapes=replace(shapes, label=label[shapes.label], layer=np.arange(len(shapes))),
        raster="labelme" if kind == "polygons" else "coco",
    )


def _assign(images: int, raters: int, each: int | None, rng: np.random.Generator) -> list[Ints]:
    """The images of each rater. Floyd's sampling picks `each` different raters for every image."""
    if each is None:
        return [np.arange(images)] * raters
    chosen = np.zeros((images, each), np.int64)
    for n, last in enumerate(range(raters - each, raters)):
        pick = rng.integers(last + 1, size=images)
        chosen[:, n] = np.where((chosen[:, :n] == pick[:, None]).any(axis=1), last, pick)
    stops = np.cumsum(np.bincount(chosen.ravel(), minlength=raters))
    return np.split(np.argsort(chosen.ravel(), kind="stable") // each, stops[:-1])


def _coverage(
    images: Ints, labelling: int, effort: Array, nth_round: int, rng: np.random.Generator
) -> Coverage:
    """A rater works through the images in order, rests for an hour after every two, and a week after all."""
    count = len(images)
    seconds = (effort * rng.lognormal(0, 0.25, count)).round(1)
    worked = np.cumsum(seconds)
    start = _FIRST_MORNING + rng.integers(_HOUR) + nth_round * _WEEK * (1 + 2 * effort.sum() // _WEEK)
    time = start + worked + worked // (2 * _HOUR) * _HOUR
    files = np.full(count, "", object)
    return Coverage(images, np.full(count, labelling), np.full(count, None), files, time, seconds)


def _photos(truth: Things, images: int, size: tuple[int, int]) -> list[partial[bytes]]:
    starts = truth.image.searchsorted(np.arange(images + 1)).tolist()
    return [
        partial(render, size, n, truth.look[a:b], truth.box[a:b], truth.traits[a:b])
        for n, (a, b) in enumerate(pairwise(starts))
    ]
