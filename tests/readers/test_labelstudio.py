import base64
import io
import json
from datetime import UTC, datetime

import numpy as np
import pytest
from PIL import Image

import labelgauge as lg
from labelgauge.errors import InputError
from tests.formats.pngs import NOISE, png_of, unfiltered
from tests.readers.builders import (
    annotation,
    answers,
    boxes,
    kinds,
    mask_of,
    only,
    packed,
    pixels,
    read,
    rectangle,
    region,
    said,
    save,
    task,
)


@pytest.fixture
def exported(tmp_path):
    return lambda *tasks, **options: read(save(tmp_path / "export.json", list(tasks)), **options)


@pytest.fixture
def three(shared):
    return shared / "formats/labelstudio/three_raters_1.23.2"


@pytest.mark.parametrize("name", ["JSON.json", "JSON_default.json", "JSON_MIN.json", "CSV.csv"])
def test_every_export_that_keeps_raters_gives_the_same_boxes(three, name):
    study = read(three / "boxes" / name)
    assert boxes(study) == {
        ("2a22818e-a", "1@1"): [("cat", 4, 2, 10, 10)],
        ("2a22818e-a", "2"): [("cat", 9, 2, 10, 10)],
        ("2a22818e-a", "3"): [("dog", 4, 2, 10, 10), ("cat", 30, 10, 5, 5)],
        ("my_photo_1", "1@1"): [("cat", 4, 4, 4, 12)],
        ("my_photo_1", "2"): [("cat", 4, 4, 4, 12)],
        ("猫", "1@1"): [("cat", 0, 0, 10, 10)],
        ("猫", "1@2"): [("cat", 0, 0, 10, 5)],
        ("猫", "2"): [],
        ("empty", "1@1"): [],
        ("empty", "2"): [],
        ("empty", "3"): [],
        ("37a4fd6a-a", "1@1"): [("cat", 21, 5, 10, 10)],
    }
    assert "kept as separate images (2): 2a22818e-a and 37a4fd6a-a" in said(study)
    row = study.coverage.rows_of(study.images.tolist().index("2a22818e-a")).start
    assert study.coverage.time[row] == datetime(2027, 1, 2, 13, 42, 31, 713159, UTC).timestamp()
    assert study.coverage.seconds[row] == 5.5


@pytest.mark.parametrize("name", ["boxes/JSON.json", "boxes/JSON_MIN.json", "brush/JSON_MIN.json"])
def test_an_export_whose_keys_were_sorted(three, tmp_path, name):
    text = json.dumps(json.loads((three / name).read_bytes()), sort_keys=True, indent=2)
    study, original = read(save(tmp_path / "sorted.json", text)), read(three / name)
    assert (boxes(study), answers(study)) == (boxes(original), answers(original))


def test_ground_truth_is_the_standard_on_request(three):
    assert not read(three / "boxes/JSON.json").has_standard
    found = boxes(read(three / "boxes/JSON.json", ground_truth=True))
    assert found["2a22818e-a", "standard"] == [("cat", 4, 2, 10, 10)]
    assert ("2a22818e-a", "1@1") not in found


@pytest.mark.parametrize("name", ["JSON.json", "JSON_MIN.json"])
def test_brushes_equal_the_tools_own_pngs(three, name):
    study = read(three / "brush" / name)
    pngs = list((three / "brush/BRUSH_TO_PNG").iterdir())
    assert len(pngs) == 5
    for png in pngs:
        _, number, _, _, _, user, _, label, _ = png.stem.split("-")
        with Image.open(png) as image:
            expected = np.asarray(image) > 0
        drawn = study.drawings(int(number) - 8)[int(user) - 1].classes[study.classes.index(label)]
        assert (drawn.to_array((20, 40)) == expected).all()
    assert pixels(study, 4) == pixels(study, 5)  # a brush and a polygon over one square
    assert [answers(study)["c", user, "quality"] for user in "123"] == ["good", "good", "bad"]


@pytest.mark.parametrize("name", ["YOLO", "YOLO_OBB", "VOC"])
def test_exports_without_raters_say_which_export_to_use(three, name):
    assert "Export the project as JSON" in "".join(read(three / "boxes" / name).warnings)


def test_the_error_for_a_lone_export_without_raters_says_so_too(three):
    with pytest.raises(InputError, match="Export the project as JSON"):
        lg.check(three / "boxes/YOLO")


def test_an_image_that_is_empty_for_everyone_needs_no_size(tmp_path):
    polygon = region({"points": [[0, 0], [50, 0], [50, 50]]})
    tasks = [task(annotation(1, polygon), annotation(2, polygon))]
    tasks.append(task(annotation(1), annotation(2), image="b.png"))
    assert lg.check(save(tmp_path / "export.json", tasks)).value("detection_f1") == 1


def plain_alpha(rle):
    bits = "".join(f"{byte:08b}" for byte in rle)
    values, at = bytearray(), 53
    while len(values) < int(bits[:32], 2):
        size = (3, 4, 8, 16)[int(bits[at + 1 : at + 3], 2)]
        count, repeat = int(bits[at + 3 : at + 3 + size], 2) + 1, bits[at] == "1"
        at += 3 + size
        length = 1 if repeat else count
        values += int(bits[at : at + 8 * length], 2).to_bytes(length) * (count if repeat else 1)
        at += 8 * length
    return np.frombuffer(values, np.uint8)[3::4]


@pytest.mark.parametrize("name", ["image_tools", "image_magic_wand"])
def test_the_editors_soft_brushes_equal_a_plain_decoding(shared, name):
    path = shared / "formats/labelstudio/editor_examples" / name / "annotations/1.json"
    results = json.loads(path.read_bytes())["annotations"][0]["result"]
    rles = {each["id"]: each["value"]["rle"] for each in results if "rle" in each.get("value", {})}
    study = read(path)
    rows = [n for n, kind in enumerate(kinds(study)) if kind == "Pixels"]
    assert rows
    for row, rle in zip(rows, rles.values(), strict=True):
        assert np.array_equal(mask_of(study, row).ravel(), plain_alpha(rle) > 127)


@pytest.mark.parametrize("seed", range(12))
def test_a_brush_is_its_alpha_cut_at_half_its_top_value(exported, seed):
    rng = np.random.default_rng(seed)
    width, height, top = *rng.integers(3, 90, 2).tolist(), [255, 100, 1][seed % 3]
    rgba = np.zeros((height, width, 4), np.uint8)
    rgba[height // 3 : height - seed % 2, 1:] = rng.integers(0, top + 1, (width - 1, 4))
    rgba[height // 2, -1, 3] = top
    study = exported(task(annotation(1, region({"rle": packed(rgba, rng)}, (width, height)))))
    assert np.array_equal(mask_of(study), rgba[..., 3] > top / 2)


def test_a_brush_of_three_packets(exported):
    brush = {"rle": [0, 0, 0, 24, 57, 27, 252, 96, 19, 255, 219, 0, 0], "brushlabels": ["cat"]}
    assert pixels(exported(task(annotation(1, region(brush, (3, 2)))))) == {(1, 0), (2, 0)}


def test_a_bitmask_is_what_is_not_transparent(exported):
    rgba, png = np.zeros((2, 3, 4), np.uint8), io.BytesIO()
    rgba[1, 2, 3] = 255
    Image.fromarray(rgba).save(png, "PNG")
    value = {"imageDataURL": "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()}
    assert pixels(exported(task(annotation(1, region(value, (3, 2)))))) == {(2, 1)}
    with pytest.raises(InputError, match="bitmask is 3 × 2, but its image 4 × 4"):
        exported(task(annotation(1, region(value, (4, 4)))))


def test_a_bitmask_with_a_wrong_checksum_is_refused(exported):
    data = png_of([unfiltered(NOISE)[:-4], b"nope"])
    value = {"imageDataURL": "data:image/png;base64," + base64.b64encode(data).decode()}
    with pytest.raises(InputError, match="not a PNG image that can be read"):
        exported(task(annotation(1, region(value, NOISE.shape[::-1]))))


def test_a_rectangle_turns_about_its_corner_in_pixels(exported):
    study = exported(task(annotation(1, region(rectangle(20, 20, 30, 20, rotation=90), (1000, 500)))))
    assert only(study) == [("cat", 100, 100, 100, 300)]
    study = exported(task(annotation(1, region(rectangle(20, 20, 30, 20, rotation=30), (1000, 500)))))
    across, down = np.array([[300 * 0.75**0.5, 150], [-50, 100 * 0.75**0.5]])
    assert np.allclose(
        study.shapes.outline[0][0].points - (200, 100), [0 * down, across, across + down, down]
    )


def test_an_ellipse_is_given_by_its_centre(exported):
    value = {"x": 50, "y": 50, "radiusX": 10, "radiusY": 10, "ellipselabels": ["cat"]}
    assert only(exported(task(annotation(1, region(value, (200, 100)))))) == [("cat", 80, 40, 40, 20)]


def test_nothing_submitted_is_a_miss_and_a_skip_is_no_rating(exported):
    skip = annotation("C", region(rectangle()), was_cancelled=True)
    study = exported(task(annotation("A", region(rectangle())), annotation("B"), skip))
    assert boxes(study) == {("a", "A"): [("cat", 10, 10, 20, 20)], ("a", "B"): []}


def test_old_completions(exported):
    done = [annotation(1, region(rectangle()), created_at=1600000000), annotation(2, skipped=True)]
    study = exported({"data": {"photo_url": "x/a.jpg"}, "completions": done})
    assert only(study) == [("cat", 10, 10, 20, 20)]
    assert (study.images[0], study.coverage.time[0]) == ("a", 1600000000)


def test_rounds_go_by_time_also_across_tasks_of_one_image(exported):
    late = annotation(1, region(rectangle(label="late")), id=1, created_at="2025-01-02T00:00:00Z")
    early = annotation(1, region(rectangle(label="early")), id=2, created_at="2025-01-01T00:00:00Z")
    for tasks in [task(late, early)], [task(late), task(early)]:
        assert {key[1]: own[0][0] for key, own in boxes(exported(*tasks)).items()} == {
            "1@1": "early",
            "1@2": "late",
        }


def test_users_who_share_an_address_go_by_number(exported):
    users = [
        {"id": n, "email": email}
        for n, email in enumerate(["a@example.org", "b@example.org", "b@example.org"])
    ]
    assert exported(task(*map(annotation, users))).raters == ("1", "2", "a@example.org")


def test_results_with_one_id_and_geometry_are_one_region(exported):
    bare = {"x": 1, "y": 2, "width": 3, "height": 4}
    results = [
        region(bare, id="r"),
        region(bare | {"labels": ["cat"]}, id="r", from_name="labels"),
        region(bare | {"choices": ["occluded"]}, id="r", from_name="state"),
        region(rectangle(label="dog"), id="r"),
    ]
    study = exported(task(annotation(1, *results)))
    assert only(study) == [("cat", 1, 2, 3, 4), ("dog", 10, 10, 20, 20)]
    assert not answers(study)
    sized = bare | {"original_width": 100, "original_height": 100}
    row = {
        "image": "a.png",
        "site": "north",
        "id": 1,
        "rect": [sized],
        "labels": [sized | {"labels": ["cat"]}],
    }
    flat = exported(row | {"tags": {"choices": ["b", "a"]}, "annotator": 1, "annotation_id": 1})
    assert only(flat) == [("cat", 1, 2, 3, 4)]
    assert answers(flat) == {("a", "1", "tags"): "a + b"}


def test_a_csv_column_is_a_choice_if_raters_differ_in_it(tmp_path):
    text = "annotation_id,annotator,id,image,kind,lead_time,site\n1,1,1,a.png,cat,2,n\n2,2,1,a.png,dog,2,n\n"
    study = read(save(tmp_path / "export.csv", text))
    assert answers(study) == {("a", "1", "kind"): "cat", ("a", "2", "kind"): "dog"}
    assert "site in" in said(study)


def test_a_task_of_several_images(exported):
    study = exported(task(annotation(1, region(rectangle(), item_index=1)), image=["a.png", "b.png"]))
    assert boxes(study) == {("a", "1"): [], ("b", "1"): [("cat", 10, 10, 20, 20)]}


def test_a_region_without_a_size_takes_another_raters(exported):
    study = exported(
        task(annotation(1, region(rectangle(), None)), annotation(2, region(rectangle(), (50, 200))))
    )
    assert boxes(study)["a", "1"] == [("cat", 5, 20, 10, 40)]


def test_one_annotation_from_a_target_storage(tmp_path):
    stored = annotation(7, region(rectangle()), task={"id": 1, "data": {"image": "s3://bucket/a.png"}})
    assert boxes(read(save(tmp_path / "1.json", stored))) == {("a", "7"): [("cat", 10, 10, 20, 20)]}


@pytest.mark.parametrize(
    ("fields", "origin", "message"),
    [
        ({"parent_prediction": 4}, "manual", "one shared prediction"),
        ({}, "prediction-changed", "one shared prediction"),
        ({"parent_annotation": 4}, "manual", "a copy of another"),
        ({"updated_by": 2}, "manual", "someone else edited"),
    ],
)
def test_shared_work_is_warned_of(exported, fields, origin, message):
    study = exported(
        task(*(annotation(user, region(rectangle(), origin=origin), **fields) for user in (1, 2)))
    )
    assert message in "".join(study.warnings)


@pytest.mark.parametrize(
    ("annotations", "message"),
    [
        ([annotation(1, was_cancelled=True)], "no task has a submitted annotation"),
        ([annotation(None), annotation(None)], "do not say who made them"),
        ([annotation(1, region(rectangle(rotation=5), None))], "turned rectangle has no original_width"),
        ([annotation(1, region(rectangle(x=1e300)))], "not a number within"),
        ([annotation(1, region(rectangle(x="NaN")))], "not a number within"),
        ([annotation(1, region({"rle": packed([9] * 24)}, (3, 3)))], "has 6 pixels, but its image is 3 × 3"),
        ([annotation(1, region({"rle": packed(range(24))[:-3]}, (3, 2)))], "ends before its image does"),
        ([annotation(1, region({"rle": [0, 0, 0, 24, *packed([9] * 25)[4:]]}, (3, 2)))], "add up to more"),
        ([annotation(1, region({"rle": [300]}, (3, 2)))], "not a list of bytes"),
        ([annotation(1, region({"rle": [255] * 9}, (900_000, 900_000)))], "over the limit"),
        (
            [annotation(1, region(rectangle(), (40, 20))), annotation(2, region(rectangle(), (20, 40)))],
            "20 × 40 and as 40 × 20",
        ),
    ],
)
def test_bad_exports_are_refused_with_their_cause(exported, annotations, message):
    with pytest.raises(InputError, match=rf"export\.json: .*{message}"):
        exported(task(*annotations))
