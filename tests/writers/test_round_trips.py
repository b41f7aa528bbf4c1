import json
from dataclasses import dataclass, replace

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO

from labelgauge.arrays import objects
from labelgauge.errors import InputError
from labelgauge.files import write_folder
from labelgauge.formats import read_study
from labelgauge.formats.writers import WRITABLE, write_labelling
from labelgauge.geometry.bitmap import split_values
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
)
from labelgauge.options.reading import ReadOptions
from labelgauge.simulation import Habits, demo_files, demo_study, simulate
from labelgauge.study import BACKGROUND, VOID, Drawing, Shapes
from labelgauge.workers import Workers
from tests.geometry.builders import decoded, random_part

SHAPE = (60, 150)
CLASSES = ("a cat", "猫")
POSE = (Rectangle((10, 10, 50, 50)), Keypoints(np.array([[20.0, 30], [40, 15]]), ("nose", "tail")))


@dataclass
class Held:
    drawing: Drawing

    def load(self):
        return self.drawing


def study_of(outlines=(), labels=None, *, raster="coco"):
    """One labelling of two images, the second of which is empty."""
    study = simulate(images=2, raters={"A": Habits()}, objects_per_image=0, size=SHAPE[::-1])
    rows = np.arange(len(outlines))
    boxes = np.array([bounds(outline) for outline in outlines], float).reshape(-1, 4)
    labels = rows % 2 if labels is None else np.array(labels)
    shapes = Shapes(0 * rows, 0 * rows, labels, boxes, objects(list(outlines)), rows, rows)
    return replace(study, classes=CLASSES, shapes=shapes, raster=raster)


def study_of_mask(values, *, classes=CLASSES, spacing=None):
    bitmaps = split_values(values, skip=BACKGROUND)
    void = bitmaps.pop(VOID, None)
    masks = [
        Held(Drawing(values.shape, bitmaps, void, spacing)),
        Held(Drawing(values.shape, {}, None, spacing)),
    ]
    study = study_of()
    return replace(study, classes=classes, coverage=replace(study.coverage, mask=objects(masks)))


def read_back(study, format, folder):
    write_folder(folder / "labels", write_labelling(study, 0, format), command="merge")
    photos = None
    if format == "yolo":
        photos = folder / "photos"
        write_folder(
            photos,
            [(path, photo()) for path, photo in zip(study.paths, study.photos, strict=True)],
            command="merge",
        )
    sources = dict.fromkeys("AB", folder / "labels")
    return read_study(sources, images=photos, options=ReadOptions(), workers=Workers(1), survey_all=True)


def pixels(study, image=0):
    drawing = study.drawings(image)[0]
    named = {study.classes[n]: each for n, each in drawing.classes.items()} | {"void": drawing.void}
    return {name: each.to_array(drawing.shape).tobytes() for name, each in named.items() if each}


@pytest.mark.parametrize("format", ["coco", "labelme", "yolo"])
@pytest.mark.parametrize("kind", ["boxes", "polygons"])
def test_simulated_shapes_come_back(tmp_path, format, kind):
    study = simulate(images=12, raters={"A": Habits(split=0.2)}, kind=kind, objects_per_image=(0, 4))
    back = read_back(study, format, tmp_path)
    shapes = back.shapes[back.shapes.labelling == 0]
    assert (back.images.tolist(), back.classes) == (study.images.tolist(), study.classes)
    assert np.array_equal([shapes.image, shapes.label], [study.shapes.image, study.shapes.label])
    assert shapes.box == pytest.approx(study.shapes.box, abs=0.001)
    for found, drawn in zip(shapes.outline, study.shapes.outline, strict=True):
        assert found is drawn is None or found[0].points == pytest.approx(drawn[0].points, abs=0.001)


@pytest.mark.parametrize(
    ("format", "raster"), [("coco", "coco"), ("labelme", "labelme"), ("masks", "labelme")]
)
@pytest.mark.parametrize("seed", range(6))
def test_shapes_of_several_parts_keep_their_pixels(tmp_path, format, raster, seed):
    rng = np.random.default_rng(seed)
    kinds = (Polygon, Rectangle, TurnedBox, Line, Pixels, Runs) + (Ellipse,) * (format != "labelme")
    outlines = [tuple(random_part(rng, SHAPE, kinds) for _ in range(rng.integers(1, 3))) for _ in range(8)]
    study = study_of(outlines, [0, 1, 0, BACKGROUND, 1, 0, 1, 0], raster=raster)
    back = read_back(study, format, tmp_path)
    assert pixels(back) == pixels(study)
    assert pixels(back, 1) == {}


@pytest.mark.parametrize("format", WRITABLE)
def test_a_noisy_mask_keeps_its_pixels(tmp_path, format):
    holds_void = format in ("labelme", "masks")
    values = np.random.default_rng(0).choice([BACKGROUND, 0, 1, VOID], SHAPE, p=[0.1, 0.7, 0.1, 0.1])
    study = study_of_mask(values)
    expected = {name: mask for name, mask in pixels(study).items() if holds_void or name != "void"}
    assert pixels(read_back(study, format, tmp_path)) == expected


@pytest.mark.parametrize("format", WRITABLE)
def test_a_mask_of_one_class_keeps_its_name(tmp_path, format):
    values = np.full(SHAPE, BACKGROUND)
    values[10:20, 60:90] = 0
    study = study_of_mask(values, classes=("leaf",))
    assert pixels(read_back(study, format, tmp_path)) == pixels(study)


def test_more_classes_than_a_byte_holds(tmp_path):
    values = np.arange(np.prod(SHAPE)).reshape(SHAPE) // 29 % 302 - 2
    study = study_of_mask(values, classes=tuple(f"c{n:03}" for n in range(300)))
    assert pixels(read_back(study, "masks", tmp_path)) == pixels(study)


@pytest.mark.parametrize("spacing", [None, (2.5, 0.5, 0.75)])
def test_a_volume_is_written_as_masks_only(tmp_path, spacing):
    study = study_of_mask(np.random.default_rng(0).integers(-1, 2, (5, *SHAPE)), spacing=spacing)
    back = read_back(study, "masks", tmp_path)
    assert pixels(back) == pixels(study)
    assert back.drawings(0)[0].spacing == spacing
    with pytest.raises(InputError, match="is a volume"):
        list(write_labelling(study, 0, "coco"))


@pytest.mark.parametrize("format", ["coco", "labelme", "yolo"])
def test_a_pose_comes_back(tmp_path, format):
    back = read_back(study_of([POSE]), format, tmp_path)
    shapes = back.shapes[back.shapes.labelling == 0]
    ((box, points),) = shapes.outline
    assert (back.classes, points.names) == (("a cat",), POSE[1].names)
    assert box.box == pytest.approx(POSE[0].box)
    assert points.points == pytest.approx(POSE[1].points)


def test_coco_loads_in_pycocotools_with_extras(tmp_path):
    rng = np.random.default_rng(0)
    study = study_of([(random_part(rng, SHAPE, [kind]),) for kind in (Polygon, Runs)] + [POSE])
    extras = {"support": np.array([3, 2, 1]), "raters": [["A", "B", "C"], ["A", "B"], ["C"]]}
    write_folder(tmp_path, write_labelling(study, 0, "coco", extras=extras), command="merge")
    assert (tmp_path / "annotations.json").read_bytes().isascii()
    coco = COCO(tmp_path / "annotations.json")
    _, runs, pose = coco.loadAnns(coco.getAnnIds())
    assert (runs["support"], runs["raters"], coco.cats[runs["category_id"]]["name"]) == (2, ["A", "B"], "猫")
    mask = decoded(runs["segmentation"] | {"counts": runs["segmentation"]["counts"].encode()})
    assert (mask.tobytes(), mask.sum()) == (pixels(study)["猫"], runs["area"])
    assert (pose["keypoints"], pose["bbox"], len(coco.imgs)) == ([20, 30, 2, 40, 15, 2], [10, 10, 40, 40], 2)


def test_labelme_keeps_circles_and_extras():
    files = dict(
        write_labelling(study_of([(Ellipse((30, 20), (5, 5)),)]), 0, "labelme", extras={"support": [3]})
    )
    (shape,) = json.loads(files["plant_1.json"])["shapes"]
    assert (shape["shape_type"], shape["points"], shape["support"]) == ("circle", [[30, 20], [35, 20]], 3)


def test_the_smaller_class_lies_on_top_and_losses_are_noted(tmp_path):
    study, notes = study_of([(Rectangle((10, 10, 20, 20)),), (Rectangle((0, 0, 50, 50)),)]), set()
    write_folder(
        tmp_path, write_labelling(study, 0, "masks", extras={"support": [1, 1]}, notes=notes), command="merge"
    )
    with Image.open(tmp_path / "plant_1.png") as image:
        assert np.bincount(np.ravel(image)).tolist() == [6500, 100, 2400]
    overlap, support = sorted(notes)
    assert "smaller lies on top" in overlap
    assert "support" in support


@pytest.mark.parametrize("format", ["yolo", "masks"])
def test_pixels_and_fractions_need_a_size(format):
    study = replace(study_of([(Rectangle((1, 1, 5, 5)),)]), sizes=np.zeros((2, 2), int))
    with pytest.raises(InputError, match="--images"):
        list(write_labelling(study, 0, format))


def test_yolo_without_sizes_is_written_as_it_was_read(tmp_path):
    files = dict(write_labelling(simulate(images=3, raters={"A": Habits()}, kind="boxes"), 0, "yolo"))
    write_folder(tmp_path, files.items(), command="merge")
    study = read_study(dict.fromkeys("AB", tmp_path), options=ReadOptions(), workers=Workers(1))
    for name, data in write_labelling(study, 0, "yolo"):
        if name != "classes.txt":
            assert np.array(data.split(), float) == pytest.approx(
                np.array(files[name].split(), float), abs=1e-5
            )


def test_the_demos_files_hold_the_demo(tmp_path):
    write_folder(tmp_path, demo_files(), command="merge")
    sources = {rater: [tmp_path / f"labels/{rater}_{n}" for n in "12"] for rater in "ABC"}
    back = read_study(
        sources, standard=tmp_path / "labels/standard", options=ReadOptions(), workers=Workers(1)
    )
    study = demo_study()
    assert (back.labellings, back.classes, back.raster) == (study.labellings, study.classes, study.raster)
    assert np.array_equal(back.shapes.box, study.shapes.box)
    assert back.photos[0]() == study.photos[0]()
    assert back.warnings == ()
