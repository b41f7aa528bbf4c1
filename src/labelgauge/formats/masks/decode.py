"""From an image, NumPy or NIfTI file, or an array in memory, to a raster."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from labelgauge.arrays import Array
from labelgauge.errors import InputError
from labelgauge.formats import limits
from labelgauge.formats.files import File
from labelgauge.formats.masks.nifti import Turn, read_volume
from labelgauge.formats.masks.values import Raster, raster_of, raster_of_colours
from labelgauge.formats.memory import Held
from labelgauge.geometry.bitmap import MAX_PIXELS

if TYPE_CHECKING:
    from PIL.Image import Image

Origin = File | Held

_CONTAINERS = ("JPEG", "GIF", "BMP", "PPM", "TIFF", "WEBP")
_EXIF_ORIENTATION = 0x0112


def decode(origin: Origin, turn: Turn | None = None) -> Raster:
    if isinstance(origin, Held):
        return raster_of(origin.array)
    if origin.suffix == ".nii":
        return read_volume(origin, turn)
    data = origin.read()
    if data.startswith(b"\x93NUMPY"):
        return _decode_npy(data)
    with _opened(data) as image:
        return _decode_pages(image) if image.format in ("TIFF", "GIF") else _decode_page(image)


def decode_patch(data: bytes) -> Raster:
    """An image that a label file embeds."""
    with _opened(data) as image:
        return _decode_page(image)


def size_of(origin: Origin | Callable[[], bytes]) -> tuple[int, int]:
    """The width and height of a mask, or of a photo as it is shown."""
    if isinstance(origin, Held) or (isinstance(origin, File) and origin.suffix in (".npy", ".nii")):
        height, width = decode(origin).pixels.shape[-2:]
        return width, height
    with _opened(origin.read() if isinstance(origin, File) else origin()) as image:
        turned = "exif" in image.info and image.getexif().get(_EXIF_ORIENTATION, 1) in (5, 6, 7, 8)
        return (image.height, image.width) if turned else image.size


@contextmanager
def _opened(data: bytes) -> Iterator["Image"]:
    from PIL import Image, UnidentifiedImageError

    from labelgauge.formats.masks.png import Png

    if Image.MAX_IMAGE_PIXELS and Image.MAX_IMAGE_PIXELS < MAX_PIXELS:
        Image.MAX_IMAGE_PIXELS = MAX_PIXELS  # Pillow's own limit is below 100 megapixels
    try:
        stream = io.BytesIO(data)
        image = Png(stream) if data.startswith(b"\x89PNG") else Image.open(stream, formats=_CONTAINERS)
        limits.check_pixels(image.size[::-1])
        yield image
    except InputError:
        raise
    except UnidentifiedImageError:
        raise InputError("it is not an image, or its start is damaged") from None
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise InputError(f"it is over the limit of {MAX_PIXELS:,} pixels. Cut it into tiles") from None
    except Exception as error:  # Pillow's decoders raise many kinds
        raise InputError(f"the image is damaged or cut short ({error})") from None


def _bytes_of(image: "Image") -> Array:
    """The pixels of a grey or palette image. A PNG is decoded straight into the array, to spare copies."""
    from PIL import Image

    if image.format == "PNG" and image.mode != "1" and "transparency" not in image.info:
        pixels = np.zeros(image.size[::-1], np.uint8)
        image.im = lent = Image.frombuffer(image.mode, image.size, pixels, "raw", image.mode, 0, 1).im
        image.load()
        if image.im is lent:
            return pixels
    data = image.tobytes("raw", "L" if image.mode == "1" else image.mode)
    return np.frombuffer(data, np.uint8).reshape(image.size[::-1])


def _decode_page(image: "Image") -> Raster:
    if image.format in ("JPEG", "MPO"):
        if image.mode != "L":
            _refuse_several_hues(np.asarray(image.convert("RGB")))
        return Raster(np.asarray(image.convert("L")), lossy=True)
    if image.mode == "P" and not ("transparency" in image.info and image.getcolors(2)):
        return Raster(_bytes_of(image), palette=bytes(image.getpalette() or ()) or None)
    if image.mode in ("L", "1"):
        return Raster(_bytes_of(image))
    if image.mode[0] in "IF":
        return raster_of(np.asarray(image))
    if image.mode == "RGB":
        packed = np.frombuffer(image.tobytes("raw", "RGBX"), "<u4").reshape(image.height, image.width)
        return Raster(packed & 0xFFFFFF, coloured=True)
    return raster_of_colours(np.asarray(image.convert("RGBA")).view("<u4")[..., 0])


def _refuse_several_hues(rgb: Array) -> None:
    """A JPEG is read by its brightness, which would make one class of two colours."""
    red, green, blue = np.moveaxis(rgb, -1, 0)
    low, high = np.minimum(np.minimum(red, green), blue), np.maximum(np.maximum(red, green), blue)
    vivid = high - low > 96
    if not vivid.any():
        return
    hues = (rgb[vivid] - low[vivid, None]) / (high - low)[vivid, None]
    others = np.count_nonzero(np.abs(hues - np.median(hues, axis=0)).max(axis=1) > 0.4)
    others += min(np.count_nonzero(low > 224), np.count_nonzero(high < 32))  # white on black is a class too
    if others > max(0.05 * len(hues), 16):
        raise InputError(
            "it is a JPEG of several colours, like a photo or a mask whose classes are blurred. "
            "Give photos with --images, and export masks as PNG"
        )


def _decode_pages(image: "Image") -> Raster:
    """Pages of one size are a volume. Smaller ones after the first are its previews."""
    first, pages = _decode_page(image), getattr(image, "n_frames", 1)
    if pages == 1:
        return first
    if image.format == "GIF":
        raise InputError(f"it is an animation of {pages} frames. Save a volume as TIFF or NIfTI")
    image.seek(1)
    if image.height < len(first.pixels):
        return first
    limits.check_pixels((pages, *first.pixels.shape))
    volume = np.empty((pages, *first.pixels.shape), first.pixels.dtype)
    volume[0] = first.pixels
    for index in range(1, pages):
        image.seek(index)
        page = _decode_page(image)
        if (page.pixels.shape, page.palette, page.coloured) != (
            volume.shape[1:],
            first.palette,
            first.coloured,
        ):
            raise InputError(f"its page {index + 1} differs from the first in size or colours")
        volume = volume.astype(np.result_type(volume, page.pixels), copy=False)
        volume[index] = page.pixels
    return replace(first, pixels=volume)


def _decode_npy(data: bytes) -> Raster:
    from numpy.lib import format

    stream = io.BytesIO(data)
    try:
        is_first = format.read_magic(stream) == (1, 0)
        shape, fortran, dtype = (format.read_array_header_1_0 if is_first else format.read_array_header_2_0)(
            stream
        )
        array = (
            np.ndarray(shape, dtype, data, stream.tell(), order="F" if fortran else "C")
            if not dtype.hasobject
            else None
        )
    except Exception as error:  # a damaged header raises many kinds
        raise InputError(f"it is not a whole NumPy array ({error})") from None
    if array is None:
        raise InputError("it holds pickled objects, which are not loaded. Save the mask's array alone")
    return raster_of(array)
