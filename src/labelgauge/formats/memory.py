"""Labels that are given as arrays: masks, or boxes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from labelgauge.arrays import Array, Floats, numbered
from labelgauge.errors import InputError
from labelgauge.formats.context import Context
from labelgauge.formats.contract import FOREGROUND_NAME, Labels, Page, Table
from labelgauge.formats.limits import MAX_COORDINATE
from labelgauge.formats.registry import MASKS
from labelgauge.formats.sources import Source

MOST_VALUES_IN_A_TINY_MASK = 4


@dataclass(frozen=True, eq=False)
class Boxes:
    """The boxes that one rater drew on one image.

    >>> boxes = Boxes([[10, 20, 30, 40], [50, 60, 5, 5]], ["cat", "dog"])
    """

    xywh: ArrayLike
    """A row for each box: left, top, width and height in pixels."""
    classes: Sequence[str | int] | Array | None = None
    """Each box's class. Leave it out where there is only one."""


@dataclass(frozen=True, eq=False)
class Held:
    """A mask in memory."""

    array: Array
    name: str

    def __str__(self) -> str:
        return self.name


def read_arrays(sources: list[Source], context: Context) -> None:
    """Fill in the format and labels of sources that are in memory."""
    given = [
        {str(image): _plain(v, _place(image, s)) for image, v in (s.arrays or {}).items()} for s in sources
    ]
    kinds = [_evident_kind(items, source) for source, items in zip(sources, given, strict=True)]
    if None in kinds:
        narrow = [
            item for items, kind in zip(given, kinds, strict=True) if not kind for item in items.values()
        ]
        kind = MASKS if context.options.format == MASKS else _likely_kind(narrow, set(kinds))
        if kind == MASKS:
            context.notes.append("Arrays 4 or 5 wide were read as masks; lg.Boxes marks boxes.")
        kinds = [each or kind for each in kinds]
    for source, items, each in zip(sources, given, kinds, strict=True):
        source.format = str(each)
        if each == MASKS:
            pages = [
                Page(image, pixels=Held(np.asarray(x), _place(image, source))) for image, x in items.items()
            ]
            source.read = [(None, Labels([page])) for page in pages]
        else:
            source.read = [(None, _read_boxes(items, source))]


def _place(image: object, source: Source) -> str:
    return f"image {str(image)!r} of {source.name}"


def _plain(value: Any, place: str) -> Array | Boxes:
    if isinstance(value, Boxes | np.ndarray):
        return value
    try:
        array = np.asarray(value)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"The labels for {place} do not make an array ({error}).") from None
    if not array.ndim:
        raise InputError(
            f"The labels for {place} are {value!r}. Give a mask or boxes, or a path for the rater."
        )
    return array


def _evident_kind(items: dict[str, Array | Boxes], source: Source) -> str | None:
    """ "masks" or "boxes" where an array's shape or type says so."""
    kinds = {}
    for image, item in items.items():
        if isinstance(item, Boxes) or not item.size or item.dtype.kind in "OUS":
            kinds["boxes"] = image
        elif item.ndim == 1:
            raise InputError(
                f"The array for {_place(image, source)} has one dimension. A mask has two or three, "
                "and boxes are rows: [[x, y, width, height]]."
            )
        elif item.ndim > 2 or item.shape[1] not in (4, 5) or item.dtype == bool:
            kinds[MASKS] = image
    if len(kinds) > 1:
        raise InputError(
            f"{source.name} has a mask for image {kinds[MASKS]!r}, but boxes or an empty array for "
            f"{kinds['boxes']!r}. Give one kind; an empty mask is all zeros."
        )
    return next(iter(kinds), None if items else "boxes")


def _likely_kind(arrays: list[Any], others: set[str | None]) -> str:
    """Whether arrays with 4 or 5 columns are boxes or tiny masks. It is never a guess."""
    rows = np.concatenate([array[:, :4] for array in arrays])
    values = np.unique(rows)
    with_area = np.count_nonzero((rows[:, 2] != 0) & (rows[:, 3] != 0)) / len(rows)
    few = len(values) <= MOST_VALUES_IN_A_TINY_MASK and bool((values % 1 == 0).all())
    like_mask = (
        few and min(map(len, arrays)) > 1 and (with_area <= 0.5 or set(values.tolist()) <= {0, 1, 255})
    )
    small = few and all(value <= MOST_VALUES_IN_A_TINY_MASK or value == 255 for value in values)
    like_boxes = with_area >= 0.5 and not small and not (few and rows.dtype == np.uint8)
    if like_mask != like_boxes:
        return MASKS if like_mask else "boxes"
    if len(others - {None}) == 1:
        return str(*(others - {None}))
    raise InputError(
        f"Arrays of shape {arrays[0].shape} could be boxes or tiny masks. "
        'Wrap boxes in lg.Boxes(xywh, classes), or pass format="masks".'
    )


def _read_boxes(items: dict[str, Array | Boxes], source: Source) -> Labels:
    columns = [_columns(item, _place(image, source)) for image, item in items.items()]
    box = np.concatenate([np.zeros((0, 4)), *(xywh for xywh, _ in columns)])
    page = np.repeat(np.arange(len(items)), [len(xywh) for xywh, _ in columns])
    if (bad := ~(np.abs(box) <= MAX_COORDINATE).all(axis=1)).any():
        place = _place(list(items)[page[bad.argmax()]], source)
        raise InputError(
            f"The box {box[bad.argmax()].tolist()} in {place} is not within ±{MAX_COORDINATE:,}."
        )
    box[:, 2:] += box[:, :2]
    names, label = numbered(name for _, classes in columns for name in classes)
    names = [str(int(name)) if isinstance(name, float) and name.is_integer() else str(name) for name in names]
    rows = len(box)
    table = Table(page, label, names, box, np.full(rows, None), np.arange(rows), np.full(rows, -1))
    return Labels([Page(image) for image in items], table)


def _columns(item: Array | Boxes, place: str) -> tuple[Floats, list[Any]]:
    try:
        if isinstance(item, Boxes):
            xywh, classes = np.asarray(item.xywh, np.float64), item.classes
        elif item.ndim == 2 and item.shape[1] == 5:
            xywh, classes = item[:, :4].astype(np.float64), item[:, 4]
        else:
            xywh, classes = item.astype(np.float64), None
    except (ValueError, TypeError) as error:
        raise InputError(f"The boxes of {place} are not rows of x, y, width and height ({error}).") from None
    if xywh.size and (xywh.ndim != 2 or xywh.shape[1] != 4):
        raise InputError(
            f"The boxes of {place} have the shape {xywh.shape}, not (n, 4): x, y, width, height."
        )
    xywh = xywh.reshape(-1, 4)
    names = np.asarray([FOREGROUND_NAME] * len(xywh) if classes is None else classes)
    if names.shape != (len(xywh),):
        raise InputError(f"There are {len(xywh)} boxes in {place}, but {names.size} classes.")
    if names.dtype.kind == "f" and (names % 1 != 0).any():
        raise InputError(f"The classes in {place} are fractions. Give names or whole numbers, not scores.")
    return xywh, names.tolist()
