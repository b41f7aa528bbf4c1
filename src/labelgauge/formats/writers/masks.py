"""Masks: one file of class numbers per image, and class_names.txt, whose first line is the background, 0.

Flat images become palette PNG files, with 255 for void; with more than 254 classes they have 16 bits, and
void is 65535. Volumes become NIfTI where their spacing is known, and else multi-page TIFF. A pixel has one
class, so where classes overlap the smaller lies on top.
"""

import colorsys
import gzip
import io
from collections.abc import Iterator

import numpy as np

from labelgauge.arrays import Array
from labelgauge.errors import import_extra
from labelgauge.formats.contract import BACKGROUND_NAME
from labelgauge.formats.writers.export import Export, File, name_list
from labelgauge.geometry.bitmap import Bitmap
from labelgauge.study import Drawing, grid_error
from labelgauge.study.drawing import paint_shapes

_HUES = [colorsys.hsv_to_rgb(n * 0.618 % 1, 0.75, 1 - n // 5 % 3 * 0.2) for n in range(254)]
_PALETTE = bytes([0, 0, 0, *(round(255 * value) for colour in _HUES for value in colour), 224, 224, 192])


def write(export: Export) -> Iterator[File]:
    study = export.study
    export.note_lost_extras()
    yield "class_names.txt", name_list([BACKGROUND_NAME, *study.classes])
    for image, mask, rows in export.images():
        name = study.images[image]
        if mask is not None:
            drawing = mask.load()
        elif study.sizes[image].all():
            drawing = paint_shapes(study.shapes[rows], tuple(study.sizes[image, ::-1].tolist()), study.raster)
        else:
            raise grid_error(name, {})
        values = _values(drawing, np.uint8 if len(study.classes) < 255 else np.uint16)
        if sum(bitmap.area for bitmap in drawing.classes.values()) > _labelled(drawing):
            export.notes.add(
                "A pixel of a mask has one class: where classes overlap, the smaller lies on top."
            )
        if values.ndim == 2:
            yield f"{name}.png", _pages(values[None], "PNG")
        elif drawing.spacing is None:
            yield f"{name}.tif", _pages(values, "TIFF", compression="tiff_adobe_deflate")
        else:
            yield f"{name}.nii.gz", _nifti(values, drawing.spacing)


def _labelled(drawing: Drawing) -> int:
    return Bitmap.union(list(drawing.classes.values())).area if drawing.classes else 0


def _values(drawing: Drawing, dtype: type[np.uint8 | np.uint16]) -> Array:
    values = np.zeros(drawing.shape, dtype)
    layers = sorted(
        ((label + 1, each) for label, each in drawing.classes.items()), key=lambda x: (-x[1].area, x[0])
    )
    for value, bitmap in layers + ([(np.iinfo(dtype).max, drawing.void)] if drawing.void else []):
        patch, corner = bitmap.crop()
        window = tuple(slice(start, start + n) for start, n in zip(corner, patch.shape, strict=True))
        np.copyto(values[window], value, where=patch)
    return values


def _pages(values: Array, format: str, **options: str) -> bytes:
    from PIL import Image

    first, *others = pages = [Image.fromarray(page) for page in values]
    if values.dtype == np.uint8:
        for page in pages:
            page.putpalette(_PALETTE)
    first.save(file := io.BytesIO(), format, save_all=bool(others), append_images=others, **options)
    return file.getvalue()


def _nifti(values: Array, spacing: tuple[float, ...]) -> bytes:
    nibabel = import_extra("nibabel", extra="volumes", needed_for="Writing NIfTI")
    volume = nibabel.Nifti1Image(values.T, np.diag([*spacing[::-1], 1]))
    volume.header.set_xyzt_units("mm")
    return gzip.compress(volume.to_bytes(), compresslevel=3, mtime=0)
