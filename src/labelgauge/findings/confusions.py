"""The pairs of classes that are mixed up more often than random slips would explain."""

import numpy as np

from labelgauge.arrays import Array, Bools, Floats, group, ratio, sums
from labelgauge.findings.contrasts import RISK
from labelgauge.result.counts import Context
from labelgauge.statistics.estimate import FEWEST_BLOCKS, SHARE, interval, wilson
from labelgauge.table import Table

LEAST_RATE = 0.05
COLUMNS = ("first_class", "second_class", "basis", "share", "low", "high", "by_chance", "rate", "images")


def confusion_cells(counts: Table, amount: Array) -> Table:
    """How much of each image was given one class by one side, and another or the same by the other."""
    given, other = counts["given"], counts["other"]
    cells = Table({"image": counts["image"], "given": given, "other": other, "amount": amount * 1.0})
    return cells.take(np.flatnonzero((given >= 0) & (other >= 0) & (amount > 0)))


def class_totals(cells: Table, classes: int) -> Floats:
    return sums(cells["given"], cells["amount"], classes) + sums(cells["other"], cells["amount"], classes)


def confused_table(sources: dict[str, Table], context: Context) -> Table:
    """The confused pairs, each once and the commonest first. `sources` holds cells by whom they compare."""
    rows: dict[tuple[str, str], dict[str, object]] = {}
    for basis, cells in sources.items():
        for row in _confused(cells, context).assign(basis=basis):
            rows.setdefault((row["first_class"], row["second_class"]), row)
    table = Table.from_rows(rows.values(), COLUMNS)
    return table.take(np.argsort(-table["share"], kind="stable"))


def _confused(cells: Table, context: Context) -> Table:
    totals = class_totals(cells, len(context.study.classes))
    cells = cells.take(np.flatnonzero(cells["given"] != cells["other"]))
    slips = Table(
        {
            "a": np.minimum(cells["given"], cells["other"]),
            "b": np.maximum(cells["given"], cells["other"]),
            "block": cells["image"] if context.block_of is None else context.block_of[cells["image"]],
            "amount": cells["amount"],
        }
    ).totals("a", "b", "block")
    pair, member = group(slips["a"], slips["b"])
    a, b, amount = slips["a"][member], slips["b"][member], sums(pair, slips["amount"], len(member))
    images, everything, used = np.bincount(pair), amount.sum(), np.count_nonzero(totals)

    # A slip may go to any class alike, or to the common ones more. A pair must stand out under both.
    uniform = ratio(totals[a] + totals[b], (used - 1) * totals.sum())
    by_size = ratio(2 * totals[a] * totals[b], totals.sum() ** 2 - (totals**2).sum())
    chance = np.stack([uniform, by_size])
    rate = ratio(2 * amount, totals[a] + totals[b])
    matters = (images >= FEWEST_BLOCKS) & (ratio(amount, np.minimum(totals[a], totals[b])) >= LEAST_RATE)

    confused = np.zeros(len(member), bool)
    while not confused.all():  # a gross confusion hides lesser ones until it is set aside
        rest = amount[~confused].sum()
        share = amount * ~confused / rest
        expected = ratio(chance, 1 - chance[:, confused].sum(axis=1, keepdims=True)).max(axis=0)
        scatter = _scatter(slips.assign(amount=slips["amount"] * ~confused[pair]), pair, share)
        lump = np.fmax(ratio(scatter, rest * share * (1 - share)), 1)
        lump = np.where(share < 0.9, lump, np.fmax(lump, amount / images))
        new = matters & _beyond_chance(share, expected, rest / lump, tests=int(used * (used - 1)))
        if not new.any():
            break
        confused |= new

    share, blocks = (
        ratio(amount, everything),
        np.full(len(member), np.count_nonzero(np.bincount(slips["block"]))),
    )
    error = ratio(np.sqrt(_scatter(slips, pair, share) * ratio(blocks, blocks - 1)), everything)
    (low, high), (floor, ceiling) = interval(share, error, blocks, SHARE), wilson(share, everything)
    columns = *map(context.classes, (a, b)), None, share, np.fmin(low, floor), np.fmax(high, ceiling)
    return Table(dict(zip(COLUMNS, (*columns, chance.max(axis=0), rate, images), strict=True))).take(confused)


def _scatter(slips: Table, pair: Array, share: Floats) -> Floats:
    """For each pair, the sum over images of the squared difference from its share of their slips."""
    own, of_block = slips["amount"], np.bincount(slips["block"], slips["amount"])
    crossed = sums(pair, own * (own - 2 * share[pair] * of_block[slips["block"]]), len(share))
    scatter: Floats = np.maximum(crossed + share**2 * (of_block**2).sum(), 0)
    return scatter


def _beyond_chance(share: Floats, expected: Floats, trials: Floats, *, tests: int) -> Bools:
    """By Chernoff's bound on the binomial tail, which holds for rare pairs among a thousand classes too."""
    seen, expected = np.clip(share, 1e-12, 1 - 1e-12), np.clip(expected, 1e-12, 1 - 1e-12)
    divergence = seen * np.log(seen / expected) + (1 - seen) * np.log((1 - seen) / (1 - expected))
    beyond: Bools = (seen > 1.5 * expected) & (trials * divergence > np.log(tests / RISK / 2))
    return beyond
