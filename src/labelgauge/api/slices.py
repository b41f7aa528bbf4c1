"""The figures again, for each set of images."""

from collections.abc import Iterator, Mapping

import numpy as np

from labelgauge.api.analyses import ANALYSES
from labelgauge.api.batches import compared_images
from labelgauge.api.run import Run
from labelgauge.arrays import Array, Ints, numbered
from labelgauge.inference.per_image import split
from labelgauge.result.counts import Counts
from labelgauge.result.figures import SUMMARY_COLUMNS, Figures, summary_table
from labelgauge.study import natural_key
from labelgauge.table import Table

_MADE_WITH = {
    **dict.fromkeys(("classes", "sizes", "grouped"), "scenes"),
    **dict.fromkeys(("named", "without"), "pairs"),
}
"""Counts that may be empty, and the table that they exist alongside."""


def slice_table(run: Run, counts: dict[str, Counts], properties: Mapping[str, Array]) -> Table:
    """The summary of each slice, as if its images had been checked alone: with a ring radius of its own."""
    columns = ("property", "slice", "images", *SUMMARY_COLUMNS, "ring_radius", "image_range")
    parts, compared = [], compared_images(run.study)
    for name, values in properties.items():
        slices, part = numbered(values.tolist())
        sizes = np.bincount(part[compared], minlength=len(slices))
        figures: list[list[Figures]] = [[] for _ in slices]
        for analysis in ANALYSES:
            for n, own in enumerate(_split(counts.get(analysis.name, {}), part, len(slices))):
                figures[n] += analysis.summarise(own, run).figures if own else ()
        for n in sorted(np.flatnonzero(sizes).tolist(), key=lambda n: natural_key(slices[n])):
            parts.append(
                summary_table(figures[n]).assign(property=name, slice=slices[n], images=int(sizes[n]))
            )
    table = Table.concat(parts or [Table(dict.fromkeys(columns))])
    return Table({name: table.columns.get(name) for name in columns})


def _split(counts: Counts, part: Ints, parts: int) -> Iterator[Counts]:
    """Each part's counts, without the tables that counting the part alone would not have made."""
    rows = {name: split(part[table["image"]], parts) for name, table in counts.items()}
    for n in range(parts):
        made = [name for name in counts if len(rows[_MADE_WITH.get(name, name)][n])]
        yield {name: counts[name].take(rows[name][n]) for name in made}
