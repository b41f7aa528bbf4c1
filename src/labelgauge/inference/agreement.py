"""Per-image scores, straight from the counts: far cheaper than the table of all figures on all images."""

import numpy as np

from labelgauge.arrays import Bools, Ints, ratio, sums
from labelgauge.findings.scores import quantile
from labelgauge.inference.scores import Agreement, by_block, rows_where
from labelgauge.result.counts import Counts
from labelgauge.study import Study
from labelgauge.table import Table

_NOTHING = Table(
    dict.fromkeys(("image", "rater", "first", "second", "agreed", "drawn"), np.zeros(0, np.int64))
)


def agreement_of(counts: dict[str, Counts], study: Study, first_rounds: Bools) -> Agreement:
    """Twice what both gave the same class, over all that the two drew. Pixels come before objects."""
    if "differences" in counts.get("pixels", {}):
        return _of_pixels(counts["pixels"]["differences"], study, first_rounds)
    return _of_objects(counts.get("objects", {}))


def granularities(counts: dict[str, Counts], block_of: Ints | None) -> dict[str, Table]:
    """Each rater's on each image, over the study's median."""
    if (members := counts.get("objects", {}).get("members")) is None:
        return {}
    tables, rater, around = {}, members["rater"], members["neighbourhoods"]
    for metric in ("count_granularity", "size_granularity"):
        pooled = ratio(sums(rater, members[metric], 0), sums(rater, around, 0))
        if np.isfinite(pooled).any():
            value = ratio(members[metric], around * quantile(pooled, 0.5))
            table = Table({"image": members["image"], "rater": rater, "value": value})
            tables[metric] = by_block(rows_where(table, around > 0), block_of)
    return tables


def _of_pixels(differences: Table, study: Study, first_rounds: Bools) -> Agreement:
    width, coverage, image = len(study.labellings), study.coverage, differences["image"]
    keys = coverage.image * width + coverage.labelling
    speaks = first_rounds | (study.rater_of[coverage.labelling] == len(study.raters))
    one, other = (keys.searchsorted(image * width + differences[side]) for side in ("first", "second"))
    wanted = speaks[one] & speaks[other]
    first, second = study.rater_of[differences["first"]], study.rater_of[differences["second"]]
    tp, fn, fp, _ = differences["counts"].T
    table = Table(
        {
            "image": image,
            "first": first,
            "second": second,
            "rater": second,
            "agreed": 2 * tp,
            "drawn": 2 * tp + fn + fp,
        }
    )
    of_standard = first == len(study.raters)
    return Agreement("Dice", table.take(wanted & ~of_standard), table.take(wanted & of_standard))


def _of_objects(counts: Counts) -> Agreement:
    pairs = standard = _NOTHING
    if (own := counts.get("pairs")) is not None:
        keys = {key: own[key] for key in ("image", "first", "second")}
        pairs = Table(
            {**keys, "agreed": 2 * own["same_class"], "drawn": own["first_shapes"] + own["second_shapes"]}
        )
    if (cells := counts.get("standard")) is not None:
        shapes, expected, drawn = cells["shapes"], cells["given"] >= 0, cells["other"] >= 0
        standard = Table(
            {
                "image": cells["image"],
                "rater": cells["rater"],
                "agreed": 2 * shapes * (expected & (cells["given"] == cells["other"])),
                "drawn": shapes * expected + shapes * drawn,
            }
        )
        standard = standard.take(cells["first_round"]).totals("image", "rater")
    return Agreement("F1", pairs, standard)
