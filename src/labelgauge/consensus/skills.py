"""What STAPLE needs of a study's masks, and what it learns about each rater."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from labelgauge.arrays import Floats, group, objects
from labelgauge.geometry.bitmap import Bitmap, hull, set_bits, stack_up, unpack
from labelgauge.result.counts import Counts
from labelgauge.statistics.staple import staple
from labelgauge.study import Drawing, Study
from labelgauge.table import Table

ANY_CLASS = -1
"""In place of a label: all that a rater marked, as one mask."""

_WEIGHTS = 1 << np.arange(8, dtype=np.uint8)

Masks = list[Bitmap | None]
"""One for each rater of an image."""


def masks_by_class(drawings: Sequence[Drawing]) -> dict[int, Masks]:
    """Each class that anyone drew, after ANY_CLASS."""
    labels = sorted({label for drawing in drawings for label in drawing.classes})
    marked = [Bitmap.union(list(each.classes.values())) if each.classes else None for each in drawings]
    by_class = {label: [each.classes.get(label) for each in drawings] for label in labels}
    return {ANY_CLASS: marked, **by_class} if labels else {}


def count_patterns(study: Study) -> Counts:
    """The pixels of each image by `pattern`: a class, the raters, and a byte for each one's vote."""
    rows = []
    for image in range(len(study.images)):
        drawings = study.drawings(image)
        raters = tuple(study.rater_of[list(drawings)].tolist())
        voids = [each.void for each in drawings.values() if each.void]
        for label, masks in masks_by_class(list(drawings.values())).items():
            if label != ANY_CLASS or len(study.classes) > 1:
                rows += [(image, (label, raters, votes), n) for votes, n in _patterns(masks, voids) if n]
    images, patterns, pixels = ([row[n] for row in rows] for n in range(3))
    table = Table(
        {"image": np.array(images, np.int64), "pattern": objects(patterns), "pixels": np.array(pixels)}
    )
    return {"patterns": table}


def _patterns(masks: Masks, voids: list[Bitmap]) -> Iterator[tuple[bytes, int]]:
    """Only the box around all that was marked counts, less any void, so the image's size has no say."""
    window = hull(mask.window for mask in masks if mask)
    stack = stack_up(masks, window)
    marked, corner = Bitmap.at(window, np.bitwise_or.reduce(stack)).crop()
    pixels = math.prod(marked.shape)
    if voids:
        void = Bitmap.union(voids)
        pixels -= (Bitmap.pack(np.ones_like(marked), corner) & void).area
        stack &= ~void.within(window)
    stack = stack.reshape(len(masks), -1)
    union, common = np.bitwise_or.reduce(stack), np.bitwise_and.reduce(stack)
    yield bytes(len(masks)), pixels - int(np.bitwise_count(union).sum())
    yield b"\1" * len(masks), int(np.bitwise_count(common).sum())
    words = np.flatnonzero(union != common)
    votes = unpack(stack.take(words, axis=1)).take(set_bits((union ^ common)[words]), axis=1)
    eights = np.split(votes.view(np.uint8), range(8, len(votes), 8))
    index, member = group(*(np.einsum("i,ij", _WEIGHTS[: len(each)], each) for each in eights))
    yield from zip((votes[:, n].tobytes() for n in member), np.bincount(index).tolist(), strict=True)


@dataclass(frozen=True, eq=False)
class Weights:
    """What turns votes into the log odds that a pixel has a class."""

    start: dict[int, float]
    """For each class."""
    votes: dict[tuple[int, int], Floats]
    """For each class and rater, what a no and what a yes adds."""


def learn_skills(patterns: Table, study: Study) -> tuple[Weights, Table]:
    """One sensitivity and specificity for each rater and class, from all their images together."""
    totals: Counter[tuple[int, tuple[int, ...], bytes]] = Counter()
    for key, pixels in zip(patterns["pattern"].tolist(), patterns["pixels"].tolist(), strict=True):
        totals[key] += pixels
    keys = sorted(totals)
    labels, task = np.unique(np.array([label for label, _, _ in keys], np.int64), return_inverse=True)
    pattern = np.repeat(np.arange(len(keys)), [len(raters) for _, raters, _ in keys])
    rater = np.array([each for _, raters, _ in keys for each in raters], np.int64)
    index, member = group(task[pattern], rater)
    vote = np.frombuffer(b"".join(votes for _, _, votes in keys), bool)
    skills = staple(pattern, index, vote, task=task, count=np.array([totals[key] for key in keys], np.int64))

    label, rater = labels[task[pattern[member]]], rater[member]
    weights = Weights(
        dict(zip(labels.tolist(), skills.log_odds().tolist(), strict=True)),
        dict(zip(zip(label.tolist(), rater.tolist(), strict=True), skills.weights(), strict=True)),
    )
    table = Table(
        {
            "rater": objects(list(study.raters))[rater],
            "class": objects([*study.classes, None])[label if len(study.classes) > 1 else label * 0 - 1],
            "sensitivity": skills.sensitivity,
            "specificity": skills.specificity,
        }
    )
    return weights, table
