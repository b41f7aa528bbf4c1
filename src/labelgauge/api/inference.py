"""Slices, tests of significance, and figures over time."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from labelgauge.api.other_rings import ring_sensitivity
from labelgauge.api.run import Run
from labelgauge.api.scores import agreement_of, granularities
from labelgauge.api.slices import slice_table
from labelgauge.arrays import Array, Ints
from labelgauge.inference import (
    compare_first,
    compare_raters,
    compare_regions,
    compare_sets,
    kappa_against_iou,
)
from labelgauge.inference.drift import Drift
from labelgauge.inference.fatigue import Fatigue
from labelgauge.inference.needed import images_needed
from labelgauge.inference.per_image import Figure, PerImage
from labelgauge.inference.periods import Timeline, work_periods
from labelgauge.inference.scores import rater_scores
from labelgauge.result.counts import Counts, Summary
from labelgauge.result.measurement import Measurement
from labelgauge.table import Table

Makers = dict[str, Callable[[], Table]]

NO_VALUE = "(none)"
"""The slice of the images that lack a property."""
_OF_THE_TEAM = ("detection_f1", "class_agreement")
_AGAINST_THE_STANDARD = ("precision", "recall", "class_accuracy")
_TESTED = {*_OF_THE_TEAM, *_AGAINST_THE_STANDARD, "count_granularity", "size_granularity"}
"""Of the object figures. Alpha is not among them: on a single image it is erratic or undefined."""


def infer(run: Run, counts: dict[str, Counts], measurement: Measurement) -> Summary:
    found = {name: run.property_of_images(name) for name in run.settings.inference.by}
    properties = {name: np.where(values == "", NO_VALUE, values) for name, values in found.items()}
    timeline = Timeline(run.study)
    tables: Makers = {"images_needed": partial(images_needed, measurement)}
    if counts.get("objects") or counts.get("pixels"):
        tables["tests"] = partial(_tests, run, measurement, properties, timeline)
    if counts.get("pixels"):
        tables["ring_sensitivity"] = partial(ring_sensitivity, run, counts["pixels"])
    if properties:
        tables["slices"] = partial(slice_table, run, counts, properties)
    return Summary(tables=tables | _over_time(counts, timeline, run.blocks[1]))


def _over_time(counts: dict[str, Counts], timeline: Timeline, block_of: Ints | None) -> Makers:
    scores, tables = rater_scores(agreement_of(counts, timeline.study), block_of), Makers()
    if timeline.known:
        tables["work_periods"] = partial(work_periods, timeline)
    if timeline.known and len(scores.table):
        fatigue = Fatigue(scores, partial(granularities, counts, block_of), timeline)
        tables |= {"fatigue": fatigue.table, "fatigue_points": fatigue.point_table}
    if (drift := Drift(scores, timeline)).possible:
        tables |= {"drift": drift.table, "drift_alarms": drift.alarm_table, "drift_shifts": drift.shift_table}
    return tables


def _tests(run: Run, measurement: Measurement, properties: Mapping[str, Array], timeline: Timeline) -> Table:
    table, images = _per_image(measurement), run.study.images
    number = dict(zip(images.tolist(), range(len(images)), strict=True))
    image = np.fromiter(map(number.__getitem__, table["image"].tolist()), np.int64)
    if (block_of := run.blocks[1]) is not None:
        table = table.assign(block=block_of[image])
    values = PerImage.of(table.assign(**{f"by {name}": own[image] for name, own in properties.items()}))
    kappas = values.of_figures(lambda figure: figure.region is not None)
    headline = values.of_figures(_is_headline)
    order, ordered_by = timeline.image_order()
    first = run.settings.inference.first_images
    return Table.concat(
        [
            compare_raters(values),
            compare_regions(kappas),
            *(compare_sets(headline, f"by {name}").assign(test=f"sets by {name}") for name in properties),
            compare_first(headline, first, order=images[order], ordered_by=ordered_by),
            kappa_against_iou(kappas),
        ]
    )


def _is_headline(figure: Figure) -> bool:
    """Whether it is tested on sets of images. Pairs of raters would only repeat the team's object figures."""
    of_the_team = figure.metric in _OF_THE_TEAM and not figure.raters
    return figure.region is not None or of_the_team or figure.metric in _AGAINST_THE_STANDARD


def _per_image(measurement: Measurement) -> Table:
    """The values that are tested. Kappas come class by class, so that ring radii can be kept apart."""
    pixels, one_class = measurement.pixels, len(measurement.overview.classes) < 2
    parts = [pixels.take(np.equal(pixels["class"], np.array(None)) == one_class)]
    if "objects" in measurement.overview.analyses:
        images = measurement.tables["images"]
        wanted = np.fromiter(map(_TESTED.__contains__, images["metric"].tolist()), bool)
        parts.append(
            images.take(np.flatnonzero(wanted)).where(round=None).assign(iou=np.nan, ring_radius=None)
        )
    columns = ("image", "metric", "raters", "region", "ring_radius", "value", "iou")
    return Table.concat([Table({name: part[name] for name in columns}) for part in parts])
