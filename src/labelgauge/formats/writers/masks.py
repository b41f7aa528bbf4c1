"""Masks: one file of class numbers per image, and class_names.txt, whose first line is the background, 0.

Flat images become palette PNG files, with 255 for void; with more than 254 classes they have 16 bits, and
void is 65535. Volumes become NIfTI where their spacing is known, and else multi-page TIFF. A pixel has one
class, so where classes overlap the smaller lies on top. Objects that came from masks which number them
are numbered again, without a list.
"""

import colorsys
import gzip
import io
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from labelgauge.arrays import Array
from labelgauge.errors import import_extra
from labelgauge.formats.contract import BACKGROUND_NAME, VOID_NAME
from labelgauge.formats.files import File as Source
from labelgauge.formats.masks.nifti import read_grid
from labelgauge.formats.writers.export import MOST_NUMBERS, Export, File, in_order, name_list
from labelgauge.geometry.bitmap import Bitmap
from labelgauge.geometry.raster import paint_outline
from labelgauge.study import VOID, Drawing, Shapes, grid_error
from labelgauge.study.drawing import paint_shapes

_HUES = [colorsys.hsv_to_rgb(n * 0.618 % 1, 0.75, 1 - n // 5 % 3 * 0.2) for n in range(254)]
_PALETTE = bytes([0, 0, 0, *(round(255 * value) for colour in _HUES for value in colour), 224, 224, 192])


def write(export: Export) -> Iterator[File]:
    study = export.study
    export.note_lost_extras()
    numbers, names = export.class_numbers("masks", 1)
    instances = study.formats == ("masks",) and len(study.shapes) > 0
    palette = bytearray(_PALETTE)
    for label, colour in export.colours.items():
        if numbers[label] < 255 and not instances:
            palette[3 * numbers[label] : 3 * numbers[label] + 3] = colour.to_bytes(3)
    if not instances:
        yield from _legends({0: BACKGROUND_NAME, **names})
    for image, mask, rows in export.images():
        name, shapes = study.images[image], study.shapes[rows]
        if mask is None and not study.sizes[image].all():
            raise grid_error(name, {})
        drawing = mask.load() if mask else Drawing(tuple(study.sizes[image, ::-1].tolist()), {})
        if instances:
            drawing = _by_object(shapes, drawing)
            numbers = list(range(1, len(drawing.classes) + 1))
        elif mask is None:
            drawing = paint_shapes(shapes, drawing.shape, study.raster)
        values = _values(drawing, numbers, max(numbers if instances else names, default=0))
        if sum(bitmap.area for bitmap in drawing.classes.values()) > _labelled(drawing):
            export.notes.add(
                "A pixel of a mask has one value: where labels overlap, the smaller lies on top."
            )
        if drawing.spacing is not None:
            yield f"{name}.nii.gz", _nifti(values, drawing.spacing, getattr(mask, "origin", None))
        elif values.ndim == 2:
            yield f"{name}.png", _pages(values[None], "PNG", palette)
        else:
            yield f"{name}.tif", _pages(values, "TIFF", palette, compression="tiff_adobe_deflate")


def _legends(names: dict[int, str]) -> Iterator[File]:
    yield "class_names.txt", name_list(in_order(names))
    if max(names) >= 255:  # with 16 bits, no custom says what void is
        yield (
            "label_map.txt",
            name_list([f"{n}: {name}" for n, name in (names | {MOST_NUMBERS: VOID_NAME}).items()]),
        )


def _by_object(shapes: Shapes, grid: Drawing) -> Drawing:
    """A drawing in which each object is a class of its own."""
    objects, voids = (
        [paint_outline(outline, grid.shape, "coco") for outline in shapes.outline[rows]]
        for rows in (shapes.label >= 0, shapes.label == VOID)
    )
    return replace(grid, classes=dict(enumerate(objects)), void=Bitmap.union(voids) if voids else None)


def _labelled(drawing: Drawing) -> int:
    return Bitmap.union(list(drawing.classes.values())).area if drawing.classes else 0


def _values(drawing: Drawing, numbers: list[int], highest: int) -> Array:
    values = np.zeros(drawing.shape, np.min_scalar_type(highest + 1))
    layers = sorted(
        ((numbers[label], each) for label, each in drawing.classes.items()), key=lambda x: (-x[1].area, x[0])
    )
    for value, bitmap in layers + ([(np.iinfo(values.dtype).max, drawing.void)] if drawing.void else []):
        patch, corner = bitmap.crop()
        window = tuple(slice(start, start + n) for start, n in zip(corner, patch.shape, strict=True))
        np.copyto(values[window], value, where=patch)
    return values


def _pages(values: Array, format: str, palette: bytearray, **options: str) -> bytes:
    from PIL import Image

    first, *others = pages = [Image.fromarray(page) for page in values]
    if values.dtype == np.uint8:
        for page in pages:
            page.putpalette(bytes(palette))
    first.save(file := io.BytesIO(), format, save_all=bool(others), append_images=others, **options)
    return file.getvalue()


def _nifti(values: Array, spacing: tuple[float, ...], origin: object) -> bytes:
    """Where the voxels came from a file, they lie where its own do, and so over the scan."""
    nibabel = import_extra("nibabel", extra="volumes", needed_for="Writing NIfTI")
    affine = read_grid(origin).affine if isinstance(origin, Source) else np.diag([*spacing[::-1], 1, 1][:4])
    volume = nibabel.Nifti1Image(values.T, affine)
    volume.header.set_xyzt_units("mm")
    return gzip.compress(volume.to_bytes(), compresslevel=3, mtime=0)
