import json
import re
import zipfile
from urllib.parse import quote
from xml.etree import ElementTree
from xml.sax.saxutils import escape, quoteattr

import numpy as np
import pytest
from PIL import Image

import labelgauge as lg
from tests.helpers import labelgauge
from tests.protocol.builders import SIZE, Team, batches_in, contents, figures, make_photos, write

NAMES = [
    "day1/a.jpg",
    "day2/a.jpg",
    "day1/b.jpg",
    "day2/b.jpg",
    "R&D, 猫.jpg",
    *(f"p{n}.jpg" for n in range(9)),
]
SAMPLE = ["day2/a.jpg", "R&D, 猫.jpg", "p0.jpg", "p1.jpg", "p2.jpg"]
ROUNDS = [(rater, round) for rater in "AB" for round in (1, 2)]


@pytest.fixture
def key(tmp_path):
    photos = make_photos(tmp_path / "photos", NAMES)
    lg.plan(
        photos, raters="A,B", key=tmp_path / "key.json", output=tmp_path / "batches", sample=SAMPLE, seed=0
    )
    return tmp_path / "key.json"


def returned(key, format="labelme", kind="boxes"):
    team = Team(key, kind)
    return {rater: write(key.parent / "back" / rater, team.blind(rater, format)) for rater in "AB"}


def unmixed(key, format="labelme", kind="boxes"):
    team = Team(key, kind)
    return {
        f"{r}@{n}": write(key.parent / "plain" / f"{r}{n}", team.unmixed(r, n, format)) for r, n in ROUNDS
    }


def same_figures(one, other):
    return figures(one) == pytest.approx(figures(other))


@pytest.mark.parametrize("format", ["labelme", "coco", "yolo", "masks"])
def test_figures_and_restored_labels_equal_those_of_the_same_labels_unmixed(key, tmp_path, format):
    sources, plain = returned(key, format, "polygons"), unmixed(key, format, "polygons")
    before = contents(tmp_path / "back")
    result = lg.collect(key, sources, restore=tmp_path / "restored", images=tmp_path / "photos")
    expected = lg.check(plain, no_file="unlabelled", images=tmp_path / "photos")
    assert result.overview.images == 5
    assert result.value("kappa_within", "A") < 1
    assert same_figures(result, expected)
    assert (result.overview.shapes, result.overview.masks) == (
        expected.overview.shapes,
        expected.overview.masks,
    )
    assert same_figures(lg.check(tmp_path / "restored/study.toml", images=tmp_path / "photos"), expected)
    assert contents(tmp_path / "back") == before
    assert not [warning for warning in result.warnings if "Left out" in warning or "back" in warning]
    for rater, round in ROUNDS:
        restored = contents(tmp_path / "restored" / ("second-copies" if round == 2 else "") / rater)
        original = contents(plain[f"{rater}@{round}"])
        if format == "coco":
            assert [by_image(data) for data in restored.values()] == [
                by_image(data) for data in original.values()
            ]
        else:
            assert restored == original


def by_image(data):
    coco = json.loads(data)
    classes = {each["id"]: each["name"] for each in coco["categories"]}
    return {
        image["file_name"]: [
            (classes[each["category_id"]], each["segmentation"], each["bbox"], each["area"])
            for each in coco["annotations"]
            if each["image_id"] == image["id"]
        ]
        for image in coco["images"]
    }


def test_the_command_prints_and_saves_as_check_does(key, tmp_path):
    returned(key)
    arguments = "key.json", "back/A", "back/B", "--restore", "restored", "-o", "report", "--json"
    done = labelgauge("collect", *arguments, "--fail-under", "detection_f1=1", cwd=tmp_path)
    assert done.returncode == 1, done.stderr
    assert same_figures(json.loads(done.stdout), lg.check(unmixed(key)))
    assert all(lg.load(tmp_path / "report").tables["returns"]["returned"])


def boxes(copy):
    """The two rounds differ, and each image has its own place."""
    left = 2 * NAMES.index(copy["image"]) + copy["round"]
    return [("cat", left, 5, left + 30, 35), ("dog", 40, 40, 70, 70)][: 1 + (left % 3 > 0)]


def as_cvat(batch):
    images = "".join(
        f'<image id="{n}" name={quoteattr("up/" + copy["file"])} width="96" height="72">'
        + "".join(
            f'<box label="{c}" xtl="{x}" ytl="{y}" xbr="{r}" ybr="{b}">'
            '<attribute name="k">kept</attribute></box>'
            for c, x, y, r, b in boxes(copy)
        )
        + "</image>"
        for n, copy in enumerate(batch)
    )
    return [("annotations.xml", f"<annotations><version>1.1</version>{images}</annotations>")]


def as_voc(batch):
    for copy in batch:
        objects = "".join(
            f"<object><name>{c}</name><pose>kept</pose><bndbox><xmin>{x}</xmin><ymin>{y}</ymin><xmax>{r}</xmax>"
            f"<ymax>{b}</ymax></bndbox></object>"
            for c, x, y, r, b in boxes(copy)
        )
        names = f"<filename>{escape(copy['file'])}</filename><path>C:\\My work\\{copy['file']}</path>"
        yield f"Annotations/{copy['file'][:-4]}.xml", f"<annotation>{names}{objects}</annotation>"


def as_csv(batch):
    rows = [f"{c['file']};{';'.join(map(str, box))};kept\r\n" for c in batch for box in boxes(c)]
    return [("boxes.csv", "\ufefffilename;class;xmin;ymin;xmax;ymax;remark\r\n" + "".join(rows))]


def tasks(batch, user=7):
    def region(n, label, x, y, right, bottom):
        value = {"x": x / 0.96, "y": y / 0.72, "width": (right - x) / 0.96, "height": (bottom - y) / 0.72}
        fields = {"type": "rectanglelabels", "from_name": "l", "original_width": 96, "original_height": 72}
        return {"id": str(n), **fields, "value": {**value, "rectanglelabels": [label]}, "meta": "kept"}

    return [
        {
            "id": 100 * user + n,
            "file_upload": f"a8186e4{n % 10}-{copy['file']}",
            "data": {"photo": f"/data/upload/1/a8186e4{n % 10}-{quote(copy['file'])}"},
            "annotations": [
                {"completed_by": user, "result": [region(n, *b) for n, b in enumerate(boxes(copy))]}
            ],
        }
        for n, copy in enumerate(batch)
    ]


def as_label_studio(batch):
    return [("export.json", json.dumps(tasks(batch)))]


def from_arrays(key):
    sources = {f"{rater}@{round}": {} for rater, round in ROUNDS}
    for rater, batch in batches_in(key).items():
        for copy in batch:
            drawn = [[x, y, r - x, b - y] for _, x, y, r, b in boxes(copy)]
            sources[f"{rater}@{copy['round']}"][copy["image"]] = lg.Boxes(
                drawn, [box[0] for box in boxes(copy)]
            )
    return lg.check(sources)


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("export", [as_cvat, as_voc, as_csv, as_label_studio])
def test_every_field_is_restored_and_no_blind_name_is_left(key, tmp_path, export, zipped):
    sources, batches = {}, batches_in(key)
    for rater, batch in batches.items():
        sources[rater] = write(tmp_path / "back" / rater, export(batch))
        if zipped:
            with zipfile.ZipFile(tmp_path / f"{rater}.zip", "w") as archive:
                for name, data in contents(sources[rater]).items():
                    archive.writestr(f"../{name}", data)
            sources[rater] = tmp_path / f"{rater}.zip"
    result = lg.collect(key, sources, restore=tmp_path / "restored")
    assert same_figures(result, expected := from_arrays(key))
    assert same_figures(again := lg.check(tmp_path / "restored/study.toml"), expected)
    assert sorted(again.run.study.images) == sorted(name[:-4] for name in NAMES)
    restored = {n: data.decode() for n, data in contents(tmp_path / "restored").items() if "/" in n}
    text = "".join([*restored, *restored.values()])
    assert text.count("kept") == sum(len(boxes(copy)) for batch in batches.values() for copy in batch)
    assert not re.search(r"[a-z]{6}_\d{4}", text)
    if export is as_voc:
        assert (
            ElementTree.fromstring(restored["second-copies/B/R&D, 猫.xml"]).findtext("filename")
            == "R&D, 猫.jpg"
        )


def test_one_export_of_the_whole_team_goes_by_the_batches(key, tmp_path):
    batches = batches_in(key)
    write(tmp_path, [("all.json", json.dumps(tasks(batches["A"], 7) + tasks(batches["B"], 3)))])
    result = lg.collect(key, tmp_path / "all.json", restore=tmp_path / "restored")
    assert same_figures(result, from_arrays(key))
    assert same_figures(lg.check(tmp_path / "restored/study.toml"), result)


def test_other_inputs_go_by_the_original_names(key, tmp_path):
    standard = write(tmp_path / "gold", Team(key, "polygons").standard(NAMES, "coco"))
    for name in NAMES:
        (path := tmp_path / "roi" / f"{name[:-4]}.png").parent.mkdir(exist_ok=True, parents=True)
        Image.fromarray(np.pad(np.full((52, 76), 255, np.uint8), 10)).save(path)
    times = [
        f'{rater},"{copy["image"]}",{copy["round"]},2025-03-03T09:{n:02}:00\n'
        for rater, batch in batches_in(key).items()
        for n, copy in enumerate(batch)
    ]
    sites = [f'"{name}",{n}\n' for n, name in enumerate(NAMES)]
    write(
        tmp_path,
        [
            ("t.csv", "".join(["rater,image,round,time\n", *times])),
            ("p.csv", "".join(["image,site\n", *sites])),
        ],
    )
    options = {
        "standard": standard,
        "roi": tmp_path / "roi",
        "images": tmp_path / "photos",
        "resample_by": "site",
    }
    options |= {"timing": tmp_path / "t.csv", "properties": tmp_path / "p.csv"}
    result = lg.collect(key, returned(key, kind="polygons"), **options)
    assert same_figures(result, lg.check(unmixed(key, kind="polygons"), **options))
    assert result.value("kappa_standard", "A") > 0
    study = result.run.study
    assert len(study.stamps) == len(times)
    assert study.photos[list(study.images).index("day2/a")]() == (tmp_path / "photos/day2/a.jpg").read_bytes()


def test_what_has_not_come_back_and_what_does_not_belong_is_named_and_kept(key, tmp_path):
    sources, batches = returned(key), batches_in(key)
    late, misplaced = (batches[rater][-1]["file"] for rater in "AB")
    (sources["A"] / f"{late[:-4]}.json").unlink()
    moved = (sources["B"] / f"{misplaced[:-4]}.json").rename(sources["A"] / f"{misplaced[:-4]}.json")
    (sources["B"] / "holiday.json").write_bytes(
        moved.read_bytes().replace(misplaced.encode(), b"holiday.jpg")
    )
    result = lg.collect(key, sources, restore=tmp_path / "restored")
    text = "\n".join(result.warnings)
    assert re.search(f"Not back from A yet: 1 of .*{late}", text)
    assert re.search(f"Not back from B yet: 1 of .*{misplaced}", text)
    assert re.search(f"Labels by A of images in B's batch.*{moved.name}", text)
    assert re.search(r"in no batch.*holiday\.json", text)
    assert list(result.tables["returns"].where(returned=False)["file"]) == [late, misplaced]
    assert list(contents(tmp_path / "restored/strays")) == [f"A/{moved.name}", "B/holiday.json"]


def test_labels_may_lie_in_the_batches_and_one_rater_may_not_have_started(key, tmp_path):
    write(tmp_path / "batches/A", Team(key, "boxes").blind("A", "labelme"))
    result = lg.collect(key, [tmp_path / "batches/A", tmp_path / "batches/B"], restore=tmp_path / "restored")
    assert result.overview.rounds == {"A": ("1", "2")}
    assert result.warnings[0].startswith("Nothing has come back from B yet")
    assert all(result.run.study.photos)
    assert not list((tmp_path / "restored").rglob("*.jpg"))


def test_namesakes_are_never_paired_across_raters(key):
    sources = returned(key)
    plan = json.loads(key.read_bytes())
    for rater, image in {"A": "x/twin.jpg", "B": "y/twin.jpg"}.items():
        next(copy for copy in plan["batches"][rater] if copy["image"] not in SAMPLE)["image"] = image
    key.write_text(json.dumps(plan))
    assert lg.collect(key, sources).overview.images == 5


def test_a_yolo_gap_is_empty_but_the_end_of_a_batch_is_not_back_yet(key, tmp_path):
    sources, batch = returned(key, "yolo"), batches_in(key)["A"]
    gap = next(copy for copy in batch if copy["image"] in SAMPLE)
    for copy in gap, batch[-1]:
        next(sources["A"].rglob(f"{copy['file'][:-4]}.txt")).unlink()
    result = lg.collect(key, sources, restore=tmp_path / "restored")
    assert list(result.tables["returns"].where(returned=False)["file"]) == [batch[-1]["file"]]
    assert len(result.run.study.coverage) == 9 + 20 - 1
    assert same_figures(lg.check(tmp_path / "restored/study.toml"), result)
    assert len(lg.collect(key, sources, no_file="unlabelled").run.study.coverage) == 9 + 20 - 2


def test_arrays_can_be_collected(key):
    rng = np.random.default_rng(0)
    masks = {r: {c["file"]: rng.random(SIZE) > 0.7 for c in batch} for r, batch in batches_in(key).items()}
    assert abs(lg.collect(key, masks).value("kappa_within", "A")) < 0.05


def test_mistakes_get_a_clear_error(key, tmp_path):
    sources = returned(key)
    with pytest.raises(lg.InputError, match=r"No labels fit this key.*Labels by A of images in B's batch"):
        lg.collect(key, {"A": sources["B"], "B": sources["A"]})
    with pytest.raises(lg.InputError, match="The key has no rater 'C', only A and B"):
        lg.collect(key, {"C": sources["A"]})
    with pytest.raises(lg.InputError, match="Nothing has come back yet"):
        lg.collect(key, {"A": tmp_path / "batches/A"})
    with pytest.raises(lg.InputError, match="lies within the labels"):
        lg.collect(key, sources, restore=sources["A"] / "restored")
    file = min(sources["A"].iterdir())
    file.with_name(f"{file.stem} (1).json").write_bytes(file.read_bytes())
    with pytest.raises(lg.InputError, match="has come back twice"):
        lg.collect(key, sources)


def test_restore_never_replaces_an_edited_file(key, tmp_path):
    sources = returned(key)
    for _ in range(2):
        lg.collect(key, sources, restore=tmp_path / "restored")
    (tmp_path / "restored/A/p0.json").write_text("edited")
    before = contents(tmp_path / "restored")
    with pytest.raises(lg.InputError, match="is in the way"):
        lg.collect(key, sources, restore=tmp_path / "restored")
    assert contents(tmp_path / "restored") == before


def test_times_under_the_blind_names_equal_those_under_the_original_ones(key, tmp_path):
    rows = [
        (r, copy, f"2025-03-03T09:{n:02}:00")
        for r, own in batches_in(key).items()
        for n, copy in enumerate(own)
    ]
    blind = "rater,image,time\n" + "".join(f"{r},{copy['file']},{time}\n" for r, copy, time in rows)
    plain = "rater,image,round,time\n" + "".join(
        f'{r},"{c["image"]}",{c["round"]},{time}\n' for r, c, time in rows
    )
    write(tmp_path, [("blind.csv", blind), ("plain.csv", plain)])
    sources = returned(key)
    one, other = (
        lg.collect(key, sources, timing=tmp_path / name).run.study for name in ("blind.csv", "plain.csv")
    )
    assert not np.isnan(one.coverage.time).any()
    assert np.array_equal(one.coverage.time, other.coverage.time)
    assert np.array_equal(*([each.image, each.labelling, each.time] for each in (one.stamps, other.stamps)))


def test_photos_that_differ_only_in_extension_and_files_in_a_legacy_encoding_are_restored(tmp_path):
    photos, key = (
        make_photos(tmp_path / "photos", ["é.jpg", "é.png", "b.jpg", "c.jpg"]),
        tmp_path / "key.json",
    )
    lg.plan(photos, raters="A", key=key, output=tmp_path / "batches", sample="é.jpg,é.png")
    for n, copy in enumerate(batches_in(key)["A"]):
        shape = {"label": "猫", "shape_type": "rectangle", "points": [[n, 0], [50, 50]]}
        remark = f"compare {copy['file'][:-4]} again"
        labels = {
            "shapes": [shape],
            "imagePath": f"..\\A\\{copy['file']}",
            "imageData": None,
            "remark": remark,
        }
        text = json.dumps({**labels, "imageWidth": 96, "imageHeight": 72}, ensure_ascii=False)
        write(tmp_path / "A", [(f"{copy['file'][:-4]}.json", text.encode("gbk"))])
    result = lg.collect(key, tmp_path / "A", encoding="gbk", restore=tmp_path / "restored")
    assert result.overview.images == 2
    assert same_figures(lg.check(tmp_path / "restored/study.toml"), result)
    restored = json.loads((tmp_path / "restored/A/é.png.json").read_bytes())
    assert (restored["imagePath"], restored["remark"]) == ("é.png", "compare é again")
    assert restored["shapes"][0]["label"] == "猫"
