"""How much the ring kappas owe to the ring's settings."""

from dataclasses import replace
from functools import partial

import numpy as np

from labelgauge.api.batches import compared_images
from labelgauge.api.costs import Cost, pixel_cost
from labelgauge.api.run import Run
from labelgauge.arrays import objects
from labelgauge.pixels.count import count_rings
from labelgauge.pixels.summarise import summarise_pixels
from labelgauge.result.counts import Context, Counts
from labelgauge.result.figures import TOLERANCE, summary_table
from labelgauge.study import Study
from labelgauge.table import Table

RADII = (1, 3, 5, 10)
SAMPLED_IMAGES = 20
"""Each further ring is a further count, so a larger study is sampled."""
_JUDGED = ("kappa_within", "kappa_between", "kappa_standard")
_NEEDED = ("comparisons", "tables", "densities")


def ring_sensitivity(run: Run, counts: Counts) -> Table:
    """The judged ring kappas as checked, with the other kind of edge, and at other radii."""
    images, checked = compared_images(run.study), run.settings.measuring
    images = images[np.linspace(0, len(images) - 1, min(len(images), SAMPLED_IMAGES)).astype(np.int64)]
    other = replace(checked, ring_neighbours=8 if checked.ring_neighbours == 4 else 4)
    settings = {f"{other.ring_neighbours}-neighbour edge": other}
    settings |= {f"radius {radius}": replace(checked, ring=radius) for radius in RADII}
    counted = run.count(partial(count_rings, settings=settings), _cost, images)
    for name in filter(counts.__contains__, _NEEDED):
        counted[f"as checked/{name}"] = counts[name].take(np.isin(counts[name]["image"], images))

    parts = []
    for setting, options in {"as checked": checked, **settings}.items():
        own = {name: counted[key] for name in _NEEDED if (key := f"{setting}/{name}") in counted}
        if "densities" in counts:  # the whole study sets the radii
            own["densities"] = counts["densities"]
        parts.append(_ring_kappas(own, replace(run.context, options=options), setting))
    table, before = Table.concat(parts), np.tile(parts[0]["value"], len(parts))
    limit, change = run.settings.limits.kappa_limit, table["value"] - before
    reaches = table["value"] >= limit - TOLERANCE
    turned = np.isfinite(change) & (reaches != (before >= limit - TOLERANCE))
    readings = [
        None,
        *(f"With this ring it would {verb} the limit of {limit:g}." for verb in ("miss", "reach")),
    ]
    return table.assign(reading=objects(readings)[turned * (1 + reaches)])


def _cost(study: Study) -> Cost:
    return Cost(2 * pixel_cost(study).seconds, "Trying other rings")


def _ring_kappas(counts: Counts, context: Context, setting: str) -> Table:
    figures = [each for each in summarise_pixels(counts, context).figures if each.metric in _JUDGED]
    rows = summary_table(figures).where({"class": None}, region="ring", round=None)
    names = ("metric", "raters", "ring_radius", "value", "low", "high", "n")
    columns = {name: rows.columns.get(name) for name in names}
    return Table({"setting": setting, "ring_neighbours": context.options.ring_neighbours, **columns})
