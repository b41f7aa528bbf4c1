"""Each rater's masks against the standard's, or else against what most of the others marked."""

import numpy as np

from labelgauge.arrays import Ints, ratio, starts_run
from labelgauge.geometry.bitmap import Words, popcounts
from labelgauge.pixels.comparisons import Panel
from labelgauge.pixels.marks import Marks
from labelgauge.pixels.nearness import near, of_others, wandering_reach
from labelgauge.table import Table

TALLIES = ("both", "lacking", "beyond", "missed", "misnamed", "extra", "short", "over", "drawn")


def judged_rows(panel: Panel) -> list[int]:
    """Each rater's first round, then any standard; or none, where two raters could only blame each other."""
    rows = [own.start for own in panel.rounds.values()]
    return [*rows, len(panel.labellings) - 1] if panel.has_standard else rows if len(rows) > 2 else []


def score_tallies(marks: Marks) -> Ints:
    """TALLIES for each scene and rater."""
    words, spacing = marks.words[judged_rows(marks.panel)], np.array(marks.scenes[0].ground.spacing)
    common = np.bitwise_and.reduce(words)
    contested = np.flatnonzero(np.bitwise_or.reduce(words) != common)
    reach = (
        np.outer(spacing.min() / spacing, wandering_reach(marks.marked, marks.edge)).round().astype(np.int64)
    )
    planes = _planes(
        words.take(contested, axis=1),
        _any_class(marks, words, contested),
        near(words, marks.layer, marks.place, reach, contested),
        has_standard=marks.panel.has_standard,
    )
    tallies = np.stack([popcounts(plane, contested.searchsorted(marks.bounds)) for plane in planes])
    common[contested] = 0
    tallies[[0, -1]] += popcounts(common, marks.bounds)
    by_scene = np.zeros((len(marks.scenes), *tallies.T.shape[1:]), np.int64)
    np.add.at(by_scene, marks.scene, tallies.T)
    return by_scene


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


def _any_class(marks: Marks, words: Words, wanted: Ints) -> Words:
    """All that each row marked at the places of some words."""
    if marks.label.min(initial=0) == marks.label.max(initial=0):
        return words.take(wanted, axis=1)
    order, place = marks.by_place
    marked = np.bitwise_or.reduceat(words.take(order, axis=1), np.flatnonzero(starts_run(place)), axis=1)
    place_of = np.empty_like(place)
    place_of[order] = place
    any_class: Words = marked.take(place_of[wanted], axis=1)
    return any_class


def _planes(own: Words, marked: Words, near: Words, *, has_standard: bool) -> tuple[Words, ...]:
    """The pixels of each of TALLIES."""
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
    return (
        *(own & sure, lacking, beyond),
        *(absent & ~marked, absent & marked, own & ~(near_any | marked_by_any)),
        *(lacking & near, beyond & near_most, own),
    )
