import zipfile
from datetime import UTC, datetime

import numpy as np
import pytest

from labelgauge.errors import InputError
from tests.readers.builders import answers, boxes, cvat, kinds, only, pixels, read, said, save, voc

BOX = '<box label="cat" xtl="10" ytl="20" xbr="50" ybr="40" {}/>'


@pytest.fixture
def xml(tmp_path):
    return lambda text, **options: read(save(tmp_path / "a.xml", text), **options)


def mask(rle, left=2, top=1, width=3, height=2, more=""):
    return (
        f'<mask label="cat" rle="{rle}" left="{left}" top="{top}" width="{width}" height="{height}" {more}/>'
    )


@pytest.mark.parametrize(
    ("element", "expected"),
    [
        (mask("0,2,2,2"), {(2, 1), (3, 1), (3, 2), (4, 2)}),
        (mask("0, 2, 2, 2", width=2, height=1), {(2, 1), (3, 1), (3, 2), (4, 2)}),
        (mask("1,1"), {(3, 1)}),
        (mask("0,6", left=-2, top=-1), {(0, 0)}),
        (mask("0,6", left=5, top=3), {(5, 3)}),
    ],
    ids=["plain", "old sizes", "no last run", "over the top left", "over the bottom right"],
)
def test_cvat_masks(xml, element, expected):
    assert pixels(xml(cvat(element))) == expected


@pytest.mark.parametrize(
    ("element", "message"),
    [
        (mask("0,50"), r"a\.xml: in the mask 'cat' of image 'a\.png', its run lengths add up to 50"),
        (mask("3,-1"), "do not fit"),
        (mask("0,1", width=900_000, height=900_000), "over the limit"),
        ('<polygon label="cat" points="1,2;3"/>', "not pairs of numbers"),
        ('<polygon label="cat" points="1,2;3,4;nan,5"/>', "not a number within"),
        ('<box label="cat" xtl="1" ytl="2" xbr="3"/>', "ybr is missing"),
        (BOX.format('rotation="inf"'), "not a number within"),
    ],
)
def test_bad_cvat_shapes_are_named(xml, element, message):
    with pytest.raises(InputError, match=message):
        xml(cvat(element))


def test_cvat_boxes_and_ellipses_turn_about_their_centre(xml):
    assert only(xml(cvat(BOX.format('rotation="90"')))) == [("cat", 20, 10, 20, 40)]
    corner = xml(cvat(BOX.format('rotation="45"'))).shapes.outline[0][0].points[0]
    assert np.allclose(corner, (30 - 10 / 2**0.5, 30 - 30 / 2**0.5))
    assert only(xml(cvat('<ellipse label="cat" cx="9" cy="8" rx="4" ry="2" rotation="90"/>'))) == [
        ("cat", 7, 4, 4, 8)
    ]


def test_the_higher_z_order_is_painted_on_top(xml):
    under = mask("0,6", more='z_order="-10"').replace("cat", "dog")
    study = xml(cvat(mask("0,1", more='z_order="-2"') + under), raster="labelme")
    assert {study.classes[n]: each.area for n, each in study.drawings(0)[0].classes.items()} == {
        "cat": 1,
        "dog": 5,
    }


def test_a_group_of_one_label_is_one_object(xml):
    parts = mask("0,1", more='group_id="1"') + mask("5,1", more='group_id="1"')
    study = xml(cvat(parts + mask("1,1", more='group_id="1"').replace("cat", "dog")))
    assert [pixels(study, n) for n in range(len(study.shapes))] == [{(2, 1), (4, 2)}, {(3, 1)}]


def test_a_skeletons_points_go_by_label_and_not_if_outside(xml):
    points = '<points label="tail" points="5,6"/><points label="ear" outside="1" points="0,0"/>'
    points += '<points label="nose" points="1,2"/>'
    (part,) = xml(cvat(f'<skeleton label="cat">{points}</skeleton>')).shapes.outline[0]
    assert (part.names, part.points.tolist()) == (("nose", "tail"), [[1, 2], [5, 6]])


def test_where_tags_are_used_none_is_an_answer(xml):
    text = cvat('<tag label="dark"/><tag label="blurred"><attribute name="much">yes</attribute></tag>')
    text = text.replace("</annotations>", '<image id="1" name="b.png"/></annotations>')
    tagged = {("a", "a"): "blurred + dark", ("a", "a", "blurred: much"): "yes"}
    assert answers(xml(text)) == tagged | {("b", "a"): "(none)"}
    assert answers(xml(text, no_shapes="unlabelled")) == tagged


def test_a_cuboid_is_named(xml):
    assert "<cuboid> cannot be compared" in said(xml(cvat('<cuboid label="car"/>')))


def test_zipped_jobs_go_by_their_assignees(tmp_path):
    for job, rater in enumerate("AB"):
        owner = "<owner><username>C</username></owner>"
        meta = f"<job>{owner}<assignee><username>{rater}</username></assignee></job>"
        with zipfile.ZipFile(tmp_path / f"job_{job}.zip", "w") as archive:
            archive.writestr("annotations.xml", cvat(BOX.format(""), meta=meta))
    found = boxes(read(tmp_path / "job_0.zip", tmp_path / "job_1.zip"))
    assert found == {("a", rater): [("cat", 10, 20, 40, 20)] for rater in "AB"}


def test_a_video_has_all_its_frames_and_no_shape_that_is_outside(shared):
    study = read(f"A={shared}/formats/cvat/datumaro/for_video/annotations.xml")
    found = {image: [each[0] for each in own] for (image, _), own in boxes(study).items()}
    assert found == {
        "frame_000010": ["II", "klhg"],
        "frame_000013": ["II"],
        "frame_000016": [],
        "frame_000019": [],
    }
    assert study.sizes[0].tolist() == [25, 20]


def test_a_projects_subsets_keep_their_images_apart(shared):
    study = read(shared / "formats/cvat/datumaro/for_images/export_project/annotations.xml")
    assert study.images.tolist()[:3] == ["Test/img0", "Test/img1", "Train/img0"]


def test_the_mask_of_cvats_documentation(shared):
    assert len(pixels(read(shared / "formats/cvat/docs_mask/annotations.xml"))) == 149


@pytest.mark.parametrize(
    ("extra", "origin", "box", "note"),
    [
        ("", None, (1, 1, 9, 9), "count from 0"),
        ("", 1, (0, 0, 10, 10), "count from 1"),
        ("<source><database>The VOC2007 Database</database></source>", None, (0, 0, 10, 10), "count from 1"),
        ("<source><database>The VOC2007 Database</database></source>", 0, (1, 1, 9, 9), "count from 0"),
    ],
)
def test_vocs_origin_is_stated_and_can_be_changed(xml, extra, origin, box, note):
    study = xml(voc(("cat", 1, 1, 10, 10), extra=extra), voc_origin=origin)
    assert only(study) == [("cat", *box)]
    assert note in "".join(study.notes)


def test_a_voc_corner_of_0_cannot_count_from_1(xml):
    assert "cannot count from 1" in said(xml(voc(("cat", 0, 1, 10, 10)), voc_origin=1))


def test_voc_parts_are_not_objects(shared):
    study = read(shared / "formats/voc/datumaro/voc_dataset1")
    assert only(study) == [("cat", 1, 2, 2, 2), ("person", 4, 5, 2, 2)]


def test_voc_boxes_without_area_or_reversed_are_named(xml):
    study = xml(voc(("cat", 9, 9, 1, 1), ("dog", 3, 3, 3, 8)))
    assert only(study) == [("cat", 1, 1, 8, 8)]
    assert ["cat on a" in study.warnings[0], "dog on a" in study.warnings[1]] == [True, True]


def test_voc_extensions(xml):
    turned = (
        "<attributes><attribute><name>rotation</name><value>90.0</value></attribute></attributes></object>"
    )
    assert only(xml(voc(("cat", 10, 20, 50, 40)).replace("</object>", turned))) == [("cat", 20, 10, 20, 40)]
    polygon = "<polygon><x1>10</x1><y1>20</y1><x2>50</x2><y2>20</y2><x3>9</x3><y3>40</y3></polygon></object>"
    assert kinds(xml(voc(("cat", 10, 20, 50, 40)).replace("</object>", polygon))) == ["Polygon"]
    box = "<robndbox><cx>30</cx><cy>30</cy><w>40</w><h>20</h><angle>1.57079632679</angle></robndbox>"
    assert only(xml(f"<annotation><object><name>cat</name>{box}</object></annotation>")) == [
        ("cat", 20, 10, 20, 40)
    ]


def test_a_stale_filename_does_not_name_the_image(xml):
    assert xml(voc(extra="<filename>old.JPG</filename>")).paths.tolist() == ["a.JPG"]


def test_a_bad_voc_object_is_named(xml):
    with pytest.raises(InputError, match=r"a\.xml: in object 2, ymin is 'x', not a number"):
        xml(voc(("cat", 1, 1, 2, 2), ("cat", 1, "x", 2, 2)))


@pytest.mark.parametrize("root", ["annotation", "annotations"])
def test_entities_are_not_expanded(xml, root):
    with pytest.raises(InputError, match="entities"):
        xml(f'<!DOCTYPE x [<!ENTITY name "cat">]><{root}><object><name>&name;</name></object></{root}>')


def test_the_cars_of_the_labelme_web_tool(shared):
    study = read(*sorted((shared / "data/cars").glob("w55*")))
    assert (len(study.images), len(study.raters), len(study.coverage)) == (20, 4, 80)
    assert kinds(study) == ["Polygon"] * 80  # 9 more are marked as deleted
    assert boxes(study)["000000925", "w55-e04-objects3"] == [("car_925", 8, 8, 53, 49)]
    row = study.coverage.rows_of(study.images.tolist().index("000000925")).start + 2
    assert study.coverage.time[row] == datetime(2018, 6, 7, 18, 2, 5, tzinfo=UTC).timestamp()


def test_a_labelme_scribble_gives_its_box_and_says_so(xml):
    box = "<box><xmin>1</xmin><ymin>2</ymin><xmax>5</xmax><ymax>4</ymax></box>"
    study = xml(f"<annotation><object><name>cat</name><segm>{box}</segm></object></annotation>")
    assert only(study) == [("cat", 1, 2, 4, 2)]
    assert "only their boxes" in said(study)
