"""Merge the objects of a batch of images: a quorum, a voted class and a fused shape for each unit."""

from dataclasses import replace

import numpy as np

from labelgauge.arrays import Ints, group, objects, sums
from labelgauge.consensus.ballot import HALF, TIED_CLASS, TOO_FEW, by_thing, plurality
from labelgauge.consensus.fusion import fuse
from labelgauge.geometry.parts import bounds
from labelgauge.geometry.raster import painted_parts
from labelgauge.objects.drawn import Drawn
from labelgauge.objects.matching import team_matching
from labelgauge.options.measuring import MeasureOptions
from labelgauge.options.merging import MergeOptions
from labelgauge.result.counts import Counts
from labelgauge.study import BACKGROUND, VOID, Shapes, Study
from labelgauge.table import Table


def merge_objects(study: Study, measuring: MeasureOptions, options: MergeOptions) -> Counts:
    """A row for each unit, kept or not. Shapes that rub out or void are matched only with their like."""
    shapes = replace(study.shapes, layer=_heights(study))
    parts = [_merge(replace(study, shapes=shapes), study.classes, measuring, options)]
    for label, name in ((BACKGROUND, "background"), (VOID, "void")):
        if len(own := shapes[shapes.label == label]):
            alike = replace(study, shapes=replace(own, label=own.label - label))
            parts.append(_merge(alike, (name,), measuring, options).assign(label=label))
    return {"units": Table.concat(parts)}


def _merge(study: Study, classes: tuple[str, ...], measuring: MeasureOptions, options: MergeOptions) -> Table:
    shapes, unit = _units(study, measuring)
    support = np.bincount(unit)
    starts, names = np.cumsum(support) - support, objects(list(classes))
    image = shapes.image[starts]
    voters = np.bincount(study.coverage.image)[image]
    label, class_support, tied = plurality(unit, shapes.label)

    enough = support >= (voters // 2 + 1 if options.quorum is None else np.minimum(options.quorum, voters))
    half = (2 * support == voters) & (options.quorum is None)
    kept = (enough | half) if options.keep_ties else (enough & ~tied)
    reason = objects([TOO_FEW, HALF, TIED_CLASS, None])[np.where(enough, 3 - tied, half)]

    box = np.empty((len(support), 4))
    for side, edges in enumerate(shapes.box.T):
        ranked = edges[np.lexsort((edges, unit))]
        box[:, side] = (ranked[starts + (support - 1) // 2] + ranked[starts + support // 2]) / 2
    outline = np.full(len(support), None)
    for n in np.flatnonzero(kept & (sums(unit, shapes.outline.astype(bool), len(support)) > 0)).tolist():
        rows = slice(starts[n], starts[n] + support[n])
        size = tuple(study.sizes[image[n]].tolist())
        outline[n] = fuse(
            shapes.outline[rows].tolist(), shapes.box[rows], tuple(box[n].tolist()), size, study.raster
        )
        if outline[n] and support[n] > 1:
            box[n] = bounds(painted_parts(outline[n]))

    raters = objects(list(study.raters))[study.rater_of[shapes.labelling]]
    votes, asked = np.full(len(support), None), np.flatnonzero(~enough | tied)
    rows_asked = np.flatnonzero((~enough | tied)[unit])
    said = raters[rows_asked] + ": " + names[shapes.label[rows_asked]]
    votes[asked] = by_thing(unit[rows_asked], said, asked.tolist())
    return Table(
        {
            "image": image,
            "label": label,
            "class": np.where(tied & ~kept, objects([None]), names[label]),
            "box": box,
            "outline": outline,
            "height": sums(unit, shapes.layer, len(support)) / support,
            "support": support,
            "class_support": class_support,
            "voters": voters,
            "raters": by_thing(unit, raters, range(len(support))),
            "kept": kept,
            "reason": reason,
            "votes": votes,
        }
    )


def _units(study: Study, options: MeasureOptions) -> tuple[Shapes, Ints]:
    """The shapes by unit and rater, and each one's unit. On an image that one rater had, each is its own."""
    drawn = Drawn(study, options)
    team, first = team_matching(study, drawn), np.arange(len(drawn.shapes))
    first[team.shape] = team.shape[team.units(options.threshold)]
    unit, _ = group(first)
    order = np.lexsort((drawn.shapes.labelling, unit))
    return drawn.shapes[order], unit[order]


def _heights(study: Study) -> Ints:
    """How high each shape lies in its own labelling, in millionths, which compares between raters.

    Where no shape hides another, the order in a file means nothing, and small shapes go on top.
    """
    shapes = study.shapes
    hiding = (shapes.label < 0) | (shapes.outline.astype(bool) & (study.raster == "labelme"))
    area = (shapes.box[:, 2:] - shapes.box[:, :2]).prod(axis=1).astype(np.int64)
    page, _ = group(shapes.image, shapes.labelling)
    level, member = group(page, np.where(sums(shapes.image, hiding, 0)[shapes.image], shapes.layer, -area))
    levels = np.bincount(page[member])
    heights: Ints = (2 * (level - (np.cumsum(levels) - levels)[page]) + 1) * 500_000 // levels[page]
    return heights
