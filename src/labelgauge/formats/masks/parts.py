"""A mask as one bitmap for each of its values."""

from dataclasses import dataclass

from labelgauge.formats.masks.values import Raster, Value
from labelgauge.geometry.bitmap import Bitmap, split_values


@dataclass(frozen=True, eq=False)
class Parts:
    shape: tuple[int, ...]
    spacing: tuple[float, ...] | None
    bitmaps: dict[Value, Bitmap]
    rest: Value | None
    """The value of the pixels that no bitmap has. It is mostly the background, which then needs none."""

    @classmethod
    def of(cls, raster: Raster) -> "Parts":
        pixels = raster.pixels
        if raster.extremes is None:
            rest = 0 if not pixels.all() else None
            found = split_values(pixels)
        else:
            rest, *upper = raster.extremes
            packed = {
                raw: Bitmap.pack(pixels if not rest and pixels.itemsize == 1 else pixels == raw)
                for raw in upper
            }
            found = {raw: tight for raw, bitmap in packed.items() if (tight := bitmap.trim())}
        bitmaps = {raster.value(raw): bitmap for raw, bitmap in found.items()}
        return cls(pixels.shape, raster.spacing, bitmaps, None if rest is None else raster.value(rest))

    def others(self) -> Bitmap:
        """The pixels that have the value `rest`."""
        everything = Bitmap.full(self.shape)
        if not self.bitmaps:
            return everything
        others = everything - Bitmap.union(list(self.bitmaps.values()))
        return others.trim() or others
