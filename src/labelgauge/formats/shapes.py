"""The shapes of all pages as one table, in pixels and with sound boxes."""

from itertools import chain
from operator import attrgetter

import numpy as np
from msgspec.structs import replace

from labelgauge.arrays import Bools, Floats, Ints, numbered, objects
from labelgauge.errors import InputError
from labelgauge.formats.context import Context
from labelgauge.formats.contract import Table
from labelgauge.formats.pages import Pages
from labelgauge.formats.sources import Source
from labelgauge.geometry.parts import Ellipse, Part, Pixels, Rectangle, Runs, bounds
from labelgauge.geometry.raster import painted_parts

NOMINAL_SIZE = 1000
"""The width and height at which relative coordinates are compared where no size is known."""


def gather_shapes(sources: list[Source], pages: Pages) -> Table:
    tables, start = [_table_of(pages)], 0
    for source in sources:
        for _, labels in source.read:
            if labels.table is not None:
                tables.append(replace(labels.table, page=labels.table.page + start))
            start += len(labels.pages)
    names, codes = numbered(name for table in tables for name in table.names)
    starts = np.cumsum([0, *(len(table.names) for table in tables)])
    label = np.concatenate([codes[first:][table.label] for first, table in zip(starts, tables, strict=False)])
    page, box, outline, layer, id = (
        np.concatenate([getattr(table, column) for table in tables])
        for column in ("page", "box", "outline", "layer", "id")
    )
    return Table(page, label, names, box, outline, layer, id)


def _table_of(pages: Pages) -> Table:
    by_page = list(map(attrgetter("shapes"), pages.pages))
    shapes = list(chain.from_iterable(by_page))
    names, label = numbered(map(attrgetter("label"), shapes))
    counts = np.fromiter(map(len, by_page), np.int64)
    places = chain.from_iterable(map(range, counts[counts > 0].tolist()))
    layers = [
        place if shape.layer is None else shape.layer for shape, place in zip(shapes, places, strict=True)
    ]
    return Table(
        np.repeat(np.arange(len(by_page)), counts),
        label,
        names,
        np.fromiter(chain.from_iterable(map(attrgetter("box"), shapes)), np.float64).reshape(-1, 4),
        objects(list(map(attrgetter("outline"), shapes))),
        whole_numbers(layers),
        whole_numbers(list(map(attrgetter("id"), shapes))),
    )


def whole_numbers(values: list[object]) -> Ints:
    """Numbers as a column, with -1 for what is none or does not fit."""
    try:
        return np.array(values, np.int64)
    except (ValueError, TypeError, OverflowError):
        return np.array([v if isinstance(v, int) and abs(v) < 2**63 else -1 for v in values], np.int64)


def scale_relative(table: Table, pages: Pages, sizes: Ints, context: Context) -> None:
    """Turn coordinates from 0 to 1 into pixels."""
    relative = pages.column("relative", bool)[table.page]
    if not relative.any():
        return
    image = pages.image[table.page]
    unsized = relative & (sizes.min(axis=1) == 0)[image]
    if (stuck := unsized & np.isin(image, image[~relative])).any():
        page = table.page[stuck.argmax()]
        raise InputError(
            f"{pages.file[page]} has coordinates from 0 to 1 and other labels have "
            "pixels, but no file gives the "
            f"size of image {pages.images[pages.image[page]]!r}. Name the photos' folder with --images."
        )
    if unsized.any():
        context.notes.append("Image sizes are unknown, which does not change overlaps; --images gives them.")
    rows = np.flatnonzero(relative)
    scales = np.where(unsized[rows, None], NOMINAL_SIZE, sizes[image[rows]]).astype(np.float64)
    table.box[rows] = _snap(table.box[rows] * np.tile(scales, 2))
    for n in np.flatnonzero(table.outline[rows].astype(bool)).tolist():
        outline = tuple(_scaled(part, scales[n]) for part in table.outline[rows[n]])
        table.outline[rows[n]], table.box[rows[n]] = outline, bounds(painted_parts(outline))


def _snap(pixels: Floats) -> Floats:
    """Undo the rounding of fractions: 11.9999 would be cut to another pixel than 12."""
    halves = np.rint(pixels * 2) / 2
    return np.where(np.abs(pixels - halves) < 0.005, halves, pixels)


def _scaled(part: Part, scale: Floats) -> Part:
    match part:
        case Pixels() | Runs():
            return part
        case Rectangle():
            return replace(part, box=tuple(_snap(np.tile(scale, 2) * part.box).tolist()))
        case Ellipse():
            return replace(
                part, centre=tuple((scale * part.centre).tolist()), radii=tuple((scale * part.radii).tolist())
            )
        case _:
            return replace(part, points=_snap(part.points * scale))


def mend_boxes(table: Table, pages: Pages, context: Context) -> Bools:
    """Put reversed corners in order. Returns which shapes have any area."""
    box = table.box
    width, height = box[:, 2] - box[:, 0], box[:, 3] - box[:, 1]
    sound: Bools = (width != 0) & (height != 0)
    backwards = np.flatnonzero(sound & ((width < 0) | (height < 0)))
    box[backwards] = np.sort(box[backwards].reshape(-1, 2, 2), axis=1).reshape(-1, 4)
    for what, rows in [
        ("Boxes with a negative size were read from their other corner", backwards),
        ("Shapes without area were left out", np.flatnonzero(~sound)),
    ]:
        if len(rows):
            context.warn(what, *(place_of(table, pages, row) for row in rows.tolist()))
    return sound


def place_of(table: Table, pages: Pages, row: int) -> str:
    page = table.page[row]
    which = table.names[table.label[row]] + (f" (id {table.id[row]})" if table.id[row] >= 0 else "")
    where = pages.file[page] or pages.labellings[pages.labelling[page]].rater
    return f"{which} on {pages.images[pages.image[page]]} in {where}"
