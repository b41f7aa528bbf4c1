"""Masks that number their objects. The numbers mean nothing between raters, so each becomes a shape."""

import numpy as np

from labelgauge.errors import InputError
from labelgauge.formats.context import Context
from labelgauge.formats.contract import BACKGROUND_NAME, FOREGROUND_NAME, VOID_NAME, Shape
from labelgauge.formats.files import File
from labelgauge.formats.masks.census import Census
from labelgauge.formats.masks.decode import Origin, decode
from labelgauge.formats.masks.nifti import Turn
from labelgauge.formats.masks.values import Value
from labelgauge.geometry.bitmap import split_values
from labelgauge.geometry.components import regions
from labelgauge.geometry.parts import Pixels

SEVERAL_OBJECTS = 5
ONE_PIECE_SHARE = 0.8
COMPARED_IMAGES = 4
_FOLDER_WORDS = ("segmentationobject", "instance")


def are_instances(
    censuses: list[Census], origins: dict[Census, list[Origin]], context: Context, *, named: bool
) -> bool:
    """Whether sources of several values number objects: their folder says so, or how they count up does."""
    if context.options.mask_values or not censuses:
        return context.options.mask_values == "instances"
    if all(_in_instance_folder(origins[each][0]) for each in censuses):
        return True
    highest = [each.counts_up() for each in censuses]
    if not all(highest) or named:
        return False
    fewest, most = min(map(min, highest)), max(map(max, highest))
    if most < 3:
        return False
    fullest = (
        max(zip(each.surveys, origins[each], strict=True), key=lambda pair: len(pair[0].values))
        for each in censuses
    )
    if not all(_regions_are_whole(origin) for _, origin in fullest):
        return False
    if most >= SEVERAL_OBJECTS and (fewest <= 0.8 * most or _numbered_anew(censuses)):
        return True
    if most >= SEVERAL_OBJECTS or fewest < most:
        context.notes.append(
            "Mask values were read as classes. If they number objects, add --mask-values instances."
        )
    return False


def _numbered_anew(censuses: list[Census]) -> bool:
    """Whether two sources' numbers correspond differently on each image, as swapped classes would not."""
    first, *others = (
        {labels.pages[0].image: labels.pages[0].pixels for _, labels in each.source.read} for each in censuses
    )
    pairings = set()
    for image in sorted(first.keys() & others[0].keys() if others else ())[:COMPARED_IMAGES]:
        one, other = decode(first[image]).pixels, decode(others[0][image]).pixels
        if one.shape != other.shape or 2 * np.count_nonzero((one == other) & (one > 0)) > np.count_nonzero(
            (one > 0) & (other > 0)
        ):
            continue
        pairings.add(
            tuple(int(np.median(other[one == value])) for value in np.unique(one)[: SEVERAL_OBJECTS + 1])
        )
    return len(pairings) > max(1, min(len(first), COMPARED_IMAGES) // 2)


def _in_instance_folder(origin: Origin) -> bool:
    folders = str(origin).replace("\\", "/").lower().split("/")[-2:-1] if isinstance(origin, File) else []
    return any(folder.startswith(_FOLDER_WORDS) for folder in folders)


def _regions_are_whole(origin: Origin) -> bool:
    masks = split_values(decode(origin).pixels).values()
    unbroken = len(masks)
    for mask in masks:
        unbroken -= len(regions(mask)) > 1
        if unbroken / len(masks) < ONE_PIECE_SHARE:
            return False
    return True


def read_instances(
    origin: Origin, names: dict[Value, str], turn: Turn | None = None
) -> tuple[tuple[int, ...], list[Shape]]:
    """A mask's shape as an array, and its objects."""
    raster = decode(origin, turn)
    pixels = raster.pixels.astype(np.uint8) if raster.pixels.dtype == bool else raster.pixels
    shapes = []
    for raw, bitmap in split_values(
        pixels, skip=0 if names.get(raster.value(0)) == BACKGROUND_NAME else None
    ).items():
        if (name := names.get(raster.value(raw))) is None:
            raise InputError("it changed while it was read")
        if name != BACKGROUND_NAME:
            shapes.append(Shape.of(VOID_NAME if name == VOID_NAME else FOREGROUND_NAME, Pixels(bitmap)))
    return pixels.shape, shapes
