"""Pair the colours and palette entries of some sources with the plain numbers of others."""

from collections.abc import Callable
from functools import cache

from labelgauge.formats.masks.census import Census
from labelgauge.formats.masks.values import Value

VOC_VOID = 0xE0E0C0


def numbering(censuses: list[Census]) -> Callable[[Value, Census], int | None]:
    """The number by which each value pairs with other sources' values; None where only its colour can."""
    coloured = {each for each in censuses if any(not value.is_grey for value in each.counts)}
    entries = {(v.colour, v.number) for each in coloured for v in each.counts if v.indexed and not v.is_white}
    entries |= {
        (v.colour, v.number) for each in coloured if not each.is_two_valued for v in each.counts if v.indexed
    }
    index_of = dict(entries)
    colours = {value.colour for each in coloured for value in each.counts}
    greys = {value.number for each in censuses if each not in coloured for value in each.counts} - {0}
    shades = {Value.of_colour(colour or 0).number for colour in colours}
    if not len(entries) == len(index_of) == len(set(index_of.values())):  # the palettes differ
        indices = [{v.number for v in each.counts if v.indexed} for each in coloured]
        looks = [{v.colour for v in each.counts if v.indexed} for each in coloured]
        if len(looks) > 1 and not set.intersection(*looks) and set.intersection(*indices):
            return lambda value, census: value.number  # each has colours of its own for the same indices
        index_of = {}
    if (
        None not in shades
        and len(greys & shades) >= len(greys & set(index_of.values()))
        and (greys or not index_of)
    ):
        index_of = {colour: Value.of_colour(colour or 0).number for colour in colours}
    elif colours <= set(voc := _voc_indices()):
        renumbered = len(greys & {voc[colour] for colour in colours}) > len(greys & set(index_of.values()))
        if renumbered or VOC_VOID in colours or not colours <= {0, *index_of}:
            index_of = voc
    elif not (greys or colours <= {0, *index_of}):
        index_of = {}

    def number(value: Value, census: Census) -> int | None:
        if census not in coloured or census.by_index:
            return value.number
        return index_of.get(value.colour, 0 if value.colour == 0 else None)

    return number


@cache
def _voc_indices() -> dict[int | None, int | None]:
    """Pascal VOC's colour map deals the bits of an index out to red, green and blue, from the top down."""
    return {
        sum((index >> bit & 1) << (23 - 8 * (bit % 3) - bit // 3) for bit in range(8)): index
        for index in range(256)
    }
