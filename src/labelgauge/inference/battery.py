"""The tests that a check runs on its own per-image values."""

from collections.abc import Mapping

import numpy as np

from labelgauge.arrays import Array, Ints
from labelgauge.inference.hypotheses import (
    compare_first,
    compare_raters,
    compare_regions,
    compare_sets,
    kappa_against_iou,
)
from labelgauge.inference.per_image import Figure, PerImage
from labelgauge.inference.periods import Timeline
from labelgauge.result.measurement import Measurement
from labelgauge.table import Table

_OF_THE_TEAM = ("detection_f1", "class_agreement")
_AGAINST_THE_STANDARD = ("precision", "recall", "class_accuracy")
_TESTED = {*_OF_THE_TEAM, *_AGAINST_THE_STANDARD, "count_granularity", "size_granularity"}
"""Of the object figures. Alpha is not among them: on a single image it is erratic or undefined."""


def study_tests(
    measurement: Measurement, properties: Mapping[str, Array], timeline: Timeline, block_of: Ints | None
) -> Table:
    table, images = _per_image(measurement), timeline.study.images
    number = dict(zip(images.tolist(), range(len(images)), strict=True))
    image = np.fromiter(map(number.__getitem__, table["image"].tolist()), np.int64)
    if block_of is not None:
        table = table.assign(block=block_of[image])
    values = PerImage.of(table.assign(**{f"by {name}": own[image] for name, own in properties.items()}))
    kappas = values.of_figures(lambda figure: figure.region is not None)
    headline = values.of_figures(_is_headline)
    order, ordered_by = timeline.image_order()
    first = measurement.options["first_images"]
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
