import pytest

from labelgauge.errors import InputError
from labelgauge.formats.coco_columns import BATCH
from tests.formats.builders import coco, labelme, read, save

ROWS = range(2 * BATCH + 3)


def test_columns_stay_aligned_across_batches(tmp_path):
    annotations = [
        {"id": n, "bbox": [n, 0, 1, 1], "rater_id": "AB"[n % 2], "score": float(n % 3 > 0)}
        | ({"segmentation": [[n, 0, n + 2, 0, n, 2]]} if n % 5 == 0 else {})
        for n in ROWS
    ]
    shapes = read(save(tmp_path / "all.json", coco(*annotations))).shapes
    columns = shapes.id.tolist(), shapes.labelling.tolist(), shapes.box[:, 2].tolist()
    assert list(zip(*columns, strict=True)) == [(n, n % 2, n + 1 + (n % 5 == 0)) for n in ROWS if n % 3]


def test_a_bad_value_is_placed_in_the_whole_file(tmp_path):
    content = coco(*({"bbox": [0, 0, 1, None if n == BATCH + 4 else 1]} for n in ROWS))
    with pytest.raises(InputError, match=rf"A\.json: in annotation number {BATCH + 5:,}.*bbox\[3\]"):
        read(save(tmp_path / "A.json", content))


def test_an_annotation_without_a_rater_is_named(tmp_path):
    with pytest.raises(InputError, match="annotation 9 has no rater_id"):
        read(save(tmp_path / "all.json", coco({"rater": "A"}, {"id": 9})))


@pytest.mark.parametrize(("rotation", "box"), [("90", [4, 0, 6, 10]), ("left", [0, 4, 10, 6])])
def test_a_rotation_in_quotes(tmp_path, rotation, box):
    content = coco({"bbox": [0, 4, 10, 2], "attributes": {"rotation": rotation}})
    assert read(save(tmp_path / "A.json", content)).shapes.box.tolist() == [box]


def test_names_of_classes_do_not_decide_the_format(tmp_path):
    drawn = save(tmp_path / "a.json", labelme({"label": "images"}, {"label": "categories"}))
    listed = save(tmp_path / "B.json", coco({}) | {"categories": [{"id": 0, "name": "shapes"}]})
    assert (read(drawn).formats, read(listed).formats) == (("labelme",), ("coco",))
