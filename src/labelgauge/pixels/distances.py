"""How far apart the raters' outlines lie: counts from each image, and the figures that follow."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

import numpy as np

from labelgauge.arrays import group, objects, ratio
from labelgauge.errors import InputError
from labelgauge.geometry.bitmap import Bitmap
from labelgauge.geometry.distances import outline_distances
from labelgauge.pixels.comparisons import Kind
from labelgauge.pixels.scenes import ground_of, outside_roi
from labelgauge.result.counts import NOBODY, Context, Counts, Summary
from labelgauge.result.figures import Figures
from labelgauge.statistics.estimate import POSITIVE, SHARE
from labelgauge.study import Study
from labelgauge.table import Table

PAIR = ("first", "second")
_COLUMNS = (
    *("image", "in_mm", "label", "kind", *PAIR, "one", "other"),
    *("pixels", "within", "measured", "total", "hausdorff_95", "hausdorff"),
)
_ONE_SIDED = "no image has an outline from both"


def count_distances(study: Study, tolerance: float) -> Counts:
    """A row for each two labellings that are compared, `one` and `other`, and each class that they drew."""
    rows = []
    for image in range(len(study.images)):
        drawings = study.drawings(image)
        shape = next(iter(drawings.values())).shape
        outside, nothing = outside_roi(study, image, shape), Bitmap.pack(np.zeros((1,) * len(shape), bool))
        in_mm = any(drawing.spacing for drawing in drawings.values())
        for key, one, other in _compared(study, list(drawings)):
            pair = [drawings[one], drawings[other]]
            left_out, spacing = (
                ground_of(pair, outside).left_out,
                ground_of(list(drawings.values()), None).spacing,
            )
            for label in sorted({label for drawing in pair for label in drawing.classes}):
                masks = [drawing.classes.get(label, nothing) for drawing in pair]
                masks = masks if left_out is None else [mask - left_out for mask in masks]
                found = outline_distances(*masks, spacing=spacing, tolerance=tolerance)
                if found.pixels:
                    rows.append((image, in_mm, label, *key, one, other, *vars(found).values()))
    columns = map(np.array, zip(*rows, strict=True))
    return {"distances": Table(dict(zip(_COLUMNS, columns, strict=True)))} if rows else {}


def _compared(study: Study, labellings: list[int]) -> Iterator[tuple[tuple[int, int, int], int, int]]:
    """Every two rounds of a rater; and first rounds with each other and with the standard."""
    rater_of = study.rater_of.tolist()
    firsts = set({rater_of[n]: n for n in reversed(labellings)}.values())
    for one, other in combinations(labellings, 2):
        a, b = rater_of[one], rater_of[other]
        if a == b:
            yield (Kind.WITHIN, a, NOBODY), one, other
        elif one in firsts and other in firsts:
            is_standard = study.labellings[other].is_standard
            yield (Kind.STANDARD, a, NOBODY) if is_standard else (Kind.BETWEEN, a, b), one, other


def summarise_distances(counts: Counts, context: Context) -> Summary:
    if not len(rows := counts.get("distances", Table({}))):
        return Summary(warnings=["--distances found no outline on an image that two labellings share."])
    unit = _unit(rows, context.study)
    figures = [
        each
        for suffix, own in (("", rows["kind"] != Kind.STANDARD), ("_standard", rows["kind"] == Kind.STANDARD))
        if own.any()
        for each in _figures(rows.take(own), suffix, unit, context)
    ]
    return Summary(figures, {"distances": partial(_table, rows, unit, context)}, {"distance_unit": unit})


def _unit(rows: Table, study: Study) -> str:
    in_mm = rows["in_mm"]
    if in_mm.any() and not in_mm.all():
        known, unknown = (study.images[rows["image"][side][0]] for side in (in_mm, ~in_mm))
        raise InputError(
            f"Image {known!r} has a spacing in millimetres and {unknown!r} has none, so their distances "
            "cannot be pooled. Check the two kinds of image separately."
        )
    return "mm" if in_mm.any() else "px"


def _figures(rows: Table, suffix: str, unit: str, context: Context) -> Iterator[Figures]:
    """Each class, and the plain mean of the classes. Percentiles do not pool, so they are averaged."""
    jackknife = context.jackknife(rows, *PAIR, "label")
    keys = rows.take(jackknife.member)
    into, member = group(keys["first"], keys["second"])
    raters = context.raters(keys["first"], keys["second"])
    images = context.jackknife(rows, *PAIR).images
    for metric, top, bottom, scale in (
        ("mean_distance", rows["total"], rows["measured"], POSITIVE),
        ("hausdorff_95", np.nan_to_num(rows["hausdorff_95"]), rows["measured"] > 0, POSITIVE),
        ("surface_dice", rows["within"], rows["pixels"], SHARE),
    ):
        estimate, stated = jackknife.mean(top, bottom, scale), {"unit": unit if scale == POSITIVE else None}
        columns = {"raters": raters[member], **stated}
        yield Figures(metric + suffix, estimate.mean(into, len(member)), _ONE_SIDED, columns, compared=images)
        if len(context.study.classes) > 1:
            columns = {"raters": raters, "class": context.classes(keys["label"]), **stated}
            yield Figures(metric + suffix, estimate, _ONE_SIDED, columns, compared=jackknife.images)


def _table(rows: Table, unit: str, context: Context) -> Table:
    study = context.study
    names = objects([study.name_of(n) for n in range(len(study.labellings))])
    comparisons = objects([kind.name.lower() for kind in Kind])
    return Table(
        {
            "image": study.images[rows["image"]],
            "class": context.classes(rows["label"]) if len(study.classes) > 1 else None,
            "comparison": comparisons[rows["kind"]],
            "raters": context.raters(rows["first"], rows["second"]),
            "first": names[rows["one"]],
            "second": names[rows["other"]],
            "mean_distance": ratio(rows["total"], rows["measured"]),
            "hausdorff_95": rows["hausdorff_95"],
            "hausdorff": rows["hausdorff"],
            "surface_dice": ratio(rows["within"], rows["pixels"]),
            "unit": unit,
            "note": np.where(rows["measured"] > 0, objects([None]), objects(["only one drew this class"])),
        }
    )
