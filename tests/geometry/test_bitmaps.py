import cv2
import numpy as np
import pytest
from scipy import ndimage

from labelgauge.geometry.bitmap import Bitmap, set_bits, split_values
from labelgauge.geometry.morphology import dilate, edge, reach_of
from tests.geometry.builders import SHAPES, packed, random_mask


@pytest.fixture(params=SHAPES, ids=str)
def masks(request):
    rng = np.random.default_rng(request.param)
    return [random_mask(rng, request.param) for _ in range(12)]


def test_set_operations_match_boolean_arrays(masks):
    for a, b in zip(masks, masks[::-1], strict=True):
        one, other = packed(a), packed(b)
        assert one.area == a.sum()
        assert np.array_equal((one & other).to_array(a.shape), a & b)
        assert np.array_equal((one - other).to_array(a.shape), a & ~b)
        assert np.array_equal(Bitmap.union([one, other]).to_array(a.shape), a | b)


def test_a_crop_packs_back_to_the_same_place(masks):
    for mask in filter(np.any, masks):
        patch, corner = packed(mask).crop()
        assert np.array_equal(patch, mask[ndimage.find_objects(mask.astype(int))[0]])
        assert np.array_equal(Bitmap.pack(patch, corner).to_array(mask.shape), mask)


def test_set_bits_lists_the_pixels(masks):
    for mask in masks:
        words = Bitmap.pack(mask).words
        places = np.unravel_index(set_bits(words), (*mask.shape[:-1], words.shape[-1] * 64))
        assert np.array_equal(places, np.nonzero(mask))


def test_values_split_into_their_masks(masks):
    values = masks[0] * 1 + masks[1] * 2 + masks[2] * 300
    found = split_values(values)
    assert set(found) == set(np.unique(values)) - {0}
    for value, bitmap in found.items():
        assert np.array_equal(bitmap.to_array(values.shape), values == value)


@pytest.mark.parametrize("diagonal", [False, True])
def test_the_edge_is_what_erosion_removes(masks, diagonal):
    for mask in masks:
        structure = ndimage.generate_binary_structure(mask.ndim, mask.ndim if diagonal else 1)
        bitmap = packed(mask)
        found = Bitmap(edge(bitmap.words, diagonal=diagonal), bitmap.origin).to_array(mask.shape)
        assert np.array_equal(found, mask & ~ndimage.binary_erosion(mask, structure))


def test_dilation_matches_a_maximum_filter_in_one_go_or_two(masks):
    rng = np.random.default_rng(0)
    for mask in masks:
        reach = rng.choice([0, 1, 3, 10, 70, 150], mask.ndim).tolist()
        part = [int(rng.integers(n + 1)) for n in reach]
        expected = ndimage.maximum_filter(mask, [2 * n + 1 for n in reach], mode="constant")
        bitmap = Bitmap.pack(mask)
        for words in dilate(bitmap.words, reach), dilate(dilate(bitmap.words, part), reach, reached=part):
            assert np.array_equal(Bitmap(words, bitmap.origin).to_array(mask.shape), expected)


@pytest.mark.parametrize(("side", "times", "radius"), [(5, 5, 10), (3, 3, 3)])
def test_the_papers_dilations_have_radius_10_and_3(side, times, radius):
    mask = np.random.default_rng(0).random((90, 150)) < 0.002
    expected = cv2.dilate(mask.astype(np.uint8), np.ones((side, side), np.uint8), iterations=times)
    words = dilate(Bitmap.pack(mask).words, (radius, radius))
    assert np.array_equal(Bitmap(words, (0, 0)).to_array(mask.shape), expected)


def test_a_radius_reaches_fewer_thick_slices():
    assert reach_of(10, (2.5, 0.5, 0.5)) == (2, 10, 10)
