"""Which answers are compared with which: within a rater, between raters, and with the standard."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from labelgauge.arrays import Bools, Ints, group, matches, pairs_within, starts_run, sums
from labelgauge.ratings.coefficients import KEYS, Measured
from labelgauge.result.counts import NOBODY, Context
from labelgauge.statistics.binomial import ExactShare
from labelgauge.table import Table

ROWS_AT_ONCE = 200_000


@dataclass(frozen=True, eq=False)
class Comparison:
    name: str
    pairs: Table
    """Two answers each: KEYS, `image`, `given` and `other`."""
    matched: Table
    """A row for each item that each figure inspects: KEYS, `image`, and whether all its answers `match`."""


def comparisons(rows: Table, raters: int) -> list[Comparison]:
    """Those that the answers allow."""
    own, standard = rows.take(rows["rater"] < raters), rows.take(rows["rater"] == raters)
    found = [_within(own), _between(own), _against_standard(own, standard)]
    return [each for each in found if len(each.pairs)]


def in_blocks(rows: Table) -> Iterator[Table]:
    """The rows of a few first raters at a time, since pairs of raters can be very many."""
    sizes = np.bincount(rows["first"] - NOBODY)
    block = ((np.cumsum(sizes) - sizes) // ROWS_AT_ONCE)[rows["first"] - NOBODY]
    return (rows.take(block == n) for n in np.flatnonzero(np.bincount(block)))


def units(rows: Table, raters: int, *, all_trials: bool) -> Table:
    """The answers in units of two or more: the team's to an item, and each rater's own over their rounds."""
    own = rows.take(rows["rater"] < raters)
    team = own.take(_has_company(own) & (all_trials | (own["trial"] == 0)))
    sheet, _ = group(own["item"], own["rater"])
    repeated = own.take(np.bincount(sheet)[sheet] > 1)
    both = Table.concat([team.assign(first=NOBODY), repeated.assign(first=repeated["rater"])])
    return both.assign(second=NOBODY, unit=group(both["first"], both["item"])[0])


def matched_share(matched: Table, context: Context, *, by_question: bool) -> Measured:
    """With all questions together, an image matches if it does on each: images stay independent trials."""
    if not by_question:
        matched = _all_match(matched.assign(question=-1))
    jackknife = context.jackknife(matched, *KEYS)
    share = jackknife.share(matched["match"], np.ones(len(matched)))
    exact = ExactShare(
        share.value, share.images, share.shifts, share.scale, share.trials, context.block_of is not None
    )
    return Measured(Table({key: matched[key][jackknife.member] for key in KEYS}), exact)


def _within(own: Table) -> Comparison:
    a, b = pairs_within(group(own["item"], own["rater"])[0])
    pairs = _pairs(own, a, own["answer"][a], own["answer"][b])
    return Comparison("within", pairs, _each_and_all(pairs))


def _between(own: Table) -> Comparison:
    """Kappa pairs one rater's nth answer with another's. To match, all their answers must be the same."""
    trials = own.take(np.lexsort((own["trial"], own["item"])))
    a, b = pairs_within(group(trials["item"], trials["trial"])[0])
    pairs = _pairs(trials, a, trials["answer"][a], trials["answer"][b]).assign(second=trials["rater"][b])

    starts = np.flatnonzero(own["trial"] == 0)
    lowest, highest = (extreme.reduceat(own["answer"], starts) for extreme in (np.minimum, np.maximum))
    sheets = own.take(starts)
    a, b = pairs_within(sheets["item"])
    both = _pairs(sheets, a, np.minimum(lowest[a], lowest[b]), np.maximum(highest[a], highest[b]))
    return Comparison("between", pairs, _each_and_all(both.assign(second=sheets["rater"][b])))


def _against_standard(own: Table, standard: Table) -> Comparison:
    row, reference = matches(own["item"], standard["item"])
    pairs = _pairs(own, row, standard["answer"][reference], own["answer"][row])
    return Comparison("standard", Table.concat([pairs.assign(first=NOBODY), pairs]), _each_and_all(pairs))


def _pairs(rows: Table, taken: Ints, given: Ints, other: Ints) -> Table:
    columns = {name: rows[name][taken] for name in ("image", "question")}
    return Table({**columns, "first": rows["rater"][taken], "second": NOBODY, "given": given, "other": other})


def _each_and_all(pairs: Table) -> Table:
    keys = {key: pairs[key] for key in (*KEYS, "image")}
    each = _all_match(Table({**keys, "match": pairs["given"] == pairs["other"]}))
    return Table.concat([_all_match(each.assign(first=NOBODY, second=NOBODY)), each])


def _all_match(rows: Table) -> Table:
    index, member = group(*(rows[key] for key in (*KEYS, "image")))
    return rows.take(member).assign(match=sums(index, ~rows["match"], len(member)) == 0)


def _has_company(own: Table) -> Bools:
    """Whether another rater answered each row's item."""
    item = np.cumsum(starts_run(own["item"])) - 1
    company: Bools = np.bincount(item, own["trial"] == 0)[item] > 1
    return company
