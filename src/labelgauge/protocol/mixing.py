"""Deal the photos into batches, in which neither name, place nor size shows which are repeated."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from labelgauge.errors import InputError, counted
from labelgauge.formats.files import split_suffix
from labelgauge.formats.names import clean_path, image_key, plain_stem
from labelgauge.protocol.disguise import LEAST_PADDING
from labelgauge.protocol.key import Copy

APART = 0.4
"""The share of a batch that lies between two copies, at least. Half would force one order on both."""
_LETTERS = list("bcdfghjkmnpqrstvwxz")  # without vowels, so that they spell nothing


def least_gap(length: int) -> int:
    """How many places two copies are apart, at least, in a batch of some length."""
    return math.ceil(APART * length)


def mix(
    sizes: Mapping[str, int], sample: Sequence[str], raters: Sequence[str], rng: np.random.Generator
) -> dict[str, tuple[Copy, ...]]:
    """Each rater's batch: the sample twice, and a share of the other images. `sizes` are in bytes."""
    chosen = set(sample)
    shares = _deal([image for image in sizes if image not in chosen], len(raters), rng)
    if least_gap(2 * len(sample) + min(map(len, shares))) < 2:
        raise InputError(
            f"With {counted(len(sizes), 'image')} and a sample of {len(sample)}, two copies would lie "
            "side by side. Add images."
        )
    codes: set[str] = set()
    while len(codes) < len(raters):
        codes.add("".join(rng.choice(_LETTERS, 6)))
    batches = {}
    for rater, code, share in zip(raters, sorted(codes), shares, strict=True):
        order = _arrange(sample, share, rng)
        digits, met, batch = max(4, len(str(len(order)))), set(), []
        for place, (image, size) in enumerate(zip(order, _sizes(order, sizes, rng), strict=True), 1):
            extension = image[len(split_suffix(image)[0]) :].lower()
            batch.append(Copy(f"{code}_{place:0{digits}}{extension}", image, 2 if image in met else 1, size))
            met.add(image)
        batches[rater] = tuple(batch)
    return batches


def namesakes(images: Sequence[str]) -> list[list[str]]:
    """The images, grouped by the stem that readers would pair them by."""
    groups = defaultdict(list)
    for image in images:
        groups[image_key(plain_stem(clean_path(image)))].append(image)
    return list(groups.values())


def _deal(images: list[str], raters: int, rng: np.random.Generator) -> list[list[str]]:
    """Equal shares. Two of any images with one stem stay together, which shows `check` that they differ."""
    groups = namesakes([images[n] for n in rng.permutation(len(images))])
    pairs = [group[:2] for group in groups if len(group) > 1]
    singles = [[image] for group in groups for image in (group[2:] if len(group) > 1 else group)]
    shares: list[list[str]] = [[] for _ in range(raters)]
    for lot in (*pairs, *singles):
        min(shares, key=len).extend(lot)
    return shares


def _arrange(sample: Sequence[str], ordinary: list[str], rng: np.random.Generator) -> list[str]:
    """Start with the copies half a batch apart, then make random swaps that keep them far apart."""
    length = 2 * len(sample) + len(ordinary)
    gap, half = least_gap(length), math.ceil(length / 2)
    twin: dict[int, int] = {}
    for place in rng.permutation(length - half)[: len(sample)].tolist():
        twin[place], twin[place + half] = place + half, place
    places = list(twin)
    for _ in range(50):
        for one, other in zip(places, rng.integers(length, size=len(places)).tolist(), strict=True):
            if one not in twin or abs(other - twin[one]) < gap or other == one:
                continue
            if other not in twin:
                twin[other] = twin.pop(one)
                twin[twin[other]] = other
            elif abs(one - twin[other]) >= gap:
                twin[one], twin[other] = twin[other], twin[one]
                twin[twin[one]], twin[twin[other]] = one, other
        places = sorted(twin)
    firsts = rng.permutation([place for place in places if place < twin[place]]).tolist()
    repeated = {
        place: image for first, image in zip(firsts, sample, strict=True) for place in (first, twin[first])
    }
    rest = (ordinary[n] for n in rng.permutation(len(ordinary)))
    return [repeated.get(place) or next(rest) for place in range(length)]


def _sizes(order: list[str], sizes: Mapping[str, int], rng: np.random.Generator) -> list[int]:
    """A padded size for every file, such that sorting by size puts no two copies side by side."""
    own = np.array([sizes[image] for image in order])
    padded = own + LEAST_PADDING + rng.integers(own // 50 + 1024)
    image = np.unique(order, return_inverse=True)[1]
    for _ in order:
        by_size = np.argsort(padded, kind="stable")
        together = np.flatnonzero(np.diff(image[by_size]) == 0)
        if not len(together):
            break
        at = int(together[0])
        small, large = by_size[at : at + 2]
        if at + 2 < len(order):  # the larger copy grows past the next file
            padded[large] = padded[by_size[at + 2]] + rng.integers(1, 512)
        else:  # nothing is larger, so the file below grows in between
            padded[by_size[at - 1]] = padded[small] + rng.integers(1, 512)
            padded[large] = padded[by_size[at - 1]] + rng.integers(1, 512)
    return list(padded.tolist())
