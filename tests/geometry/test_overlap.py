import json
import math
from itertools import combinations

import cv2
import numpy as np
import pytest
from pycocotools import mask as coco
from pycocotools.cocoeval import COCOeval

from labelgauge.arrays import objects, pairs_within
from labelgauge.geometry import spans
from labelgauge.geometry.keypoints import COCO_SIGMAS
from labelgauge.geometry.overlap import ShapeOverlaps
from labelgauge.geometry.parts import (
    Ellipse,
    Keypoints,
    Line,
    Pixels,
    Polygon,
    Rectangle,
    Runs,
    TurnedBox,
    bounds,
    corners,
    turn,
)
from tests.geometry.builders import full_frame, packed, random_mask, random_part

REGIONS = (Polygon, Polygon, Ellipse, Line, Pixels, Runs)


def overlaps_of(shapes, size=(200, 200), rule="coco"):
    """Each shape is an outline, or a list of the four numbers of a plain box."""
    boxes = np.array([each if isinstance(each, list) else bounds(each) for each in shapes], float).reshape(
        -1, 4
    )
    outlines = objects([None if isinstance(each, list) else each for each in shapes])
    return ShapeOverlaps(outlines, boxes, np.tile(size, (len(shapes), 1)), rule)


def pair(one, other, **options):
    iou, iom = overlaps_of([one, other], **options).between(np.array([0, 1]), np.array([1, 0]))
    assert (iou[0], iom[0]) == pytest.approx((iou[1], iom[1]))
    return iou[0], iom[0]


def assert_overlaps_are_those_of(masks, overlaps, pairs):
    pairs = [(a, b) for a, b in pairs if masks[a].any() or masks[b].any()]
    for (a, b), iou, iom in zip(pairs, *overlaps.between(*np.array(pairs).T), strict=True):
        shared = (masks[a] & masks[b]).sum()
        assert iou == shared / (masks[a] | masks[b]).sum()
        assert iom == shared / max(1, min(masks[a].sum(), masks[b].sum()))


@pytest.mark.parametrize("rule", ["labelme", "coco"])
@pytest.mark.parametrize("seed", range(10))
def test_regions_and_boxes_overlap_by_their_pixels(rule, seed, monkeypatch):
    monkeypatch.setattr(spans, "_SPANS_AT_ONCE", 500)
    rng, shape = np.random.default_rng(seed), (45, 70 + seed)
    outlines = [tuple(random_part(rng, shape, REGIONS) for _ in range(rng.integers(1, 4))) for _ in range(15)]
    outlines += [(random_part(rng, shape, [Rectangle, TurnedBox]),) for _ in range(6)]
    masks = [np.any([full_frame(part, shape, rule) for part in outline], axis=0) for outline in outlines]
    shapes = [list(each[0].box) if isinstance(each[0], Rectangle) else each for each in outlines]
    overlaps = overlaps_of(shapes, shape[::-1], rule)
    assert overlaps.areas[:15].tolist() == [mask.sum() for mask in masks[:15]]
    assert_overlaps_are_those_of(masks, overlaps, [(a, b) for a in range(21) for b in range(15)])


@pytest.mark.parametrize("size", [(90, 12), (0, 0)])
def test_instances_of_a_volume_overlap_by_their_voxels(size):
    rng = np.random.default_rng(0)
    masks = [random_mask(rng, (7, 12, 90)) for _ in range(12)]
    overlaps = overlaps_of([(Pixels(packed(mask)),) for mask in masks], size)
    assert_overlaps_are_those_of(masks, overlaps, combinations(range(12), 2))


def test_an_unknown_size_is_as_good_as_a_large_one():
    rng = np.random.default_rng(0)
    outlines = [(random_part(rng, (40, 60), REGIONS),) for _ in range(30)]
    pairs = np.triu_indices(30, 1)
    assert np.array_equal(*(overlaps_of(outlines, size).between(*pairs) for size in [(0, 0), (900, 900)]))


def test_lvis_has_the_overlaps_of_pycocotools(shared):
    document = json.loads(next((shared / "data/lvis").glob("*.json")).read_bytes())
    sizes = {image["id"]: (image["width"], image["height"]) for image in document["images"]}
    rows = sorted(document["annotations"], key=lambda row: row["image_id"])
    outlines = [tuple(Polygon(np.reshape(ring, (-1, 2))) for ring in row["segmentation"]) for row in rows]
    image, grids = np.array([row["image_id"] for row in rows]), [sizes[row["image_id"]] for row in rows]
    overlaps = ShapeOverlaps(
        objects(outlines), np.array(list(map(bounds, outlines))), np.array(grids), "coco"
    )
    encoded = [
        coco.merge(coco.frPyObjects(row["segmentation"], h, w))
        for row, (w, h) in zip(rows, grids, strict=True)
    ]
    expected = []
    for each in np.unique(image):
        own = [encoded[n] for n in np.flatnonzero(image == each)]
        expected += coco.iou(own, own, [0] * len(own))[np.triu_indices(len(own), 1)].tolist()
    assert overlaps.between(*pairs_within(image))[0].tolist() == expected


def test_turned_boxes_overlap_by_exact_area():
    rng = np.random.default_rng(0)
    for _ in range(50):
        one, other = [
            (tuple(rng.uniform(40, 60, 2)), tuple(rng.uniform(5, 50, 2)), rng.uniform(0, 180)) for _ in "ab"
        ]
        hull = cv2.rotatedRectangleIntersection(one, other)[1]
        shared = 0 if hull is None else cv2.contourArea(cv2.convexHull(hull))
        areas = math.prod(one[1]), math.prod(other[1])
        found = pair(*[(TurnedBox(cv2.boxPoints(box).astype(float)),) for box in (one, other)])
        assert found == pytest.approx((shared / (sum(areas) - shared), shared / min(areas)), abs=1e-4)


DIAMOND = (TurnedBox(turn(corners((0, 0, 2, 2)), 45, about=(1, 1))),)
SPECK = (Polygon(np.array([[5.1, 5.1], [5.3, 5.1], [5.2, 5.3]])),)


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ([0, 0, 1.9, 1], [0, 0, 3, 1], (1.9 / 3, 1)),
        (DIAMOND, [0, 0, 2, 2], (math.sqrt(0.5), 2 * math.sqrt(2) - 2)),
        ((Rectangle((0, 0, 2, 1)), Rectangle((1, 0, 3, 1))), [0, 0, 6, 1], (0.5, 1)),
        (SPECK, SPECK, (1, 1)),
        (SPECK, (Polygon(SPECK[0].points + 0.3),), (0, 0)),
        ((Polygon(corners((-30, 0, -20, 9))),), (Polygon(corners((-30, 0, -20, 9))),), (1, 1)),
        ([3, 3, 3, 9], [3, 3, 3, 9], (1, 1)),
        ([3, 3, 3, 9], [0, 0, 9, 9], (0, 0)),
        ((TurnedBox(corners((3, 3, 3, 9))),), (TurnedBox(corners((3, 3, 3, 9))),), (1, 1)),
    ],
)
def test_small_cases(one, other, expected):
    assert pair(one, other) == pytest.approx(expected)


def test_no_shapes():
    overlaps = overlaps_of([])
    assert overlaps.bounds.shape == (0, 4)
    assert np.shape(overlaps.between(np.zeros(0, int), np.zeros(0, int))) == (2, 0)


def test_poses_have_cocos_similarity_in_any_order_of_points():
    rng, names = np.random.default_rng(0), tuple(COCO_SIGMAS)
    box = Rectangle((0, 0, 60, 150))
    for spread in (1, 4, 15):
        true = rng.uniform(0, 60, (17, 2))
        drawn = true + rng.normal(0, spread, true.shape)
        judge = COCOeval(iouType="keypoints")
        for table, points in (judge._gts, true), (judge._dts, drawn):
            flat = np.column_stack([points, np.full(17, 2)]).ravel()
            table[0, 0] = [{"keypoints": flat, "area": 9000, "bbox": box.box, "score": 1}]
        iou, _ = pair((box, Keypoints(true, names)), (box, Keypoints(drawn[::-1], names[::-1])))
        assert iou == pytest.approx(judge.computeOks(0, 0)[0, 0])


def test_a_point_that_only_one_placed_scores_nothing():
    points = np.array([[10.0, 10], [50, 20], [30, 90]])
    assert pair((Keypoints(points, ("a", "b", "c")),), (Keypoints(points[:2], ("a", "b")),)) == (2 / 3, 1)


@pytest.mark.parametrize(("distance", "score"), [(0, 1), (10, 0.5), (20, 0.0625), (40, 2**-16), (90, 0)])
def test_lone_points_half_match_where_their_dots_touch(distance, score):
    one, other = [(Keypoints(np.array([[x, 50.0]]), ("",)),) for x in (20, 20 + distance)]
    assert pair(one, other) == pytest.approx((score, score))


def test_unnamed_points_find_their_partners():
    points = np.array([[10.0, 10], [150, 20]])
    assert pair((Keypoints(points, ("", "")),), (Keypoints(points[::-1], ("", "")),)) == (1, 1)


def test_a_pose_meets_a_plain_box_by_its_box():
    pose = (Rectangle((0, 0, 10, 10)), Keypoints(np.array([[5.0, 5]]), ("nose",)))
    assert pair(pose, [0, 0, 10, 20]) == (0.5, 1)
