"""with_opencv.py sklearn|count MASKS.npy: the paper's four kappas, as one would write them."""

import json
import sys
import time

import cv2
import numpy as np
from sklearn.metrics import cohen_kappa_score

CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


def by_counting(first, second, ring):
    if ring is not None:
        first, second = first & ring, second & ring
    n = first.size if ring is None else np.count_nonzero(ring)
    a, b, both = np.count_nonzero(first), np.count_nonzero(second), np.count_nonzero(first & second)
    chance = (a * b + (n - a) * (n - b)) / n**2
    return ((n - a - b + 2 * both) / n - chance) / (1 - chance)


def by_scikit_learn(first, second, ring):
    return cohen_kappa_score(*(mask.ravel() if ring is None else mask[ring] for mask in (first, second)))


kappa = {"sklearn": by_scikit_learn, "count": by_counting}[sys.argv[1]]
images = np.load(sys.argv[2])
if "--keep-memory" in sys.argv:
    np.empty(31 << 20, np.uint8)  # makes glibc keep freed memory, as labelgauge does for itself
start, values = time.perf_counter(), []
for a1, a2, b1, b2 in images:
    a, b, union = a1 & a2, b1 & b2, a1 | a2 | b1 | b2
    edge = union.view(np.uint8) - cv2.erode(union.view(np.uint8), CROSS, borderValue=0)
    size, times = (5, 5) if np.count_nonzero(union) < 0.1 * union.size else (3, 3)
    band = cv2.dilate(edge, np.ones((size, size), np.uint8), iterations=times).view(bool)
    values += [
        kappa(*pair, ring) for pair in ((a1, a2), (b1, b2), (a, b), (a & b, union)) for ring in (None, band)
    ]
print(json.dumps({"seconds": time.perf_counter() - start, "mean_kappa": float(np.mean(values))}))
