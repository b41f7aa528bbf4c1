"""The pixels of Label Studio's brushes: a packed stream of RGBA values, or a PNG. The mask is their alpha."""

import base64
import io
import warnings

import msgspec
import numpy as np

from labelgauge.arrays import Array, Bools, Ints, ranges
from labelgauge.errors import InputError
from labelgauge.formats.contract import Page
from labelgauge.formats.drawn import patch
from labelgauge.formats.limits import check_pixels
from labelgauge.geometry.parts import Pixels

_HEADER_BITS = 53
_BYTES = msgspec.json.Decoder(list[int], strict=False)


def read_brush(rle: msgspec.Raw, page: Page) -> Pixels:
    """Only the rows from the first painted pixel to the last are unpacked."""
    try:
        data = bytes(_BYTES.decode(rle))
    except (msgspec.DecodeError, ValueError):
        raise InputError("a brush's rle is not a list of bytes") from None
    width, height, total = page.width, page.height, int.from_bytes(data[:4])
    if not width or not height:
        raise InputError(
            "a brush has no original_width and original_height, and its pixels cannot be laid out without "
            "them. Open and submit the task in Label Studio, and export it again"
        )
    check_pixels((height, width))
    if total != 4 * width * height:
        raise InputError(f"a brush has {total // 4:,} pixels, but its image is {width} × {height}")
    octets = np.frombuffer(data + bytes(4), np.uint8)
    windows = np.ndarray(len(data) + 1, ">u4", octets, strides=(1,)).astype(
        np.uint32
    )  # 32 bits from each byte on
    repeats, counts, payloads = _packets(data, windows, total)
    stops = counts.cumsum()
    firsts, lasts, values = (stops - counts) // 4, np.minimum(stops, total) // 4, _bytes_at(windows, payloads)
    painted = np.flatnonzero(((values > 0) | ~repeats) & (lasts > firsts))
    if not len(painted):
        return patch(np.zeros((0, 0), bool), 0, 0, page)
    top, bottom = int(firsts[painted[0]]) // width, -(-int(lasts[painted[-1]]) // width)
    start, stop = top * width, bottom * width
    alpha = values.repeat(lasts.clip(start, stop) - firsts.clip(start, stop))
    literal = painted[~repeats[painted]]
    owner, pixel = ranges(firsts[literal], lasts[literal])
    origins = payloads[literal] + 8 * (3 - stops[literal] + counts[literal])
    alpha[pixel - start] = _bytes_at(windows, origins[owner] + 32 * pixel)
    return patch(_solid(alpha).reshape(-1, width), 0, top, page)


def _packets(data: bytes, windows: Array, total: int) -> tuple[Bools, Ints, Ints]:
    """Whether each packet repeats one value, how many values it stands for, and at which bit they begin."""
    header = int.from_bytes(data[4:7].ljust(3, b"\0"))
    if header >> 19 != 7:
        raise InputError("a brush's rle does not begin as Label Studio's do")
    sizes = [(header >> shift & 15) + 1 for shift in (15, 11, 7, 3)]
    kinds = [(repeat, 3 + size, 29 - size, (1 << size) - 1) for repeat in (0, 1) for size in sizes]
    words, end, bit = windows.data, 8 * len(data), _HEADER_BITS
    fields: list[int] = []
    while total > 0 and bit < end:
        word = words[bit >> 3] << (bit & 7)
        repeat, skip, shift, mask = kinds[word >> 29 & 7]
        count = (word >> shift & mask) + 1
        bit += skip
        fields += repeat, count, bit
        bit += 8 if repeat else 8 * count
        total -= count
    if total > 0 or bit > end:
        raise InputError("a brush's rle ends before its image does")
    if total < 0:
        raise InputError("a brush's runs add up to more than its image")
    repeats, counts, payloads = np.array(fields, np.int64).reshape(-1, 3).T
    return repeats == 1, counts, payloads


def _bytes_at(windows: Array, bits: Ints) -> Array:
    values: Array = (windows[bits >> 3] >> (24 - (bits & 7))).astype(np.uint8)
    return values


def _solid(alpha: Array) -> Bools:
    """Edges are soft, and imported masks may top out at 1 or 100: cut at half of the highest value."""
    solid: Bools = alpha > alpha.max() // 2
    return solid


def read_bitmask(url: str, page: Page) -> Pixels:
    """Black pixels on a transparent ground."""
    from PIL import Image
    from zlib_ng import zlib_ng

    from labelgauge.formats.masks.png import Png

    try:
        data = base64.b64decode(url.partition(",")[2])
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=["PNG"]) as image:
            if page.width and image.size != (page.width, page.height):
                raise InputError(
                    f"a bitmask is {image.width} × {image.height}, but its image {page.width} × {page.height}"
                )
            page.width, page.height = image.size
            # Image.open has held the size to Pillow's limit, but would not read the pixels' checksum.
            alpha = np.asarray(Png(io.BytesIO(data)).convert("RGBA").getchannel("A"))
    except InputError:
        raise
    except (OSError, ValueError, SyntaxError, zlib_ng.error, Image.DecompressionBombError):
        raise InputError("a bitmask's imageDataURL is not a PNG image that can be read") from None
    return patch(_solid(alpha), 0, 0, page)
