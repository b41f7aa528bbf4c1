"""One agreed set of labels, from those of several raters."""

from dataclasses import fields
from functools import partial
from typing import Any

import numpy as np

from labelgauge.api.batches import Cost, object_cost, pixel_cost
from labelgauge.api.check import with_study
from labelgauge.api.merged import Merged
from labelgauge.api.request import Request
from labelgauge.api.run import Run
from labelgauge.consensus.answers import merge_answers
from labelgauge.consensus.ballot import voters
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
from labelgauge.errors import InputError, counted, listed
from labelgauge.formats import data_warnings, require_comparable
from labelgauge.formats.sources import Sources
from labelgauge.formats.writers import WRITABLE
from labelgauge.geometry.parts import Keypoints, Line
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
    _require_voters(study, options)
    run, images = Run(study, request.settings, request.workers), np.unique(study.coverage.image)
    kind, counts, tables = _kind(run, options), Counts(), dict[str, Any]()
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
    format = "csv" if kind == "ratings" else options.to or _same_format(study, kind)
    return Merged(
        raters=study.raters,
        options=options,
        format=format,
        tables=Tables(tables),
        notes=(*read.notes, *_notes(read, study)),
        warnings=(*read.warnings, *_warnings(study, options)),
        labels=merged_study(study, counts, units, format),
        extras=extras if format in ("coco", "labelme") else {},
        colours=mask_colours(study),
        workers=run.workers,
        inputs=partial(request.files, read),
    )


def _require_voters(study: Study, options: MergeOptions) -> None:
    if len(study.raters) < 2:
        raise InputError(
            "There is only one rater, so there is nothing to merge: "
            "rounds and a standard have no votes. Give a source for each rater (A=a.json B=b.json)."
        )
    require_comparable(study)
    if (options.quorum or 0) > len(study.raters):
        raise InputError(f"--quorum {options.quorum} cannot be met by {counted(len(study.raters), 'rater')}.")


def _kind(run: Run, options: MergeOptions) -> str:
    """Whether pixels are voted on, or objects, or only answers."""
    study, only = run.study, run.settings.measuring.only
    if only == "ratings" or (len(study.tags) and not (study.has_masks or len(study.shapes))):
        if not len(study.tags):
            raise InputError(
                "--only ratings leaves nothing to merge: the sources hold no whole-image labels."
            )
        if options.to or options.method == "staple":
            raise InputError(
                "Whole-image labels are merged by vote, into a CSV table. Leave out --to and --method."
            )
        return "ratings"
    if only == "objects" and study.has_masks and not _are_instances(study):
        raise InputError(
            "Masks have no objects to merge. If their values number objects, add --mask-values instances."
        )
    if (
        options.method == "staple"
        and only != "pixels"
        and (only or not (study.has_masks or study.has_regions))
    ):
        raise InputError(
            "STAPLE merges masks and polygons, pixel by pixel. Merge these objects with --method vote."
        )
    as_masks = (study.has_masks or options.to == "masks") and not _are_instances(study)
    by_pixels = as_masks or options.method == "staple"
    return only or ("pixels" if by_pixels else "objects")


def _are_instances(study: Study) -> bool:
    return study.formats == ("masks",) and len(study.shapes) > 0


def _same_format(study: Study, kind: str) -> str:
    if kind == "pixels" and study.has_masks:
        return "masks"
    if len(study.formats) == 1 and study.formats[0] in WRITABLE:
        return study.formats[0]
    if kind == "pixels":
        return "masks"
    parts = (part for outline in filter(None, study.shapes.outline.tolist()) for part in outline)
    beyond_coco = any(isinstance(p, Line) or (isinstance(p, Keypoints) and not all(p.names)) for p in parts)
    return "labelme" if beyond_coco else "coco"


def _notes(read: Study, study: Study) -> list[str]:
    notes = []
    if len(read.labellings) - read.has_standard > len(read.raters):
        notes.append("Each rater has one vote: their first round of each image.")
    if read.has_standard:
        notes.append("The standard has no vote.")
    return notes


def _warnings(study: Study, options: MergeOptions) -> list[str]:
    raters = np.bincount(study.coverage.image, minlength=len(study.images))
    warnings = list(data_warnings(study.select(np.flatnonzero(raters > 1))))
    if len(alone := study.images[raters == 1]):
        warnings.append(
            f"Kept as labelled, since only one rater had {counted(len(alone), 'image')}: {listed(alone)}."
        )
    if options.method == "staple" and raters.max() < 3:
        warnings.append(
            "With two raters to an image, STAPLE cannot tell which of them is right. Add a third."
        )
    return warnings


def _pixel_cost(study: Study) -> Cost:
    seconds, gil_share, _ = pixel_cost(study)
    return Cost(2 * seconds, gil_share, "Merging masks")


def _object_cost(study: Study) -> Cost:
    seconds, _, _ = object_cost(study)
    outlines = np.bincount(study.shapes.image, study.shapes.outline.astype(bool), len(study.images))
    return Cost(seconds + outlines * 5e-4, 0.9 if outlines.any() else 0.2, "Merging objects")
