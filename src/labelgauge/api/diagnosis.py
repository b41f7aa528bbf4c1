"""Where the disagreements are, and whose work they come from."""

from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np

from labelgauge.api.costs import Cost, object_cost, pixel_cost
from labelgauge.api.run import Run
from labelgauge.findings.confusions import confused_table, confusion_cells
from labelgauge.findings.contrasts import contrast_table, rater_table
from labelgauge.findings.groups import groups_table
from labelgauge.findings.scores import Scores, on_one_basis, score_answers, score_raters, unmatched_figures
from labelgauge.findings.worst_images import worst_images
from labelgauge.pixels.comparisons import Kind
from labelgauge.result.counts import Counts, Summary
from labelgauge.result.measurement import Measurement
from labelgauge.study import Study
from labelgauge.table import Table

MOST_MASK_IMAGES = 1000
"""The masks of so many images, the hardest, are searched for disagreements."""


def diagnose(run: Run, counts: dict[str, Counts], measurement: Measurement) -> Summary:
    context, objects, pixels = run.context, counts.get("objects", {}), counts.get("pixels", {})
    matched, scored = "objects" in counts, objects.get("scores", pixels.get("scores"))
    scores = [score_raters(scored, context, objects=matched)] if scored else []
    if answers := counts.get("ratings", {}).get("answers"):
        scores += _score_answers(answers, run)
    figures = [figure for each in scores for figure in each.figures(context)]
    if "unmatched" in objects:
        figures += unmatched_figures(objects["unmatched"], context)

    contrasts = cache(partial(contrast_table, scores, context))
    tables: dict[str, Callable[[], Table]] = {
        "worst_images": partial(worst_images, objects, measurement.tables, run.study.images),
        "raters": lambda: rater_table(
            next(iter(scores), None), contrasts(), context, objects_matched=bool(scored and matched)
        ),
        "rater_habits": contrasts,
    }
    if not counts.keys() & {"objects", "pixels"}:
        return Summary(figures, tables)
    tables["disagreements"] = partial(_disagreements, run, measurement)
    if len(run.study.classes) > 1:
        cells = cache(partial(_object_cells, objects) if matched else partial(_pixel_cells, pixels))
        confused = tables["confused_classes"] = cache(lambda: confused_table(cells(), context))
        if "named" in objects:
            tables["suggested_groups"] = lambda: groups_table(
                cells()["raters"], confused(), run.study.classes
            )
    return Summary(figures, tables)


def _score_answers(tags: Table, run: Run) -> Iterator[Scores]:
    from labelgauge.ratings.answers import Answers, places_on_scale
    from labelgauge.ratings.scores import rating_score, references

    answers, options, team = Answers.of(tags, run.study), run.settings.kinds, len(run.study.raters)
    rows = answers.rows.assign(place=places_on_scale(answers, run.study, options)[0])
    if judged := on_one_basis(references(rows, team), team):
        score = rating_score(judged, rows, run.context, ordinal=options.scale == "ordinal")
        yield score_answers(judged, score.estimate, run.context)


def _object_cells(counts: Counts) -> dict[str, Table]:
    sources = (("raters", "named", "coincidences"), ("standard", "standard", "shapes"))
    return {
        basis: confusion_cells(counts[name], counts[name][amount])
        for basis, name, amount in sources
        if name in counts
    }


def _pixel_cells(counts: Counts) -> dict[str, Table]:
    if (cells := counts.get("confusion")) is None:
        return {}
    kinds = {"raters": cells["kind"] < Kind.STANDARD, "standard": cells["kind"] == Kind.STANDARD}
    return {basis: confusion_cells(cells, cells["pixels"] * own) for basis, own in kinds.items()}


def _disagreements(run: Run, measurement: Measurement) -> Table:
    """A second pass. Where shapes are both matched and painted, pixels speak only if objects show nothing."""
    from labelgauge.findings.queue import queue_table
    from labelgauge.objects.disagreements import find_disagreements as among_objects
    from labelgauge.pixels.disagreements import find_disagreements as among_pixels

    found: dict[str, Counts] = {}
    images = np.zeros(0, np.int64)
    if "objects" in measurement.overview.analyses:
        found["objects"] = run.count(partial(among_objects, options=run.settings.measuring), object_cost)
    if "difficulty" in measurement.tables:
        number = {name: n for n, name in enumerate(run.study.images)}
        images = np.array([number[name] for name in measurement.tables["difficulty"]["image"]], np.int64)
        if "spots" in found.get("objects", ()):
            images = images[~np.isin(images, found["objects"]["spots"]["image"])]
        found["pixels"] = run.count(among_pixels, _search_cost, np.sort(images[:MOST_MASK_IMAGES]))
    return queue_table(found, run.study, unsearched=max(len(images) - MOST_MASK_IMAGES, 0))


def _search_cost(study: Study) -> Cost:
    return Cost(3 * pixel_cost(study).seconds, "Finding disagreements")
