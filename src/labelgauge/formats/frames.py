"""Shapes are put into their page's frame: in pixels, and with their corners in order."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from labelgauge.arrays import Array, Bools, Floats, Ints, objects
from labelgauge.errors import InputError
from labelgauge.formats.context import Context
from labelgauge.formats.contract import Table
from labelgauge.formats.extents import refuse_unpaintable
from labelgauge.formats.pages import Pages
from labelgauge.formats.shapes import Form
from labelgauge.geometry.parts import Ellipse, Part, Pixels, Rectangle, Runs, bounds
from labelgauge.geometry.raster import painted_parts

NOMINAL_SIZE = 1000
"""The width and height at which relative coordinates are compared where no size is known."""


class Frames(NamedTuple):
    """A row for each page."""

    size: Ints
    relative: Bools
    image: Array
    origin: Array
    """The file, or else the rater."""

    def rows(self) -> Iterator[tuple[Any, ...]]:
        return zip(*(column.tolist() for column in self), strict=True)

    @classmethod
    def of_rows(cls, rows: Iterable[tuple[Any, ...]]) -> "Frames":
        size, relative, image, origin = map(list, zip(*rows, strict=True))
        return cls(np.array(size), np.array(relative), objects(image), objects(origin))

    def place(self, table: Table, row: int) -> str:
        which = table.names[table.label[row]] + (f" (id {table.id[row]})" if table.id[row] >= 0 else "")
        return f"{which} on {self.image[table.page[row]]} in {self.origin[table.page[row]]}"


def frames_of(pages: Pages, sizes: Ints, drawn_on: Bools, context: Context) -> Frames:
    """`drawn_on` are the pages that have shapes."""
    relative = pages.column("relative", bool) & drawn_on
    unsized = relative & (sizes.min(axis=1) == 0)[pages.image]
    if unsized.any():
        if (stuck := unsized & np.isin(pages.image, pages.image[drawn_on & ~relative])).any():
            raise InputError(
                f"{pages.file[stuck.argmax()]} has coordinates from 0 to 1 and other labels have pixels, but "
                f"no file gives the size of image {pages.images[pages.image[stuck.argmax()]]!r}. "
                "Name the photos' folder with --images."
            )
        context.notes.append("Image sizes are unknown, which does not change overlaps; --images gives them.")
    raters = np.array([each.rater for each in pages.labellings], object)[pages.labelling]
    origin = np.where(pages.file.astype(bool), pages.file, raters)
    return Frames(sizes[pages.image], relative, pages.images[pages.image], origin)


def with_area(table: Table, frames: Frames, context: Context) -> Bools:
    """Which shapes have any area. Warns of the others, and of those that are drawn backwards."""
    for what, form in [
        ("Boxes with a negative size were read from their other corner", Form.BACKWARDS),
        ("Shapes without area were left out", Form.FLAT),
    ]:
        if rows := np.flatnonzero(form.of(table.form)).tolist():
            context.warn(what, *(frames.place(table, row) for row in rows))
    return ~Form.FLAT.of(table.form)


def framed(table: Table, rows: Ints, frames: Frames) -> tuple[Floats, Array, Ints]:
    """The box, outline and layer of some shapes."""
    box, outline, page = table.box.take(rows, axis=0), table.outline[rows], table.page[rows]
    backwards, outlined = (
        np.flatnonzero(form.of(table.form)[rows]) for form in (Form.BACKWARDS, Form.OUTLINED)
    )
    box[backwards] = np.sort(box[backwards].reshape(-1, 2, 2), axis=1).reshape(-1, 4)
    relative = np.flatnonzero(frames.relative[page])
    scales = np.where(frames.size.all(axis=1, keepdims=True), frames.size, float(NOMINAL_SIZE))
    box[relative] = _snap_boxes(box[relative] * np.tile(scales[page[relative]], 2))
    for n in outlined[frames.relative[page[outlined]]].tolist():
        outline[n] = tuple(_scaled(part, scales[page[n]]) for part in outline[n])
        box[n] = bounds(painted_parts(outline[n]))
    refuse_unpaintable(
        outline[outlined],
        box[outlined],
        frames.size[page[outlined]],
        lambda n: frames.place(table, rows[outlined[n]]),
    )
    return box, outline, table.layer[rows]


def _snap(pixels: Floats) -> Floats:
    """Undo the rounding of fractions: 11.9999 would be cut to another pixel than 12."""
    halves = np.rint(pixels * 2) / 2
    return np.where(np.abs(pixels - halves) < 0.005, halves, pixels)


def _snap_boxes(boxes: Floats) -> Floats:
    """A sliver stays as it is, rather than lose its area."""
    snapped = _snap(boxes)
    return np.where(np.tile(snapped[..., :2] == snapped[..., 2:], 2), boxes, snapped)


def _scaled(part: Part, scale: Floats) -> Part:
    match part:
        case Pixels() | Runs():
            return part
        case Rectangle():
            return replace(part, box=tuple(_snap_boxes(np.tile(scale, 2) * part.box).tolist()))
        case Ellipse():
            return replace(
                part, centre=tuple((scale * part.centre).tolist()), radii=tuple((scale * part.radii).tolist())
            )
        case _:
            return replace(part, points=_snap(part.points * scale))
