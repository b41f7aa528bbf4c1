from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import labelgauge as lg
from labelgauge.arrays import objects
from labelgauge.formats.writers import write_labelling
from labelgauge.geometry.parts import Pixels, Polygon, bounds
from labelgauge.geometry.raster import paint_outline
from labelgauge.simulation import Habits, simulate
from tests.readers import exports
from tests.readers.builders import save

SIZE = (200, 120)
WRITERS = {"boxes": exports.BOXES, "polygons": exports.POLYGONS, "masks": exports.MASKS}


def simulated(kind):
    """On half pixels, which every format holds exactly."""
    raters = {name: Habits(missed=0.2, misnamed=0.2) for name in "ABCD"}
    drawn = "boxes" if kind == "boxes" else "polygons"
    study = simulate(
        images=6,
        raters=raters,
        rounds=2,
        kind=drawn,
        size=SIZE,
        classes=3,
        objects_per_image=(0, 4),
        seed=1,
    )
    if kind == "boxes":
        return replace(study, shapes=replace(study.shapes, box=np.rint(study.shapes.box * 2) / 2))
    outlines = [(Polygon(np.rint(outline[0].points * 2) / 2),) for outline in study.shapes.outline]
    if kind == "masks":
        outlines = [(Pixels(paint_outline(outline, SIZE[::-1], "coco")),) for outline in outlines]
    boxes = np.array(list(map(bounds, outlines)), float)
    return replace(study, shapes=replace(study.shapes, outline=objects(outlines), box=boxes))


def coco(study, labelling):
    return {name: content.decode() for name, content in write_labelling(study, labelling, "coco")}


def summary(study, writers, folder, photos, raster):
    sources = {}
    for n, labelling in enumerate(study.labellings):
        for name, text in writers[n % len(writers)](study, n).items():
            save(folder / str(n) / name, text)
        sources[f"{labelling.rater}@{labelling.round}"] = folder / str(n)
    return list(lg.check(sources, images=photos, raster=raster).summary)


@pytest.mark.parametrize(
    ("kind", "raster"), [("boxes", "coco"), ("polygons", "coco"), ("polygons", "labelme"), ("masks", "coco")]
)
def test_every_format_and_a_mixture_give_the_summary_of_coco(tmp_path, kind, raster):
    study, photos = simulated(kind), tmp_path / "photos"
    photos.mkdir()
    for name in study.images:
        Image.new("L", SIZE).save(photos / f"{name}.jpg")
    expected = summary(study, [coco], tmp_path / "coco", photos, raster)
    assert any(0 < (row["value"] or 0) < 1 for row in expected)
    for n, writers in enumerate([*([each] for each in WRITERS[kind]), WRITERS[kind]]):
        assert summary(study, writers, tmp_path / str(n), photos, raster) == expected, writers
