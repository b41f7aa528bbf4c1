"""The ground that outlines are drawn on: the photo where it can be had."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from labelgauge.arrays import Bools
from labelgauge.report.plate import Plate

if TYPE_CHECKING:
    from PIL.Image import Image

PLAIN_SIZE = (640.0, 480.0)
_ORIENTATION = 0x0112
_QUARTER_TURNS = (5, 6, 7, 8)


class Backdrop(NamedTuple):
    photo: "Image | None"
    size: tuple[float, float]
    """In the labels' coordinates."""
    notes: tuple[str, ...] = ()


@contextmanager
def any_photo() -> Iterator[None]:
    """Pillow warns of damaged metadata and of sheer size. Neither matters to a backdrop."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="PIL")
        yield


def backdrop(plate: Plate, *, longest: int) -> Backdrop:
    """The photo in 8-bit colour, upright, and with no side over `longest`. It keeps no metadata."""
    from PIL import Image

    plain = plate.size or _extent(plate)
    if plate.photo is None:
        return Backdrop(None, plain)
    try:
        photo, size = _open(plate.photo(), plate.size, plate.depth, longest)
    except (OSError, ValueError, EOFError, SyntaxError, Image.DecompressionBombError):
        return Backdrop(None, plain, ("The photo could not be read, so the ground is plain.",))
    if plate.size and not _same_proportions(size, plate.size):
        sizes = "The photo is {:g} × {:g} but the labels are for {:g} × {:g}".format(*size, *plate.size)
        return Backdrop(None, plain, (f"{sizes}, so the ground is plain.",))
    return Backdrop(photo, plate.size or size)


def tinted(pixels: Bools, colour: str, opacity: float) -> "Image":
    """Some pixels in one colour, on nothing."""
    from PIL import Image

    image = Image.fromarray(pixels.astype(np.uint8))
    image.putpalette(bytes.fromhex(colour[1:]) * 2)
    image.info["transparency"] = bytes([0, round(255 * opacity)])
    return image


def _open(
    data: bytes, wanted: tuple[float, float] | None, depth: int | None, longest: int
) -> tuple["Image", tuple[int, int]]:
    from PIL import Image, ImageOps

    photo: Image.Image = Image.open(io.BytesIO(data))
    photo.seek(depth or 0)
    size = photo.size
    turned = size[::-1] if photo.getexif().get(_ORIENTATION) in _QUARTER_TURNS else size
    # Some tools ignore the EXIF orientation. The size that they state shows it.
    upright = wanted is None or _same_proportions(turned, wanted)
    photo.draft(None, (size[0] * longest // max(size) or 1, size[1] * longest // max(size) or 1))
    if upright:
        ImageOps.exif_transpose(photo, in_place=True)
        size = turned
    if photo.mode.startswith(("I", "F")):
        photo = _stretched(photo, longest)
    photo = photo.convert("RGBA").convert("RGB") if photo.mode == "P" else photo.convert("RGB")
    photo.thumbnail((longest, longest))
    photo.info.clear()
    return photo, size


def _stretched(photo: "Image", longest: int) -> "Image":
    """Deep greys seldom fill their range, so spread the ones that occur from black to white."""
    from PIL import Image

    step = max(max(photo.size) // longest, 1)
    values = np.nan_to_num(np.asarray(photo)[::step, ::step].astype(np.float32), posinf=0, neginf=0)
    low, high = np.percentile(values, (0.1, 99.9))
    return Image.fromarray((np.clip((values - low) / (high - low or 1), 0, 1) * 255).astype(np.uint8))


def _same_proportions(first: tuple[float, float], second: tuple[float, float]) -> bool:
    return abs(first[0] * second[1] / (first[1] * second[0]) - 1) < 0.02


def _extent(plate: Plate) -> tuple[float, float]:
    """Room for everything that was drawn."""
    boxes = [mark.box for mark in plate.marks if mark.box]
    if not boxes:
        return PLAIN_SIZE
    right, bottom = np.maximum(np.max(boxes, axis=0)[2:] * 1.05, 1).tolist()
    return right, bottom
