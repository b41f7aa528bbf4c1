"""Merge files from the command line, and read the output back."""

import csv
import json

import nibabel
import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO

import labelgauge as lg
from labelgauge.files import write_folder
from labelgauge.formats.writers import write_labelling
from labelgauge.simulation import Habits, simulate
from tests.helpers import labelgauge
from tests.kinds.builders import AFFINE, blobs, numbered_cubes, save_nifti

STUDY = simulate(
    images=6, raters=dict.fromkeys("ABC", Habits(missed=0.1, extra=0.1)), classes=2, size=(320, 240)
)


def written(folder, format):
    for n, rater in enumerate("ABC"):
        write_folder(folder / rater, write_labelling(STUDY, n, format), command="merge")
    return [folder / rater for rater in "ABC"]


@pytest.mark.parametrize(
    ("source", "to"),
    [(each, None) for each in ("coco", "labelme", "yolo", "masks")]
    + [("coco", "labelme"), ("coco", "yolo"), ("coco", "masks"), ("masks", "coco"), ("masks", "labelme")],
)
def test_the_output_goes_back_in_as_the_standard(tmp_path, source, to):
    sources = written(tmp_path, source)
    merged = lg.merge(sources, to=to)
    merged.save(tmp_path / "merged")
    assert merged.format == (to or source)
    result = lg.check(sources, standard=tmp_path / "merged", only="pixels" if source != "yolo" else None)
    assert result.overview.classes == STUDY.classes
    assert (
        min(result.value("recall" if source == "yolo" else "kappa_standard", each) for each in "ABC") > 0.75
    )


def test_the_command_writes_coco_that_pycocotools_loads(tmp_path):
    sources = written(tmp_path, "coco")
    done = labelgauge("merge", *sources, "-o", tmp_path / "merged", "--json")
    totals = json.loads(done.stdout)["totals"]
    coco = COCO(str(tmp_path / "merged/annotations.json"))
    assert (len(coco.imgs), len(coco.anns)) == (6, totals["objects"])
    for each in coco.anns.values():
        assert each["support"] == len(each["raters"]) >= 2
        assert coco.annToRLE(each)["size"] == [240, 320]
    review = list(csv.DictReader((tmp_path / "merged/merge_review.csv").read_text("utf-8-sig").splitlines()))
    assert len(review) == totals["to_review"] > 0
    assert sum(each["support"] for each in coco.anns.values()) + sum(
        int(row["support"]) for row in review
    ) == len(STUDY.shapes)


def test_order_and_jobs_do_not_change_a_byte(tmp_path):
    sources = written(tmp_path, "labelme")
    assert dict(lg.merge(sources, jobs=1).files()) == dict(lg.merge(sources[::-1], jobs=2).files())


def test_an_input_is_never_overwritten(tmp_path):
    sources = written(tmp_path, "coco")
    before = (sources[0] / "annotations.json").read_bytes()
    done = labelgauge("merge", *sources, "-o", sources[0])
    assert (done.returncode, (sources[0] / "annotations.json").read_bytes()) == (2, before)


def test_coco_ids_stay(tmp_path):
    categories = [{"id": 3, "name": "zebra"}, {"id": 9, "name": "unused"}, {"id": 20, "name": "ant"}]
    annotations = [{"id": n, "image_id": 1, "category_id": n, "bbox": [n * 9, 0, 9, 9]} for n in (3, 20)]
    images = [{"id": 1, "file_name": "a.jpg", "width": 300, "height": 30}]
    for rater in "AB":
        (tmp_path / f"{rater}.json").write_text(
            json.dumps({"images": images, "categories": categories, "annotations": annotations})
        )
    output = json.loads(
        dict(lg.merge([tmp_path / "A.json", tmp_path / "B.json"]).files())["annotations.json"]
    )
    assert output["categories"] == categories
    assert sorted((each["category_id"], each["bbox"][0]) for each in output["annotations"]) == [
        (3, 27),
        (20, 180),
    ]


@pytest.mark.parametrize("names", ["zebra\nunused\nant\n", None])
def test_yolo_indexes_stay(tmp_path, names):
    rows = "0 0.200000 0.200000 0.100000 0.100000\n2 0.700000 0.700000 0.100000 0.100000\n"
    for rater in "AB":
        (tmp_path / rater).mkdir()
        (tmp_path / rater / "a.txt").write_text(rows)
        if names:
            (tmp_path / rater / "classes.txt").write_text(names)
    files = dict(lg.merge([tmp_path / "A", tmp_path / "B"]).files())
    assert (files["a.txt"].decode(), files["classes.txt"].decode()) == (rows, names or "0\n1\n2\n")


@pytest.mark.parametrize("names", ["_background_\nx\nzebra\ny\nz\nant\n", None])
def test_mask_values_stay_and_ties_come_back_as_void(tmp_path, names):
    mask = np.zeros((30, 30), np.uint8)
    mask[2:12, 2:12], mask[15:25, 15:25] = 2, 5
    other = mask.copy()
    other[2:12, 2:7] = 5
    for rater, own in (("A", mask), ("B", other)):
        (tmp_path / rater).mkdir()
        for image in "abcd":
            Image.fromarray(own).save(tmp_path / rater / f"{image}.png")
        if names:
            (tmp_path / rater / "class_names.txt").write_text(names)
    sources = [tmp_path / "A", tmp_path / "B"]
    lg.merge(sources).save(tmp_path / "merged")
    with Image.open(tmp_path / "merged/a.png") as image:
        assert (np.asarray(image) == np.where(mask == other, mask, 255)).all()
    assert lg.check(sources, standard=tmp_path / "merged").value("kappa_standard", "B") == 1


def test_a_merged_volume_lies_on_the_grid_of_its_sources(tmp_path):
    volumes = [blobs((14, 40, 70), 0, n) for n in range(3)]
    for rater, volume in zip("ABC", volumes, strict=True):
        save_nifti(
            tmp_path / f"scan_{rater}.nii.gz", volume, [[2, 1], [0, -1], [1, 1]] if rater == "B" else None
        )
    lg.merge(pattern := str(tmp_path / "{image}_{rater}.nii.gz")).save(tmp_path / "merged")
    image = nibabel.load(tmp_path / "merged/scan.nii.gz")
    assert (image.affine == AFFINE).all()
    assert ((sum(volumes) >= 2) == np.asarray(image.dataobj).T).all()
    assert lg.check(pattern, standard=tmp_path / "merged/scan.nii.gz").value("kappa_standard", "B") > 0.8


@pytest.mark.parametrize("flat", [False, True])
def test_instances_stay_instances(tmp_path, flat):
    cubes = {
        "A": [(0, 2, 2), (0, 2, 8), (0, 30, 50)],
        "B": [(0, 2, 8), (0, 2, 2)],
        "C": [(0, 2, 1), (0, 2, 9)],
    }
    for rater, corners in cubes.items():
        if flat:
            Image.fromarray(numbered_cubes(corners)[0]).save(tmp_path / f"scan_{rater}.png")
        else:
            save_nifti(tmp_path / f"scan_{rater}.nii.gz", numbered_cubes(corners))
    lg.merge(str(tmp_path / "{image}_{rater}.*"), mask_values="instances").save(tmp_path / "merged")
    expected = numbered_cubes([(0, 2, 2), (0, 2, 8)])
    if flat:
        with Image.open(tmp_path / "merged/scan.png") as image:
            found, expected = np.asarray(image), expected[0]
    else:
        found = np.asarray(nibabel.load(tmp_path / "merged/scan.nii.gz").dataobj).T
    assert (found == expected).all() or (found == (3 - expected) % 3).all()


def test_merged_answers_go_back_in(tmp_path):
    (tmp_path / "grades.csv").write_text("image,A,B,C\na.jpg,+,+,-\nb.jpg,-,-,-\nc.jpg,+,+,+\nd.jpg,+,-,\n")
    done = labelgauge("merge", tmp_path / "grades.csv", "-o", tmp_path / "merged")
    assert "1 answer with a tied vote: left out" in done.stdout
    result = lg.check(tmp_path / "grades.csv", standard=tmp_path / "merged")
    assert [result.value("matched_standard", rater) for rater in "AC"] == pytest.approx([1, 2 / 3])


def labelme_folders(folder, *raters):
    for name, shapes in zip("ABC", raters, strict=False):
        polygons = [
            {
                "label": label,
                "shape_type": "polygon",
                "points": [[low, low], [high, low], [high, high], [low, high]],
            }
            for label, low, high in shapes
        ]
        (folder / name).mkdir()
        document = {
            "shapes": polygons,
            "imagePath": "a.jpg",
            "imageWidth": 100,
            "imageHeight": 100,
            "flags": {},
        }
        (folder / name / "a.json").write_text(json.dumps(document))
    return sorted(folder.iterdir())


def test_holes_that_most_rubbed_out_stay_on_top(tmp_path):
    holed = [("ring", 10, 90), ("_background_", 40, 60)]
    merged = lg.merge(labelme_folders(tmp_path, holed, [("ring", 10, 90)], holed))
    shapes = json.loads(dict(merged.files())["a.json"])["shapes"]
    assert [(shape["label"], shape["support"]) for shape in shapes] == [("ring", 3), ("_background_", 2)]


@pytest.mark.parametrize("method", ["vote", "staple"])
def test_classes_that_raters_let_overlap_still_do(tmp_path, method):
    both = [("plate", 10, 90), ("cake", 40, 60)]
    sources = labelme_folders(tmp_path, both, [("plate", 10, 90)], both)
    merged = lg.merge(sources, only="pixels", raster="coco", method=method)
    drawing = merged.labels.coverage.mask[0].load()
    assert ([each.area for each in drawing.classes.values()], drawing.void) == ([20**2, 80**2], None)


def test_colours_stay(tmp_path):
    mask = np.zeros((30, 30, 3), np.uint8)
    mask[2:12, 2:12], mask[15:25, 15:25] = (200, 10, 90), (20, 130, 250)
    for rater in "AB":
        (tmp_path / rater).mkdir()
        for image in "abcd":
            Image.fromarray(mask).save(tmp_path / rater / f"{image}.png")
    sources = [tmp_path / "A", tmp_path / "B"]
    lg.merge(sources).save(tmp_path / "merged")
    with Image.open(tmp_path / "merged/a.png") as image:
        assert (np.asarray(image.convert("RGB")) == mask).all()
    assert lg.check(sources, standard=tmp_path / "merged").value("kappa_standard", "B") == 1


def test_rows_in_pixels_are_not_written_as_fractions_of_a_guess(tmp_path):
    for rater in "AB":
        (tmp_path / rater).mkdir()
        (tmp_path / rater / "a.txt").write_text("10 10 90 10 90 50 10 50 ship 0\n")
    with pytest.raises(lg.InputError, match="--images"):
        lg.merge([tmp_path / "A", tmp_path / "B"]).save(tmp_path / "merged")


@pytest.mark.parametrize("to", ["coco", "yolo", None])
def test_what_becomes_of_lines_and_points_is_said(tmp_path, to):
    shapes = [
        {"label": "wire", "shape_type": "line", "points": [[5, 5], [60, 40]]},
        {"label": "nail", "shape_type": "point", "points": [[80, 80]]},
    ]
    for rater in "AB":
        (tmp_path / rater).mkdir()
        page = {"shapes": shapes, "imagePath": "a.jpg", "imageWidth": 100, "imageHeight": 100}
        (tmp_path / rater / "a.json").write_text(json.dumps(page))
    notes = " ".join(lg.merge([tmp_path / "A", tmp_path / "B"], to=to).notes)
    assert ("has no lines" in notes, "has no points without a name" in notes) == (bool(to), bool(to))
