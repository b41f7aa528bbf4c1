import math

import numpy as np
import pytest
from scipy import ndimage

from labelgauge.geometry.bitmap import Bitmap
from labelgauge.geometry.distances import outline_distances
from tests.geometry.builders import SHAPES, packed, random_mask

DOT = np.ones((1, 1), bool)


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_distances_are_those_of_a_distance_transform(shape):
    rng = np.random.default_rng(shape)
    for _ in range(6):
        masks, spacing = [random_mask(rng, shape) for _ in "ab"], rng.uniform(0.3, 3, len(shape))
        masks[0].flat[-1] = masks[1].flat[-1] = True
        one, other = [mask & ~ndimage.binary_erosion(mask) for mask in masks]
        ways = [ndimage.distance_transform_edt(~b, spacing)[a] for a, b in ((one, other), (other, one))]
        both = np.concatenate(ways)
        found = outline_distances(*map(packed, masks), spacing=spacing, tolerance=2)
        assert found.pixels == len(both)
        assert (found.mean, found.hausdorff, found.surface_dice) == pytest.approx(
            (both.mean(), both.max(), (both <= 2).mean())
        )
        assert found.hausdorff_95 == pytest.approx(max(np.percentile(way, 95) for way in ways))


def test_two_pixels_at_exactly_the_tolerance():
    found = outline_distances(
        Bitmap.pack(DOT, (1, 62)), Bitmap.pack(DOT, (4, 66)), spacing=(0.1, 0.1), tolerance=0.5
    )
    assert (found.mean, found.hausdorff_95, found.surface_dice) == pytest.approx((0.5, 0.5, 1))


def test_an_empty_mask_has_no_distance():
    blank = Bitmap.blank((9, 9))
    one, both = outline_distances(blank, Bitmap.pack(DOT)), outline_distances(blank, blank)
    assert (one.pixels, one.measured, one.surface_dice) == (1, 0, 0)
    assert all(map(math.isnan, [one.mean, one.hausdorff_95, both.mean, both.surface_dice]))
