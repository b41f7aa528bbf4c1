"""From what was decided on each image to one labelling, and the tables that account for it."""

from dataclasses import replace
from typing import Any

import numpy as np

from labelgauge.arrays import Ints, objects, sums
from labelgauge.consensus.ballot import REASONS
from labelgauge.formats.masks.loading import StoredMask
from labelgauge.formats.masks.values import Value
from labelgauge.result.counts import Counts
from labelgauge.study import Coverage, Labelling, Shapes, Stamps, Study, Tags
from labelgauge.table import Table

REVIEW_COLUMNS = (
    *("image", "reason", "kept", "class", "votes", "raters", "support", "voters"),
    *("x", "y", "width", "height", "pixels", "regions"),
)
"""The `class` of an answer is its question, as in the summary."""


def kept_units(counts: Counts) -> Table | None:
    """In the order in which they are written and painted."""
    if "units" not in counts:
        return None
    units = counts["units"].take(counts["units"]["kept"])
    return units.take(np.lexsort((units["height"], units["image"])))


def merged_study(study: Study, counts: Counts, units: Table | None, format: str) -> Study:
    """A study with one labelling, which covers every image that a rater had."""
    images, firsts = np.unique(study.coverage.image, return_index=True)
    count, shapes = len(images), Shapes.empty()
    masks = np.full(count, None)
    if "masks" in counts:
        masks = counts["masks"]["mask"]
    elif format == "masks":  # objects in a volume take its grid from the first rater's mask
        masks = study.coverage.mask[firsts]
    if units is not None:
        image, order = units["image"], np.arange(len(units))
        shapes = Shapes(image, 0 * image, units["label"], units["box"], units["outline"], order, order + 1)
    unknown = np.full(count, np.nan)
    return replace(
        study,
        photos=np.full(len(study.images), None),
        labellings=(Labelling("merged"),),
        coverage=Coverage(images, 0 * images, masks, np.full(count, "", object), unknown, unknown),
        shapes=shapes,
        tags=Tags.empty(),
        stamps=Stamps.empty(),
        class_ids=study.class_ids or _mask_numbers(study),
    )


def mask_colours(study: Study) -> dict[int, int]:
    """The colour that each class has in the raters' masks, unless they are grey."""
    values = _values_in_masks(study)
    return _one_to_one({(label, value.colour) for label, value in values if not value.is_grey})


def _mask_numbers(study: Study) -> dict[str, str]:
    """The class of each number in the raters' masks, unless one is the number that void will have."""
    numbers = _one_to_one({(label, value.number) for label, value in _values_in_masks(study)})
    return {} if 255 in numbers.values() else {str(n): study.classes[label] for label, n in numbers.items()}


def _values_in_masks(study: Study) -> set[tuple[int, Value]]:
    keys = {id(mask.key): mask.key for mask in study.coverage.mask if isinstance(mask, StoredMask)}
    return {(label, value) for key in keys.values() for value, label in key.labels.items() if label >= 0}


def _one_to_one(pairs: set[tuple[int, int | None]]) -> dict[int, int]:
    """Nothing, unless all raters agree."""
    known = {label: value for label, value in pairs if value is not None}
    return known if len(set(known.values())) == len(pairs) else {}


def review_table(study: Study, counts: Counts) -> Table:
    """Every tie, and all that was left out, with the closest calls first."""
    parts = [
        _located(counts[name].take(counts[name]["reason"].astype(bool)))
        for name in ("units", "spots")
        if name in counts
    ]
    if "answers" in counts:
        asked = counts["answers"].take(~counts["answers"]["kept"])
        parts.append(
            asked.assign(**{"class": np.where(asked["question"] == "", objects([None]), asked["question"])})
        )
    rows = Table.concat([Table({"image": np.zeros(0, np.int64), "reason": None}), *parts])
    urgency = np.array([REASONS.index(reason) for reason in rows["reason"]], np.int64)
    rows = rows.take(np.lexsort((rows["image"], urgency)))
    rows = rows.assign(image=study.images[rows["image"]])
    return Table({name: rows.columns.get(name) for name in REVIEW_COLUMNS})


def object_table(study: Study, units: Table) -> Table:
    """Each object that was kept, in the order of the output."""
    rows = _located(units).assign(image=study.images[units["image"]], undecided=units["reason"].astype(bool))
    names = ("image", "class", "x", "y", "width", "height", "support", "class_support", "voters", "raters")
    return Table({name: rows[name] for name in (*names, "undecided")})


def answer_table(study: Study, answers: Table) -> Table:
    """Each answer that was kept."""
    rows = answers.take(answers["kept"])
    rows = rows.assign(image=study.paths[rows["image"]])
    return Table({name: rows[name] for name in ("image", "question", "label", "support", "voters", "votes")})


def image_table(study: Study, counts: Counts) -> Table:
    """Each image, with how many raters had it and what came of it."""
    images, voters = np.unique(study.coverage.image, return_counts=True)
    columns: dict[str, Any] = {"image": study.images[images], "voters": voters}

    def total(rows: Table, values: Any) -> Ints:
        return sums(rows["image"], values, len(study.images))[images].astype(np.int64)

    for name, noun in (("units", "objects"), ("answers", "answers")):
        if name in counts:
            rows = counts[name]
            columns |= {noun: total(rows, rows["kept"]), f"{noun}_left_out": total(rows, ~rows["kept"])}
    if "masks" in counts:
        columns |= {"pixels": counts["masks"]["pixels"], "tied_pixels": counts["masks"]["tied"]}
    return Table(columns)


def _located(rows: Table) -> Table:
    left, top, right, bottom = rows["box"].T
    box = {"x": left, "y": top, "width": right - left, "height": bottom - top}
    columns = {name: column for name, column in rows.columns.items() if name not in ("box", "height")}
    return Table(
        {"image": rows["image"], "kept": False, **columns, **{k: v.round(3) for k, v in box.items()}}
    )
