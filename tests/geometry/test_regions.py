import numpy as np
import pytest
from scipy import ndimage

from labelgauge.geometry.bitmap import Bitmap
from labelgauge.geometry.components import bridge, regions, trace
from labelgauge.geometry.parts import Polygon
from tests.geometry.builders import SHAPES, full_frame, packed, random_mask


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_regions_are_those_of_scipy(shape, diagonal):
    rng = np.random.default_rng(shape)
    for _ in range(10):
        mask, other = random_mask(rng, shape), random_mask(rng, shape)
        labels, count = ndimage.label(
            mask, ndimage.generate_binary_structure(mask.ndim, 3 if diagonal else 1)
        )
        found = regions(packed(mask), diagonal=diagonal)
        assert found.areas.tolist() == np.bincount(labels.ravel())[1:].tolist()
        assert found.boxes.tolist() == [
            [x.start, y.start, x.stop, y.stop] for *_, y, x in ndimage.find_objects(labels)
        ]
        assert (
            found.shared(packed(other)).tolist()
            == np.bincount(labels[other], minlength=count + 1)[1:].tolist()
        )
        for n in range(count)[:: count // 5 + 1]:
            assert np.array_equal(found.bitmap(n).to_array(shape), labels == n + 1)


@pytest.mark.parametrize("shape", [(0, 0), (5, 70)])
def test_an_empty_mask_has_no_regions_or_polygons(shape):
    bitmap = Bitmap.blank(shape)
    assert len(regions(bitmap)) == len(regions(bitmap).shared(bitmap)) == 0
    assert trace(bitmap) == []


@pytest.mark.parametrize("shape", [shape for shape in SHAPES if len(shape) == 2], ids=str)
def test_traced_rings_paint_the_same_pixels(shape):
    rng = np.random.default_rng(shape)
    for mask in filter(np.any, (random_mask(rng, shape) for _ in range(8))):
        painted = np.zeros(shape, bool)
        for rings in trace(packed(mask)):
            outer, *holes = [full_frame(Polygon(ring), shape, "coco") for ring in rings]
            painted |= outer & ~np.any(holes, axis=0)
        assert np.array_equal(painted, mask)


@pytest.mark.parametrize("seed", range(20))
def test_bridged_rings_paint_the_same_pixels(seed):
    mask = random_mask(np.random.default_rng(seed), (60, 90))
    mask[0, 0] = True
    ring = bridge([ring for rings in trace(packed(mask)) for ring in rings])
    assert np.array_equal(full_frame(Polygon(ring), mask.shape, "coco"), mask)


def test_straight_stretches_have_no_vertices():
    frame = np.ones((50, 80), bool)
    frame[10:20, 10:30] = False
    ((outer, hole),) = trace(Bitmap.pack(frame, (7, 100)))
    assert len(outer) == len(hole) == 4
    assert [*outer.min(axis=0), *outer.max(axis=0)] == [100, 7, 180, 57]
