"""Which masks of an image are compared with which."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, lru_cache
from itertools import combinations

import numpy as np

from labelgauge.arrays import Ints
from labelgauge.geometry.bitmap import Words
from labelgauge.result.counts import NOBODY


class Kind(IntEnum):
    WITHIN = 0
    BETWEEN = 1
    OVERALL = 2
    FLEISS = 3
    STANDARD = 4
    STANDARD_ROUND = 5
    """Here the second key is the labelling, not a rater."""


JUDGED_KINDS = (Kind.WITHIN, Kind.BETWEEN, Kind.STANDARD)
"""The comparisons that the verdict rests on."""


@dataclass(frozen=True, eq=False)
class Panel:
    """The labellings of an image that share one ring: the raters', or theirs and the standard.

    Their masks are the rows of a stack. `extended` adds a row for what each rater with several rounds marked
    in all of them, then the intersection and the union of all rows.
    """

    labellings: tuple[int, ...]
    has_standard: bool
    rounds: dict[int, slice]
    """Each rater's rows."""
    first: Ints
    second: Ints
    """The two rows of each table to count."""
    starts: Ints
    """A comparison is the sum of the tables from its start to the next one's."""
    keys: Ints
    """Each comparison's kind, first rater and second rater."""

    @cached_property
    def tables(self) -> Ints:
        return np.diff(self.starts, append=len(self.first))

    @cached_property
    def layout(self) -> tuple[int, ...]:
        """Equal for panels that differ only in whose masks they hold."""
        return self.has_standard, *(rows.stop for rows in self.rounds.values())

    def extended(self, stack: Words) -> Words:
        steady = [
            np.bitwise_and.reduce(stack[rows]) for rows in self.rounds.values() if rows.stop - rows.start > 1
        ]
        return np.concatenate([stack, [*steady, np.bitwise_and.reduce(stack), np.bitwise_or.reduce(stack)]])


@lru_cache(maxsize=1024)
def panels(labellings: tuple[int, ...], raters: tuple[int, ...], *, has_standard: bool) -> tuple[Panel, ...]:
    """The panels of an image. Its labellings come in order, so the standard is the last."""
    team = len(labellings) - has_standard
    rounds = {
        rater: slice(raters.index(rater), raters.index(rater) + raters.count(rater))
        for rater in raters[:team]
    }
    found = []
    if team > 1:
        found.append(_panel(labellings[:team], rounds, has_standard=False))
    if team and has_standard:
        found.append(_panel(labellings, rounds, has_standard=True))
    return tuple(found)


def _panel(labellings: tuple[int, ...], rounds: dict[int, slice], *, has_standard: bool) -> Panel:
    size = len(labellings)
    rows = {rater: range(size)[span] for rater, span in rounds.items()}
    repeated = [rater for rater in rows if len(rows[rater]) > 1]
    steady = {rater: own[0] for rater, own in rows.items()} | {
        rater: size + n for n, rater in enumerate(repeated)
    }
    tables: dict[tuple[int, int, int], list[tuple[int, int]]] = {}
    if has_standard:
        tables |= {(Kind.STANDARD, rater, NOBODY): [(size - 1, row)] for rater, row in steady.items()}
        tables |= {
            (Kind.STANDARD_ROUND, rater, labellings[n]): [(size - 1, n)]
            for rater in rows
            for n in rows[rater]
        }
    else:
        tables |= {(Kind.WITHIN, rater, NOBODY): list(combinations(rows[rater], 2)) for rater in repeated}
        tables |= {(Kind.BETWEEN, a, b): [(steady[a], steady[b])] for a, b in combinations(steady, 2)}
        tables[Kind.OVERALL, NOBODY, NOBODY] = [(size + len(repeated), size + len(repeated) + 1)]
        tables[Kind.FLEISS, NOBODY, NOBODY] = list(combinations(range(size), 2))
    first, second = np.array([pair for pairs in tables.values() for pair in pairs]).T
    starts = np.cumsum([0, *map(len, tables.values())])[:-1]
    return Panel(labellings, has_standard, rounds, first, second, starts, np.array(list(tables)))
