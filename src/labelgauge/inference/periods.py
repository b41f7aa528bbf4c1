"""When each rater worked, and how fast."""

from functools import cached_property

import numpy as np

from labelgauge.arrays import Array, Floats, Ints, group, objects, ratio, starts_run, sums
from labelgauge.study import Study
from labelgauge.table import Table

BREAK_SECONDS = 30 * 60
"""A gap this long ends a work period."""


class Timeline:
    """A study's times. A record is one of a timing file or, for a labelling without any, a saved image."""

    def __init__(self, study: Study) -> None:
        self.study = study

    @cached_property
    def known(self) -> bool:
        study = self.study
        timed = study.coverage.labelling[np.isfinite(study.coverage.time)]
        return bool((study.rater_of[timed] < len(study.raters)).any())

    @cached_property
    def records(self) -> Table:
        """`rater`, `time`, `period` and `row` of the coverage, sorted by rater and time."""
        study, coverage, stamps = self.study, self.study.coverage, self.study.stamps
        stamped = np.bincount(stamps.labelling, minlength=len(study.labellings)) > 0
        saved = np.flatnonzero(np.isfinite(coverage.time) & ~stamped[coverage.labelling])
        width = len(study.labellings)
        rows = (coverage.image * width + coverage.labelling).searchsorted(
            stamps.image * width + stamps.labelling
        )
        row, time = np.concatenate([rows, saved]), np.concatenate([stamps.time, coverage.time[saved]])
        rater = study.rater_of[coverage.labelling[row]]
        order = np.lexsort((time, rater))
        order = order[rater[order] < len(study.raters)]
        row, time, rater = row[order], time[order], rater[order]
        starts = starts_run(rater) | (np.diff(time, prepend=-np.inf) >= BREAK_SECONDS)
        return Table({"rater": rater, "time": time, "period": np.cumsum(starts) - 1, "row": row})

    @cached_property
    def periods(self) -> Table:
        """Each period's `rater`, `number` among theirs, `start` and `end`."""
        records = self.records
        starts = starts_run(records["period"])
        rater = records["rater"][starts]
        number = np.arange(len(rater)) - rater.searchsorted(rater) + 1
        start, end = records["time"][starts], records["time"][np.roll(starts, -1)]
        return Table({"rater": rater, "number": number, "start": start, "end": end})

    def finished(self, image: Ints, rater: Ints) -> tuple[Floats, Ints]:
        """When raters last saved their first round of some images, and in which period; or NaN and -1."""
        if not self.known:
            return np.full(len(image), np.nan), np.full(len(image), -1)
        keys, time, period = self._finished
        rows = keys.searchsorted(image * (len(self.study.raters) + 1) + rater)
        return time[rows], period[rows]

    @cached_property
    def _finished(self) -> tuple[Ints, Floats, Ints]:
        study, records = self.study, self.records
        last = np.full(len(study.coverage), -1)
        np.maximum.at(last, records["row"], np.arange(len(records)))
        keys = study.coverage.image * (len(study.raters) + 1) + study.rater_of[study.coverage.labelling]
        return keys, np.append(records["time"], np.nan)[last], np.append(records["period"], -1)[last]

    def image_order(self) -> tuple[Ints, str]:
        """The images by when they were first saved, if that is known for most; and what the order is."""
        first = np.full(len(self.study.images), np.inf)
        np.minimum.at(first, self.study.coverage.image[self.records["row"]], self.records["time"])
        if 2 * len(np.unique(first[np.isfinite(first)])) > len(first):
            return np.argsort(first, kind="stable"), "time"
        return np.arange(len(first)), "name"


def work_periods(timeline: Timeline) -> Table:
    """Each period's records, span, images and pace.

    The pace comes from the times taken, where those were recorded. Otherwise it is the time from the first
    image's saving to the last one's, over the images after the first.
    """
    records, periods, study = timeline.records, timeline.periods, timeline.study
    count = len(periods)
    index, member = group(records["period"], records["row"])
    period, saved = records["period"][member], np.full(len(member), -np.inf)
    np.maximum.at(saved, index, records["time"])
    first_saved = periods["end"].copy()
    np.minimum.at(first_saved, period, saved)
    images, seconds = np.bincount(period, minlength=count), study.coverage.seconds[records["row"][member]]
    taken = ratio(sums(period, np.nan_to_num(seconds), count), sums(period, np.isfinite(seconds), count))
    between = ratio(periods["end"] - first_saved, images - 1)
    return Table(
        {
            "rater": objects(list(study.raters))[periods["rater"]],
            "period": periods["number"],
            "start": as_text(periods["start"]),
            "end": as_text(periods["end"]),
            "minutes": (periods["end"] - periods["start"]) / 60,
            "records": np.bincount(records["period"], minlength=count),
            "images": images,
            "seconds_per_image": np.where(np.isnan(taken), np.where(between > 0, between, np.nan), taken),
        }
    )


def as_text(times: Floats) -> Array:
    """ISO 8601 in UTC, or None."""
    known, texts = np.isfinite(times), np.full(len(times), None)
    texts[known] = np.datetime_as_string(
        times[known].astype(np.int64).astype("datetime64[s]"), timezone="UTC"
    )
    return texts
