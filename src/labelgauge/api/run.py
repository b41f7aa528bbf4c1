"""One study on its way through a check."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from labelgauge.api.batches import Counter, compared_images, count_in_batches
from labelgauge.api.costs import Cost
from labelgauge.arrays import Array, Ints, objects
from labelgauge.options.settings import Settings
from labelgauge.result.counts import Context, Counts, Summary
from labelgauge.study import Study
from labelgauge.workers import Workers


@dataclass(frozen=True, eq=False)
class Run:
    study: Study
    settings: Settings
    workers: Workers

    @cached_property
    def blocks(self) -> tuple[Array, Ints | None]:
        """The names of what is resampled, and each image's group where images are not on their own."""
        inputs = self.settings.inputs
        if inputs.resample_by is None:
            return self.study.images, None
        groups = self.property_of_images(inputs.resample_by)
        names, block_of = np.unique(np.where(groups == "", self.study.images, groups), return_inverse=True)
        return objects(names.tolist()), block_of

    @cached_property
    def context(self) -> Context:
        return Context(self.study, self.settings.measuring, self.settings.limits, self.blocks[1])

    def property_of_images(self, name: str) -> Array:
        """Each image's folder, or its value in a column of the properties; "" where it has none."""
        from labelgauge.formats.properties import image_property

        settings = self.settings
        return image_property(
            self.study, name, properties=settings.inputs.properties, encoding=settings.reading.encoding
        )

    def count(self, counter: Counter, cost: Callable[[Study], Cost], images: Ints | None = None) -> Counts:
        """Apply a counter, which must pickle, to some images: by default, all that can be compared."""
        images = compared_images(self.study) if images is None else images
        return count_in_batches(counter, self.study, images, cost(self.study), self.workers)


@dataclass(frozen=True)
class Analysis:
    """Counts that add up over images, and the figures that follow from them."""

    name: str
    applies: Callable[[Run], bool]
    counter: Callable[[Run], Counter]
    cost: Callable[[Study], Cost]
    summarise: Callable[[Counts, Run], Summary]
