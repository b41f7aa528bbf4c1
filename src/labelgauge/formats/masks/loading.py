"""Masks that wait in their file or array, with the meaning of their values."""

from collections import defaultdict

from msgspec import Struct

from labelgauge.errors import InputError
from labelgauge.formats.masks.decode import Origin, decode
from labelgauge.formats.masks.nifti import Turn
from labelgauge.formats.masks.values import Raster, Value
from labelgauge.geometry.bitmap import Bitmap, split_values
from labelgauge.study import BACKGROUND, VOID, Drawing, UnsurveyedValueError


class Key(Struct, frozen=True):
    """How one source's values become the study's classes."""

    labels: dict[Value, int]
    cut: tuple[float, int, int] | None = None
    """Where edges are soft: a shade, the label of what is darker, and that of what is lighter."""
    sampled: bool = False
    """Only a sample of the masks has been surveyed, so that each must show that it is like those."""
    white: bool = False
    fractional: bool = False

    def __hash__(self) -> int:
        return len(self.labels)

    def split(self, raster: Raster) -> dict[int, Bitmap]:
        """The pixels of each label."""
        if self.cut:
            shade, dark, light = self.cut
            return (
                {light: Bitmap.pack(raster.shades() > shade)}
                if dark == BACKGROUND
                else {dark: Bitmap.pack(raster.shades() <= shade)}
            )
        if self.sampled and (raster.lossy or raster.fractional > self.fractional):
            raise UnsurveyedValueError
        if self.sampled and self.white and not raster.has_white_border():
            raise UnsurveyedValueError
        pixels, extremes = raster.pixels, raster.extremes()
        if extremes is None and self.sampled:
            raise UnsurveyedValueError
        if extremes is None:
            zero = self.labels.get(raster.value(0)) == BACKGROUND
            parts = split_values(pixels, skip=0 if zero else None)
        else:
            parts = {
                raw: Bitmap.pack(
                    pixels if raw and extremes[0] == 0 and pixels.itemsize == 1 else pixels == raw
                )
                for raw in extremes
                if self._label(raster, raw) != BACKGROUND
            }
        by_label = defaultdict(list)
        for raw, bitmap in parts.items():
            by_label[self._label(raster, raw)].append(bitmap)
        return {label: Bitmap.union(bitmaps) for label, bitmaps in by_label.items() if label != BACKGROUND}

    def _label(self, raster: Raster, raw: int) -> int:
        try:
            return self.labels[raster.value(raw)]
        except KeyError:
            raise UnsurveyedValueError from None


class StoredMask(Struct, frozen=True):
    """Equal to another if its file has the same size and time, and its values the same meaning."""

    origin: Origin
    key: Key
    turn: Turn | None = None

    def load(self) -> Drawing:
        try:
            raster = decode(self.origin, self.turn)
        except InputError as error:
            if self.key.sampled:  # the full survey lists all bad files together, or skips them
                raise UnsurveyedValueError(f"{self.origin}: {error}.") from None
            raise InputError(f"{self.origin}: {error}.") from None
        parts = self.key.split(raster)
        classes = {label: tight for label in sorted(parts) if (tight := parts[label].trim())}
        void = classes.pop(VOID, None)
        return Drawing(raster.pixels.shape, classes, void, raster.spacing)
