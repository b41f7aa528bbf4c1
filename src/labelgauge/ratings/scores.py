"""Each rater's answers against the standard's, or else against the middle one of the others'."""

import numpy as np

from labelgauge.arrays import Ints, group, matches
from labelgauge.ratings.coefficients import Measured, alpha, over_questions
from labelgauge.result.counts import NOBODY, Context
from labelgauge.table import Table


def references(rows: Table, raters: int) -> Table:
    """Answers that can be judged: their `row` of `rows`, and the row that is their `reference`.

    The standard judges every round. Where it has no answer, the raters' first answers judge each other.
    """
    own, standard = np.flatnonzero(rows["rater"] < raters), np.flatnonzero(rows["rater"] == raters)
    found, given = matches(rows["item"][own], rows["item"][standard])
    by_peers, reference = _among_peers(rows, np.setdiff1d(own[rows["trial"][own] == 0], own[found], True))
    row = np.concatenate([own[found], by_peers])
    return Table(
        {
            "image": rows["image"][row],
            "rater": rows["rater"][row],
            "standard": np.arange(len(row)) < len(found),
            "row": row,
            "reference": np.concatenate([standard[given], reference]),
        }
    )


def rating_score(judged: Table, rows: Table, context: Context, *, ordinal: bool) -> Measured:
    """Alpha with the reference, so that a rater who always gives the commonest answer scores nothing."""
    pairs = rows.take(np.concatenate([judged["row"], judged["reference"]])).assign(
        first=np.tile(judged["rater"], 2), second=NOBODY, unit=np.tile(np.arange(len(judged)), 2)
    )
    return over_questions(alpha(pairs, context, ordinal=ordinal))


def _among_peers(rows: Table, own: Ints) -> tuple[Ints, Ints]:
    """The median of the others' answers. Of names, it counts only if most of them gave it.

    Between two middle answers, the nearer one judges: one bad rater must not spoil the others' scores.
    """
    own = own[np.lexsort((rows["answer"][own], rows["place"][own], rows["item"][own]))]
    item = group(rows["item"][own])[0]
    own = own[np.bincount(item)[item] > 1]
    item, answer = rows["item"][own], rows["answer"][own]
    start = item.searchsorted(item)
    rank, others = np.arange(len(own)) - start, np.bincount(item)[item] - 1
    low, high = (middle + (middle >= rank) for middle in ((others - 1) // 2, others // 2))
    reference = start + np.clip(rank, low, high)
    camp = group(item, answer)[0]
    votes = np.bincount(camp)[camp[reference]] - (answer == answer[reference])
    counts = np.isfinite(rows["place"][own]) | (2 * votes > others)
    return own[counts], own[reference[counts]]
