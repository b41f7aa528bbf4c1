"""COCO: one file, annotations.json.

Polygons keep their vertices, and turned boxes and ellipses become polygons. An object with a mask or a line
becomes RLE, and so does each class of a mask image. Extras are further keys of each annotation.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np

from labelgauge.arrays import Floats
from labelgauge.formats.writers.export import Export, File, Page, Shape
from labelgauge.geometry.parts import Ellipse, Outline, Polygon, Rectangle, TurnedBox, corners
from labelgauge.geometry.raster import RasterRule, paint_spans

_encode = msgspec.json.Encoder().encode


def write(export: Export) -> Iterator[File]:
    skeletons = export.skeletons()
    ids, names = export.class_numbers("coco", 1)
    images, encoded, count = [], [], 0
    for number, page in enumerate(export.pages(), 1):
        images.append({"id": number, "file_name": page.path, "width": page.size[0], "height": page.size[1]})
        annotations = []
        for shape in export.without_rubbers(page):
            count += 1
            left, top, right, bottom = shape.box
            annotation = {
                "id": count,
                "image_id": number,
                "category_id": ids[shape.label],
                "bbox": (left, top, right - left, bottom - top),
                "area": (right - left) * (bottom - top),
                "iscrowd": 0,
            }
            if shape.outline:
                annotation |= _segmentation(shape.body, page, export.study.raster)
            if shape.label in skeletons:
                annotation |= _keypoints(shape, skeletons[shape.label])
            if shape.extras:
                annotation.update(zip(export.extras, shape.extras, strict=True))
            annotations.append(annotation)
        if annotations:  # encoded image by image: a million dicts would not fit in memory
            encoded.append(_encode(annotations)[1:-1])
    posed = {ids[label]: {"keypoints": points, "skeleton": []} for label, points in skeletons.items()}
    categories = [{"id": id, "name": name} | posed.get(id, {}) for id, name in names.items()]
    document = {
        "info": {"description": "Written by labelgauge"},
        "licenses": [],
        "images": images,
        "categories": categories,
        "annotations": msgspec.Raw(b"[%b]" % b",".join(encoded)),
    }
    yield "annotations.json", _ascii(_encode(document))


def _segmentation(body: Outline, page: Page, rule: RasterRule) -> dict[str, Any]:
    if len(body) == 1 and isinstance(body[0], Rectangle):
        return {}
    rings = [
        corners(part.box) if isinstance(part, Rectangle) else part.points
        for part in body
        if isinstance(part, Rectangle | TurnedBox | Polygon | Ellipse)
    ]
    if len(rings) == len(body):
        # pycocotools takes a list of two points for a box, so a shorter ring repeats itself.
        polygons = [ring.ravel().tolist() * (1 if len(ring) > 2 else 3) for ring in rings]
        return {"segmentation": polygons, "area": round(sum(map(_area, rings)), 2)}
    from pycocotools import mask

    height, width = page.grid
    spans = paint_spans([body], np.array([page.size]), rule)
    lengths = np.diff(np.column_stack([spans.start, spans.stop]).ravel(), prepend=0, append=height * width)
    runs = {"size": [height, width], "counts": np.trim_zeros(lengths, "b").tolist()}
    runs["counts"] = mask.frPyObjects(runs, height, width)["counts"].decode()
    return {"segmentation": runs, "area": int(spans.areas(1)[0])}


def _area(ring: Floats) -> float:
    x, y = (ring - ring[0]).T
    return abs(float(x[:-1] @ y[1:] - y[:-1] @ x[1:])) / 2


def _keypoints(shape: Shape, names: list[str]) -> dict[str, Any]:
    placed = shape.keypoints
    triples = [(*placed[name], 2) if name in placed else (0, 0, 0) for name in names]
    return {"keypoints": [value for triple in triples for value in triple], "num_keypoints": len(placed)}


def _ascii(text: bytes) -> bytes:
    """pycocotools opens a file in the system's encoding, so only escapes mean the same everywhere."""
    if text.isascii():
        return text
    return re.sub(r"[^\x00-\x7f]+", lambda match: json.dumps(match[0])[1:-1], text.decode()).encode()
