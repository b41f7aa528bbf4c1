"""From counts to a measurement."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from labelgauge.api.analyses import ANALYSES, FINGERPRINTS
from labelgauge.api.batches import compared_images
from labelgauge.api.diagnosis import diagnose
from labelgauge.api.inference import infer
from labelgauge.api.kinds import advise_threshold
from labelgauge.api.run import Run
from labelgauge.formats import data_warnings
from labelgauge.result.counts import Counts, Summary
from labelgauge.result.figures import Figures, image_table, influence_table, summary_table
from labelgauge.result.measurement import Measurement, Overview, Tables
from labelgauge.table import Table

FURTHER_STEPS = (advise_threshold, diagnose, infer)
"""Each is given all that was measured before it, and adds to that."""


def measure(run: Run, counts: dict[str, Counts]) -> Measurement:
    """`counts` holds those of each analysis, by its name."""
    prints = counts.get(FINGERPRINTS, {}).get(FINGERPRINTS, Table({}))
    warnings = (*run.study.warnings, *data_warnings(run.study, prints))
    analyses = tuple(name for name in counts if name != FINGERPRINTS)
    measurement = Measurement(_overview(run, analyses), run.settings.recorded(), Tables({}), warnings)
    figures: tuple[Figures, ...] = ()
    for analysis in ANALYSES:
        if analysis.name in counts:
            measurement, figures = _add(
                analysis.summarise(counts[analysis.name], run), measurement, figures, run
            )
    for step in FURTHER_STEPS:
        measurement, figures = _add(step(run, counts, measurement), measurement, figures, run)
    return measurement


def _add(
    summary: Summary, measurement: Measurement, figures: Sequence[Figures], run: Run
) -> tuple[Measurement, tuple[Figures, ...]]:
    figures, tables = (*figures, *summary.figures), measurement.tables
    if summary.figures or "summary" not in tables:
        tables |= {
            "summary": partial(summary_table, figures),
            "images": partial(image_table, figures, run.study.images),
            "influence": partial(influence_table, figures, run.blocks[0]),
        }
    overview = replace(measurement.overview, settled={**measurement.overview.settled, **summary.settled})
    return Measurement(
        overview, measurement.options, tables | summary.tables, (*measurement.warnings, *summary.warnings)
    ), figures


def _overview(run: Run, analyses: tuple[str, ...]) -> Overview:
    study, compared = run.study, len(compared_images(run.study))
    rounds: dict[str, tuple[str, ...]] = dict.fromkeys(study.raters, ())
    for labelling in study.labellings[: -1 if study.has_standard else None]:
        rounds[labelling.rater] += (labelling.round,)
    return Overview(
        images=compared,
        images_left_out=len(study.images) - compared,
        rounds=rounds,
        has_standard=study.has_standard,
        classes=study.classes,
        shapes=int(np.count_nonzero(study.shapes.label >= 0)),
        masks=sum(mask is not None for mask in study.coverage.mask) if study.has_masks else 0,
        tags=len(study.tags),
        formats=study.formats,
        analyses=analyses,
        notes=study.notes,
        settled={"raster": study.raster},
    )
