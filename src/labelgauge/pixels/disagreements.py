"""Each region that masks disagree on: against the standard where an image has one, else among all."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from labelgauge.arrays import Array, Bools, Floats, Ints, ratio
from labelgauge.geometry.bitmap import Bitmap, Window, Words, hull, popcount, stack_up
from labelgauge.geometry.components import Regions, regions
from labelgauge.geometry.morphology import dilate, edge, reach_of
from labelgauge.pixels.class_map import ClassMap
from labelgauge.pixels.nearness import at_least, wandering_reach
from labelgauge.pixels.scenes import Scene, scenes
from labelgauge.result.counts import Counts
from labelgauge.result.disagreements import GRAVITY, Disagreement
from labelgauge.study import Study
from labelgauge.table import Table

MOST_PER_IMAGE = 20
MOST_LOOKED_INTO = 4 * MOST_PER_IMAGE
LOOSE, APART = 0.9, 2
"""Outlines are worth a look if their regions overlap less, or if they lie about so many pixels apart."""
SCRAP = 0.15
"""A mask with less than this share of a region does not have it; a smaller part of it is not a piece."""


class Spot(NamedTuple):
    kind: Disagreement
    label: int
    box: Ints
    pixels: float
    """Those in dispute."""
    overlap: float
    concerned: Bools
    """This and the next two have a value for each labelling of the image."""
    said: Array
    odd: Bools


def find_disagreements(study: Study) -> Counts:
    """The `spots` and `votes` of a batch."""
    spots, votes = [], []
    for scene in scenes(study):
        if scene.panel.has_standard != study.standard_covers[scene.image] or not scene.classes:
            continue
        maps = [ClassMap(scene, row) for row in range(len(scene.panel.labellings))]
        disputes = [Dispute(scene, label, maps) for label in scene.classes]
        shares = zip(disputes, _allowances(disputes), strict=True)
        found = _distinct([spot for dispute, most in shares for spot in dispute.spots(most)])
        unlisted = max(len(found) - MOST_PER_IMAGE, 0) + sum(dispute.unseen.total() for dispute in disputes)
        drawn = sum(int(dispute.whole.areas.sum()) for dispute in disputes)
        for n, spot in enumerate(found[:MOST_PER_IMAGE]):
            key, rows = {"image": scene.image, "spot": n}, np.flatnonzero(spot.concerned)
            weight = _weight(spot) / math.sqrt(drawn)
            spots.append(
                {**spot._asdict(), **key, "kind": int(spot.kind), "weight": weight, "unlisted": unlisted}
            )
            labelling, said = np.array(scene.panel.labellings)[rows], spot.said[rows].astype(np.int64)
            votes.append(Table({**key, "labelling": labelling, "said": said, "odd": spot.odd[rows]}))
    if not spots:
        return {}
    table = Table.from_rows(spots, ("image", "spot", "kind", "label", "weight", "overlap", "unlisted"))
    boxes = np.array([spot["box"] for spot in spots], np.float64)
    return {"spots": table.assign(box=boxes), "votes": Table.concat(votes)}


@dataclass(frozen=True, eq=False)
class Dispute:
    """One class on one image."""

    scene: Scene
    label: int
    maps: list[ClassMap]
    """Of each labelling."""

    @cached_property
    def unseen(self) -> Counter[str]:
        """How many small disagreements were not looked into."""
        return Counter()

    @cached_property
    def window(self) -> Window:
        return hull(mask.window for mask in self.scene.classes[self.label] if mask is not None)

    @cached_property
    def stack(self) -> Words:
        return stack_up(self.scene.classes[self.label], self.window) & self.scene.ground.judged(self.window)

    @cached_property
    def union(self) -> Words:
        union: Words = np.bitwise_or.reduce(self.stack)
        return union

    @cached_property
    def whole(self) -> Regions:
        return regions(Bitmap.at(self.window, self.union))

    @cached_property
    def say(self) -> Floats:
        """Each labelling's weight in a vote. The standard outweighs all others."""
        say = np.ones(len(self.stack))
        say[-1] += len(say) * self.scene.panel.has_standard
        return say

    @cached_property
    def areas(self) -> Ints:
        """Each labelling's share of each whole region, in pixels."""
        return self._shared(self.whole, self.stack)

    @cached_property
    def has(self) -> Bools:
        has: Bools = self.areas > SCRAP * self.areas.max(axis=0)
        return has

    @property
    def left_out_sizes(self) -> Ints:
        sizes: Ints = self.areas.max(axis=0)[~self.has.all(axis=0)]
        return sizes

    def spots(self, most: int) -> Iterator[Spot]:
        """Of the regions that were left out, the `most` largest are looked into, and the rest counted."""
        if (self.stack == self.union).all():
            return
        yield from self._left_out(self.whole, self.has, self.areas.max(axis=0), most)
        yield from self._outlines(self.areas, self.has)

        # A part of a region can be left out too: a branch, a hole, or an object that touches another.
        outline = int(popcount(edge(self.union).ravel()))
        reach = reach_of(2 * int(wandering_reach(self.whole.areas.sum(), outline)), self.scene.ground.spacing)
        far = self.union & ~np.bitwise_and.reduce([dilate(row, reach) for row in self.stack])
        if far.any():
            parts = regions(Bitmap.at(self.window, far))
            areas = self._shared(parts, self.stack)
            has = (areas > SCRAP * areas.max(axis=0)) | (parts.areas < max(reach))
            yield from self._left_out(parts, has, areas.max(axis=0), most)

    def _shared(self, found: Regions, rows: Words) -> Ints:
        return np.array([found.shared(Bitmap.at(self.window, row)) for row in rows])

    def _largest(self, disputed: Bools, pixels: Array, what: str, most: int = MOST_PER_IMAGE) -> list[int]:
        rows = np.flatnonzero(disputed)
        largest: list[int] = rows[np.argsort(-pixels[rows], kind="stable")[:most]].tolist()
        self.unseen[what] = max(self.unseen[what], int(disputed.sum()) - len(largest))
        return largest

    def _strays(self, said: Array, concerned: Bools) -> Bools:
        """Those outside the largest camp; and all where camps tie."""
        backing = (said[:, None] == said) @ (self.say * concerned) * concerned
        leading = backing == backing.max()
        odd: Bools = concerned & (~leading | (len(set(said[leading].tolist())) > 1))
        return odd

    def _left_out(self, found: Regions, has: Bools, pixels: Ints, most: int) -> Iterator[Spot]:
        for n in self._largest(has.sum(axis=0) < len(has), pixels, "regions", most):
            said, box, size = np.where(has[:, n], self.label, -1), found.boxes[n], float(pixels[n])
            if len(self.scene.classes) > 1:
                region = found.bitmap(n)
                for row in np.flatnonzero(~has[:, n]).tolist():
                    said[row] = self.maps[row].most_of(region, size)
            drew, everyone = said >= 0, np.ones(len(said), bool)
            if (odd := self._strays(said, drew)).any():
                label = said[drew & ~odd][0] if (drew & ~odd).any() else said[drew].min()
                yield Spot(Disagreement.WRONG_CLASS, int(label), box, size, 0.0, drew, said, odd)
            if not drew.all():
                kind = Disagreement.EXTRA if self.say @ drew < self.say @ ~drew else Disagreement.MISSED
                yield Spot(kind, self.label, box, size, 0.0, everyone, drew, self._strays(drew, everyone))

    def _outlines(self, areas: Ints, has: Bools) -> Iterator[Spot]:
        standard, count = self.scene.panel.has_standard, len(self.stack)
        usual = self.stack[-1] if standard or count == 2 else at_least(self.stack, (count + 1) // 2)[-1]
        *both, size = self._shared(self.whole, np.concatenate([self.stack & usual, [usual]]))
        shared = has & (has.sum(axis=0) > 1) & (size > SCRAP * areas.max(axis=0))
        off = (areas + size - 2 * np.array(both)) * shared
        fit = 1 - np.nan_to_num(ratio(off, off + both))

        cuts = (
            np.array([self._pieces(row, area) for row, area in zip(self.stack, areas, strict=True)]) * shared
        )
        loose = (fit < LOOSE) | (off > APART * np.sqrt(4 * np.pi * size))
        cut = set()
        for n in np.argsort(-size * shared.any(axis=0), kind="stable")[:MOST_PER_IMAGE].tolist():
            pieces = cuts[:, n]
            if pieces.max() > 1 and (pieces == 1).any():
                cut.add(n)
                odd = self._strays(np.minimum(pieces, 2), pieces > 0)
                kind = Disagreement.SPLIT_OR_MERGED
                yield Spot(kind, self.label, self.whole.boxes[n], size[n] / 4, 0.0, pieces > 0, pieces, odd)
        for n in self._largest(loose.sum(axis=0) > 0, off.max(axis=0), "outlines"):
            if n not in cut:
                worst, concerned = float(fit[:, n].min()), shared[:, n]
                odd = loose[:, n] if standard else concerned & (fit[:, n] < (1 + 2 * worst) / 3)
                box, pixels = self.whole.boxes[n], float(off[:, n].max())
                yield Spot(Disagreement.LOOSE, self.label, box, pixels / 4, worst, concerned, concerned, odd)

    def _pieces(self, row: Words, areas: Ints) -> Ints:
        """In how many pieces one labelling has each whole region."""
        own = regions(Bitmap.at(self.window, row))
        whole = self.whole.holding(own)
        return np.bincount(whole[own.areas > SCRAP * areas[whole]], minlength=len(areas))


def _allowances(disputes: list[Dispute]) -> list[int]:
    """How many regions of each class to look into: the image's largest, and an even share besides."""
    sizes = [dispute.left_out_sizes for dispute in disputes]
    owner = np.repeat(np.arange(len(sizes)), list(map(len, sizes)))
    largest = owner[np.argsort(-np.concatenate(sizes), kind="stable")[:MOST_LOOKED_INTO]]
    allowed: list[int] = (
        np.bincount(largest, minlength=len(sizes)) + MOST_LOOKED_INTO // len(sizes)
    ).tolist()
    return allowed


def _weight(spot: Spot) -> float:
    return GRAVITY[spot.kind] * math.sqrt(spot.pixels) * (0.6 + 0.4 * float(spot.odd.mean()))


def _distinct(spots: list[Spot]) -> list[Spot]:
    """The weightiest first. A region is met again under each class that it was given, and as its own part."""
    kept: list[Spot] = []
    for spot in sorted(spots, key=lambda spot: (-_weight(spot), spot.box.tolist(), spot.kind, spot.label)):
        if len(kept) >= MOST_PER_IMAGE or not any(_repeats(spot, earlier) for earlier in kept):
            kept.append(spot)
    return kept


def _repeats(spot: Spot, earlier: Spot) -> bool:
    if spot.kind != earlier.kind or spot.kind >= Disagreement.LOOSE:
        return False
    (left, top, right, bottom), (x0, y0, x1, y1) = spot.box.tolist(), earlier.box.tolist()
    shared = max(min(right, x1) - max(left, x0), 0) * max(min(bottom, y1) - max(top, y0), 0)
    return bool(2 * shared > (right - left) * (bottom - top) and (spot.said == earlier.said).all())
