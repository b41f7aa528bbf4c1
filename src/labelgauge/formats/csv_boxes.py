"""A table with one box in each row."""

import re

import numpy as np

from labelgauge.arrays import Bools, Floats, Ints, numbered
from labelgauge.errors import InputError, listed
from labelgauge.formats.contract import FOREGROUND_NAME, Labels, Page, Table
from labelgauge.formats.limits import MAX_COORDINATE
from labelgauge.formats.sheet import IMAGE, LABEL, RATER, ROUND, Sheet, header_key, page_of, plain_number
from labelgauge.options.reading import ReadOptions

_CORNERS = (
    "xmin ymin xmax ymax",
    "x1 y1 x2 y2",
    "x0 y0 x1 y1",
    "left top right bottom",
    "xtl ytl xbr ybr",
    "minx miny maxx maxy",
)
_STARTS = ("xmin ymin", "left top", "x1 y1", "x0 y0", "x y")
_CENTRES = ("cx cy", "xc yc", "xcenter ycenter", "xcentre ycentre", "centerx centery", "centrex centrey")
_LAYOUTS = {
    **dict.fromkeys(_CORNERS, "corners"),
    **{f"{start} {size}": "start" for size in ("w h", "width height") for start in _STARTS},
    **{f"{centre} {size}": "centre" for size in ("w h", "width height") for centre in _CENTRES},
}
_PREFIXES = ("bbox", "box", "bb", "")
_PACKED = {
    "bboxxyxy": "corners",
    "xyxy": "corners",
    "bboxxywh": "start",
    "xywh": "start",
    "bbox": "",
    "box": "",
}
_COORDINATES = {key for layout in _LAYOUTS for key in layout.split()[:2]} | {"xmax", "ymax"}


def has_boxes(sheet: Sheet) -> bool:
    """Whether any headers speak of boxes. X and Y alone may be raters, and so may X1 and Y1."""
    keys = set(map(header_key, sheet.headers))
    sure = (_COORDINATES - {"x", "y", "x0", "y0", "x1", "y1", "left", "top", "cx", "cy"}) | {
        "bbox",
        "xyxy",
        "xywh",
    }
    return bool(
        _columns(sheet)
        or keys & (sure | _PACKED.keys() - {"box"})
        or (keys >= {"x", "y"} and sheet.find(*LABEL) is not None)
    )


def read_boxes(sheet: Sheet, options: ReadOptions) -> Labels:
    labels = Labels()
    box, used = _boxes(sheet, labels)
    drawn = _drawn(sheet, box, used)
    if (column := sheet.find("rotation", "angle")) is not None and np.nan_to_num(sheet.numbers(column)).any():
        raise InputError(
            f"it has a column {sheet.headers[column]!r}, but a table holds only upright boxes. "
            "Export turned ones as YOLO or CVAT"
        )
    relative = bool(drawn.any() and np.abs(box[drawn]).max() <= 1.5 and (box[drawn] % 1).any())
    if relative and {"x", "y"} <= {header_key(sheet.headers[n]) for n in used}:
        raise InputError(
            "its x and y run from 0 to 1, and may be a corner or the centre. "
            "Call them left and top, or cx and cy"
        )
    image = sheet.need(*IMAGE)
    page = _make_pages(sheet, image, used, relative, labels)
    labels.no_file_is_empty = bool(drawn.all())  # it has no other way to say that a rater found nothing
    if (column := sheet.find("confidence", "score", "conf")) is not None:
        labels.notes.append(f"Shapes with a score under {options.min_score:g} are left out; see --min-score.")
        drawn &= ~(sheet.numbers(column) < options.min_score)
    column = sheet.find(*LABEL, *(["name"] if image != sheet.find("name") else []))
    names, label = numbered([""] * len(box) if column is None else sheet.columns[column])
    if column is None:
        labels.notes.append("A table of boxes has no column 'label' or 'class', so its boxes have one class.")
    names = [plain_number(name) or FOREGROUND_NAME for name in names]
    count = int(drawn.sum())
    labels.table = Table(
        page[drawn],
        label[drawn],
        names,
        box[drawn],
        np.full(count, None),
        np.arange(count),
        np.full(count, -1),
    )
    return labels


def _columns(sheet: Sheet) -> tuple[list[int], str] | None:
    keys = set(map(header_key, sheet.headers))
    for prefix in _PREFIXES:
        for layout, kind in _LAYOUTS.items():
            if keys.issuperset(wanted := [prefix + key for key in layout.split()]):
                return list(map(sheet.need, wanted)), kind
    return None


def _boxes(sheet: Sheet, labels: Labels) -> tuple[Floats, list[int]]:
    """Each row's left, top, right and bottom, and the columns that they came from."""
    if found := _columns(sheet):
        used, kind = found
        box = np.column_stack(list(map(sheet.numbers, used)))
    elif (column := sheet.find(*_PACKED)) is not None:
        used, box = [column] * 4, _unpacked(sheet, column)
        kind = _PACKED[header_key(sheet.headers[column])] or _packed_kind(box, sheet.headers[column])
    else:
        raise InputError(
            f"its headers ({listed(sheet.headers, most=8)}) do not make a box. It needs "
            "xmin, ymin, xmax, ymax; or left, top, width, height; or cx, cy, width, height"
        )
    if (huge := np.abs(box) > MAX_COORDINATE).any():
        row, nth = np.argwhere(huge)[0].tolist()
        raise InputError(f"{sheet.place(used[nth], row)} is not a number within ±{MAX_COORDINATE:,}")
    if header_key(sheet.headers[used[0]]) == "x":
        labels.notes.append("In a table of boxes, x and y were taken as the top left corner.")
    if kind == "centre":
        box[:, :2] -= box[:, 2:] / 2
    if kind != "corners":
        box[:, 2:] += box[:, :2]
    return box, used


def _unpacked(sheet: Sheet, column: int) -> Floats:
    box = np.full((len(sheet.rows), 4), np.nan)
    for row, cell in enumerate(sheet.columns[column]):
        if fields := re.findall(r"[^][(),;\s]+", cell):
            try:
                left, top, third, fourth = map(float, fields)
            except ValueError:
                raise InputError(f"{sheet.place(column, row)} is {cell[:40]!r}, not four numbers") from None
            box[row] = left, top, third, fourth
    return box


def _packed_kind(box: Floats, header: str) -> str:
    if (box[:, 2:] < box[:, :2]).any(axis=1).mean() > 0.1:  # as corners, many would be reversed
        return "start"
    raise InputError(
        f"the last two numbers in {header!r} may be a corner or a size. "
        "Call the column bbox_xyxy or bbox_xywh"
    )


def _drawn(sheet: Sheet, box: Floats, used: list[int]) -> Bools:
    """Which rows have a box. One without any says that the rater looked and found nothing."""
    drawn: Bools = ~np.isnan(box.sum(axis=1))
    for row in np.flatnonzero(~drawn).tolist():
        filled = [sheet.columns[column][row].lower() not in ("", "nan", "[]") for column in used]
        if any(filled):
            column = used[filled.index(False) if False in filled else 0]
            raise InputError(f"{sheet.place(column, row)} has no number, but the rest of the box has")
    return drawn


def _make_pages(sheet: Sheet, image: int, used: list[int], relative: bool, labels: Labels) -> Ints:
    """Add a page for each image, rater and round. Returns each row's page."""
    who = [
        [""] * len(sheet.rows) if (n := sheet.find(*keys)) is None else sheet.filled(n)
        for keys in (RATER, ROUND)
    ]
    keys, page = numbered(zip(sheet.filled(image), *who, strict=True))
    sizes = np.zeros((len(keys), 2), np.int64)
    for axis, name in enumerate(("width", "height")):
        if (column := sheet.find(f"image{name}", f"img{name}", name)) is not None and column not in used:
            stated = sheet.numbers(column)
            known = (stated > 0) & (stated <= MAX_COORDINATE)
            sizes[page[known], axis] = stated[known]
            if (sizes[page[known], axis] != stated[known].astype(np.int64)).any():
                sizes[:] = 0  # it varies within an image, so it is the boxes' own size
                break
    for key, size in zip(keys, sizes.tolist(), strict=True):
        made: Page = page_of(*key)
        (made.width, made.height), made.relative = size, relative
        labels.pages.append(made)
    return page
