"""The figures again: for each set of images, and under other rings."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from labelgauge.api.analyses import ANALYSES, PIXELS
from labelgauge.api.batches import compared_images
from labelgauge.api.run import Run
from labelgauge.arrays import Array, Ints, objects
from labelgauge.inference.per_image import numbered, split
from labelgauge.result.counts import Counts
from labelgauge.result.figures import SUMMARY_COLUMNS, TOLERANCE, summary_table
from labelgauge.study import natural_key
from labelgauge.table import Table

RADII = (1, 3, 5, 10)
SAMPLED_IMAGES = 30
"""Each further ring means loading the masks again, so a large study is sampled."""
_JUDGED = ("kappa_within", "kappa_between", "kappa_standard")


def slice_table(run: Run, counts: dict[str, Counts], properties: Mapping[str, Array]) -> Table:
    """The summary of each slice, as if its images had been checked alone: with a ring radius of its own."""
    columns = ("property", "slice", "images", *SUMMARY_COLUMNS, "ring_radius", "image_range")
    parts, compared = [], compared_images(run.study)
    for name, values in properties.items():
        part, slices = numbered(values.tolist())
        sizes = np.bincount(part[compared], minlength=len(slices))
        figures: list[list[Any]] = [[] for _ in slices]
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
    """Each part's counts. A table without rows is left out where an analysis of the part would not make it."""
    rows = {name: split(part[table["image"]], parts) for name, table in counts.items()}
    for n in range(parts):
        own = {name: table.take(rows[name][n]) for name, table in counts.items()}
        yield {name: table for name, table in own.items() if len(own.get(_MADE_WITH.get(name, name), table))}


_MADE_WITH = {
    "classes": "scenes",
    "sizes": "scenes",
    "grouped": "scenes",
    "named": "pairs",
    "without": "pairs",
}


def ring_sensitivity(run: Run) -> Table:
    """The judged ring kappas as checked, at other radii, and with the other kind of edge."""
    images, measuring = compared_images(run.study), run.settings.measuring
    images = images[
        np.linspace(0, len(images) - 1, min(len(images), SAMPLED_IMAGES)).round().astype(np.int64)
    ]
    other = 12 - measuring.ring_neighbours
    settings: dict[str, dict[str, Any]] = {
        "as checked": {},
        f"{other}-neighbour edge": {"ring_neighbours": other},
    }
    settings |= {f"radius {radius}": {"ring": radius} for radius in RADII}
    parts = []
    for setting, changes in settings.items():
        options = replace(measuring, **changes)
        varied = replace(run, settings=replace(run.settings, measuring=options))
        summary = summary_table(
            PIXELS.summarise(varied.count(PIXELS.counter(varied), PIXELS.cost, images), varied).figures
        )
        rows = summary.where({"class": None}, region="ring", round=None)
        rows = rows.take(np.isin(rows["metric"], _JUDGED))
        figures = {
            name: rows.columns.get(name)
            for name in ("metric", "raters", "ring_radius", "value", "low", "high", "n")
        }
        parts.append(Table({"setting": setting, "ring_neighbours": options.ring_neighbours, **figures}))
    table, checked = Table.concat(parts), np.tile(parts[0]["value"], len(parts))
    limit = run.settings.limits.kappa_limit
    reaches, reached = table["value"] >= limit - TOLERANCE, checked >= limit - TOLERANCE
    readings = objects(
        [None, *(f"With this ring it would {verb} the limit of {limit:g}." for verb in ("miss", "reach"))]
    )
    turned = np.isfinite(table["value"] - checked) & (reaches != reached)
    return table.assign(reading=readings[turned * (1 + reaches)])
