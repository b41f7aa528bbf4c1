"""Masks that wait in their file or array, with the meaning of their values."""

from collections import defaultdict
from dataclasses import dataclass, field

from msgspec import Struct

from labelgauge.errors import InputError
from labelgauge.formats.masks.decode import Origin, decode
from labelgauge.formats.masks.nifti import Turn
from labelgauge.formats.masks.parts import Parts
from labelgauge.formats.masks.values import Raster, Value
from labelgauge.geometry.bitmap import Bitmap
from labelgauge.study import BACKGROUND, VOID, Drawing, UnsurveyedValueError


class Key(Struct, frozen=True):
    """How one source's values become the study's classes."""

    labels: dict[Value, int]
    cut: float | None = None
    """Where edges are soft: the shade above which a pixel has the value 1, and else 0."""
    sampled: bool = False
    """Only a sample of the masks has been surveyed, so that each must show that it is like those."""
    white: bool = False
    fractional: bool = False

    def __hash__(self) -> int:
        return len(self.labels)

    def check(self, raster: Raster) -> None:
        """Raise UnsurveyedValueError if a mask is unlike the sample."""
        unlike = raster.lossy or raster.fractional > self.fractional or raster.extremes is None
        if unlike or (self.white and not raster.has_white_border()):
            raise UnsurveyedValueError

    def label(self, value: Value) -> int:
        try:
            return self.labels[value]
        except KeyError:
            raise UnsurveyedValueError from None


@dataclass(frozen=True, slots=True)
class StoredMask:
    """Equal to another if its file has the same size and time, and its values the same meaning."""

    origin: Origin
    key: Key
    turn: Turn | None = None
    kept: Parts | None = field(default=None, compare=False)
    """From the survey, where that spares decoding it again."""

    def load(self) -> Drawing:
        parts = self.kept or self._decode()
        by_label = defaultdict(list)
        for value, bitmap in parts.bitmaps.items():
            by_label[self.key.label(value)].append(bitmap)
        if parts.rest is not None and (label := self.key.label(parts.rest)) != BACKGROUND:
            by_label[label].append(parts.others())
        by_label.pop(BACKGROUND, None)
        classes = {label: Bitmap.union(by_label[label]) for label in sorted(by_label)}
        void = classes.pop(VOID, None)
        return Drawing(parts.shape, classes, void, parts.spacing)

    def _decode(self) -> Parts:
        try:
            raster = decode(self.origin, self.turn)
        except InputError as error:
            if self.key.sampled:  # the full survey lists all bad files together, or skips them
                raise UnsurveyedValueError(f"{self.origin}: {error}.") from None
            raise InputError(f"{self.origin}: {error}.") from None
        if self.key.cut is not None:
            raster = Raster(raster.shades() > self.key.cut, spacing=raster.spacing)
        elif self.key.sampled:
            self.key.check(raster)
        return Parts.of(raster)
