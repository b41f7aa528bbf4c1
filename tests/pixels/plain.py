"""The pixel measures on unpacked arrays, with SciPy's morphology. Slow on purpose."""

from itertools import combinations

import numpy as np
from scipy import ndimage


def edge(union):
    return union & ~ndimage.binary_erosion(union, ndimage.generate_binary_structure(union.ndim, 1))


def ring(union, radius):
    if radius == 10:  # as the paper grows it
        return ndimage.binary_dilation(edge(union), np.ones((5,) * union.ndim), iterations=5)
    return ndimage.maximum_filter(edge(union), 2 * radius + 1, mode="constant")


def table(first, second, region):
    a, b = first[region], second[region]
    return np.array([(a & b).sum(), (a & ~b).sum(), (~a & b).sum(), (~a & ~b).sum()])


def kappa(counts):
    tp, fn, fp, tn = map(int, counts)
    n = tp + fn + fp + tn
    chance = (tp + fn) * (tp + fp) + (fp + tn) * (fn + tn)
    return None if chance == n * n else ((tp + tn) / n - chance / n**2) / (1 - chance / n**2)


def tables(rounds, standard, radius, judged):
    """{(metric, raters, region): counts} for one class on one image. `rounds` has each rater's masks."""
    masks = [mask for own in rounds.values() for mask in own]
    steady = {rater: np.all(own, axis=0) for rater, own in rounds.items()}
    union = np.any(masks, axis=0)
    pairs = {
        ("kappa_within", (rater,)): list(combinations(own, 2))
        for rater, own in rounds.items()
        if len(own) > 1
    }
    pairs |= {("kappa_between", (a, b)): [(steady[a], steady[b])] for a, b in combinations(sorted(rounds), 2)}
    if len(masks) > 1:
        pairs["kappa_overall", ()] = [(np.all(masks, axis=0), union)]
    if standard is not None:
        pairs |= {("kappa_standard", (rater,)): [(standard, mask)] for rater, mask in steady.items()}
    found = {}
    for (metric, raters), own in pairs.items():
        band = ring(union | standard if metric == "kappa_standard" else union, radius)
        for name, region in (("whole", judged), ("ring", band & judged)):
            found[metric, raters, name] = sum(table(a, b, region) for a, b in own)
    return found
