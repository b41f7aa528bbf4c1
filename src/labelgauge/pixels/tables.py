"""The pixel analysis image by image."""

import numpy as np

from labelgauge.arrays import Array, group, objects, ratio, sums
from labelgauge.pixels.comparisons import JUDGED_KINDS, Kind
from labelgauge.pixels.names import COUNTS, METRICS, NO_VARIATION, REGIONS, name_columns
from labelgauge.result.counts import Context
from labelgauge.result.figures import TOLERANCE
from labelgauge.result.measurement import PIXEL_COLUMNS
from labelgauge.statistics.kappa import dice, iou, kappa
from labelgauge.table import Table

PAPER_KINDS = (Kind.WITHIN, Kind.BETWEEN, Kind.OVERALL, Kind.STANDARD)
KEYS = ("image", "kind", "first", "second")


def pixel_table(tables: Table, comparisons: Table, context: Context) -> Table:
    """The paper's four kappas on each image: for each class that occurs there, and for all together."""
    rows = _by_region(tables.take(np.isin(tables["kind"], PAPER_KINDS)))
    if len(context.study.classes) > 1:
        compared = comparisons.take(np.isin(comparisons["kind"], PAPER_KINDS))
        rows = Table.concat([_class_means(rows, compared), rows])
    else:
        rows = rows.assign(label=-1)
    rows = rows.take(np.lexsort([rows[key] for key in ("region", *KEYS[:0:-1], "label", "image")]))
    undefined = np.isnan(rows["value"])
    reached = (rows["value"] >= context.limits.kappa_limit - TOLERANCE).astype(object)
    named = {
        **rows.columns,
        **_names(rows, context),
        "image": context.study.images[rows["image"]],
        "class": context.classes(rows["label"]),
        "region": objects(list(REGIONS))[rows["region"]],
        "qualified": np.where(undefined, objects([None]), reached),
        "note": objects([None, NO_VARIATION])[undefined * 1],
    }
    return Table({name: named[name] for name in PIXEL_COLUMNS})


def difficulty_table(tables: Table, context: Context) -> Table:
    """The images, hardest first. One passes only if every kappa of every class does, in both regions.

    Difficulty is one minus the mean kappa. Ring kappas count towards it only where all have one radius.
    """
    rows = _by_region(tables.take(np.isin(tables["kind"], JUDGED_KINDS)))
    rows = rows.take(np.isfinite(rows["value"]))
    index, member = group(rows["image"])
    ranked = (rows["region"] == 0) | (len(set(rows["ring_radius"].tolist())) == 1)
    mean = ratio(sums(index, rows["value"] * ranked, len(member)), sums(index, ranked, len(member)))
    lowest = np.full((len(REGIONS), len(member)), np.nan)
    np.fmin.at(lowest, (rows["region"], index), rows["value"])
    table = Table(
        {
            "image": context.study.images[rows["image"][member]],
            "difficulty": 1 - mean,
            "lowest_whole": lowest[0],
            "lowest_ring": lowest[1],
            "passes": np.fmin.reduce(lowest) >= context.limits.kappa_limit - TOLERANCE,
        }
    )
    return table.take(np.argsort(mean, kind="stable"))


def confusion_table(confusion: Table, context: Context) -> Table:
    """Pixels by the class that each side gave them, pooled over images. Background is None."""
    keys = (*KEYS[1:], "given", "other")
    cells = Table({name: confusion[name] for name in (*keys, "pixels")}).totals(*keys)
    sides = {"first_class": context.classes(cells["given"]), "second_class": context.classes(cells["other"])}
    return Table({**_names(cells, context), **sides, "pixels": cells["pixels"]})


def _by_region(tables: Table) -> Table:
    tp, fn, fp, tn = tables["counts"].reshape(-1, 4).T
    keys = {key: tables[key].repeat(2) for key in (*KEYS, "label")}
    return Table(
        {
            **keys,
            "region": np.tile([0, 1], len(tables)),
            "ring_radius": tables["radius"].repeat(2),
            **dict(zip(COUNTS, (tp, fn, fp, tn), strict=True)),
            "value": kappa(tp, fn, fp, tn),
            "iou": iou(tp, fn, fp),
            "dice": dice(tp, fn, fp),
        }
    )


def _class_means(rows: Table, compared: Table) -> Table:
    """The all-classes rows, which have no counts: classes' tables are never summed."""
    means = Table(
        {**{key: compared[key].repeat(2) for key in KEYS}, "region": np.tile([0, 1], len(compared))}
    )
    index, _ = group(*(np.concatenate([means[key], rows[key]]) for key in means.columns))
    own, into = index[: len(means)], index[len(means) :]
    columns = {name: class_means(rows[name], into, len(means))[own] for name in ("value", "iou", "dice")}
    return means.assign(
        label=-1, ring_radius=one_radius(rows["ring_radius"], into, len(means))[own], **columns
    )


def class_means(values: Array, into: Array, count: int) -> Array:
    """The mean of the defined values in each group."""
    return ratio(sums(into, np.nan_to_num(values), count), sums(into, np.isfinite(values), count))


def one_radius(radius: Array, into: Array, count: int) -> Array:
    """Each group's radius, or None where it has several."""
    low, high = np.full(count, np.iinfo(np.int64).max), np.full(count, -1)
    np.minimum.at(low, into, radius)
    np.maximum.at(high, into, radius)
    return np.where(low == high, low.astype(object), objects([None]))


def _names(rows: Table, context: Context) -> dict[str, Array]:
    index, member = group(rows["first"], rows["second"])
    raters = name_columns(Kind.BETWEEN, rows.take(member), context)["raters"]
    return {"metric": objects([METRICS[kind] for kind in Kind])[rows["kind"]], "raters": raters[index]}
