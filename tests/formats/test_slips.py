"""What users type or store by mistake is read as they meant it, or named."""

import json
import zipfile

import pytest

import labelgauge as lg
from labelgauge.errors import InputError
from labelgauge.formats import read_study_file, require_comparable
from labelgauge.simulation import Habits, simulate
from tests.formats.builders import coco, labelme, read, save
from tests.helpers import labelgauge, write_study

PAIR = {"A": Habits(), "B": Habits()}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def archive(path, **members):
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w") as file:
        for stem, content in members.items():
            file.writestr(f"{stem}.json", json.dumps(content))
    return path


@pytest.mark.parametrize("sources", ["*.json", "{rater}.json", ["A.json", "B.json", "gold.json"]])
def test_a_standard_that_is_caught_among_the_raters_is_no_rater(tmp_path, sources):
    for name in "A", "B", "gold":
        save(tmp_path / f"{name}.json", coco({}))
    assert read(sources, standard="./gold.json").raters == ("A", "B")
    assert read(["A.json", "G=gold.json"], standard="gold.json").raters == ("A", "G")
    with pytest.raises(InputError, match="like the standard"):
        read(["standard=A.json"], standard="gold.json")


def test_one_rater_s_files_are_not_taken_for_raters_of_one_image(tmp_path):
    files = [save(tmp_path / f"{name}.json", labelme({}, imagePath=f"{name}.png")) for name in "ab"]
    with pytest.raises(InputError, match="no image in common"):
        require_comparable(read(files))


def test_labels_may_have_the_name_of_a_list_of_classes(tmp_path):
    save(tmp_path / "A/dataset.json", coco({}))
    save(tmp_path / "A/notes.json", {"categories": []})
    study = read(["A", archive(tmp_path / "B.zip", dataset=coco({}))])
    assert (len(study.shapes), study.warnings) == (2, ())


def test_archives_in_a_folder_are_read_or_named(tmp_path):
    archive(tmp_path / "A/job1.zip", a=labelme({}))
    archive(tmp_path / "A/job2.zip", b=labelme({}))
    assert read("A").images.tolist() == ["a", "b"]
    save(tmp_path / "A/c.json", labelme({}))
    assert read("A").images.tolist() == ["c"]
    assert "job2.zip" in read("A").warnings[0]


def test_two_stars_do_not_quietly_mean_one(tmp_path):
    save(tmp_path / "A/x/a.json", labelme({}))
    with pytest.raises(InputError, match="with its subfolders"):
        read("A=A/**/*.json")


@pytest.mark.parametrize("encoding", ["klingon", "hex", "undefined"])
def test_an_encoding_must_be_one_of_text(tmp_path, encoding):
    with pytest.raises(InputError, match="no encoding"):
        read(save(tmp_path / "A.json", coco({})), encoding=encoding)


@pytest.mark.parametrize("path", [r"labels\first", r"labels\Anna", r"C:\Users"])
def test_a_windows_path_in_double_quotes(tmp_path, path):
    with pytest.raises(InputError, match="single quotes"):
        read_study_file(save(tmp_path / "s.toml", f'sources = ["{path}"]'), encoding="utf-8")


def test_a_path_inside_a_label_file_is_never_opened(tmp_path):
    photo = save(tmp_path / "private/a.png", "not for the report")
    save(tmp_path / "work/A/a.json", labelme({}, imagePath="../../private/a.png"))
    save(tmp_path / "work/B/B.json", coco({}, names=[str(photo)]))
    assert read(["work/A", "work/B"]).photos.tolist() == [None]


@pytest.mark.parametrize(
    ("other", "words"),
    [
        ([], "only one labelling"),
        (["C.json"], "no image in common"),
        (["B.jsn"], "Did you mean 'B.json'"),
        (["B.json"], "B.json: it is not valid JSON"),
    ],
)
def test_bad_input_ends_the_command_with_status_2(tmp_path, other, words):
    save(tmp_path / "A.json", coco({}))
    save(tmp_path / "B.json", json.dumps(coco({}))[:-20])
    save(tmp_path / "C.json", coco({}, names=["c.png"]))
    done = labelgauge("check", "A.json", *other, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert words in " ".join(done.stderr.split())


def test_a_report_among_the_labels_is_not_read_as_labels(tmp_path):
    sources = [
        source.replace("=", f"={tmp_path}/")
        for source in write_study(tmp_path, simulate(images=3, raters=PAIR), "labelme")
    ]
    first = lg.check(sources)
    first.save(tmp_path / "A_1")
    first.save(tmp_path / "B_1" / "report")
    again = lg.check(sources)
    assert (list(again.summary), again.warnings) == (list(first.summary), first.warnings)


def test_yolo_raters_who_were_each_given_a_share_have_missed_nothing(tmp_path):
    for rater, images in (("A", range(30)), ("B", range(10, 40))):
        (tmp_path / rater).mkdir()
        for image in images:
            (tmp_path / rater / f"{image}.txt").write_text("0 0.5 0.5 0.2 0.2\n")
    result = lg.check([tmp_path / "A", tmp_path / "B"])
    assert (result.overview.images, result.value("detection_f1")) == (20, 1)


def test_boxes_on_a_vast_image_are_matched_but_not_painted():
    study = simulate(images=1, raters=PAIR, kind="boxes", size=(100_000, 100_000))
    assert lg.check(study).value("units")
    with pytest.raises(lg.InputError, match="over the limit"):
        lg.check(study, only="pixels")
