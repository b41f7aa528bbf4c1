"""Small files to read, and plain views of what was read."""

import json

import numpy as np

from labelgauge.formats import read_study
from labelgauge.geometry.raster import paint_outline
from labelgauge.options.reading import ReadOptions
from labelgauge.workers import Workers


def read(*sources, images=None, **options):
    return read_study(list(sources), images=images, options=ReadOptions(**options), workers=Workers(1))


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
    return path


def boxes(study):
    """{(image, labelling): [(class, x, y, w, h)]}, with an empty list where a rater found nothing."""
    shapes, coverage = study.shapes, study.coverage
    found = {_key(study, *row): [] for row in zip(coverage.image, coverage.labelling, strict=True)}
    for n, (left, top, right, bottom) in enumerate(shapes.box.tolist()):
        box = (round(value, 6) for value in (left, top, right - left, bottom - top))
        found[_key(study, shapes.image[n], shapes.labelling[n])].append(
            (study.classes[shapes.label[n]], *box)
        )
    return found


def only(study):
    """The boxes of a study of one labelling of one image."""
    (found,) = boxes(study).values()
    return found


def answers(study):
    """{(image, labelling): answer}, with the question in the key too where there is one."""
    tags = study.tags
    return {
        (*_key(study, image, labelling), *[question] * bool(question)): answer
        for image, labelling, question, answer in zip(
            tags.image, tags.labelling, tags.question, tags.answer, strict=True
        )
    }


def _key(study, image, labelling):
    return study.images[image], study.name_of(labelling)


def kinds(study):
    return [
        "+".join(type(part).__name__ for part in each) if each else "box" for each in study.shapes.outline
    ]


def mask_of(study, row=0):
    shape = tuple(study.sizes[study.shapes.image[row], ::-1].tolist())
    return paint_outline(study.shapes.outline[row], shape, study.raster).to_array(shape)


def pixels(study, row=0):
    return {(x, y) for y, x in np.argwhere(mask_of(study, row)).tolist()}


def said(study):
    return "\n".join([*study.notes, *study.warnings])


def region(value, size=(100, 100), **fields):
    """A Label Studio result."""
    sized = {"original_width": size[0], "original_height": size[1]} if size else {}
    return {"from_name": "tool", "to_name": "image", "value": value, **sized, **fields}


def rectangle(x=10, y=10, width=20, height=20, label="cat", **more):
    return {"x": x, "y": y, "width": width, "height": height, "rectanglelabels": [label], **more}


def annotation(user, *results, **fields):
    return {"completed_by": user, "result": list(results), **fields}


def task(*annotations, image="a.png", **fields):
    return {"data": {"image": image}, "annotations": list(annotations), **fields}


def packed(values, rng=None):
    """Values as a Label Studio brush. With `rng`, stretches of them are literal packets."""
    values = np.asarray(values, np.uint8).ravel()
    bits, at = [f"{len(values):032b}", "00111", "0010", "0011", "0111", "1111"], 0
    ends = np.append(np.flatnonzero(values[1:] != values[:-1]) + 1, len(values))
    while at < len(values):
        literal = rng is not None and rng.random() < 0.3
        count = (
            min(int(rng.integers(1, 300)), len(values) - at)
            if literal
            else min(ends[ends.searchsorted(at, "right")] - at, 65536)
        )
        selector, size = next((n, size) for n, size in enumerate((3, 4, 8, 16)) if count <= 2**size)
        bits += [f"{not literal:d}{selector:02b}{count - 1:0{size}b}"]
        bits += [f"{value:08b}" for value in values[at : at + (count if literal else 1)].tolist()]
        at += count
    text = "".join(bits)
    text += "0" * (-len(text) % 8)
    return list(int(text, 2).to_bytes(len(text) // 8))


def cvat(shapes, size=(6, 4), meta=""):
    image = f'<image id="0" name="a.png" width="{size[0]}" height="{size[1]}">{shapes}</image>'
    return f"<annotations>\n<meta>{meta}</meta>\n{image}\n</annotations>\n"


def voc(*objects, extra=""):
    corners = "<xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax>"
    box = "<object><name>{}</name><bndbox>" + corners + "</bndbox></object>\n"
    return f"<annotation>\n{extra}{''.join(box.format(*each) for each in objects)}</annotation>\n"
