"""One labelling of one image, as pixels."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Protocol

from labelgauge.geometry.bitmap import Bitmap
from labelgauge.geometry.parts import Part, Rectangle
from labelgauge.geometry.raster import RasterRule, paint_each, painted_parts
from labelgauge.study.columns import BACKGROUND, VOID, Shapes


@dataclass(frozen=True, eq=False)
class Drawing:
    shape: tuple[int, ...]
    classes: dict[int, Bitmap]
    """The pixels of each class that has any, by its index in the study. Classes may overlap."""
    void: Bitmap | None = None
    spacing: tuple[float, ...] | None = None
    """Millimetres per voxel along each axis, where the file says."""


class Mask(Protocol):
    """Pixels that stay in their file or array until they are needed. It pickles."""

    def load(self) -> Drawing: ...


class UnsurveyedValueError(Exception):
    """A mask holds a value that the sample which settled the meaning of values did not.

    The study must be read again, with every mask surveyed.
    """


def paint_shapes(shapes: Shapes, shape: tuple[int, ...], rule: RasterRule) -> Drawing:
    """Paint the shapes of one labelling of one image.

    By LabelMe's rule a shape hides those under it. By COCO's, classes overlap.
    """
    strokes: list[tuple[int, int, Part]] = [
        (layer if part.layer is None else part.layer, label, part)
        for layer, label, box, outline in zip(
            shapes.layer.tolist(), shapes.label.tolist(), shapes.box.tolist(), shapes.outline, strict=True
        )
        for part in painted_parts(outline or (Rectangle(tuple(box)),))
    ]
    strokes.sort(key=lambda stroke: stroke[:2], reverse=True)
    cover = Bitmap.blank(shape) if rule == "labelme" or (shapes.label < 0).any() else None
    visible: defaultdict[int, list[Bitmap]] = defaultdict(list)
    bitmaps = paint_each([part for *_, part in strokes], shape, rule)
    for (_, label, _), bitmap in zip(strokes, bitmaps, strict=True):
        if not bitmap.words.size:
            continue
        if cover is not None:
            covered = cover.words[bitmap.window]
            bitmap = Bitmap(bitmap.words & ~covered, bitmap.origin)
            if rule == "labelme" or label < 0:
                covered |= bitmap.words
        visible[label].append(bitmap)
    visible.pop(BACKGROUND, None)
    classes = {label: tight for label, parts in visible.items() if (tight := Bitmap.union(parts).trim())}
    void = classes.pop(VOID, None)
    return Drawing(shape, classes, void)
