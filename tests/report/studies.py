"""Small simulated studies of every kind of label."""

import io
import json
import re
from dataclasses import replace
from functools import cache

import numpy as np
from PIL import Image

import labelgauge as lg
from labelgauge.api.show import render_report
from labelgauge.arrays import objects
from labelgauge.geometry.bitmap import Bitmap
from labelgauge.geometry.parts import Keypoints, Line, Pixels, TurnedBox, bounds, corners, turn
from labelgauge.simulation import Habits, simulate
from labelgauge.study import Tags

HOSTILE = ("<b>x</b>", "</script>", "[red]", "=1+1")
SIZE = (320, 240)
_FRUIT = {("ripe fruit", "unripe fruit"): 0.4}
_RATERS = {"A": Habits(), "B": Habits(missed=0.4), "C": Habits(size=1.2, confusions=_FRUIT)}


def simulated(kind="boxes", images=6, **options):
    return simulate(images=images, raters=_RATERS, kind=kind, size=SIZE, **options)


def without_photos(study):
    return replace(study, photos=np.full(len(study.images), None))


def outlined(part):
    """A study whose shapes are `part(box)`."""
    study = without_photos(simulated(images=3))
    outlines = [(part(box),) for box in study.shapes.box]
    box = np.array([bounds(each) for each in outlines], float)
    return replace(study, shapes=replace(study.shapes, box=box, outline=objects(outlines)))


def disc(centre, radius, shape=(48, 64)):
    grid = np.indices(shape) - np.reshape(centre, (-1, *[1] * len(shape)))
    return (grid**2).sum(axis=0) <= radius**2


def volumes():
    """B lacks a block that lies on slices 7 and 8, and is largest on 8."""
    ball = disc((4, 20, 20), 4, (12, 48, 64))
    more = ball.copy()
    more[7, 30:36, 40:46] = more[8, 30:42, 40:52] = True
    return {"A": {"scan": more}, "B": {"scan": ball}}


def tagged():
    study = simulated(images=4)
    rows = study.coverage
    answers = np.where((rows.labelling == 1) & (rows.image % 2 == 0), "blurred", "sharp").astype(object)
    tags = Tags(rows.image, rows.labelling, objects(["focus"] * len(rows)), answers)
    return replace(study, classes=(), shapes=study.shapes[:0], tags=tags)


def _instance(box):
    left, top, right, bottom = box.astype(int)
    size = bottom - top, right - left
    return Pixels(Bitmap.pack(disc(np.divide(size, 2), min(size) / 2, size), (max(top, 0), max(left, 0))))


KINDS = {
    "boxes": simulated,
    "polygons": lambda: simulated("polygons", images=4, rounds=2, standard=True),
    "turned boxes": lambda: outlined(lambda box: TurnedBox(turn(corners(box), 20, about=tuple(box[:2])))),
    "keypoints": lambda: outlined(lambda box: Keypoints(corners(box)[:3], ("head", "hand", "foot"))),
    "lines": lambda: outlined(lambda box: Line(corners(box)[:3])),
    "instance masks": lambda: outlined(_instance),
    "masks": lambda: {
        "A": {name: disc((20, 20), 9) | disc((30, 50), 6) for name in "xyz"},
        "B": {name: disc((20, 21 + n), 10) for n, name in enumerate("xyz")},
    },
    "volumes": volumes,
    "whole-image labels": tagged,
}


@cache
def result_of(kind):
    grouped = {"groups": {"fruit": ["ripe fruit", "unripe fruit"]}} if kind == "polygons" else {}
    return lg.check(KINDS[kind](), **grouped)


def hostile_study(names=HOSTILE):
    study = without_photos(simulated(images=len(names)))
    raters = sorted(names)[: len(study.labellings)]
    return replace(
        study,
        images=objects(list(names)),
        classes=tuple(sorted(names)),
        labellings=tuple(
            replace(each, rater=name) for each, name in zip(study.labellings, raters, strict=True)
        ),
    )


@cache
def page_of(result):
    return render_report(result).decode()


def plates_in(page):
    return json.loads(re.search(r'id="review-data">(.*?)</script>', page)[1])["plates"]


def encoded(image, kind="png", **options):
    image = image if isinstance(image, Image.Image) else Image.fromarray(image)
    image.save(data := io.BytesIO(), kind, **options)
    return data.getvalue()
