"""Many scenes at once, reduced to the words in which anyone marked a pixel.

A layer is one class of one scene. Counting costs as much as its marked words, however they are scattered.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from labelgauge.arrays import Ints, starts_run
from labelgauge.geometry.bitmap import Words
from labelgauge.pixels.comparisons import Panel
from labelgauge.pixels.scenes import Scene
from labelgauge.pixels.sheets import Layers, Places

WORDS_AT_ONCE = 1 << 19


def alike(scenes: Iterable[Scene]) -> Iterator[list[Scene]]:
    """Some scenes at a time, whose panels have the same tables and whose grids the same spacing."""
    waiting: defaultdict[object, list[Scene]] = defaultdict(list)
    words = 0
    for scene in scenes:
        waiting[scene.panel.layout, scene.ground.spacing].append(scene)
        own = sum(mask.words.size for masks in scene.classes.values() for mask in masks if mask is not None)
        words += own
        if words + own > WORDS_AT_ONCE:  # the next is likely to be as large
            yield from waiting.values()
            waiting, words = defaultdict(list), 0
    yield from waiting.values()


@dataclass(frozen=True, eq=False)
class Marks:
    scenes: list[Scene]
    scene: Ints
    label: Ints
    marked: Ints
    edge: Ints
    ring_sizes: Ints
    """For each layer. `marked` is the area of the masks' union, with the pixels that are not judged."""
    bounds: Ints
    """Each layer's first word, and the end."""
    words: Words
    """A row for each labelling, with only the pixels that are judged."""
    rings: Words
    _places: list[Places]

    @classmethod
    def of(cls, scenes: list[Scene], radii: Sequence[int], *, diagonal: bool) -> "Marks":
        layers = Layers(scenes, radii)
        words, rings, places, areas = zip(*layers.sheets(diagonal=diagonal), strict=True)
        marked, edge, *ring_sizes = np.concatenate(areas).T
        return cls(
            scenes,
            layers.scene,
            layers.label,
            marked,
            edge,
            np.column_stack(ring_sizes),
            np.cumsum(np.concatenate([[0], *(each.words for each in places)])),
            np.concatenate(words, axis=1),
            np.concatenate(rings, axis=1),
            list(places),
        )

    @property
    def panel(self) -> Panel:
        """Its rows and tables hold for all the scenes."""
        return self.scenes[0].panel

    @cached_property
    def layer(self) -> Ints:
        """Of each word."""
        return np.repeat(np.arange(len(self.scene)), np.diff(self.bounds))

    @cached_property
    def place(self) -> Ints:
        """Where each word lies on its image: a row for each axis."""
        return np.concatenate([each.on_images() for each in self._places], axis=1)

    @cached_property
    def by_place(self) -> tuple[Ints, Ints]:
        """The words in the order of scene, place and class; and in that order, a number for each place."""
        key = self.scene[self.layer]
        for axis in self.place:
            key = key * (axis.max(initial=0) + 1) + axis
        order = np.argsort(key * (self.label.max(initial=0) + 1) + self.label[self.layer], kind="stable")
        return order, np.cumsum(starts_run(key[order])) - 1
