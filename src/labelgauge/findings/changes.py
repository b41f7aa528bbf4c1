"""What changed between two measurements: each figure's difference, with an interval."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from labelgauge.arrays import Floats, Ints, numbered, objects, ratio, starts_run, sums
from labelgauge.errors import counted, listed
from labelgauge.findings.evidence import Row
from labelgauge.findings.scores import SHARES
from labelgauge.options.declare import flag
from labelgauge.result.figures import KEYS
from labelgauge.result.measurement import Measurement
from labelgauge.table import Table

UNCLEAR, INCOMPARABLE = "unclear", "not comparable"
_AGREEMENT = (
    *("kappa", "fleiss", "alpha", "rating_", "matched_", "detection", "class_a", "precision", "recall"),
    *("l_score", "c_score", "label_set", "rater_score", "outline_overlap", "surface_dice"),
)
_FAULTS = (
    *("missed_", "extra_", "misnamed_", "split_", "merged_"),
    *("outline_offset", "mean_distance", "hausdorff"),
)
_DISTANCES = ("mean_distance", "hausdorff", "surface_dice")
_OF_PIXELS = ("kappa", "fleiss", "outline_offset", "outside_ring", "relative_area", *_DISTANCES)
_SCORES = (*SHARES, "rating_score", "outline_overlap", "relative_size")
_COUNTS = ("units", "lone_units")

Key = tuple[Any, ...]


def change_table(old: Measurement, new: Measurement) -> Table:
    """A row for each figure that both have.

    The interval joins the two figures' own intervals by their correlation (Zou and Donner's MOVER,
    doi:10.1002/sim.3095), which the images that they share give.
    """
    before, after = (_rows_by_key(each.summary) for each in (old, new))
    keys = [key for key in after if key in before and key[0] not in _COUNTS]
    was = old.summary.take(np.array([before[key] for key in keys], np.int64))
    now = new.summary.take(np.array([after[key] for key in keys], np.int64))
    reasons = objects([_obstacle(a, b, old, new) for a, b in zip(was, now, strict=True)])
    comparable = np.equal(reasons, np.array(None))
    change = np.where(comparable, now["value"] - was["value"], np.nan)
    correlation, paired = _correlations(old, new, keys)

    def reach(one: Floats, other: Floats) -> Floats:
        return np.sqrt(np.maximum(one**2 + other**2 - 2 * correlation * one * other, 0))

    low = change - reach(now["value"] - now["low"], was["high"] - was["value"])
    high = change + reach(now["high"] - now["value"], was["value"] - was["low"])
    side = (low > 1e-9) * 1 - (high < -1e-9)
    readings = objects([_reading(key[0], own) for key, own in zip(keys, side.tolist(), strict=True)])
    own_notes = np.where(np.isnan(was["low"]), was["note"], now["note"])
    return Table(
        {
            **{key: now[key] for key in KEYS},
            "old": was["value"],
            "new": now["value"],
            "change": change,
            "low": low,
            "high": high,
            "reading": np.where(comparable, readings, INCOMPARABLE),
            "paired": paired,
            "note": np.where(comparable & np.isnan(low), own_notes, reasons),
        }
    )


def differences_of_study(old: Measurement, new: Measurement) -> Iterator[str]:
    """What else differs between the studies, and so may be behind a change."""
    for noun, plural in (("rater", "raters"), ("class", "classes")):
        before, after = (set(getattr(each.overview, plural)) for each in (old, new))
        for side, names in (("old", before - after), ("new", after - before)):
            if names:
                yield (
                    f"Only the {side} result has {counted(len(names), noun, plural)} "
                    f"({listed(sorted(names))}). That alone can move the figures for all together."
                )
    if old.options["resample_by"] != new.options["resample_by"]:
        yield "The two were resampled by different groups of images, so nothing is paired."


def _rows_by_key(table: Table) -> dict[Key, int]:
    return {key: n for n, key in enumerate(zip(*(table[name].tolist() for name in KEYS), strict=True))}


def _reading(metric: str, side: int) -> str:
    if not side:
        return UNCLEAR
    if metric.startswith(_AGREEMENT + _FAULTS):
        return "better" if (side > 0) == metric.startswith(_AGREEMENT) else "worse"
    return "higher" if side > 0 else "lower"


def _obstacle(was: Row, now: Row, old: Measurement, new: Measurement) -> str | None:
    """Why two figures of one name do not measure the same thing, if they do not."""
    before, after = _conditions(was, old), _conditions(now, new)
    for what in before | after:
        if (one := before.get(what)) != (other := after.get(what)):
            plain = isinstance(one, str | int | float) and isinstance(other, str | int | float)
            return f"{what} was {one} and is {other}" if plain else f"{what} differs"
    if before.get(flag("ring")) == "per-image" and was.get("ring_radius") is None:
        return "--ring per-image mixes radii"
    return None


def _conditions(row: Row, measurement: Measurement) -> dict[str, Any]:
    """All that a figure's meaning depends on."""
    metric, overview, found = row["metric"], measurement.overview, {}
    matched, options = "objects" in overview.analyses, []
    if metric.startswith(("rating_", "matched_")) or not (overview.shapes or overview.masks):
        options += ["scale", "order"] * metric.endswith(("alpha", "score"))
    elif metric.startswith(_OF_PIXELS) or not matched:
        found["the raster rule"] = overview.settled.get("raster") if overview.shapes else None
    else:
        options += ["threshold", "overlap", "match", *["groups"] * (metric == "scale_complexity")]
    if row["region"] == "ring" or metric.startswith("outside_ring"):
        options.append("ring_neighbours")
        if (radii := overview.settled.get("ring_radius")) is None:
            options.append("ring")
            found["the ring's radius"] = row.get("ring_radius")
        else:
            own = {radii[row["class"]]} if row["class"] in radii else set(radii.values())
            found["the ring's radius"] = own.pop() if len(own) == 1 else radii
    if metric.startswith(_DISTANCES):
        found["the unit of distance"] = overview.settled.get("distance_unit")
        options += ["tolerance"] * metric.startswith("surface_dice")
    if metric in (*_SCORES, "relative_area"):
        found["the reference"] = "the standard" if overview.has_standard else "the other raters"
        if metric != "rating_score":
            found["what is counted"] = "objects" if matched and metric in _SCORES else "pixels"
    if metric in ("kappa_overall", "l_score", "matched_between") and not row["raters"]:
        found["the number of labellings"] = sum(map(len, overview.rounds.values()))
    if metric in ("kappa_between", "kappa_standard") and row["round"] is None:  # of what all rounds marked
        found["the number of rounds"] = sum(len(overview.rounds[rater]) for rater in row["raters"])
    chosen = {flag(option): measurement.options.get(option) for option in options}
    return {**{what: _plain(value) for what, value in chosen.items()}, **found}


def _plain(value: Any) -> Any:
    """As it is after saving and loading."""
    if isinstance(value, dict):
        return {key: _plain(own) for key, own in value.items()}
    return list(value) if isinstance(value, tuple) else value


def _correlations(old: Measurement, new: Measurement, keys: list[Key]) -> tuple[Floats, Ints]:
    """How each figure's errors go together in the two, and on how many images, or groups, that is known."""
    count = len(keys)
    if old.options["resample_by"] != new.options["resample_by"]:
        return np.zeros(count), np.zeros(count, np.int64)
    number, blocks = {key: n for n, key in enumerate(keys)}, dict[str, int]()

    def shifts(table: Table) -> tuple[Ints, Floats]:
        begins = np.logical_or.reduce([starts_run(table[name]) for name in KEYS])
        own = zip(*(table[name][begins].tolist() for name in KEYS), strict=True)
        figure = np.array([number.get(key, -1) for key in own], np.int64)[np.cumsum(begins) - 1]
        names, block = numbered(table["block"].tolist())
        block = np.array([blocks.setdefault(name, len(blocks)) for name in names], np.int64)[block]
        return (block * count + figure)[figure >= 0], table["shift"][figure >= 0].astype(np.float64)

    (first, before), (second, after) = (shifts(each.tables["influence"]) for each in (old, new))
    both, a, b = np.intersect1d(first, second, assume_unique=True, return_indices=True)
    scatter = sums(first % count, before**2, count) * sums(second % count, after**2, count)
    correlation = ratio(sums(both % count, before[a] * after[b], count), np.sqrt(scatter))
    return np.nan_to_num(correlation), np.bincount(both % count, minlength=count)
