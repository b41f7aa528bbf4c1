"""Estimates with their names, and the three tables that every figure appears in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from labelgauge.arrays import Array, ratio
from labelgauge.statistics.estimate import FEWEST_BLOCKS, Estimate, Sparse
from labelgauge.table import Table

KEYS = ("metric", "raters", "round", "class", "region")
"""The columns that identify a figure."""
SUMMARY_COLUMNS = (*KEYS, "value", "low", "high", "image_mean", "qualified_rate", "n", "note")
TOLERANCE = 1e-9
"""A value this close under a limit or a threshold has reached it."""


@dataclass(frozen=True, eq=False)
class Figures:
    """One metric, for any number of raters, classes or regions."""

    metric: str
    estimate: Estimate
    undefined: str
    """Why a value would be undefined."""
    columns: Mapping[str, Any] = field(default_factory=dict)
    """The other keys, and anything else for the summary: a value for each figure, or one for all."""
    limit: float | None = None
    """What an image must reach to be qualified."""
    compared: Array | None = None
    """On how many images each figure was looked for, if on more than have evidence for it."""

    def keys(self) -> Table:
        defaults = {"metric": np.full(len(self.estimate), self.metric, object), "raters": ()}
        return Table({key: self.columns.get(key, defaults.get(key)) for key in KEYS})

    def summary(self) -> Table:
        estimate, count = self.estimate, len(self.estimate)
        low, high = estimate.interval()
        values = estimate.images.where(np.isfinite(estimate.images.value))
        evidence, defined = estimate.images.sizes(count), values.sizes(count)
        lowest, highest = values.reduce(np.minimum, count), values.reduce(np.maximum, count)
        qualified: Array | float = np.nan
        if self.limit is not None:
            qualified = ratio(values.where(values.value >= self.limit - TOLERANCE).sizes(count), defined)
        return Table(
            {
                **self.keys().columns,
                "value": estimate.value,
                "low": low,
                "high": high,
                "image_mean": ratio(values.reduce(np.add, count), defined),
                "qualified_rate": qualified,
                "n": evidence,
                **self.columns,
                "note": self._notes(low),
                "n_undefined": (evidence if self.compared is None else self.compared) - defined,
                "image_min": lowest,
                "image_max": highest,
                "image_range": highest - lowest,
                "error": estimate.error,
                "blocks": estimate.blocks,
                "trials": np.nan if estimate.trials is None else estimate.trials,
            }
        )

    def _notes(self, low: Array) -> Array:
        notes = Table({"low": low, "note": self.columns.get("note")})["note"].copy()
        blocks = self.estimate.blocks
        notes[np.isnan(low) & (blocks > 0)] = (
            f"no interval: it needs {FEWEST_BLOCKS} images, or groups of them"
        )
        notes[np.isnan(low) & (blocks >= FEWEST_BLOCKS)] = (
            "no interval: it rests on one image, or group of them"
        )
        notes[np.isnan(self.estimate.value)] = self.undefined
        return notes


def summary_table(figures: Sequence[Figures]) -> Table:
    table = Table.concat([each.summary() for each in figures] or [Table(dict.fromkeys(SUMMARY_COLUMNS))])
    return Table({name: table[name] for name in (*SUMMARY_COLUMNS, *table.columns)})


def image_table(figures: Sequence[Figures], images: Array) -> Table:
    """Each all-classes figure on each image that has evidence for it."""
    return _spread([(each, each.estimate.images) for each in figures], "image", images, "value")


def influence_table(figures: Sequence[Figures], blocks: Array) -> Table:
    """How far each all-classes figure moves when an image, or a group of them, is left out."""
    return _spread([(each, each.estimate.shifts) for each in figures], "block", blocks, "shift")


def _spread(parts: Sequence[tuple[Figures, Sparse]], place: str, names: Array, value: str) -> Table:
    tables = [Table({place: [], **dict.fromkeys(KEYS), value: np.zeros(0)})]
    for figures, sparse in parts:
        keys = figures.keys()
        rows = sparse.take(np.equal(keys["class"], np.array(None))[sparse.figure])
        tables.append(Table({place: names[rows.at], **keys.take(rows.figure).columns, value: rows.value}))
    return Table.concat(tables)
