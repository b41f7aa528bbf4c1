"""Growing sparse words gives what growing whole arrays does."""

import numpy as np
import pytest
from scipy import ndimage

from labelgauge.geometry.bitmap import Bitmap
from labelgauge.pixels.nearness import near


def plainly(mask, reach):
    """All within `reach` across, in the same band of rows or slices or in one beside it."""
    grown = ndimage.maximum_filter1d(mask, 2 * reach[-1] + 1, axis=-1, mode="constant")
    for axis, own in enumerate(reach[:-1]):
        band = np.arange(mask.shape[axis]) // max(own * 2 // 3, 1)
        grown = np.stack([grown.compress(abs(band - each) <= 1, axis).any(axis) for each in band], axis)
    return grown


@pytest.mark.parametrize("shape", [(70, 256), (9, 20, 192)])
@pytest.mark.parametrize("seed", range(5))
def test_each_layer_grows_by_its_own_reach(shape, seed):
    rng = np.random.default_rng(seed)
    masks = rng.random((3, 2, *shape)) < 0.001  # three layers of two raters
    reach = rng.integers(1, 25, (len(shape), 3))
    grown = np.array([[plainly(mask, reach[:, n]) for mask in own] for n, own in enumerate(masks)])
    words, expected = (Bitmap.pack(each.swapaxes(0, 1)).words for each in (masks, grown))

    layer, *place = marked = np.nonzero(words.any(axis=0))
    wanted = np.flatnonzero(rng.random(len(layer)) < 0.7)
    found = near(words[:, *marked], layer, np.array(place), reach, wanted)
    assert found.any()
    assert (found == expected[:, *marked][:, wanted]).all()
