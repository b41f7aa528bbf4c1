"""Which class a labelling gave a region, without a look at each of its classes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from labelgauge.arrays import Ints, matches
from labelgauge.geometry.bitmap import Bitmap, Words, extent, frame
from labelgauge.pixels.scenes import Scene


@dataclass(frozen=True, eq=False)
class ClassMap:
    scene: Scene
    row: int

    def most_of(self, region: Bitmap, pixels: float) -> int:
        """The class that has the most of a region, or -1 if that is under half of `pixels`."""
        places, words, labels = self._marked
        at, own = self._words(region)
        mine, theirs = matches(at, places)
        areas = np.bincount(labels[theirs], np.bitwise_count(own[mine] & words[theirs]), 1)
        return int(np.flatnonzero(areas == areas.max())[-1]) if 2 * areas.max() >= pixels else -1

    @cached_property
    def _marked(self) -> tuple[Ints, Words, Ints]:
        """The words of all classes, sorted by place."""
        masks = {label: mask for label, masks in self.scene.classes.items() if (mask := masks[self.row])}
        found = [self._words(mask) for mask in masks.values()]
        places = np.concatenate([np.zeros(0, np.int64), *(at for at, _ in found)])
        words = np.concatenate([np.zeros(0, np.uint64), *(own for _, own in found)])
        labels, order = np.array(list(masks), np.int64), np.argsort(places, kind="stable")
        return places[order], words[order], labels.repeat([len(at) for at, _ in found])[order]

    def _words(self, bitmap: Bitmap) -> tuple[Ints, Words]:
        at = np.nonzero(bitmap.words)
        on_grid = tuple(axis + start for axis, start in zip(at, bitmap.origin, strict=True))
        return np.ravel_multi_index(on_grid, extent(frame(self.scene.ground.shape))), bitmap.words[at]
