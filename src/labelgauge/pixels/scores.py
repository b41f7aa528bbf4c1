"""Each rater's masks against the standard's, or else against what most of the others marked."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from labelgauge.arrays import Array, Ints, ratio
from labelgauge.geometry.bitmap import Bitmap, Words, hull, inside, popcount
from labelgauge.geometry.morphology import dilate, reach_of
from labelgauge.pixels.comparisons import Panel
from labelgauge.pixels.nearness import of_others
from labelgauge.pixels.tally import Ground, stack_up
from labelgauge.table import Table

TALLIES = ("both", "lacking", "beyond", "missed", "misnamed", "extra", "short", "over", "drawn")


def judged_rows(panel: Panel) -> list[int]:
    """Each rater's first round, then any standard; or none, where two raters could only blame each other."""
    rows = [own.start for own in panel.rounds.values()]
    return [*rows, len(panel.labellings) - 1] if panel.has_standard else rows if len(rows) > 2 else []


def score_tallies(
    classes: Mapping[int, Sequence[Bitmap | None]], panel: Panel, ground: Ground, reaches: Mapping[int, int]
) -> Ints:
    """A row of TALLIES for each rater. `reaches` says how far each class's outline may wander."""
    rows, tallies = judged_rows(panel), np.zeros((len(panel.rounds), len(TALLIES)), np.int64)
    stacks = {}
    for label, masks in classes.items():
        if windows := [mask.window for row in rows if (mask := masks[row]) is not None]:
            stacks[label] = hull(windows), [masks[row] for row in rows]
    if not stacks:
        return tallies
    whole, marked = hull(window for window, _ in stacks.values()), None
    if len(stacks) > 1:
        marked = stack_up([None] * len(rows), whole)
        for window, own in stacks.values():
            marked[(slice(None), *inside(window, whole))] |= stack_up(own, window)
    for label, (window, own) in stacks.items():
        stack = stack_up(own, window)
        if ground.left_out is not None:
            stack &= ground.judged(window)
        any_class = stack if marked is None else marked[(slice(None), *inside(window, whole))]
        tallies += _tally(stack, any_class, reach_of(reaches[label], ground.spacing), panel.has_standard)
    return tallies


def score_counts(rows: Table) -> Table:
    """From rows of `tallies` to the columns that `findings.scores` describes."""
    both, lacking, beyond, missed, misnamed, extra, short, over, drawn = rows["tallies"].T
    outlines = both + short + over
    log_size = np.log(np.nan_to_num(ratio(both + over + 0.5, both + short + 0.5), nan=1))
    return Table(
        {
            **{name: rows[name] for name in ("image", "rater", "others", "standard")},
            "agreed": both,
            "judged": both + (lacking + beyond) / 2,
            "expected": both + lacking,
            "missed": missed,
            "drawn": drawn,
            "extra": extra,
            "named": both + short + misnamed,
            "misnamed": misnamed,
            "outlines": outlines,
            "overlap": both,
            "log_size": log_size * outlines,
        }
    )


def _tally(stack: Words, any_class: Words, reach: Sequence[int], has_standard: bool) -> Ints:
    common = np.bitwise_and.reduce(stack)
    contested = np.nonzero(np.bitwise_or.reduce(stack) != common)
    places: tuple[Any, ...] = (slice(None), *contested)
    own, marked, near = stack[places], any_class[places], _near(stack, reach, contested)
    agreed = popcount(common.ravel()) - popcount(common[contested])
    if has_standard:
        sure = possible = own[-1]
        near_any = near_most = near[-1]
        marked_by_any, own, marked, near = marked[-1], own[:-1], marked[:-1], near[:-1]
    else:
        majority = (len(own) - 1) // 2 + 1
        sure, possible = of_others(own, majority, len(own) - majority)
        near_any, near_most = of_others(near, 1, majority)
        (marked_by_any,) = of_others(marked, 1)
    lacking, beyond = sure & ~own, own & ~possible
    absent = lacking & ~near
    planes = (
        *(own & sure, lacking, beyond),
        *(absent & ~marked, absent & marked, own & ~(near_any | marked_by_any)),
        *(lacking & near, beyond & near_most, own),
    )
    tallies: Ints = popcount(np.stack(planes, axis=1))
    tallies[:, [0, -1]] += agreed
    return tallies


def _near(stack: Words, reach: Sequence[int], places: tuple[Array, ...]) -> Words:
    """Some words of each mask, grown by about `reach`. Pooling rows in bands saves most of the work."""
    *outer, y, x = places
    band = max(reach[-2] * 2 // 3, 1)
    pooled = np.zeros((*stack.shape[:-2], -(-stack.shape[-2] // band), stack.shape[-1]), np.uint64)
    for offset in range(band):
        rows = stack[..., offset::band, :]
        pooled[..., : rows.shape[-2], :] |= rows
    pooled_places: tuple[Any, ...] = (slice(None), *outer, y // band, x)
    near: Words = dilate(pooled, (0, *reach[:-2], 1, reach[-1]))[pooled_places]
    return near
