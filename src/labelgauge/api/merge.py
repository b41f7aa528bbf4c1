"""One agreed set of labels, from those of several raters."""

from dataclasses import fields
from functools import partial
from typing import Any

import numpy as np

from labelgauge.api.check import with_study
from labelgauge.api.costs import Cost, object_cost, pixel_cost
from labelgauge.api.merged import Merged
from labelgauge.api.request import Request
from labelgauge.api.run import Run
from labelgauge.consensus.answers import merge_answers
from labelgauge.consensus.ballot import voters
from labelgauge.consensus.choices import conversions, default_format, kind_of_merge, require_voters
from labelgauge.consensus.masks import merge_masks
from labelgauge.consensus.objects import merge_objects
from labelgauge.consensus.outcome import (
    answer_table,
    image_table,
    kept_units,
    mask_colours,
    merged_study,
    object_table,
    review_table,
)
from labelgauge.consensus.skills import count_patterns, learn_skills
from labelgauge.consensus.words import merge_warnings, voting_notes
from labelgauge.formats.sources import Sources
from labelgauge.options.declare import build
from labelgauge.options.merging import MergeOptions
from labelgauge.result.counts import Counts
from labelgauge.result.measurement import Tables
from labelgauge.study import Study
from labelgauge.workers import Progress


def merge(sources: Sources | Study, *, progress: Progress | None = None, **options: Any) -> Merged:
    """Merge the raters' labels into one set. Nothing is written until the result is saved.

    Args:
        sources: As for `check`.
        progress: As for `check`.
        **options: Those of `labelgauge merge`, with underscores: `method="staple"`, `to="yolo"`, `quorum=2`.

    Raises:
        InputError: Something is wrong with a file or an option. The message says what, and where.

    >>> import labelgauge as lg
    >>> boxes = {rater: {"photo": lg.Boxes([[x, 0, 10, 10]], ["cat"])} for rater, x in zip("ABC", (0, 1, 50))}
    >>> merged = lg.merge(boxes)
    >>> [(row["x"], row["raters"]) for row in merged.tables["objects"]], len(merged.review)
    ([(0.5, ('A', 'B'))], 1)
    """
    own = {each.name: options.pop(each.name, None) for each in fields(MergeOptions)}
    merging, request = build(MergeOptions, own), Request.of(sources, options, progress)
    return with_study(request, lambda study: _merge(request, study, merging))


def _merge(request: Request, read: Study, options: MergeOptions) -> Merged:
    study = voters(read)
    require_voters(study, options)
    run, images = Run(study, request.settings, request.workers), np.unique(study.coverage.image)
    kind, counts, tables = (
        kind_of_merge(study, options, run.settings.measuring.only),
        Counts(),
        dict[str, Any](),
    )
    if kind == "pixels":
        weights = None
        if options.method == "staple":
            weights, skills = learn_skills(run.count(count_patterns, _pixel_cost)["patterns"], study)
            tables["raters"] = lambda: skills
        counts = run.count(partial(merge_masks, quorum=options.quorum, weights=weights), _pixel_cost, images)
    elif kind == "objects":
        measuring = run.settings.measuring
        counts = run.count(partial(merge_objects, measuring=measuring, options=options), _object_cost, images)
    if len(study.tags) and run.settings.measuring.only in (None, "ratings"):
        counts["answers"] = merge_answers(study, options.quorum)
        tables["answers"] = partial(answer_table, study, counts["answers"])

    extras = {}
    if (units := kept_units(counts)) is not None:
        tables["objects"] = partial(object_table, study, units)
        extras = {name: units[name] for name in ("support", "raters")}
        extras |= {"undecided": units["reason"].astype(bool)} if options.keep_ties else {}
    tables |= {"review": partial(review_table, study, counts), "images": partial(image_table, study, counts)}
    format = "csv" if kind == "ratings" else options.to or default_format(study, kind)
    labels = merged_study(study, counts, units, format)
    return Merged(
        raters=study.raters,
        options=options,
        format=format,
        tables=Tables(tables),
        notes=(*read.notes, *voting_notes(read), *conversions(labels, format)),
        warnings=(*read.warnings, *merge_warnings(study, options)),
        labels=labels,
        extras=extras if format in ("coco", "labelme") else {},
        colours=mask_colours(study),
        workers=run.workers,
        inputs=partial(request.files, read),
    )


def _pixel_cost(study: Study) -> Cost:
    return Cost(2 * pixel_cost(study).seconds, "Merging masks")


def _object_cost(study: Study) -> Cost:
    outlines = np.bincount(study.shapes.image, study.shapes.outline.astype(bool), len(study.images))
    return Cost(object_cost(study).seconds + outlines * 5e-4, "Merging objects")
