"""Each rater's score on each image, beside that of their peers on the same image."""

from typing import NamedTuple

import numpy as np

from labelgauge.arrays import Bools, Ints, group, ratio, sums
from labelgauge.table import Table

LEVEL = 0.05
"""Of every test of significance."""


class Agreement(NamedTuple):
    """How far first rounds agree on each image. Tables have `agreed` of `drawn`, whose ratio is the score."""

    metric: str
    pairs: Table
    """By `image`, `first` rater and `second` rater."""
    standard: Table
    """By `image` and `rater`."""


class Scores(NamedTuple):
    """`table` has `image`, `rater`, `own` and `peers`, which is 0 where there are none."""

    name: str
    table: Table
    has_peers: bool
    pairs: Table | None = None
    """The same with a `partner`, where only two did each image and so neither can be singled out."""


def rater_scores(agreement: Agreement, block_of: Ints | None = None) -> Scores:
    """The most telling score that is known at least half as often as any other."""
    pairs, standard, metric = _scored(agreement.pairs), _scored(agreement.standard), agreement.metric
    both = np.concatenate([pairs["first"], pairs["second"]])
    sides = Table({"image": np.tile(pairs["image"], 2), "rater": both, "score": np.tile(pairs["score"], 2)})
    to_standard, to_others = _with_peers(standard, standard), _with_peers(sides, pairs)
    candidates = [
        Scores(f"{metric} with the standard, less the others'", _where_peers(to_standard), True),
        Scores(f"{metric} with the others, less theirs with each other", _where_peers(to_others), True),
        Scores(f"{metric} with the standard", to_standard.assign(peers=0.0), False),
        Scores(f"{metric} with each other", to_others.assign(peers=0.0), False, _of_pairs(pairs)),
    ]
    most = max(len(each.table) for each in candidates)
    best = next(each for each in candidates if 2 * len(each.table) >= most)
    return best._replace(
        table=by_block(best.table, block_of), pairs=best.pairs and by_block(best.pairs, block_of)
    )


def by_block(table: Table, block_of: Ints | None) -> Table:
    """Make one row of a rater's rows for a group of images: their means, at the group's first image."""
    if block_of is None:
        return table
    who = [name for name in ("rater", "partner") if name in table.columns]
    index, member = group(block_of[table["image"]], *(table[name] for name in who))
    first = table["image"][member]
    np.minimum.at(first, index, table["image"])
    means = {name: sums(index, own, 0) / np.bincount(index) for name, own in table.columns.items()}
    return Table({**means, **{name: table[name][member] for name in who}, "image": first})


def _of_pairs(pairs: Table) -> Table:
    names = {"image": "image", "rater": "first", "partner": "second", "own": "score"}
    return Table({name: pairs[old] for name, old in names.items()}).assign(peers=0.0)


def _scored(counts: Table) -> Table:
    """Images that are empty for all say nothing. Elsewhere, two who drew nothing agree."""
    scored = counts.assign(score=np.nan_to_num(ratio(counts["agreed"], counts["drawn"]), nan=1))
    return rows_where(scored, sums(counts["image"], counts["drawn"], 0)[counts["image"]] > 0)


def _with_peers(own: Table, everyone: Table) -> Table:
    """The mean of each rater's scores on each image, and of those that they have no part in."""
    index, member = group(own["image"], own["rater"])
    image = own["image"][member]
    total, count = sums(index, own["score"], len(member)), sums(index, None, len(member))
    all_total, all_count = (sums(everyone["image"], each, 0)[image] for each in (everyone["score"], None))
    peers = ratio(all_total - total, all_count - count)
    return Table({"image": image, "rater": own["rater"][member], "own": total / count, "peers": peers})


def _where_peers(scores: Table) -> Table:
    return rows_where(scores, np.isfinite(scores["peers"]))


def rows_where(table: Table, wanted: Bools) -> Table:
    return table if wanted.all() else table.take(np.flatnonzero(wanted))
