"""What an analysis hands on: counts from each batch of images, then figures from all the counts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from labelgauge.arrays import Array, Ints, objects
from labelgauge.options.measuring import Limits, MeasureOptions
from labelgauge.result.figures import Figures
from labelgauge.statistics.jackknife import Jackknife
from labelgauge.study import Study
from labelgauge.table import Table

Counts = dict[str, Table]
"""Tables that each have an `image` column. The counts of a study are those of its images, end to end."""

NOBODY = -1
"""In place of a rater: the whole team, or no second rater."""


def join_counts(parts: Sequence[Counts]) -> Counts:
    names = dict.fromkeys(name for part in parts for name in part)
    return {name: Table.concat([part[name] for part in parts if name in part]) for name in names}


def renumber_counts(counts: Counts, new_image: Ints) -> Counts:
    """Give image n the number `new_image[n]`, and drop its rows where that is negative."""
    renumbered = {name: table.assign(image=new_image[table["image"]]) for name, table in counts.items()}
    if (new_image >= 0).all():
        return renumbered
    return {name: table.take(table["image"] >= 0) for name, table in renumbered.items()}


@dataclass(frozen=True, eq=False)
class Context:
    """What turns counts into named figures."""

    study: Study
    options: MeasureOptions
    limits: Limits
    block_of: Ints | None = None
    """Each image's group, where groups of images are resampled together."""

    def jackknife(self, counts: Table, *keys: str) -> Jackknife:
        """A figure for each value of some key columns."""
        return Jackknife(*(counts[key] for key in keys), image=counts["image"], block_of=self.block_of)

    def raters(self, *columns: Array) -> Array:
        """The `raters` column for some columns of rater numbers, in ascending order."""
        names = self.study.raters
        rows = zip(*(column.tolist() for column in columns), strict=True)
        return objects([tuple([names[n] for n in row if n != NOBODY]) for row in rows])

    def classes(self, label: Array) -> Array:
        """The `class` column for a column of labels."""
        names: Array = np.array([*self.study.classes, None], object)[label]
        return names


@dataclass(frozen=True, eq=False)
class Summary:
    """All that one analysis found. Tables are made only when someone asks for them."""

    figures: Sequence[Figures] = ()
    tables: Mapping[str, Callable[[], Table]] = field(default_factory=dict)
    settled: Mapping[str, Any] = field(default_factory=dict)
    """What was decided for the whole study, such as each class's ring radius."""
    warnings: Sequence[str] = ()
