import numpy as np
import pytest
from pycocotools import mask as coco

from labelgauge.arrays import objects
from labelgauge.geometry.parts import Ellipse, Keypoints, Polygon, Rectangle, Runs, bounds, corners
from labelgauge.geometry.raster import paint, paint_each
from labelgauge.geometry.rle import paint_runs, parse_lengths, parse_many
from labelgauge.study import BACKGROUND, VOID, Shapes
from labelgauge.study.drawing import paint_shapes
from tests.geometry.builders import full_frame, random_mask, random_part, runs_of

RULES = ["labelme", "coco"]


def square(low, high):
    return Polygon(corners((low, low, high, high)))


@pytest.mark.parametrize(
    ("part", "areas"),
    [
        (square(2, 7), [36, 25]),
        (square(2, 12), [121, 100]),
        (square(2.6, 12.6), [121, 100]),
        (square(2, 102), [10201, 10000]),
        (Polygon(np.array([[2.0, 2], [12, 2], [2, 12]])), [66, 45]),
        (Rectangle((2, 2, 12, 12)), [121, 100]),
        (Keypoints(np.array([[20.0, 20]]), ("",)), [97, 97]),
        (Polygon(np.array([[2.0, 2], [6, 2]])), [5, 0]),
    ],
)
def test_known_areas_under_each_rule(part, areas):
    assert [paint(part, (120, 130), rule).area for rule in RULES] == areas


def test_labelmes_circle_of_radius_10():
    assert paint(Ellipse((30, 30), (10, 10)), (60, 60), "labelme").area == 349


@pytest.mark.parametrize("rule", RULES)
def test_both_lobes_of_a_crossing_count(rule):
    mask = paint(Polygon(np.array([[0.0, 0], [40, 20], [40, 0], [0, 20]])), (30, 50), rule).to_array((30, 50))
    assert [mask[10, 3], mask[10, 37], mask[2, 20]] == [True, True, False]


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("shape", [(1, 1), (40, 64), (70, 131), (600, 90), (50, 700)], ids=str)
def test_every_part_has_the_pixels_of_a_full_frame(rule, shape):
    rng = np.random.default_rng(shape)
    parts = [random_part(rng, shape) for _ in range(300)]
    for part, bitmap in zip(parts, paint_each(parts, shape, rule), strict=True):
        expected = full_frame(part, shape, rule)
        assert np.array_equal(bitmap.to_array(shape), expected), part
        assert bitmap.area == expected.sum()


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("seed", range(25))
def test_shapes_are_painted_in_layers(rule, seed):
    rng, shape, count = np.random.default_rng(seed), (60, 150), 10
    outlines = [(random_part(rng, shape),) for _ in range(count)]
    labels = rng.choice([0, 1, 2] + [BACKGROUND, VOID] * (seed % 2), count)
    layers, zeros = rng.permutation(count), np.zeros(count, int)
    expected = {label: np.zeros(shape, bool) for label in labels.tolist()}
    for n in np.argsort(layers):
        mask = full_frame(outlines[n][0], shape, rule)
        if rule == "labelme" or labels[n] < 0:
            expected = {label: earlier & ~mask for label, earlier in expected.items()}
        expected[labels[n]] |= mask
    boxes = np.array([bounds(outline) for outline in outlines])
    drawing = paint_shapes(Shapes(zeros, zeros, labels, boxes, objects(outlines), layers, zeros), shape, rule)
    found = drawing.classes | ({VOID: drawing.void} if drawing.void else {})
    assert set(found) == {label for label, mask in expected.items() if label != BACKGROUND and mask.any()}
    for label, bitmap in found.items():
        assert np.array_equal(bitmap.to_array(shape), expected[label])


def test_a_known_run_length_string():
    lengths = parse_lengths(b"91310O2")
    assert lengths.tolist() == [9, 1, 3, 2, 3, 1, 5]
    assert np.argwhere(paint_runs(Runs(lengths, 4)).to_array((4, 6))).tolist() == [
        [1, 2],
        [1, 3],
        [2, 3],
        [2, 4],
    ]


def test_strings_from_pycocotools_give_back_their_runs():
    rng = np.random.default_rng(0)
    masks = [random_mask(rng, tuple(rng.integers(1, 300, 2))) for _ in range(40)]
    lengths, counts = parse_many([coco.encode(np.asfortranarray(mask))["counts"] for mask in masks])
    for mask, own in zip(masks, np.split(lengths, np.cumsum(counts)[:-1]), strict=True):
        assert own.tolist() == runs_of(mask).lengths.tolist()


@pytest.mark.parametrize("text", [b"", b"12 3", b"12~", b"12a", "é".encode()])
def test_other_text_is_no_run_length_string(text):
    with pytest.raises(ValueError, match="not a COCO run-length string"):
        parse_lengths(text)
