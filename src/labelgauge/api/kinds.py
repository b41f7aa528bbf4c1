"""The analyses of whole-image labels and of outline distances, and advice on the threshold.

Most studies need none of them, so each is imported when it is used.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from labelgauge.api.batches import Counter
from labelgauge.api.costs import Cost, object_cost, pixel_cost
from labelgauge.api.run import Analysis, Run
from labelgauge.errors import InputError
from labelgauge.result.counts import Counts, Summary
from labelgauge.result.measurement import Measurement
from labelgauge.study import Study
from labelgauge.table import Table


def _has_ratings(run: Run) -> bool:
    return run.settings.measuring.only in (None, "ratings") and len(run.study.tags) > 0


def _rating_counter(run: Run) -> Counter:
    from labelgauge.ratings.answers import count_ratings

    return count_ratings


def _rating_cost(study: Study) -> Cost:
    return Cost(np.full(len(study.images), 1e-7), "Comparing answers")


def _summarise_ratings(counts: Counts, run: Run) -> Summary:
    from labelgauge.ratings.summarise import summarise_ratings

    return summarise_ratings(counts, run.context, run.settings.kinds)


def _wants_distances(run: Run) -> bool:
    study, wanted = run.study, run.settings.kinds.distances
    if wanted and not (study.has_masks or len(study.shapes)):
        raise InputError("--distances needs outlines, but the sources hold no shapes or masks. Leave it out.")
    return wanted


def _distance_counter(run: Run) -> Counter:
    from labelgauge.pixels.distances import count_distances

    return partial(count_distances, tolerance=run.settings.kinds.tolerance)


def _distance_cost(study: Study) -> Cost:
    return Cost(pixel_cost(study).seconds * 5, "Measuring distances")


def _summarise_distances(counts: Counts, run: Run) -> Summary:
    from labelgauge.pixels.distances import summarise_distances

    return summarise_distances(counts, run.context)


RATINGS = Analysis("ratings", _has_ratings, _rating_counter, _rating_cost, _summarise_ratings)
DISTANCES = Analysis("distances", _wants_distances, _distance_counter, _distance_cost, _summarise_distances)


def advise_threshold(run: Run, counts: dict[str, Counts], measurement: Measurement) -> Summary:
    return Summary(
        tables={"threshold_advice": partial(_threshold_advice, run)} if "objects" in counts else {}
    )


def _threshold_advice(run: Run) -> Table:
    from labelgauge.objects.threshold import advice_table, count_best_overlaps, meetings

    options = run.settings.measuring
    sampled = replace(run, study=meetings(run.study, options.seed))
    return advice_table(sampled.count(partial(count_best_overlaps, options=options), object_cost))
