"""Any small, odd study goes through the whole pipeline, and gives a sound result or an InputError.

For a longer run: STUDIES=1000 pytest tests/test_any_study.py
"""

import csv
import json
import os
import random
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import labelgauge as lg
from labelgauge.result.figures import KEYS

STUDIES = int(os.environ.get("STUDIES", "42"))
KINDS = ("boxes", "polygons", "masks", "tags", "boxes and tags", "polygons and tags")
WIDTH, HEIGHT = 70, 50


class OddStudy:
    """What each labelling says of each image that it covers: some boxes with classes, and an answer."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.kind = KINDS[seed % len(KINDS)]
        self.classes = ["cat", "dog", "owl"][: rng.randint(1, 3)]
        self.images = [f"site{rng.randrange(3)}_{n}" for n in range(rng.choice((1, 2, 3, 5, 8, 12, 18)))]
        most, filled, covered = rng.choice((0, 1, 1, 4, 4, 4)), rng.choice((0.5, 1)), rng.choice((0.6, 1, 1))
        truth = {
            image: self._things(rng.randint(1, most) * (rng.random() < filled) if most else 0)
            for image in self.images
        }
        if most and rng.random() < 0.3:
            truth[self.images[0]].append((5, 5, 12, 9, "rare"))
        answers = {image: rng.choice(self.classes) for image in self.images}
        rounds = rng.randint(1, 3)
        names = [
            f"{rater}@{n + 1}" for rater in "ABCD"[: rng.randint(1, 4)] for n in range(rng.randint(1, rounds))
        ]
        self.labels = {}
        for name in names + ["standard"] * (rng.random() < 0.4):
            error = rng.choice((0, 0.1, 0.3, 1))
            self.labels[name] = {
                image: (self._copied(truth[image], error), self._named(answers[image], error))
                for image in [each for each in self.images if rng.random() < covered] or self.images[:1]
            }
        self.times = [
            (*name.split("@"), image, f"2025-03-03T{rng.choice((9, 9, 11)):02}:{rng.randrange(40):02}:00Z")
            for name in names
            for image in self.labels[name]
        ]
        self.options = self._options()

    def _things(self, count):
        pick = self.rng.randrange
        return [
            (pick(45), pick(30), pick(1, 20), pick(1, 15), self.rng.choice(self.classes))
            for _ in range(count)
        ]

    def _named(self, name, error):
        return self.rng.choice(self.classes) if self.rng.random() < error else name

    def _copied(self, things, error):
        rng = self.rng
        return [
            (x + rng.randint(0, int(4 * error)), y, w + (rng.random() < error), h, self._named(name, error))
            for x, y, w, h, name in things
            if rng.random() >= error / 2
        ] + self._things(len(things) and rng.random() < error / 2)

    def _options(self):
        options = {"by": "{group}_*", "resample_by": "{group}_*", "timing": "times.csv"}
        if self.kind != "tags":
            options |= {"distances": True, "ring": "per-image", "overlap": "iom", "groups": "groups.json"}
        options = {name: value for name, value in options.items() if self.rng.random() < 0.3}
        if "tags" in self.kind and self.rng.random() < 0.3:
            options["order"] = "cat,dog,owl"
        if "standard" in self.labels:
            options["standard"] = self._path("standard")
        if "polygons" in self.kind:
            options |= self.rng.choice(({}, {}, {"only": "pixels"}, {"only": "objects"}))
        return {**options, "raster": "coco"}  # by LabelMe's rule, the order of shapes does matter

    @property
    def may_be_refused(self):
        """Whether no image has two labellings, or an option asks for what the labels may lack."""
        covers = Counter(image for pages in self.labels.values() for image in pages)
        return max(covers.values()) < 2 or bool(self.options.keys() & {"groups", "distances", "only"})

    def _path(self, name):
        return name.replace("@", "_") + ".csv" * (self.kind == "tags")

    def write(self, order):
        """Write the files into the current folder, with everything in the given order. Give the sources."""
        for name, pages in self.labels.items():
            path = Path(self._path(name))
            if self.kind == "tags":
                write_csv(path, ("image", "label"), order([(image, own[1]) for image, own in pages.items()]))
                continue
            path.mkdir(exist_ok=True)
            for image, (things, answer) in pages.items():
                if self.kind == "masks":
                    self._mask(things).save(path / f"{image}.png")
                else:
                    (path / f"{image}.json").write_text(self._labelme(image, order(things), answer))
        write_csv("times.csv", ("rater", "round", "image", "time"), order(self.times))
        Path("groups.json").write_text(json.dumps({"pets": ["cat", "dog"]}))
        return order([f"{name}={self._path(name)}" for name in self.labels if name != "standard"])

    def _mask(self, things):
        mask = np.zeros((HEIGHT, WIDTH), np.uint8)
        for x, y, w, h, name in things:
            mask[y : y + h, x : x + w] = [*self.classes, "rare"].index(name) + 1
        return Image.fromarray(mask)

    def _labelme(self, image, things, answer):
        """Among polygons, some of the narrow things are lines or points."""
        boxes = "boxes" in self.kind
        shapes = []
        for x, y, w, h, name in things:
            tool = "rectangle" if boxes else {1: "point", 2: "line"}.get(h, "polygon")
            points = [[x, y], [x + w, y + h], [x, y + h]][: {"point": 1, "polygon": 3}.get(tool, 2)]
            shapes.append({"label": name, "shape_type": tool, "points": points})
        flags = {name: name == answer for name in self.classes if "tags" in self.kind}
        size = {"imageWidth": WIDTH, "imageHeight": HEIGHT}
        return json.dumps({"shapes": shapes, "flags": flags, "imagePath": f"{image}.jpg", **size})


def write_csv(path, header, rows):
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])


def saved(result, folder):
    result.save(folder)
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


def assert_sound(result):
    rows = list(result.summary)
    assert len({tuple(row[key] for key in KEYS) for row in rows}) == len(rows)
    for row in rows:
        assert row["value"] is not None or row["note"], row
        assert row["low"] is None or row["low"] <= row["value"] <= row["high"], row
    for finding in result.findings:
        assert 0 <= finding.weight <= 1, finding
        assert not {"nan", "None", "inf", "nan%"} & set(f"{finding.sentence} {finding.evidence}".split()), (
            finding
        )
    assert json.loads(result.to_json())["verdict"]["status"] == result.verdict.status


def assert_loads_the_same(result, folder):
    loaded = lg.load(folder)
    assert (loaded.verdict, loaded.findings, repr(loaded)) == (result.verdict, result.findings, repr(result))
    for name, table in result.tables.items():
        assert loaded.tables[name].to_lists() == table.to_lists(), name
    if len(result.summary):
        comparison = lg.compare(result, loaded)
        assert set(comparison.changes["reading"]) <= {"unclear", "not comparable"}
        assert repr(comparison) == repr(lg.compare(loaded, result))


@pytest.mark.parametrize("seed", range(STUDIES))
def test_any_study(seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = OddStudy(seed)
    merging = {
        "raster": "coco",
        "keep_ties": seed % 4 == 0,
        "to": study.rng.choice((None, None, "yolo", "masks")),
    }
    merging["method"] = study.rng.choice(("vote", "vote", "staple"))
    outputs = []
    for jobs, order in (1, list), (2, lambda items: study.rng.sample(items, len(items))):
        sources, written = study.write(order), {}
        with suppress(lg.InputError):
            merged = lg.merge(sources, jobs=jobs, **merging)
            written |= {"merged": (dict(merged.files()), repr(merged), merged.to_json())}
        try:
            result = lg.check(sources, jobs=jobs, **study.options)
        except lg.InputError as error:
            if not study.may_be_refused:
                raise
            outputs.append({**written, "refusal": str(error)})
            continue
        outputs.append(written | saved(result, "report"))
        if jobs == 1:
            assert_sound(result)
            assert_loads_the_same(result, "report")
            assert saved(result, "report") | written == outputs[0]
    differing = {name for name in outputs[0] | outputs[1] if outputs[0].get(name) != outputs[1].get(name)}
    assert not differing


@pytest.mark.parametrize("seed", range(STUDIES // 2))
def test_any_two_studies_compare(seed, tmp_path, monkeypatch):
    results = []
    for study in OddStudy(seed), OddStudy(seed + 600 + seed % 5 // 3):  # mostly of one kind
        (folder := tmp_path / str(len(results))).mkdir(exist_ok=True)
        monkeypatch.chdir(folder)
        options = {name: value for name, value in study.options.items() if name != "groups"}
        try:
            results.append(lg.check(study.write(list), jobs=1, **options))
        except lg.InputError:
            return
    with suppress(lg.InputError):
        comparison = lg.compare(*results)
        assert "nan" not in repr(comparison).split()
        for row in json.loads(comparison.to_json())["changes"]:
            assert row["note"] if row["low"] is None else row["low"] <= row["change"] <= row["high"], row
