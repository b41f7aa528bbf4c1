"""Photos, and simulated raters who label their batches."""

import json
from dataclasses import replace

import numpy as np
from PIL import Image

from labelgauge.arrays import objects
from labelgauge.formats.writers import write_labelling
from labelgauge.simulation import Habits, simulate

SIZE = (96, 72)


def make_photos(folder, names, seed=0):
    rng = np.random.default_rng(seed)
    for name in [f"photo_{n:02}.jpg" for n in range(names)] if isinstance(names, int) else names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(rng.integers(256, size=(9, 12, 3), dtype=np.uint8)).resize(SIZE).save(folder / name)
    return folder


def batches_in(key):
    return json.loads(key.read_bytes())["batches"]


def write(folder, files):
    for name, data in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return folder


def contents(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in sorted(folder.rglob("*")) if p.is_file()
    }


def figures(result):
    rows = result.summary if hasattr(result, "summary") else result["summary"]
    return {
        (row["metric"], tuple(row["raters"]), row["round"], row["class"], row["region"], column): row[column]
        for row in rows
        for column in ("value", "low", "high", "n")
    }


class Team:
    """Labels every original in two rounds, and writes the part that the key asks of each rater."""

    def __init__(self, key, kind="polygons"):
        self.batches = batches_in(key)
        self.originals = sorted({copy["image"] for batch in self.batches.values() for copy in batch})
        habits = {rater: Habits(missed=0.1) for rater in self.batches}
        self.study = simulate(
            images=len(self.originals), raters=habits, rounds=2, standard=True, kind=kind, size=SIZE,
            classes=["cat", "dog"], objects_per_image=(2, 3),
        )  # fmt: skip

    def blind(self, rater, format):
        return self._files(
            format, [(c["file"], c["image"], self._number(rater, c["round"])) for c in self.batches[rater]]
        )

    def unmixed(self, rater, round, format):
        own = [copy["image"] for copy in self.batches[rater] if copy["round"] == round]
        return self._files(format, [(image, image, self._number(rater, round)) for image in own])

    def standard(self, images, format):
        return self._files(format, [(image, image, len(self.study.labellings) - 1) for image in images])

    def _number(self, rater, round):
        return 2 * sorted(self.batches).index(rater) + round - 1

    def _files(self, format, pages):
        names, images, labellings = zip(*pages, strict=True)
        study = self.study.select(np.array([self.originals.index(image) for image in images]))
        columns = {}
        for name in "coverage", "shapes":
            rows = getattr(study, name)
            rows = rows[rows.labelling == np.array(labellings)[rows.image]]
            columns[name] = replace(rows, labelling=rows.labelling * 0)
        stems = [name.rpartition(".")[0] for name in names]
        study = replace(study, images=objects(stems), paths=objects(list(names)), **columns)
        return list(write_labelling(study, 0, format))
