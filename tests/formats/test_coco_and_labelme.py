import numpy as np
import pytest

from labelgauge.errors import InputError
from labelgauge.geometry.parts import Keypoints, Pixels, Rectangle
from tests.formats.builders import areas, coco, labelme, read, save


def test_ids_have_no_effect(tmp_path):
    study = read(
        save(tmp_path / "A.json", coco({}, {"category_id": "3", "image_id": "0", "bbox": ["1", 1, 1, 1]}))
    )
    assert [study.classes[label] for label in study.shapes.label] == ["cat", "eel"]
    assert study.shapes.box.tolist() == [[1, 2, 4, 6], [1, 1, 2, 2]]


def test_degenerate_boxes_are_named(tmp_path):
    study = read(save(tmp_path / "A.json", coco({"bbox": [5, 5, -2, 3]}, {"id": 9, "bbox": [1, 1, 0, 3]})))
    assert study.shapes.box.tolist() == [[3, 5, 5, 8]]
    assert "negative size" in study.warnings[0]
    assert "left out: cat (id 9) on a" in study.warnings[1]


def test_a_rater_outside_the_rater_list_is_named(tmp_path):
    study = read(save(tmp_path / "all.json", coco({"rater_id": "C"}, rater_list=["A", "B"])))
    assert study.raters == ("A", "B", "C")
    assert "C on a.png" in study.warnings[0]


@pytest.mark.parametrize("counts", [[9, 1, 3, 2, 3, 1, 5], "91310O2"])
def test_run_lengths(tmp_path, counts):
    content = coco({"segmentation": {"size": [4, 6], "counts": counts}, "iscrowd": 1}, size=(6, 4))
    mask = read(save(tmp_path / "A.json", content)).drawings(0)[0].classes[0].to_array((4, 6))
    assert np.argwhere(mask).tolist() == [[1, 2], [1, 3], [2, 3], [2, 4]]


@pytest.mark.parametrize(
    ("annotation", "cause"),
    [
        ({"segmentation": {"size": [20, 40], "counts": [1, 2]}}, "do not add up"),
        ({"segmentation": {"size": [10**5, 10**5], "counts": [1]}}, "over the limit"),
        ({"segmentation": [[0, 0, 1e300, 0, 5, 5]]}, "coordinate"),
        ({"bbox": [0, 0, "NaN", 1]}, "four numbers"),
        ({"bbox": [0, 0, float("nan"), 1]}, "NaN"),
        ({"image_id": 7}, "not in images"),
    ],
)
def test_bad_annotations_are_refused_with_their_cause(tmp_path, annotation, cause):
    with pytest.raises(InputError, match=rf"A\.json: .*{cause}"):
        read(save(tmp_path / "A.json", coco(annotation)))


def test_cvat_turns_a_box_about_its_centre(tmp_path):
    study = read(save(tmp_path / "A.json", coco({"bbox": [0, 4, 10, 2], "attributes": {"rotation": 90}})))
    assert study.shapes.box.tolist() == [[4, 0, 6, 10]]


def test_a_result_file_takes_its_names_from_the_other_file(tmp_path):
    results = [
        {"image_id": 1, "category_id": 3, "bbox": [1, 1, 2, 2], "score": score} for score in (0.2, 0.9)
    ]
    study = read(
        [save(tmp_path / "A.json", coco({}, names=["a.png", "b.png"])), save(tmp_path / "M.json", results)]
    )
    assert (study.images.tolist(), study.classes, len(study.coverage)) == (["a", "b"], ("cat", "eel"), 4)
    assert study.shapes.image.tolist() == [0, 1]


@pytest.mark.parametrize("export", ["boxes/COCO/result.json", "brush/BRUSH_TO_PNG"])
def test_label_studio_s_exports_that_lose_too_much_are_refused(shared, export):
    with pytest.raises(InputError, match="Export the project as JSON"):
        read(shared / "formats/labelstudio/three_raters_1.23.2" / export)


def test_one_raster_rule_serves_a_study(tmp_path):
    square = coco({"segmentation": [[2, 2, 12, 2, 12, 12, 2, 12]]})
    sources = [save(tmp_path / "A.json", square), save(tmp_path / "B/a.json", labelme({})).parent]
    assert areas(read(sources)) == [{"cat": 100}] * 2
    assert areas(read(sources, raster="labelme")) == [{"cat": 121}] * 2


def test_both_lobes_of_a_crossing_polygon_count(tmp_path):
    study = read(save(tmp_path / "A.json", coco({"segmentation": [[0, 0, 20, 20, 20, 0, 0, 20]]})))
    assert areas(study)[0]["cat"] == pytest.approx(200, abs=10)


def test_groups_poses_flags_and_unknown_types(tmp_path):
    content = labelme(
        {"group_id": 0},
        {"group_id": 0, "points": [[20, 2], [25, 2], [25, 7]]},
        {"group_id": 1, "shape_type": "rectangle", "points": [[9, 9], [1, 1]]},
        {"group_id": 1, "shape_type": "point", "label": "nose", "points": [[3, 3]]},
        {"shape_type": "cuboid"},
        flags={"blurred": True},
    )
    study = read(save(tmp_path / "a.json", content))
    parts, pose = study.shapes.outline
    assert (len(parts), [type(part) for part in pose], pose[1].names) == (
        2,
        [Rectangle, Keypoints],
        ("nose",),
    )
    assert (study.tags.question.tolist(), study.tags.answer.tolist()) == (["blurred"], ["true"])
    assert "'cuboid'" in study.warnings[0]


def test_the_mask_shape_and_the_embedded_photo(shared):
    study = read(shared / "formats/labelme/primitives")
    parts = [part for outline in study.shapes.outline for part in outline or ()]
    assert [part.bitmap.area for part in parts if isinstance(part, Pixels)] == [7275]
    assert read(shared / "formats/labelme/tutorial").photos[0]().startswith(b"\xff\xd8")


@pytest.mark.parametrize("example", ["semantic_segmentation", "instance_segmentation"])
def test_labelme_s_own_masks_are_matched(shared, example):
    folder = shared / "formats/labelme" / example
    study = read([folder / "data_annotated", folder / "data_dataset_voc"])
    assert "person" in study.classes
    for image in range(3):
        drawn, stored = study.drawings(image).values()
        assert drawn.classes.keys() == stored.classes.keys()
        assert (
            sum((a - stored.classes[n]).area + (stored.classes[n] - a).area for n, a in drawn.classes.items())
            <= 10
        )


def test_every_public_file_is_read_or_refused_with_its_cause(shared):
    files = [
        path
        for tool in ("coco", "labelme", "xanylabeling")
        for path in (shared / "formats" / tool).rglob("*.json")
    ]
    refused = set()
    for path in files:
        try:
            read(path)
        except InputError:
            refused.add(path.name)
    assert refused == {
        "panoptic_train.json",
        "panoptic_val.json",
        "mask_color_map.json",
        "mask_grayscale_map.json",
    }
