"""Small files and studies for the tests of reading."""

import json

import numpy as np
from PIL import Image

from labelgauge.formats import read_study
from labelgauge.options.reading import ReadOptions
from labelgauge.study import UnsurveyedValueError
from labelgauge.workers import Workers


def read(sources, *, standard=None, roi=None, images=None, survey_all=False, **options):
    extras = {"standard": standard, "roi": roi, "images": images, "survey_all": survey_all}
    return read_study(sources, options=ReadOptions(**options), workers=Workers(jobs=1), **extras)


def read_masks(sources, **options):
    """A study whose masks all load."""
    study = read(sources, **options)
    try:
        for image in range(len(study.images)):
            study.drawings(image)
    except UnsurveyedValueError:
        return read(sources, survey_all=True, **options)
    return study


def areas(study, image=0):
    """For each labelling, the pixels of each class."""
    return [
        {study.classes[label]: bitmap.area for label, bitmap in drawing.classes.items()}
        | ({"void": drawing.void.area} if drawing.void else {})
        for _, drawing in sorted(study.drawings(image).items())
    ]


def save(path, content, **how):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, np.ndarray):
        content = Image.fromarray(content)
    if isinstance(content, Image.Image):
        content.save(path, **how)
    else:
        path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return path


def coco(*annotations, names=("a.png",), size=(40, 20), **image):
    return {
        "images": [
            {"id": n, "file_name": x, "width": size[0], "height": size[1], **image}
            for n, x in enumerate(names)
        ],
        "categories": [{"id": 0, "name": "cat"}, {"id": 1, "name": "dog"}, {"id": 3, "name": "eel"}],
        "annotations": [
            {"id": 1, "image_id": 0, "category_id": 0, "bbox": [1, 2, 3, 4]} | x for x in annotations
        ],
    }


def labelme(*shapes, **more):
    square = {"label": "cat", "points": [[2, 2], [12, 2], [12, 12], [2, 12]]}
    return {"shapes": [square | each for each in shapes], "imageWidth": 40, "imageHeight": 20, **more}


def blocks(*values, fill=0, dtype=np.uint8):
    """A 40 × 20 mask with a block of 5 × 6 pixels for each value."""
    mask = np.full((20, 40, *np.shape(values[0] if values else fill)), fill, dtype)
    for n, value in enumerate(values):
        mask[4:10, 2 + 6 * n : 7 + 6 * n] = value
    return mask


def with_palette(mask, colours):
    image = Image.fromarray(mask).convert("P")
    image.putpalette([channel for colour in colours for channel in colour])
    return image
