import subprocess
import sys
import zipfile

import numpy as np
import pytest

from labelgauge.errors import InputError
from labelgauge.formats import Boxes, data_warnings, read_groups, read_study_file, require_comparable
from labelgauge.formats.context import Context
from labelgauge.formats.reading import Reading
from labelgauge.formats.sources import find_sources
from labelgauge.formats.walk import Walker
from labelgauge.options.reading import ReadOptions
from labelgauge.workers import Workers
from tests.formats.builders import areas, blocks, coco, labelme, read, save


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def names(study):
    return [study.name_of(n) for n in range(len(study.labellings))]


def test_sources_are_named_after_what_tells_them_apart(tmp_path):
    for path in ("a/labels.json", "b/labels.json", "x=y@z.json"):
        save(tmp_path / path, coco({}))
    assert names(read(["b/labels.json", "a/labels.json", "x=y@z.json"])) == ["a", "b", "x=y@z"]
    assert names(read(["A@2=a/labels.json", "A@10=b/labels.json", "c@d.org=x=y@z.json"])) == [
        "A@2",
        "A@10",
        "c@d.org",
    ]


def test_image_takes_as_much_of_a_pattern_as_it_can(tmp_path):
    for name in ("x_1_A.png", "x_1_B.png", "x_1.jpg"):
        save(tmp_path / name, blocks(255))
    study = read("{image}_{rater}.png")
    assert (names(study), study.images.tolist()) == (["A", "B"], ["x_1"])
    assert study.photos[0]() == (tmp_path / "x_1.jpg").read_bytes()


def test_an_archive_is_read_without_its_clutter_and_never_extracted(tmp_path):
    text = save(tmp_path / "A/a.json", labelme({})).read_text()
    with zipfile.ZipFile("B.zip", "w") as archive:
        archive.writestr("../../a.json", text)
        archive.writestr("__MACOSX/._a.json", "junk")
    study = read(["A", "B.zip"])
    assert areas(study) == [{"cat": 121}] * 2
    assert not study.warnings
    assert not (tmp_path.parent.parent / "a.json").exists()


@pytest.mark.parametrize(
    ("first", "second", "images"),
    [
        (["/data/upload/1/a8186e48-%E7%8C%AB.png"], ["猫"], 1),
        (["C:\\photos\\A.JPG"], ["a.png"], 1),
        (["e\u0301.png"], ["\u00e9.png"], 1),
        (["a_jpg.rf." + "0f" * 16 + ".jpg"], ["a.jpg"], 1),
        (["my photo (1).png"], ["d820fd92-my_photo_1.png"], 1),
        (["20240131-a.png"], ["20240201-a.png"], 2),
        (["a.1.png", "a.2.png"], ["a.1"], 2),
        (["x/a.png", "y/a.png"], ["photos/y/a.png", "photos/x/a.png"], 2),
        (["x/a.png", "y/a.png", "x/b.png"], ["x/a.png", "y/a.png", "y/b.png"], 4),
    ],
)
def test_names_are_simplified_only_while_they_stay_unique(tmp_path, first, second, images):
    study = read(
        [save(tmp_path / "A.json", coco(names=first)), save(tmp_path / "B.json", coco(names=second))]
    )
    assert len(set(study.images)) == len(study.images) == images


def test_two_uploads_of_one_name_are_reported_and_not_merged(tmp_path):
    uploads = ["2a22818e-a.png", "37a4fd6a-a.png"]
    study = read([save(tmp_path / "A.json", coco(names=uploads)), save(tmp_path / "B.json", coco())])
    assert len(study.images) == 3
    assert "2a22818e-a" in study.warnings[0]


def test_nothing_to_compare_is_explained(tmp_path):
    save(tmp_path / "A.json", coco(names=["x_1.png"]))
    save(tmp_path / "B.json", coco(names=["x_2.png"]))
    with pytest.raises(InputError, match=r"A has 'x_1' and B has 'x_2'.*\{image\}"):
        require_comparable(read(["A.json", "B.json"]))
    with pytest.raises(InputError, match="only one labelling"):
        require_comparable(read("A.json"))
    with pytest.raises(InputError, match="No file fits the pattern"):
        read(["C=A.json", "{rater}.xml"])


def test_sizes_that_differ_are_named(tmp_path):
    with pytest.raises(InputError, match=r"20 × 40 in B\.json, but 40 × 20 in A\.json"):
        read([save(tmp_path / "A.json", coco()).name, save(tmp_path / "B.json", coco(size=(20, 40))).name])


def test_no_file_means_unlabelled_unless_the_user_says_otherwise(tmp_path):
    for path in ("A/a.json", "A/b.json", "B/a.json"):
        save(tmp_path / path, labelme({}))
    assert len(read(["A", "B"]).coverage) == 3
    assert "1 image, b (A)" in data_warnings(read(["A", "B"]))[0]
    assert areas(read(["A", "B"], no_file="empty"), 1) == [{"cat": 121}, {}]


def test_bad_files_are_listed_together_or_skipped(tmp_path):
    for path, content in [("A/a.json", labelme({})), ("A/b.json", '{"shapes": ['), ("A/c.json", "")]:
        save(tmp_path / path, content)
    with pytest.raises(InputError, match=r"(?s)2 files.*--skip-bad.*b\.json.*c\.json"):
        read("A")
    study = read("A", skip_bad=True)
    assert study.images.tolist() == ["a"]
    assert [line.startswith("Skipped") for line in study.warnings] == [True, True]


def test_a_cache_parses_only_what_changed(tmp_path):
    for name in "ab":
        save(tmp_path / f"A/{name}.json", labelme({}))
    cache = {}

    def read_with_cache():
        context, walker = Context(ReadOptions(), Workers(1), cache), Walker()
        reading = Reading(walker, find_sources("A", walker))
        reading.parse(context)
        return reading.assemble(context, survey_all=False)

    before = read_with_cache()
    save(tmp_path / "A/b.json", labelme({}, {"label": "dog"}))
    after = read_with_cache()
    assert after.shapes.outline[0] is before.shapes.outline[0]
    assert after.classes == ("cat", "dog")


def test_small_coco_files_import_nothing_heavy(tmp_path):
    save(tmp_path / "A.json", coco({}))
    code = (
        "import sys; before = set(sys.modules); from labelgauge.formats import read_study;"
        "from labelgauge.options.reading import ReadOptions; from labelgauge.workers import Workers;"
        "read_study(['A=A.json', 'B=A.json'], options=ReadOptions(), workers=Workers());"
        "print({'PIL', 'xml', 'yaml', 'zipfile', 'scipy'} & set(sys.modules) - before)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_boxes_and_small_masks_are_told_apart():
    study = read({"A": {"a": [[0, 0, 10, 10, "cat"]], "b": []}, "B": {"a": Boxes([[1, 1, 2, 2]], ["Cat "])}})
    assert study.shapes.box.tolist() == [[0, 0, 10, 10], [1, 1, 3, 3]]
    assert study.classes == ("Cat",)
    assert len(read({"A": {"a": np.array([[0, 0, 10, 10]])}}).shapes) == 1
    assert areas(read({"A": {"a": np.eye(4, dtype=int)}})) == [{"foreground": 4}]
    with pytest.raises(InputError, match=r"lg\.Boxes"):
        read({"A": {"a": [[0, 0, 1, 1]]}})


def test_copies_duplicates_and_lone_classes_are_warned_of():
    cat, dog = [0, 0, 10, 10, "cat"], [5, 5, 10, 10, "dog"]
    study = read({"A": {"a": [cat]}, "B": {"a": [dog, dog]}}, standard={"a": [cat]})
    lone, twice, copied = data_warnings(study)
    assert ("dog (B)" in lone, "a (B)" in twice, "A and the standard" in copied) == (True,) * 3


def test_a_study_file_counts_paths_from_its_own_folder(tmp_path):
    text = '\ufeffversion=1\r\nsources=["A=a.json"]\ngroups="g.json"\nskip-bad=true\n[classes]\n1="cat"'
    assert read_study_file(save(tmp_path / "s/study.toml", text), encoding="utf-8-sig") == {
        "sources": [f"A={tmp_path / 's/a.json'}"],
        "groups": str(tmp_path / "s/g.json"),
        "skip_bad": True,
        "classes": {"1": "cat"},
    }
    with pytest.raises(InputError, match="only 'source'"):
        read_study_file(save(tmp_path / "t.toml", 'source = ["a"]'), encoding="utf-8")


def test_groups_take_names_and_ids(tmp_path):
    study = read(save(tmp_path / "A.json", coco({}, {"category_id": 1})))
    assert read_groups({"pets": [" CAT", 1, "eel"]}, study, encoding="utf-8") == {"pets": ["cat", "dog"]}
    with pytest.raises(InputError, match="listed twice"):
        read_groups({"pets": ["cat"], "other": [0]}, study, encoding="utf-8")
