"""Which values one mask holds, and how they lie."""

from typing import NamedTuple

import numpy as np

from labelgauge.arrays import Array, starts_run
from labelgauge.errors import InputError
from labelgauge.formats.files import File
from labelgauge.formats.masks.decode import Origin, decode
from labelgauge.formats.masks.parts import Parts
from labelgauge.formats.masks.values import Raster, Value
from labelgauge.geometry.bitmap import Bitmap, popcount
from labelgauge.geometry.morphology import dilate

MOST_COLOURS = 10_000
MOST_COLOURS_OF_CLASSES = 64
BRIGHT = 200


class Survey(NamedTuple):
    values: dict[Value, tuple[int, int]]
    """For each value, its pixels, and the 2 × 2 squares that it fills. An edge's values fill hardly any."""
    white_border: bool
    lossy: bool
    fractional: bool
    mostly_white: bool = False
    detached: bool = False
    """It has one grey between its extremes, which lies away from the brightest and so softens no edge."""
    kept: Parts | None = None


def survey(origin: Origin, *, keep: bool = False) -> Survey:
    """With `keep`, a mask of plain classes is packed too, so that it need not be decoded again."""
    found = survey_raster(raster := decode(origin))
    plain = not raster.lossy and len(found.values) <= MOST_COLOURS_OF_CLASSES
    return found._replace(kept=Parts.of(raster)) if keep and plain else found


def survey_raster(raster: Raster) -> Survey:
    pixels, extremes = raster.pixels, raster.extremes
    if extremes and set(extremes) <= {0, 1, 255}:  # the usual case, in which no count would matter
        counts = solid = dict.fromkeys(extremes, pixels.size)
    else:
        counts = solid = _count(pixels.reshape(-1))
        if raster.coloured and len(counts) > MOST_COLOURS:
            raise InputError(f"it has {len(counts):,} colours, so it looks like a photo and not a mask")
        if raster.lossy or raster.coloured or raster.palette or max(counts) >= BRIGHT:
            solid = _count_squares(pixels) if min(pixels.shape[-2:]) > 1 else counts
    values = {raster.value(raw): (count, solid.get(raw, 0)) for raw, count in counts.items()}
    whites = [raw for raw in counts if raster.value(raw).is_white]
    return Survey(
        values,
        bool(whites) and raster.has_white_border(),
        raster.lossy,
        raster.fractional,
        bool(whites) and bool(np.isin(pixels[..., ::8, ::8], whites).mean() > 0.5),
        len(counts) == 3 and pixels.ndim == 2 and bool(whites) and _is_detached(pixels, *sorted(counts)[1:]),
    )


def _is_detached(pixels: Array, middle: int, top: int) -> bool:
    grey, bright = Bitmap.pack(pixels == middle).words, Bitmap.pack(pixels == top).words
    return bool(2 * popcount((grey & dilate(bright, (1, 1))).ravel()) < popcount(grey.ravel()))


def _count(flat: Array) -> dict[int, int]:
    starts = np.flatnonzero(starts_run(flat))
    values, lengths = flat[starts], np.diff(starts, append=len(flat))
    if flat.dtype == np.uint8:
        counts = np.bincount(values, lengths)
        found = np.flatnonzero(counts)
        counts = counts[found]
    else:
        found, which = np.unique(values, return_inverse=True)
        counts = np.bincount(which, lengths)
    return dict(zip(found.tolist(), counts.astype(np.int64).tolist(), strict=True))


def _count_squares(pixels: Array) -> dict[int, int]:
    across = pixels[..., 1:] == pixels[..., :-1]
    corner = pixels[..., 1:, 1:]
    return _count(corner[across[..., 1:, :] & across[..., :-1, :] & (corner == pixels[..., :-1, 1:])])


def looks_like_mask(file: File) -> bool:
    try:
        return len(survey(file).values) <= MOST_COLOURS_OF_CLASSES
    except InputError:
        return False
