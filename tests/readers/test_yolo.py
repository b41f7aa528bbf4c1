import pytest

from labelgauge.errors import InputError
from tests.readers.builders import boxes, kinds, only, read, said, save

BOX = ("cat", 400, 300, 200, 400)


@pytest.fixture
def rows(tmp_path):
    def rows(text, legend=(("classes.txt", "cat\ndog\n"),), **options):
        for name, content in dict(legend).items():
            save(tmp_path / "set" / name, content)
        return read(save(tmp_path / "set/labels/a.txt", text), **options)

    return rows


@pytest.mark.parametrize(
    "text",
    [
        "0 0.5 0.5 0.2 0.4",
        "\ufeff0 0.5 0.5 0.2 0.4\r\n\r\n",
        "\n  0\t.5\t5e-1  0.2 0.4 \n",
        "0.0 0.5 0.5 0.2 0.4",
        "0 0,5 0,5 0,2 0,4",
        "0;0,5;0,5;0,2;0,4",
        "0,0.5,0.5,0.2,0.4",
        '"0" "0.5" "0.5" "0.2" "0.4"',
        "# class x y w h\ncat 0.5 0.5 0.2 0.4",
        "0 0.5 0.5 0.2 0.4 0.5\n1 0.1 0.1 0.1 0.1 0.49",
        "0 0.5 0.5 0.2 0.4 0",
        "0 0.5 0.5 0.2 0.4 17",
    ],
)
def test_one_box_however_it_is_written(rows, text):
    assert only(rows(text)) == [BOX]


def test_a_sliver_keeps_its_area(rows):
    ((_, _, _, width, height),) = only(rows("0 .5 .5 .000001 .1"))
    assert (width, height) == pytest.approx((0.001, 100))


def test_each_row_has_its_own_kind(rows):
    assert kinds(rows("0 .5 .5 .2 .4\n1 0 0 .5 0 0 .5\n1 0 0 .5 0 0 .5 .9\n1 0 0 .5 0 0 .5 .1")) == [
        "box",
        "Polygon",
        "Polygon",
    ]
    assert kinds(rows("0 .1 .2 .2 .1 .4 .3 .3 .4\n0 .1 .2 .2 .1 .4 .3 .3 .9")) == ["TurnedBox", "Polygon"]


def test_kpt_shape_tells_a_pose_from_a_polygon(rows):
    text = "0 .5 .5 .2 .4 .45 .4 0 0"
    assert kinds(rows(text)) == ["Polygon"]
    study = rows(text, {"data.yaml": "names: [cat]\nkpt_shape: [2, 2]\nkpt_names: {0: [nose, tail]}"})
    points = study.shapes.outline[0][1]
    assert (only(study), points.names, points.points.tolist()) == ([BOX], ("nose",), [[450, 400]])


def test_flags_tell_a_pose_without_kpt_shape(rows):
    study = rows("0 .5 .5 .2 .4 0 0 0 .45 .4 2")
    assert (only(study), study.shapes.outline[0][1].names) == ([BOX], ("2",))


@pytest.mark.parametrize(
    ("legend", "name"),
    [
        ({"data.yaml": "\ufeffnames: [yes, no]\r\n"}, "no"),
        ({"data.yaml": "names:\n  '1': 007\n  0: cat"}, "007"),
        ({"obj.names": "\ufeffcat\r\n\r\ntraffic light \r\n"}, "traffic light"),
        ({"data.yaml": "names: [a, far]", "labels/classes.txt": "a\nnear"}, "near"),
        ({"data.yaml": "names: [a, yaml]", "classes.txt": "a\nlist", "compose.yml": "{{ other"}, "yaml"),
        ({}, "1"),
    ],
)
def test_class_names(rows, legend, name):
    assert rows("1 .5 .5 .2 .4", legend).classes == (name,)


@pytest.mark.parametrize(
    ("text", "legend", "message"),
    [
        ("0 .5 .5 .2 .4\n\n0 .5 .5 .2", {}, "line 3, there are 4 values"),
        ("0 50 50 20 40", {}, "Divide pixels by the image's size"),
        ("0 .5 .5 .2 nan", {}, "a coordinate is nan"),
        ("0 .5 .5 .2 x", {}, "'x' is not a number"),
        ("-1 .5 .5 .2 .4", {}, "not a whole number from 0"),
        ("0 .5 .5 .2 .4 93.5", {}, "neither a confidence nor"),
        ("2 .5 .5 .2 .4", {"classes.txt": "a\nb"}, r"class 2 has no name in .*classes\.txt"),
        ("0 .5 .5 .2 .4", {"data.yaml": "names: [a"}, r"data\.yaml, but that is not valid YAML"),
        ("0 .5 .5 .2 .4", {"a.yaml": "names: [a]", "b.yaml": "names: [b]"}, "name its classes differently"),
    ],
)
def test_bad_rows_are_refused_with_their_cause(rows, text, legend, message):
    with pytest.raises(InputError, match=rf"a\.txt: .*{message}"):
        rows(text, legend)


def test_no_file_is_an_empty_image(tmp_path):
    for name in "A/a.txt", "A/b.txt", "B/a.txt":
        save(tmp_path / name, "0 .5 .5 .2 .4")
    study = read(tmp_path / "A", tmp_path / "B")
    assert boxes(study)["b", "B"] == []
    assert "no file (1 image)" in said(study)


def test_dota_is_in_pixels(rows):
    study = rows("imagesource:GoogleEarth\ngsd:0.14\n1 2 1 5 10 5 10 2 small vehicle 0\n")
    assert (only(study), kinds(study)) == ([("small vehicle", 1, 2, 9, 3)], ["TurnedBox"])


def test_rows_equal_the_same_objects_in_voc_and_coco_which_round_them(shared):
    formats = shared / "formats"
    coco = next((formats / "coco/labelformat").rglob("object_detection/**/*.json"))
    found = boxes(
        read(f"Y={formats}/yolo/labelformat/object_detection", f"V={formats}/voc/labelformat", f"C={coco}")
    )
    assert len(found) == 6
    for (image, _), own in found.items():
        assert [each[0] for each in own] == [each[0] for each in found[image, "C"]]
        assert [tuple(map(round, each[1:])) for each in own] == [each[1:] for each in found[image, "C"]]


def test_label_studios_turned_boxes_equal_its_own_obb_export(shared):
    folder = shared / "formats/labelstudio/three_raters_1.23.2/boxes"
    assert boxes(read(f"Y={folder}/YOLO_OBB", folder / "JSON.json"))["my_photo_1", "Y"] == [
        ("cat", 4, 4, 4, 12)
    ]
