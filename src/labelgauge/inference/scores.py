"""Each rater's score on each image, beside that of their peers on the same image."""

from typing import NamedTuple

import numpy as np

from labelgauge.arrays import group, ratio, sums
from labelgauge.table import Table


class Agreement(NamedTuple):
    """How far first rounds agree on each image. Tables have `agreed` of `drawn`, whose ratio is the score."""

    metric: str
    pairs: Table
    """By `image`, `first` rater and `second` rater."""
    standard: Table
    """By `image` and `rater`."""


class Scores(NamedTuple):
    """`table` has `image`, `rater`, `own` and `peers`, which is a constant where there are none."""

    basis: str
    table: Table
    has_peers: bool


def rater_scores(agreement: Agreement) -> Scores:
    """The most telling score that is known for at least half as many images as any other."""
    pairs, standard = _scored(agreement.pairs), _scored(agreement.standard)
    sides = Table(
        {
            "image": np.tile(pairs["image"], 2),
            "rater": np.concatenate([pairs["first"], pairs["second"]]),
            "score": np.tile(pairs["score"], 2),
        }
    )
    to_standard, to_others = _with_peers(standard, standard), _with_peers(sides, pairs)
    candidates = [
        Scores("agreement with the standard, less the other raters'", _where_peers(to_standard), True),
        Scores("agreement with the others, less theirs with each other", _where_peers(to_others), True),
        Scores("agreement with the standard", to_standard.assign(peers=1.0), False),
        Scores(PAIR_BASIS, to_others.assign(peers=1.0), False),
    ]
    most = max(len(each.table) for each in candidates)
    return next(each for each in candidates if 2 * len(each.table) >= most)


PAIR_BASIS = "agreement with each other"


def pair_scores(agreement: Agreement) -> Table:
    """`image`, `rater`, `partner`, `own` and `peers`: where there are only two, neither can be singled out."""
    pairs = _scored(agreement.pairs)
    names = {"image": "image", "rater": "first", "partner": "second", "own": "score"}
    return Table({name: pairs[old] for name, old in names.items()}).assign(peers=1.0)


def _scored(counts: Table) -> Table:
    """Images that are empty for all say nothing. Elsewhere, two who drew nothing agree."""
    telling = sums(counts["image"], counts["drawn"], 0)[counts["image"]] > 0
    return counts.assign(score=np.nan_to_num(ratio(counts["agreed"], counts["drawn"]), nan=1)).take(telling)


def _with_peers(own: Table, everyone: Table) -> Table:
    """The mean of each rater's scores on each image, and of those that they have no part in."""
    index, member = group(own["image"], own["rater"])
    image = own["image"][member]
    total, count = sums(index, own["score"], len(member)), sums(index, None, len(member))
    all_total, all_count = (sums(everyone["image"], each, 0)[image] for each in (everyone["score"], None))
    peers = ratio(all_total - total, all_count - count)
    return Table({"image": image, "rater": own["rater"][member], "own": total / count, "peers": peers})


def _where_peers(scores: Table) -> Table:
    return scores.take(np.isfinite(scores["peers"]))
