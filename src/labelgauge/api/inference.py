"""Slices, tests of significance, and figures over time.

The default screen needs few of them, so each is imported when its table is made.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from labelgauge.api.run import Run
from labelgauge.inference.agreement import agreement_of, granularities
from labelgauge.inference.drift import Drift
from labelgauge.inference.periods import Timeline, work_periods
from labelgauge.inference.scores import rater_scores
from labelgauge.objects.matching import first_rounds
from labelgauge.result.counts import Counts, Summary
from labelgauge.result.measurement import Measurement
from labelgauge.table import Table

NO_VALUE = "(none)"
"""The slice of the images that lack a property."""


def infer(run: Run, counts: dict[str, Counts], measurement: Measurement) -> Summary:
    found = {name: run.property_of_images(name) for name in run.settings.inference.by}
    properties = {name: np.where(values == "", NO_VALUE, values) for name, values in found.items()}
    timeline, block_of = Timeline(run.study), run.blocks[1]

    def needed() -> Table:
        from labelgauge.inference.needed import images_needed

        return images_needed(measurement)

    def tests() -> Table:
        from labelgauge.inference.battery import study_tests

        return study_tests(measurement, properties, timeline, block_of)

    def rings() -> Table:
        from labelgauge.api.other_rings import ring_sensitivity

        return ring_sensitivity(run, counts["pixels"])

    tables: dict[str, Callable[[], Table]] = {"images_needed": needed}
    if counts.get("objects") or counts.get("pixels"):
        tables["tests"] = tests
    if counts.get("pixels"):
        tables["ring_sensitivity"] = rings
    if properties:
        from labelgauge.api.slices import slice_table

        tables["slices"] = partial(slice_table, run, counts, properties)

    scores = rater_scores(agreement_of(counts, run.study, first_rounds(run.study)), block_of)
    if timeline.known:
        tables["work_periods"] = partial(work_periods, timeline)
    if timeline.known and len(scores.table):
        from labelgauge.inference.fatigue import Fatigue

        fatigue = Fatigue(scores, partial(granularities, counts, block_of), timeline)
        tables |= {"fatigue": fatigue.table, "fatigue_points": fatigue.point_table}
    if (drift := Drift(scores, timeline)).possible:
        tables |= {"drift": drift.table, "drift_alarms": drift.alarm_table, "drift_shifts": drift.shift_table}
    return Summary(tables=tables)
