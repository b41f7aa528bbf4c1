"""A mask's pixels as integers, and the number or colour that each integer stands for."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from labelgauge.arrays import Array
from labelgauge.errors import InputError
from labelgauge.formats.limits import check_pixels

GREY = 0x010101
NEAR = 48
"""How far from 0 or 255 a channel may be in near-black or near-white."""
BORDER_SHARE = 0.8


class Value(NamedTuple):
    """A grey has both a number and a colour, and so has an entry of a palette."""

    number: int | None
    colour: int | None
    """0xRRGGBB."""
    indexed: bool = False

    @classmethod
    def of_number(cls, number: int) -> "Value":
        return cls(number, number * GREY if 0 <= number <= 255 else 0xFFFFFF if number == 0xFFFF else None)

    @classmethod
    def of_colour(cls, colour: int) -> "Value":
        return cls(colour & 255 if colour == (colour & 255) * GREY else None, colour)

    @property
    def channels(self) -> tuple[int, ...]:
        return tuple((self.colour or 0).to_bytes(3))

    @property
    def is_grey(self) -> bool:
        return self.number is not None and not self.indexed

    @property
    def shade(self) -> int:
        return self.number or 0 if self.is_grey else max(self.channels)

    @property
    def is_white(self) -> bool:
        return min(self.channels) >= 255 - NEAR

    @property
    def is_black(self) -> bool:
        return self.number == 0 if self.is_grey else self.shade <= NEAR

    @property
    def hex(self) -> str:
        return f"#{self.colour or 0:06x}"


@dataclass(frozen=True, eq=False)
class Raster:
    pixels: Array
    """Booleans or integers, in two dimensions or three."""
    palette: bytes | None = None
    coloured: bool = False
    """Each pixel is 0xBBGGRR."""
    lossy: bool = False
    fractional: bool = False
    """The pixels were fractions, and have been cut at one half."""
    spacing: tuple[float, ...] | None = None

    def value(self, raw: int) -> Value:
        if self.coloured:
            return Value.of_colour(int.from_bytes(raw.to_bytes(3, "little")))
        if (
            self.palette is None
            or (colour := int.from_bytes(self.palette[3 * raw : 3 * raw + 3])) == raw * GREY
        ):
            return Value.of_number(raw)
        return Value(raw, colour, indexed=True)

    @cached_property
    def extremes(self) -> tuple[int, ...] | None:
        """The one or two integers that the pixels hold, lowest first; None if there are more."""
        pixels = self.pixels
        if pixels.ndim > 2 and len(np.unique(pixels[::8, ::8, ::8])) > 2:  # a glance saves six passes
            return None
        if pixels.dtype == bool:
            return (1,) if pixels.all() else (0, 1) if pixels.any() else (0,)
        if pixels.dtype == np.uint8:  # as signed bytes 0 and 255 are neighbours, so nothing lies between
            low, high = int(pixels.view(np.int8).min()), int(pixels.view(np.int8).max())
            if high - low <= 1:
                return tuple(sorted({low & 255, high & 255}))
        low, high = int(pixels.min()), int(pixels.max())
        if (
            high - low > 1
            and np.count_nonzero(pixels == low) + np.count_nonzero(pixels == high) < pixels.size
        ):
            return None
        return tuple(sorted({low, high}))

    def shades(self) -> Array:
        """How bright each pixel is."""
        if self.coloured:
            shades: Array = np.maximum(
                np.maximum(self.pixels & 255, self.pixels >> 8 & 255), self.pixels >> 16
            )
            return shades
        if self.palette is None:
            return self.pixels
        return np.array([self.value(raw).shade for raw in range(256)], np.uint8).take(self.pixels)

    def has_white_border(self) -> bool:
        pixels = self.pixels
        sides = (pixels[..., 0, :], pixels[..., -1, :], pixels[..., 0], pixels[..., -1])
        border = np.concatenate(sides, axis=None)
        if np.count_nonzero(border) < BORDER_SHARE * len(border) and not self.value(0).is_white:
            return False
        found, counts = np.unique(border, return_counts=True)
        white = sum(
            n for raw, n in zip(found.tolist(), counts.tolist(), strict=True) if self.value(raw).is_white
        )
        return bool(white >= BORDER_SHARE * len(border))


def raster_of(array: Array, *, channels_last: bool = True) -> Raster:
    """A raster from an array of any numbers. A short last axis holds colour channels, except in a volume."""
    if array.dtype.kind not in "biuf" or array.ndim not in (2, 3):
        raise InputError(
            f"a mask holds numbers in 2 or 3 dimensions, not {array.dtype} in the shape {array.shape}"
        )
    channels = array.shape[2] if channels_last and array.ndim == 3 else 0
    if channels == 1:
        array = array[..., 0]
    elif array.ndim == 3 and len(array) == 1 and channels not in (3, 4):
        array = array[0]
    check_pixels(array.shape)
    if array.dtype.kind == "f":
        whole = _whole(array)
        if whole is None:
            return Raster(raster_of(array > 0.5, channels_last=channels_last).pixels, fractional=True)
        array = whole
    if channels in (3, 4) and array.dtype != bool and array.min() >= 0 and array.max() <= 255:
        quads = np.full((*array.shape[:2], 4), 255, np.uint8)
        quads[..., :channels] = array
        return raster_of_colours(quads.view("<u4")[..., 0])
    return Raster(array)


def _whole(array: Array) -> Array | None:
    """Floats as integers, or None if they are fractions from 0 to 1."""
    low, high = float(array.min()), float(array.max())
    if not -(2**31) < low <= high < 2**31:
        raise InputError("it holds NaN or numbers too large to be labels")
    whole = np.empty(array.shape, np.uint8 if low > -0.5 and high < 255.5 else np.int32)
    step = max(1, (1 << 20) * len(array) // array.size)
    for start in range(0, len(array), step):  # in slabs, as a volume of floats is large
        whole[start : start + step] = rounded = np.rint(array[start : start + step])
        if np.abs(rounded - array[start : start + step]).max() > 0.01:
            if low >= -0.01 and high <= 1.01:
                return None
            raise InputError(f"it holds fractions from {low:g} to {high:g}, as a scan does, and not labels")
    return whole


def raster_of_colours(rgba: Array) -> Raster:
    """A raster from pixels of 0xAABBGGRR. What is transparent is background."""
    colours = rgba & 0xFFFFFF
    if rgba.min() < 0xFF000000:
        alpha = (rgba >> 24).astype(np.uint8)
        visible = alpha > alpha.max() // 2
        if not colours[visible].any() or (colours[visible] == 0xFFFFFF).all():
            return Raster(visible * np.uint8(255))
        colours *= visible
    return Raster(colours, coloured=True)
