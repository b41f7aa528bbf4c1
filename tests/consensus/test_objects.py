from dataclasses import replace

import numpy as np
import pytest
import shapely

import labelgauge as lg
from labelgauge.consensus.fusion import fuse
from labelgauge.geometry.bitmap import Bitmap
from labelgauge.geometry.parts import (
    Ellipse,
    Keypoints,
    Line,
    Pixels,
    Polygon,
    Rectangle,
    TurnedBox,
    bounds,
    corners,
    turn,
)
from labelgauge.geometry.raster import painted_parts
from labelgauge.simulation import Habits, simulate
from labelgauge.study import Coverage, Labelling, Shapes
from tests.helpers import boxes
from tests.ratings.builders import rated


def merge(*raters, **options):
    return lg.merge({"ABCDE"[n]: boxes({"photo": own}) for n, own in enumerate(raters)}, **options)


def fused(*outlines):
    around = np.array([bounds(painted_parts(outline)) for outline in outlines], float)
    return fuse(outlines, around, tuple(np.median(around, axis=0)), (200, 200), "coco")


def test_a_kept_object_has_the_median_box_the_voted_class_and_its_raters():
    merged = merge(
        [(0, 0, 10, 10, "cat"), (50, 0, 9, 9, "cat")], [(1, 0, 10, 13, "dog")], [(2, 1, 10, 10, "cat")]
    )
    (row,) = merged.tables["objects"]
    assert [row[key] for key in ("x", "y", "width", "height", "class")] == [1, 0, 10, 11, "cat"]
    assert (row["support"], row["class_support"], row["raters"]) == (3, 2, ("A", "B", "C"))
    (dropped,) = merged.review
    assert (dropped["reason"], dropped["votes"], dropped["x"], dropped["height"]) == (
        "too few raters",
        ("A: cat",),
        50,
        9,
    )


def test_ties_are_listed_and_kept_only_on_request():
    raters = [(0, 0, 10, 10, "cat"), (50, 0, 9, 9, "cat")], [(0, 0, 10, 10, "dog")]
    merged = merge(*raters)
    assert not len(merged.tables["objects"])
    assert [(row["reason"], row["class"]) for row in merged.review] == [
        ("tie: class", None),
        ("tie: half of the raters", "cat"),
    ]
    kept = merge(*raters, keep_ties=True)
    assert kept.tables["objects"]["undecided"].tolist() == kept.review["kept"].tolist() == [True, True]
    assert merge(*raters, quorum=1).tables["objects"]["x"].tolist() == [50]


def test_nothing_drawn_merges_to_nothing(tmp_path):
    merged = merge([], [])
    merged.save(tmp_path / "out")
    assert (merged.totals["images"], merged.totals["objects"], len(merged.review)) == (1, 0, 0)


@pytest.mark.parametrize("sides", [(40, 44), (40, 42, 50), (38, 40, 44, 50)])
def test_regions_fuse_to_the_middle_one(sides):
    squares = [corners((100 - side, 100 - side, 100 + side, 100 + side)) for side in sides]
    (polygon,) = fused(*((Polygon(square),) for square in squares))
    assert sorted(polygon.points.tolist()) == sorted(corners((58, 58, 142, 142)).tolist())
    for dimensions in (2, 3):
        masks = [
            Bitmap.pack(np.ones((2 * side,) * dimensions, bool), (100 - side,) * dimensions) for side in sides
        ]
        (pixels,) = fused(*((Pixels(mask),) for mask in masks))
        assert pixels.bitmap.area == 84**dimensions


def test_holes_and_parts_survive():
    def frame(shift):
        outer, hole = corners((10, 10, 90, 90)) + shift, corners((30, 30, 60, 60)) + shift
        return Polygon(np.vstack([outer, outer[:1], hole, hole[:1]])), Polygon(
            corners((120, 0, 130, 10)) + shift
        )

    parts = fused(frame(0), frame(1), frame(2))
    areas = sorted(shapely.make_valid(shapely.Polygon(part.points)).area for part in parts)
    assert areas == pytest.approx([100, 80**2 - 30**2], rel=0.03)


def test_turned_boxes_fuse_whichever_corner_comes_first():
    quads = [turn(corners((60, 90, 140, 110)), degrees, about=(100, 100)) for degrees in (178, 182, 185)]
    (box,) = fused(
        (TurnedBox(quads[0]),), (TurnedBox(np.roll(quads[1], 1, 0)),), (TurnedBox(quads[2][::-1]),)
    )
    assert box.points == pytest.approx(quads[1])


def test_keypoints_fuse_by_name():
    def pose(x, *names):
        return Rectangle((0, 0, 50, 50)), Keypoints(
            np.array([[x, len(name)] for name in names], float), names
        )

    box, points = fused(pose(10, "nose", "eye"), pose(12, "eye", "nose", "tailbone"), pose(20, "nose"))
    assert box.box == (0, 0, 50, 50)
    assert dict(zip(points.names, points.points.tolist(), strict=True)) == {"nose": [12, 4], "eye": [11, 3]}


def test_lines_and_circles_stay_what_they_are():
    (line,) = fused((Line(np.array([[0.0, 0], [100, 0]])),), (Line(np.array([[100.0, 4], [50, 4], [0, 4]])),))
    assert line.points.tolist() == [[0, 2], [50, 2], [100, 2]]
    (circle,) = fused((Ellipse((50, 50), (10, 10)),), (Ellipse((52, 50), (12, 12)),))
    assert (circle.centre, circle.radii) == ((51, 50), (11, 11))


def with_merged(study, labels):
    """The study with the merged labels as one more rater, who comes first."""
    coverage = Coverage.concat(
        [labels.coverage, replace(study.coverage, labelling=study.coverage.labelling + 1)]
    )
    shapes = Shapes.concat([labels.shapes, replace(study.shapes, labelling=study.shapes.labelling + 1)])
    return replace(
        study,
        labellings=(Labelling("0"), *study.labellings),
        coverage=coverage[np.argsort(coverage.image, kind="stable")],
        shapes=shapes[np.argsort(shapes.image, kind="stable")],
    )


@pytest.mark.parametrize("raters", ["ABC", "ABCD", "ABCDE"])
@pytest.mark.parametrize(
    ("kind", "options"),
    [("boxes", {}), ("polygons", {}), ("polygons", {"only": "pixels"}), ("polygons", {"method": "staple"})],
)
def test_merged_labels_beat_every_simulated_rater(raters, kind, options):
    habits = Habits(jitter=1.5, missed=0.08, extra=0.08, misnamed=0.05)
    study = simulate(
        images=25, raters=dict.fromkeys(raters, habits), kind=kind, standard=True, classes=3, seed=3
    )
    labels = lg.merge(study, **options).labels
    # Void would be left out of everyone's score, so ties count as background here.
    if labels.has_masks:
        labels.coverage.mask[:] = [WithoutVoid(mask) for mask in labels.coverage.mask]
    else:
        found = lg.check(with_merged(study, labels), only="objects")
        merged, *own = (
            2
            * found.value("class_accuracy", each)
            / (1 / found.value("precision", each) + 1 / found.value("recall", each))
            for each in "0" + raters
        )
        assert merged > max(own)
    result = lg.check(with_merged(study, labels), only="pixels")
    for region in ("whole", "ring"):
        merged, *own = (result.value("kappa_standard", rater, region=region) for rater in "0" + raters)
        assert merged > max(own)


class WithoutVoid:
    def __init__(self, mask):
        self.load = lambda: replace(mask.load(), void=None)


def test_answers_are_voted_on_once_per_rater():
    study = rated(
        {
            "A@1": ["x", "x", "x"],
            "A@2": ["x", "x", "y"],
            "B": ["y", "y", None],
            "C": ["y", None, None],
            "standard": ["x"] * 3,
        }
    )
    merged = lg.merge(study)
    assert dict(merged.files())["ratings.csv"].decode("utf-8-sig") == "image,label\n0,y\n2,x\n"
    assert [(row["image"], row["reason"], row["votes"]) for row in merged.review] == [
        ("1", "tie: answer", ("A: x", "B: y"))
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "staple"}, "--method vote"),
        ({"quorum": 3}, "cannot be met by 2 raters"),
        ({"quorum": 0}, "1 or more"),
        ({"to": "voc"}, "--to cannot be"),
        ({"qorum": 1}, "no option 'qorum'"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(lg.InputError, match=message):
        merge([(0, 0, 9, 9, "cat")], [(0, 0, 9, 9, "cat")], **options)
