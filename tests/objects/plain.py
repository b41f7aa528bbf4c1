"""The object measures, written as plainly as they are defined. Slow on purpose.

A study is {rater: {image: [(x, y, w, h, class)]}}.
"""

from collections import Counter
from fractions import Fraction
from itertools import combinations
from statistics import mean, median
from typing import NamedTuple

import krippendorff
import numpy as np


class Shape(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float
    label: str
    rater: str
    number: int

    @property
    def area(self):
        return (self.right - self.left) * (self.bottom - self.top)


def overlap(a, b, kind):
    width = max(0, min(a.right, b.right) - max(a.left, b.left))
    shared = width * max(0, min(a.bottom, b.bottom) - max(a.top, b.top))
    return shared / (a.area + b.area - shared if kind == "iou" else min(a.area, b.area))


def shapes_on(study, image):
    boxes = [(box, rater) for rater, images in study.items() for box in images.get(image, [])]
    return sorted(
        Shape(x, y, x + w, y + h, label, rater, n) for n, ((x, y, w, h, label), rater) in enumerate(boxes)
    )


def cluster(shapes, threshold, kind):
    """Merge one pair at a time. Of equally close pairs, the earliest goes first."""
    units = [[shape] for shape in shapes]
    exact = {(a, b): round(overlap(a, b, kind) * 2**36) for a in shapes for b in shapes}
    while True:
        best, choice = 0, None
        for (i, one), (j, other) in combinations(enumerate(units), 2):
            if not {shape.rater for shape in one} & {shape.rater for shape in other}:
                closeness = Fraction(
                    sum(exact[a, b] for a in one for b in other), len(one) * len(other) * 2**36
                )
                if closeness > best:
                    best, choice = closeness, (i, j)
        if choice is None or best < threshold - 1e-9:
            return units
        units[choice[0]] += units.pop(choice[1])


def scenes(study, threshold=0.5, kind="iou"):
    """The raters, shapes and units of each image that two or more had."""
    found = []
    for image in sorted({image for images in study.values() for image in images}):
        raters = sorted(rater for rater in study if image in study[rater])
        if len(raters) > 1:
            shapes = shapes_on(study, image)
            found.append((raters, shapes, cluster(shapes, threshold, kind)))
    return found


def alpha(units):
    units = [unit for unit in units if len(unit) > 1]
    values = sorted({value for unit in units for value in unit}, key=str)
    if len(values) < 2:
        return None
    counts = np.array([[unit.count(value) for value in values] for unit in units])
    return krippendorff.alpha(value_counts=counts, level_of_measurement="nominal")


def share(top, bottom):
    return top / bottom if bottom else None


def average(values):
    values = [value for value in values if value is not None]
    return mean(values) if values else None


def difference(a, b):
    return None if a is None or b is None else a - b


def labels(found):
    return [[shape.label for shape in unit] for _, _, units in found for unit in units]


def neighbourhood(unit, shapes):
    largest = min(unit, key=lambda shape: (-shape.area, shape))
    return [shape for shape in shapes if overlap(largest, shape, "iom") >= 0.5 - 1e-9]


def class_scores(around):
    scores = {}
    for label in {shape.label for shape in around}:
        counts = Counter(shape.rater for shape in around if shape.label == label)
        scores[label] = 0 if len(counts) == 1 else min(counts.values()) * len(counts) / counts.total()
    return scores


def jaccard(shapes, a, b):
    one, other = ({shape.label for shape in shapes if shape.rater == rater} for rater in (a, b))
    return share(len(one & other), len(one | other))


def team_figures(found):
    sized = [(len(raters), unit) for raters, _, units in found for unit in units]
    pairs = [pair for _, unit in sized for pair in combinations(unit, 2)]
    either = sum(
        shape.rater in pair
        for raters, shapes, _ in found
        for pair in combinations(raters, 2)
        for shape in shapes
    )
    return {
        "units": len(sized),
        "lone_units": sum(len(unit) == 1 for _, unit in sized),
        "alpha": alpha(labels(found)),
        "alpha_with_misses": alpha([[s.label for s in unit] + [None] * (k - len(unit)) for k, unit in sized]),
        "class_agreement": share(sum(a.label == b.label for a, b in pairs), len(pairs)),
        "detection_f1": share(2 * len(pairs), either),
        "l_score": average((k + len(unit) - 1) / (2 * k - 1) if len(unit) > 1 else 0 for k, unit in sized),
        "l_score_matched": average((len(unit) - 1) / (k - 1) for k, unit in sized),
        "c_score": average(
            mean(class_scores(neighbourhood(unit, shapes)).values())
            for _, shapes, units in found
            for unit in units
        ),
        "label_set_agreement": average(
            average(jaccard(shapes, *pair) for pair in combinations(raters, 2)) for raters, shapes, _ in found
        ),
    }


def restricted(found, keep, raters=None):
    """The same units, with only some of their shapes."""
    return [
        (
            raters or had,
            list(filter(keep, shapes)),
            [kept for unit in units if (kept := list(filter(keep, unit)))],
        )
        for had, shapes, units in found
        if set(raters or ()) <= set(had)
    ]


def granularity(found, amount):
    shares = {}
    for _, shapes, units in found:
        for around in (neighbourhood(unit, shapes) for unit in units):
            if len(present := {shape.rater for shape in around}) > 1:
                for rater in present:
                    own = sum(amount(shape) for shape in around if shape.rater == rater)
                    shares.setdefault(rater, []).append(own / sum(map(amount, around)))
    means = {rater: mean(values) for rater, values in shares.items()}
    return {rater: value / median(means.values()) for rater, value in means.items()}
