"""Tests of significance, slices, and figures over time.

The functions named here work on any table of per-image values: `result.pixels`, or one of your own.
"""

from labelgauge.inference.hypotheses import (
    compare_first,
    compare_raters,
    compare_regions,
    compare_sets,
    kappa_against_iou,
)
from labelgauge.inference.per_image import describe
from labelgauge.statistics.significance import correlation, difference, holm

__all__ = [
    "compare_first",
    "compare_raters",
    "compare_regions",
    "compare_sets",
    "correlation",
    "describe",
    "difference",
    "holm",
    "kappa_against_iou",
]
