import numpy as np
import pytest
from PIL import Image, ImageDraw

import labelgauge as lg
from tests.formats.builders import labelme, read, save


def labels_of(study):
    return sorted(study.classes[label] for label in study.shapes.label if label >= 0)


@pytest.mark.parametrize("version", ["old_v2.13.2", "old_v3.16.7"])
def test_old_files_number_their_objects_in_the_label(shared, version):
    study = read(shared / "formats/labelme" / version / "instance_segmentation/data_annotated")
    assert labels_of(study) == ["bottle", "person", "person"]


def test_a_number_in_a_label_can_be_part_of_the_class(tmp_path):
    shapes = {"label": "type-1"}, {"label": "covid-19"}
    new = save(tmp_path / "new.json", labelme(*shapes))
    old = save(tmp_path / "old.json", labelme(*shapes, lineColor=[0, 255, 0, 128]))
    assert (
        labels_of(read(new)) == labels_of(read(old, classes={"type-1": "type-1"})) == ["covid-19", "type-1"]
    )
    assert labels_of(read(old)) == ["covid-19", "type"]


def test_an_empty_group_id_joins_nothing(tmp_path):
    assert len(read(save(tmp_path / "a.json", labelme({"group_id": ""}, {"group_id": ""}))).shapes) == 2


@pytest.mark.parametrize(
    ("ticked", "expected"),
    [
        (["cat", "dog", "cat", "", "__ignore__"], {"": ["cat", "dog", "cat", "(none)"]}),
        (["cat dog", "dog"], {"cat": ["true", "false"], "dog": ["true", "true"]}),
        (
            ["cat", "dog", "", ""],
            {"cat": ["true", *["false"] * 3], "dog": ["false", "true", "false", "false"]},
        ),
        (["", ""], {}),
    ],
)
def test_flags_are_one_question_where_raters_pick_one(tmp_path, ticked, expected):
    for n, own in enumerate(ticked):
        flags = {flag: flag in own.split() for flag in ("__ignore__", "cat", "dog")}
        save(tmp_path / f"A/{n}.json", labelme(flags=flags))
    tags = read(tmp_path / "A").tags
    assert {each: tags.answer[tags.question == each].tolist() for each in tags.question} == expected


def test_a_study_gives_the_tables_of_the_masks_that_labelme_paints(tmp_path):
    random, classes = np.random.default_rng(0), ["_background_", "cat", "dog"]
    for rater in "ABC":
        save(tmp_path / f"masks/{rater}/class_names.txt", "\n".join(classes))
        for image in range(4):
            mask, shapes = Image.new("L", (40, 20)), []
            for value in 1, 2, 1:
                points = random.uniform(-3, (43, 23), (5, 2)).tolist()
                ImageDraw.Draw(mask).polygon(list(map(tuple, points)), outline=value, fill=value)
                shapes.append({"label": classes[value], "points": points})
            save(tmp_path / f"masks/{rater}/{image}.png", mask)
            save(tmp_path / f"shapes/{rater}/{image}.json", labelme(*shapes))
    drawn, painted = (lg.check(tmp_path / kind / "{rater}", only="pixels") for kind in ("shapes", "masks"))
    for table in "summary", "pixels":
        assert len(drawn.tables[table])
        assert drawn.tables[table].to_pandas().equals(painted.tables[table].to_pandas())
