"""What the labellings' areas tell: who draws larger, and who copied."""

from collections.abc import Iterator

import numpy as np

from labelgauge.arrays import group, ratio, sums
from labelgauge.errors import counted
from labelgauge.result.counts import Context
from labelgauge.result.figures import Figures
from labelgauge.statistics.estimate import POSITIVE
from labelgauge.study import Study
from labelgauge.table import Table

COPIED_SHARE = 0.9
MOST_COPIES_NAMED = 6


def relative_area(areas: Table, context: Context) -> Iterator[Figures]:
    """Each rater's area, as the mean of their rounds, over the standard's or else over the others' mean."""
    study = context.study
    areas = areas.take(areas["standard"] == study.has_standard)
    own = Table(
        {
            "image": areas["image"],
            "label": areas["label"],
            "rater": study.rater_of[areas["labelling"]],
            "area": areas["area"],
            "rounds": 1,
        }
    ).totals("image", "label", "rater")
    area = own["area"] / own["rounds"]
    place, member = group(own["image"], own["label"])
    is_standard = own["rater"] == len(study.raters)
    if study.has_standard:
        reference = sums(place, area * is_standard, len(member))[place]
    else:
        reference = ratio(sums(place, area, len(member))[place] - area, np.bincount(place)[place] - 1)
    own = own.assign(area=area, reference=reference).take(~is_standard & np.isfinite(reference))
    undefined = f"{'the standard has' if study.has_standard else 'the other raters drew'} none of it"
    for keys in [("rater",), ("rater", "label")] if len(study.classes) > 1 else [("rater",)]:
        jackknife = context.jackknife(own, *keys)
        members = own.take(jackknife.member)
        columns = {
            "raters": context.raters(members["rater"]),
            "class": context.classes(members["label"]) if "label" in keys else None,
        }
        yield Figures(
            "relative_area", jackknife.mean(own["area"], own["reference"], POSITIVE), undefined, columns
        )


def copy_warnings(differences: Table, study: Study) -> list[str]:
    """Name the masks that are the same, pixel for pixel, on nearly every image. No two people draw so."""
    if not study.has_masks:
        return []  # copies among shapes are found as they are read
    tp, fn, fp, _ = differences["counts"].T
    pairs = Table(
        {
            "first": differences["first"],
            "second": differences["second"],
            "drawn": tp + fn + fp > 0,
            "same": (tp > 0) & (fn + fp == 0),
        }
    ).totals("first", "second")
    copies = list(pairs.take((pairs["same"] > 0) & (pairs["same"] >= COPIED_SHARE * pairs["drawn"])))
    copies.sort(key=lambda pair: not study.labellings[pair["first"]].is_standard)
    warnings, named = [], set()
    for pair in copies:
        if pair["second"] not in named:
            named.add(pair["second"])
            original = (
                "the standard"
                if study.labellings[pair["first"]].is_standard
                else study.name_of(pair["first"])
            )
            warnings.append(
                f"{study.name_of(pair['second'])} looks like a copy of {original}: the same pixels on "
                f"{pair['same']:,} of {counted(pair['drawn'], 'image')}. That flatters the figures."
            )
    if len(warnings) > MOST_COPIES_NAMED + 1:
        warnings[MOST_COPIES_NAMED:] = [f"{len(warnings) - MOST_COPIES_NAMED} more labellings look copied."]
    return warnings
