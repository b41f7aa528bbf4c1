"""Every public file of these formats gives as many shapes as it has, or is refused with its cause."""

import re

import pytest

from labelgauge.errors import InputError
from tests.readers.builders import answers, boxes, kinds, read

REFUSED = {
    "image_segmentation/annotations/1.json": "a brush has no original_width",
    "COCO/result.json": "Export the project as JSON",
    "ann3.csv": "may be a corner or a size",
    "oidv6-class-descriptions.csv": "no column 'image'",
}
SHAPES = {
    "image_bbox/annotations/1.json": 1,
    "image_ellipses/annotations/1.json": 1,
    "image_keypoints/annotations/0.json": 2,
    "image_list/annotations/1.json": 1,
    "image_magic_wand/annotations/1.json": 2,
    "image_multilabel/annotations/1.json": 1,
    "image_polygons/annotations/0.json": 1,
    "image_tools/annotations/1.json": 10,
    "test_export_coco/data.json": 4,
    "test_export_csv/csv_test.json": 3,
    "test_export_json_min/data.json": 1,
    "test_export_yolo/data.json": 6,
    "data_keypoints.json": 1,
    "data_obb.json": 25,
    "data_polygons.json": 1,
    "pose_grouping.xml": 7,
    **dict.fromkeys(["csv_test2.json", "csv_test2_result.csv", "csv_test_history.json"], 0),
    **dict.fromkeys(["boxes/JSON*.json", "boxes/CSV.csv"], 9),
    "brush/JSON*.json": 6,
}
"""Where a shape is not simply an element or a row."""
NO_LABELS = re.compile(r".*config.*\.xml|notes\.json|(classes|train|labelmap)\.txt")


def counted_in_text(path):
    text = path.read_text("utf-8")
    if path.suffix == ".xml":
        text = re.sub(r"(<skeleton )(?s:.*?)</skeleton>|<[^>]*outside=\"1\"[^>]*>", r"\1", text)
        return len(re.findall(r"<(?:box|polygon|polyline|points|mask|skeleton) |<object>", text))
    rows = len(list(filter(str.strip, text.splitlines())))
    return rows if path.suffix == ".txt" else (rows - 1) * bool(re.search(r"xmin|x1", text, re.IGNORECASE))


@pytest.mark.parametrize(
    ("pattern", "files"),
    [
        *[("labelstudio/**/*", 43), ("cvat/**/*", 16), ("voc/**/*", 9), ("yolo/**/*", 16), ("csv/**/*", 14)],
        *[("xanylabeling/**/*.txt", 4), ("xanylabeling/**/*.xml", 1), ("labelme/**/*.xml", 3)],
    ],
)
def test_every_file(shared, pattern, files):
    paths = [
        path
        for path in (shared / "formats").glob(pattern)
        if path.suffix in (".json", ".xml", ".txt", ".csv")
    ]
    paths = [path for path in paths if not NO_LABELS.fullmatch(path.name)]
    assert len(paths) == files
    for path in paths:
        if cause := next((REFUSED[name] for name in REFUSED if path.match(name)), None):
            with pytest.raises(InputError, match=cause):
                read(path)
        else:
            expected = next((SHAPES[name] for name in SHAPES if path.match(name)), None)
            assert len(read(path).shapes) == (counted_in_text(path) if expected is None else expected), path


def test_corners_and_sizes_give_the_same_boxes(shared):
    folder = shared / "formats/csv/datumaro/kaggle_dataset/image_csv_det"
    first, second = (boxes(read(f"A={folder / name}")) for name in ("ann.csv", "ann2.csv"))
    assert first == second
    assert first["3", "A"] == [("dog", 0, 2, 2, 2), ("dog", 0, 0, 1, 1), ("cat", 1, 1, 1, 1)]


def test_open_images_orders_its_columns_its_own_way(shared):
    folder = shared / "formats/csv/datumaro/open_images_dataset/v6/annotations"
    assert boxes(read(f"A={folder}/test-annotations-bbox.csv")) == {("c", "A"): [("/m/3", 700, 0, 100, 500)]}
    found = answers(read(f"A={folder}/oidv6-train-annotations-human-imagelabels.csv"))
    assert found == {("a", "A", "/m/0"): "1", ("b", "A", "/m/0"): "0"}


def test_a_table_of_several_classes_for_each_image(shared):
    found = answers(read(shared / "formats/csv/datumaro/kaggle_dataset/image_csv_multi_label/ann.csv"))
    assert list(found.values()) == ["dog", "cat", "person", "cat + dog", "dog + person", "cat + person"]


def test_poses(shared):
    (outline,) = read(shared / "formats/labelstudio/sdk/test_export_yolo/data_keypoints.json").shapes.outline
    assert outline[1].names[:2] == ("nose", "left_eye")
    assert outline[1].points[0] == pytest.approx([139.2, 68.366], abs=0.001)
    assert (
        kinds(read(shared / "formats/cvat/dagshub/cvat/res/pose_grouping.xml")).count("Rectangle+Keypoints")
        == 3
    )
    (outline,) = read(
        shared / "formats/xanylabeling/examples/estimation/pose_estimation/labels"
    ).shapes.outline
    assert (len(outline[1].names), "5" in outline[1].names) == (16, False)
    for name, points in ("labels_pose_2dim", ("1", "2", "3", "4")), ("labels_pose_3dim", ("1", "3")):
        assert read(shared / "formats/yolo/dagshub/data" / name).shapes.outline[0][1].names == points


def test_cvat_masks_have_the_pixels_of_their_odd_runs(shared):
    path = shared / "formats/cvat/masks_job_export/annotations.xml"
    areas = [
        sum(map(int, rle.split(",")[1::2])) for rle in re.findall(r'rle="(.*?)"', path.read_text("utf-8"))
    ]
    assert sorted(part.bitmap.area for (part,) in read(path).shapes.outline) == sorted(areas)
