"""The shapes of all pages as one table."""

from collections.abc import Sequence
from enum import IntFlag
from itertools import chain
from operator import attrgetter

import numpy as np
from msgspec.structs import replace

from labelgauge.arrays import Array, Bools, Ints, numbered, objects
from labelgauge.formats.contract import Labels, Page, Table
from labelgauge.geometry.parts import has_region


class Form(IntFlag):
    """All that must be known of a shape's geometry before it is compared."""

    FLAT = 1
    BACKWARDS = 2
    OUTLINED = 4
    REGION = 8

    def of(self, forms: Array | None) -> Bools:
        """Which of some shapes have this form."""
        assert forms is not None
        found: Bools = forms & self.value > 0
        return found


def gather_shapes(files: Sequence[Labels]) -> Table:
    """Pages are numbered through all the files."""
    tables, start = [_table_of([page for labels in files for page in labels.pages])], 0
    for labels in files:
        if labels.table is not None:
            tables.append(replace(labels.table, page=labels.table.page + start))
        start += len(labels.pages)
    return join_tables([table for table in tables if len(table.id)] or tables[:1])


def join_tables(tables: Sequence[Table]) -> Table:
    tables = [table if table.form is not None else replace(table, form=_forms(table)) for table in tables]
    if len(tables) == 1:
        return tables[0]
    names, codes = numbered(name for table in tables for name in table.names)
    starts = np.cumsum([0, *(len(table.names) for table in tables)])
    label = np.concatenate([codes[first:][table.label] for first, table in zip(starts, tables, strict=False)])
    page, box, outline, layer, id, form = (
        np.concatenate([getattr(table, column) for table in tables])
        for column in ("page", "box", "outline", "layer", "id", "form")
    )
    return Table(page, label, names, box, outline, layer, id, form)


def _forms(table: Table) -> Array:
    left, top, right, bottom = table.box.T
    flat, outlined = (left == right) | (top == bottom), np.flatnonzero(table.outline.astype(bool))
    forms = np.zeros(len(flat), np.uint8)
    forms[(right < left) | (bottom < top)] = Form.BACKWARDS
    forms[flat] = Form.FLAT
    regions = np.fromiter(map(has_region, table.outline[outlined]), np.uint8, len(outlined))
    forms[outlined] |= Form.OUTLINED.value | Form.REGION.value * regions
    return forms


def _table_of(pages: list[Page]) -> Table:
    by_page = list(map(attrgetter("shapes"), pages))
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
