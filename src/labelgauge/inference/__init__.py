"""Tests of significance, slices, and figures over time.

The functions named here work on any table of per-image values: `result.pixels`, or one of your own.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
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

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        """Imported on first use: every check needs a little of this package, and few need the tests."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        homes = "inference.hypotheses", "inference.per_image", "statistics.significance"
        modules = (importlib.import_module(f"labelgauge.{home}") for home in homes)
        return next(getattr(module, name) for module in modules if hasattr(module, name))
