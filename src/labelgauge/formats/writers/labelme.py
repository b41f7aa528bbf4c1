"""LabelMe: one JSON file per image.

The parts of one object share a group_id. Masks become mask shapes, and an ellipse that is no circle becomes
a polygon. A named keypoint becomes a point with that name as its label, in its object's group. Extras are
further keys of each shape.
"""

import base64
import io
from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np

from labelgauge.formats.contract import BACKGROUND_NAME, VOID_NAME
from labelgauge.formats.writers.export import Export, File, Shape
from labelgauge.geometry.bitmap import Bitmap
from labelgauge.geometry.parts import Ellipse, Keypoints, Line, Part, Pixels, Rectangle, Runs, TurnedBox
from labelgauge.geometry.rle import paint_runs
from labelgauge.study import BACKGROUND, VOID

_VERSION = "6.2.0"  # the first that has every shape type written here
_Fields = dict[str, Any]


def write(export: Export) -> Iterator[File]:
    labels = dict(enumerate(export.study.classes)) | {BACKGROUND: BACKGROUND_NAME, VOID: VOID_NAME}
    for page in export.pages():
        strokes = []
        for group, shape in enumerate(page.shapes, 1):
            pieces = _pieces(shape)
            common: _Fields = {
                "label": labels[shape.label],
                "group_id": group if len(pieces) > 1 else None,
                "flags": {},
            }
            if shape.extras:
                common.update(zip(export.extras, shape.extras, strict=True))
            strokes += [(layer, common | piece) for layer, piece in pieces]
        document: _Fields = {
            "version": _VERSION,
            "flags": {},
            "shapes": [fields for _, fields in sorted(strokes, key=lambda stroke: stroke[0])],
            "imagePath": page.path.rpartition("/")[2] if "/" in page.name else page.path,
            "imageData": None,
            "imageHeight": page.size[1] or None,
            "imageWidth": page.size[0] or None,
        }
        yield f"{page.name}.json", msgspec.json.encode(document)


def _pieces(shape: Shape) -> list[tuple[int, _Fields]]:
    """The layer and the fields of each LabelMe shape that makes up an object."""
    parts = shape.outline or (Rectangle(shape.box),)
    if all(isinstance(part, Keypoints) and any(part.names) for part in parts):
        parts = (Rectangle(shape.box), *parts)  # or nothing would carry the object's class
    return [
        (shape.layer if part.layer is None else part.layer, each) for part in parts for each in _fields(part)
    ]


def _fields(part: Part) -> list[_Fields]:
    match part:
        case Rectangle():
            kind, points = "rectangle", [part.box[:2], part.box[2:]]
        case Pixels():
            return _mask(part.bitmap)
        case Runs():
            return _mask(paint_runs(part))
        case Keypoints():
            return [
                {"shape_type": "point", "points": [point]} | ({"label": name} if name else {})
                for name, point in zip(part.names, part.points.tolist(), strict=True)
            ]
        case Ellipse(centre=(x, y), radii=(across, down)) if across == down:
            kind, points = "circle", [(x, y), (x + across, y)]
        case Line():
            kind, points = "line" if len(part.points) == 2 else "linestrip", part.points.tolist()
        case _:
            kind, points = (
                "oriented_rectangle" if isinstance(part, TurnedBox) else "polygon",
                part.points.tolist(),
            )
    return [{"shape_type": kind, "points": points}]


def _mask(bitmap: Bitmap) -> list[_Fields]:
    from PIL import Image

    patch, (top, left) = bitmap.crop()
    if not patch.size:
        patch = np.zeros((1, 1), bool)
    Image.fromarray(patch.astype(np.uint8)).save(file := io.BytesIO(), "PNG")
    points = [(left, top), (left + patch.shape[1] - 1, top + patch.shape[0] - 1)]
    return [{"shape_type": "mask", "points": points, "mask": base64.b64encode(file.getvalue()).decode()}]
