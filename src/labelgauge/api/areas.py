"""The pixels of one image that are worth showing: those in dispute, and the ring."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from labelgauge.api.outlines import cut, sampled
from labelgauge.arrays import Bools
from labelgauge.geometry.bitmap import Bitmap, popcount, widen
from labelgauge.geometry.morphology import dilate, edge, reach_of
from labelgauge.options.measuring import MeasureOptions
from labelgauge.pixels.ring import radius_for
from labelgauge.pixels.scenes import Scene

LONGEST_SIDE = 2048


class Areas(NamedTuple):
    disputed: Bools | None
    ring: Bools | None
    depth: int
    """In a volume, the slice that these are of."""


def areas_of(scenes: Sequence[Scene], radii: Mapping[int, int], options: MeasureOptions) -> Areas:
    """`radii` has each class's, unless it goes by the image."""
    scene = min(scenes, key=lambda each: each.panel.has_standard)  # the ring is the raters' own
    disputed = [
        part for each in scenes for masks in each.classes.values() if (part := _disputed(masks, each))
    ]
    bands = [
        _ring(drawn, scene, radii.get(label), options)
        for label, masks in scene.classes.items()
        if (drawn := [mask for mask in masks if mask])
    ]
    shape = scene.ground.shape
    depth = fullest_slice(disputed or bands) if len(shape) == 3 else 0
    return Areas(_on_grid(disputed, shape, depth), _on_grid(bands, shape, depth), depth)


def fullest_slice(volumes: Sequence[Bitmap]) -> int:
    if not volumes:
        return 0
    union = Bitmap.union(volumes)
    return union.origin[0] + int(popcount(union.words.reshape(len(union.words), -1)).argmax())


def not_shared(masks: Sequence[Bitmap | None]) -> Bitmap | None:
    """The pixels that some masks have, but not all."""
    drawn = [mask for mask in masks if mask]
    if not drawn:
        return None
    union = common = Bitmap.union(drawn)
    if len(drawn) < len(masks):
        return union
    for mask in drawn:
        common &= mask
    return (union - common).trim()


def _disputed(masks: Sequence[Bitmap | None], scene: Scene) -> Bitmap | None:
    pixels = not_shared(masks)
    return pixels and Bitmap(pixels.words & scene.ground.judged(pixels.window), pixels.origin).trim()


def _ring(masks: Sequence[Bitmap], scene: Scene, radius: int | None, options: MeasureOptions) -> Bitmap:
    ground, union = scene.ground, Bitmap.union(masks)
    if radius is None:
        radius = int(radius_for(np.array(union.area / math.prod(ground.shape))))
    window = widen(union.window, reach := reach_of(radius, ground.spacing), ground.shape)
    outline = edge(union.within(window), diagonal=options.ring_neighbours == 8)
    return Bitmap.at(window, dilate(outline, reach) & ground.judged(window))


def _on_grid(bitmaps: Sequence[Bitmap], shape: tuple[int, ...], depth: int) -> Bools | None:
    step = -(-max(shape[-2:]) // LONGEST_SIDE)
    flat = [coarse for each in bitmaps if (own := cut(each, depth)) and (coarse := sampled(own, step))]
    return Bitmap.union(flat).to_array([-(-side // step) for side in shape[-2:]]) if flat else None
