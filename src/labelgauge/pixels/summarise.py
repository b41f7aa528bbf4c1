"""From pixel counts to figures."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from labelgauge.arrays import group, sums
from labelgauge.pixels.areas import copy_warnings, relative_area
from labelgauge.pixels.comparisons import JUDGED_KINDS, Kind
from labelgauge.pixels.names import COUNTS, METRICS, NO_VARIATION, REGIONS, name_columns
from labelgauge.pixels.ring import candidate_radii, class_radii, radius_for
from labelgauge.pixels.tables import class_means, confusion_table, difficulty_table, one_radius, pixel_table
from labelgauge.result.counts import Context, Counts, Summary
from labelgauge.result.figures import Figures
from labelgauge.statistics.estimate import COEFFICIENT, POSITIVE, SHARE, Estimate
from labelgauge.statistics.kappa import dice, fleiss_kappa, iou, kappa, kappa_of_many
from labelgauge.table import Table

PAIR = ("first", "second")


def summarise_pixels(counts: Counts, context: Context) -> Summary:
    if not counts:
        return Summary()
    tables, radii = _under_chosen_rings(counts, context)
    comparisons = counts["comparisons"]
    rounds = np.bincount(context.study.rater_of)
    figures: list[Figures] = []
    for kind in Kind:
        own, compared = (
            table.take(
                (table["kind"] == kind) & ((kind != Kind.STANDARD_ROUND) | (rounds[table["first"]] > 1))
            )
            for table in (tables, comparisons)
        )
        if len(compared):
            figures += _kappas(kind, own, compared, context)
            figures += _ring_checks(kind, own, context)
    if "areas" in counts:
        figures += relative_area(counts["areas"], context)
    made: dict[str, Callable[[], Table]] = {"pixels": partial(pixel_table, tables, comparisons, context)}
    made["difficulty"] = partial(difficulty_table, tables, context)
    if "confusion" in counts:
        figures += _multiclass_kappas(counts["confusion"], context)
        made["pixel_confusion"] = partial(confusion_table, counts["confusion"], context)
    warnings = copy_warnings(counts["differences"], context.study) if "differences" in counts else []
    return Summary(figures, made, {"ring_radius": radii}, warnings)


def _under_chosen_rings(counts: Counts, context: Context) -> tuple[Table, dict[str, int] | None]:
    """The tables with a `radius`, and `counts` in the whole image and that ring; and each class's radius."""
    tables = counts.get("tables") or _no_tables(counts["comparisons"], context)
    names, ring = context.study.classes, context.options.ring
    by_class = None
    if ring == "per-image":
        # The raters' own density decides wherever they are compared, so that a standard changes nothing.
        place, member = group(tables["image"], tables["label"])
        density = np.zeros(len(member))
        for rows in (
            tables["kind"] >= Kind.STANDARD,
            (tables["kind"] < Kind.STANDARD) & (tables["density"] > 0),
        ):
            density[place[rows]] = tables["density"][rows]
        radius = radius_for(density[place])
    else:
        classes = max(len(names), 1)
        fixed = isinstance(ring, int) or not len(tables)
        chosen = (
            np.full(classes, candidate_radii(context.options)[-1])
            if fixed
            else class_radii(counts["densities"], classes)
        )
        radius, by_class = chosen[tables["label"]], dict(zip(names, chosen.tolist(), strict=False))
    ring_counts = tables["counts"][
        np.arange(len(tables)), 1 + np.searchsorted(candidate_radii(context.options), radius)
    ]
    return tables.assign(
        radius=radius, counts=np.stack([tables["counts"][:, 0], ring_counts], axis=1)
    ), by_class


def _no_tables(comparisons: Table, context: Context) -> Table:
    """Stands in where several classes exist, but none on an image that is compared."""
    counts = np.zeros((0, 1 + len(candidate_radii(context.options)), 4), np.int64)
    return comparisons.take(slice(0)).assign(label=0, edge=0, density=0.0, counts=counts)


def _kappas(kind: Kind, tables: Table, compared: Table, context: Context) -> Iterator[Figures]:
    """One kind of kappa in both regions: for all classes, and for each where there are several."""
    # Fleiss' table is the mean of all pairs', so that images with more labellings weigh no more.
    weight = 1 / tables["tables"] if kind == Kind.FLEISS else np.ones(len(tables), np.int64)
    judged = compared["pixels"] / compared["tables"] if kind == Kind.FLEISS else compared["pixels"]
    formula = fleiss_kappa if kind == Kind.FLEISS else kappa
    pair, pair_rows = group(*(np.concatenate([compared[key], tables[key]]) for key in PAIR))
    pairs = Table({key: np.concatenate([compared[key], tables[key]])[pair_rows] for key in PAIR})
    images = np.bincount(pair[: len(compared)])
    counts = tables["counts"] * weight[:, None, None]

    jackknife = context.jackknife(tables, *PAIR, "label")
    figure, member = jackknife.figure, jackknife.member
    into = pair[len(compared) :][member]
    # The images where nobody drew a class are background in its pooled table.
    blank = sums(pair[: len(compared)], judged, len(pairs))[into] - sums(
        figure, counts[:, 0].sum(axis=1), len(member)
    )

    names = name_columns(kind, pairs, context)
    make = partial(Figures, METRICS[kind], undefined=NO_VARIATION, limit=context.limits.kappa_limit)
    for n, region in enumerate(REGIONS):
        tp, fn, fp, tn = (jackknife.totals(counts[:, n, cell]) for cell in range(len(COUNTS)))
        tn = jackknife.plus(tn, blank) if region == "whole" else tn
        drawn = jackknife.totals(counts[:, n, :3].sum(axis=1))
        by_class = jackknife.combine(formula, tp, fn, fp, tn, evidence=drawn, scale=COEFFICIENT)
        overlaps = {"iou": iou(tp.whole, fn.whole, fp.whole), "dice": dice(tp.whole, fn.whole, fp.whole)}
        means = {name: class_means(values, into, len(pairs)) for name, values in overlaps.items()}
        radius = one_radius(tables["radius"], pair[len(compared) :], len(pairs))
        yield make(
            by_class.mean(into, len(pairs)),
            columns={**names, "region": region, "ring_radius": radius, **means},
            compared=images,
        )
        if len(context.study.classes) > 1:
            columns = {name: column[into] for name, column in names.items()}
            columns |= {"class": context.classes(tables["label"][member]), **overlaps}
            radius = one_radius(tables["radius"], figure, len(member))
            yield make(
                by_class, columns={**columns, "region": region, "ring_radius": radius}, compared=images[into]
            )


def _ring_checks(kind: Kind, tables: Table, context: Context) -> Iterator[Figures]:
    """What ring kappa cannot tell: how far apart outlines lie, and how much disagreement it does not see."""
    if kind in (Kind.FLEISS, Kind.STANDARD_ROUND):
        return
    suffix = "_standard" if kind == Kind.STANDARD else ""
    whole, ring = tables["counts"][:, :, 1:3].sum(axis=2).T
    for keys in [PAIR, (*PAIR, "label")] if len(context.study.classes) > 1 else [PAIR]:
        jackknife = context.jackknife(tables, *keys)
        members = tables.take(jackknife.member)
        names: dict[str, Any] = name_columns(kind, members, context)
        names["class"] = context.classes(members["label"]) if "label" in keys else None
        offset, outside = (
            jackknife.mean(ring, tables["edge"], POSITIVE),
            jackknife.mean(whole - ring, whole, SHARE),
        )
        yield Figures("outline_offset" + suffix, offset, "nothing was drawn", {**names, "region": "ring"})
        yield Figures("outside_ring" + suffix, outside, "the masks do not differ", names)


def _multiclass_kappas(confusion: Table, context: Context) -> Iterator[Figures]:
    for kind in JUDGED_KINDS:
        cells = confusion.take(confusion["kind"] == kind)
        none = np.zeros(len(cells), np.int64)
        sides = Table.concat(
            [
                cells.assign(label=cells["given"], a=cells["pixels"], b=none),
                cells.assign(label=cells["other"], a=none, b=cells["pixels"]),
            ]
        )
        jackknife = context.jackknife(sides, *PAIR)
        estimate: Estimate = jackknife.combine(
            kappa_of_many,
            jackknife.totals(sides["a"]),
            jackknife.totals(sides["a"] * (sides["given"] == sides["other"])),
            jackknife.products(sides["label"], sides["a"], sides["b"]),
            evidence=jackknife.totals(sides["pixels"] * (sides["label"] >= 0)),
            scale=COEFFICIENT,
        )
        metric = "kappa_multiclass" + ("_standard" if kind == Kind.STANDARD else "")
        columns = {**name_columns(kind, sides.take(jackknife.member), context), "region": "whole"}
        yield Figures(
            metric, estimate, "both sides gave every pixel one class", columns, context.limits.kappa_limit
        )
