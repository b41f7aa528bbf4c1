"""How far apart the outlines of two masks lie.

An outline is the pixels, or voxels, that have background beside them along an axis; all that lies outside the
image is background. Each outline pixel has a distance: from its centre to the nearest centre on the other
outline. Every pixel weighs the same.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from labelgauge.arrays import Floats
from labelgauge.geometry.bitmap import BITS, Bitmap, set_bits
from labelgauge.geometry.morphology import edge


@dataclass(frozen=True)
class OutlineDistances:
    """In the unit of the spacing. The first four fields add up over images. NaN is undefined."""

    pixels: int
    """How many pixels the two outlines have."""
    within: int
    """How many of those lie no further than the tolerance from the other outline."""
    measured: int
    """How many have a distance: all, or none if a mask is empty."""
    total: float
    """The sum of their distances."""
    hausdorff_95: float
    """The larger of the two outlines' 95th percentiles, interpolated linearly."""
    hausdorff: float

    @property
    def mean(self) -> float:
        """The mean symmetric distance, over the pixels of both outlines together."""
        return self.total / self.measured if self.measured else math.nan

    @property
    def surface_dice(self) -> float:
        """0 if one mask is empty, and undefined if both are."""
        return self.within / self.pixels if self.pixels else math.nan


def outline_distances(
    first: Bitmap, second: Bitmap, *, spacing: Sequence[float] | None = None, tolerance: float = 1.0
) -> OutlineDistances:
    """Measure two masks on one grid. `spacing` is the size of a pixel along each axis, in NumPy's order."""
    one, other = _outline(first), _outline(second)
    pixels = one.area + other.area
    if not (one.area and other.area):
        return OutlineDistances(pixels, 0, 0, 0.0, math.nan, math.nan)
    scale = np.ones(first.words.ndim) if spacing is None else np.array(spacing, float)
    ways = _distances(one, other, scale), _distances(other, one, scale)
    return OutlineDistances(
        pixels=pixels,
        within=sum(int(np.count_nonzero(way <= tolerance * (1 + 1e-9))) for way in ways),
        measured=pixels,
        total=sum(float(way.sum()) for way in ways),
        hausdorff_95=max(float(np.percentile(way, 95)) for way in ways),
        hausdorff=max(float(way.max()) for way in ways),
    )


def _outline(bitmap: Bitmap) -> Bitmap:
    tight = bitmap.trim()
    return Bitmap(edge(tight.words), tight.origin) if tight else bitmap


def _distances(source: Bitmap, target: Bitmap, scale: Floats) -> Floats:
    """A tree of the outline alone costs far less than a distance transform of all that it encloses."""
    from scipy.spatial import KDTree

    tree = KDTree(_centres(target) * scale, leafsize=64, balanced_tree=False, compact_nodes=False)
    apart = np.asarray(tree.query(_centres(source - target) * scale)[0])
    return np.concatenate([apart, np.zeros(source.area - len(apart))])


def _centres(bitmap: Bitmap) -> Floats:
    *outer, words = bitmap.words.shape
    places = np.column_stack(np.unravel_index(set_bits(bitmap.words), (*outer, words * BITS)))
    return np.asarray(places + np.array([*bitmap.origin[:-1], bitmap.origin[-1] * BITS]), np.float64)
