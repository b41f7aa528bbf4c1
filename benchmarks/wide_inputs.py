"""Simulated inputs for the cases that go wide."""

import base64
import io
import json
import shutil
from dataclasses import replace

import numpy as np
from PIL import Image

import labelgauge as lg
from benchmarks.inputs import made_once, simulated, sources, team
from labelgauge.arrays import objects
from labelgauge.geometry.parts import Pixels, bounds
from labelgauge.geometry.raster import paint_outline
from labelgauge.simulation import simulate
from tests.protocol.builders import Team, write
from tests.readers import exports


@made_once
def stacked(folder, boxes, layout):
    """One image whose boxes are all in one column, all near one spot, or all the very same."""
    rng = np.random.default_rng(7)
    for rater in "ABC":
        xywh = np.tile([100.0, 100, 40, 16], (boxes, 1)) + (layout != "same") * rng.normal(0, 2, (boxes, 4))
        xywh[:, 1] += (layout == "column") * 18 * np.arange(boxes)
        content = {
            "images": [{"id": 1, "file_name": "a.png"}],
            "categories": [{"id": n, "name": str(n)} for n in range(3)],
            "annotations": [
                {"image_id": 1, "bbox": box, "category_id": n % 3}
                for n, box in enumerate(xywh.round(2).tolist())
            ],
        }
        (folder / f"{rater}_1").mkdir(exist_ok=True)
        (folder / f"{rater}_1" / "labels.json").write_text(json.dumps(content))


@made_once
def generated_masks(folder, images, size, classes, noise):
    """Tiles of classes, shifted a little for each rater, with a share of all pixels set at random."""
    rng = np.random.default_rng(7)
    for image in range(images):
        tiles = Image.fromarray(rng.integers(0, classes + 1, (16, 32), np.uint8))
        truth = np.asarray(tiles.resize(size, Image.Resampling.NEAREST))
        for n, rater in enumerate("ABC"):
            mask = np.roll(truth, (n, 2 * n), (0, 1))
            speckles = rng.integers(0, mask.size, int(noise * mask.size))
            mask.flat[speckles] = rng.integers(0, classes + 1, len(speckles))
            (folder / f"{rater}_1").mkdir(exist_ok=True)
            Image.fromarray(mask).save(folder / f"{rater}_1" / f"{image}.png", compress_level=1)


@made_once
def embedded_photos(folder, images):
    photo = io.BytesIO()
    Image.effect_noise((640, 480), 60).save(photo, "JPEG", quality=95)
    shutil.copytree(simulated(folder.parent, "labelme", images=images), folder, dirs_exist_ok=True)
    for file in folder.glob("*/*.json"):
        file.write_text(
            json.dumps(
                {**json.loads(file.read_text()), "imageData": base64.b64encode(photo.getvalue()).decode()}
            )
        )


@made_once
def ratings(folder, items):
    rows = np.random.default_rng(7).integers(0, 5, (items, 6)).tolist()
    lines = ["item,A-1,A-2,B-1,B-2,C-1,C-2", *(",".join(map(str, [n, *row])) for n, row in enumerate(rows))]
    (folder / "ratings.csv").write_text("\n".join(lines))


@made_once
def photos(folder, images):
    for n in range(images):
        Image.effect_noise((160, 120), 10 + n % 90).save(folder / f"{n}.jpg")


@made_once
def exported(folder, tool, kind, images):
    """As a tool would save it. `tool` is a writer in tests/readers/exports.py."""
    study = simulate(images=images, raters=team(3), kind="boxes" if kind == "boxes" else "polygons", seed=7)
    if kind == "masks":
        outlines = [(Pixels(paint_outline(each, (480, 640), "coco")),) for each in study.shapes.outline]
        boxes = np.array(list(map(bounds, outlines)), float)
        study = replace(study, shapes=replace(study.shapes, outline=objects(outlines), box=boxes))
    for n, labelling in enumerate(study.labellings):
        write(folder / f"{labelling.rater}_1", getattr(exports, tool)(study, n).items())


@made_once
def numbered_objects(folder, images):
    """Masks in which each of 32 cells has a number of its own."""
    rng = np.random.default_rng(7)
    for image in range(images):
        for n, rater in enumerate("ABC"):
            cells = np.kron(rng.permutation(32).reshape(4, 8) + 1, np.pad(np.ones((80, 60), int), 10))
            (folder / f"{rater}_1").mkdir(exist_ok=True)
            Image.fromarray(np.roll(cells, 2 * n, 1).astype(np.uint8)).save(
                folder / f"{rater}_1" / f"{image}.png"
            )


@made_once
def report(folder, images):
    lg.check(sources(simulated(folder.parent, "coco", kind="boxes", images=images))).save(folder / "report")


@made_once
def blind_study(folder, images):
    """A key, and what two raters sent back."""
    key = folder / "key.json"
    lg.plan(photos(folder.parent, images), raters="A,B", key=key, output=folder / "batches", seed=7)
    raters = Team(key, "boxes")
    for rater in "AB":
        write(folder / rater, raters.blind(rater, "labelme"))
