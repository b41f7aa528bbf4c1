"""What each value in each source's masks stands for: background, void or a class."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from labelgauge.errors import InputError, listed
from labelgauge.formats.classes import renames_of
from labelgauge.formats.context import Context
from labelgauge.formats.contract import BACKGROUND_NAME, FOREGROUND_NAME, VOID_NAME
from labelgauge.formats.masks.census import EDGE_SOLIDITY, Census
from labelgauge.formats.masks.legend import Legend, find_legends
from labelgauge.formats.masks.numbering import VOC_VOID, numbering
from labelgauge.formats.masks.values import Value

LOW_NUMBER = 32
"""Numbers below this look alike on a screen, so they were chosen as indices and not as shades."""
MANY_EDGE_COLOURS = 8


@dataclass(frozen=True)
class Meaning:
    names: dict[Value, str]
    cut: float | None = None
    """Where edges are soft: the shade at which the names change."""
    white: bool = False
    """The background is white because the borders are."""


def parse_value(text: str | None, option: str) -> Value | None:
    """A number or a colour, as a user types it. "none" is a value that no mask has."""
    if text is None:
        return None
    word = {"black": "#000000", "white": "#ffffff"}.get(text.strip().lower(), text.strip().lower())
    if word == "none":
        return Value(None, None)
    if re.fullmatch(r"-?[0-9]{1,18}", word):
        return Value.of_number(int(word))
    if re.fullmatch(r"#[0-9a-f]{6}", word):
        return Value(None, int(word[1:], 16))
    channels = [int(each) for each in re.findall("[0-9]{1,9}", word)]
    if re.fullmatch(r"[(\[]?[0-9, ]+[)\]]?", word) and len(channels) == 3 and max(channels) < 256:
        return Value(None, int.from_bytes(channels))
    raise InputError(
        f"{option} cannot be {text!r}. Give a number, a colour such as '#ff0000' or 255,0,0, or none."
    )


def picked(wanted: Value | None, census: Census) -> set[Value]:
    """The values of a source that a user means. A palette's white is 255 too, if no index is."""
    if wanted is None:
        return set()
    counts, few = census.counts, census.is_two_valued
    by_number = {v for v in counts if wanted.number is not None and v.number == wanted.number}
    by_colour = {v for v in counts if wanted.colour is not None and v.colour == wanted.colour}
    by_tone = {
        v for v in counts if few and (v.is_black if wanted.colour == 0 else v.is_white and wanted.is_white)
    }
    if few and wanted.colour in (0, 0xFFFFFF):
        return by_colour or by_tone or by_number
    return by_number or by_colour


class Interpreter:
    """Settles the meanings of all sources together, since a value must mean the same in each."""

    def __init__(self, censuses: list[Census], context: Context, *, beside_shapes: bool) -> None:
        self.censuses, self.context, self.beside_shapes = censuses, context, beside_shapes
        options = context.options
        self.background = parse_value(options.background, "--background")
        self.void = parse_value(options.void, "--void")
        self.renames = renames_of(context)
        forced = options.mask_values in ("classes", "instances")
        self.soft = [each for each in censuses if (each.lossy or not forced) and each.cut is not None]
        self.several = [each for each in censuses if not each.is_two_valued and each not in self.soft]
        self.number = numbering([each for each in censuses if each not in self.soft])
        self.legends = self._legends()

    def meanings(self) -> list[Meaning]:
        if files := sorted({each.file for each in self.legends.values() if each}):
            self.context.notes.append(f"Mask values are named by {listed(files)}.")
        meanings = [
            self._soft(each)
            if each in self.soft
            else self._classes(each)
            if self._has_classes(each)
            else self._two(each)
            for each in self.censuses
        ]
        wanted = self.background not in (None, Value(None, None))
        if wanted and not any(picked(self.background, each) for each in self.censuses):
            raise InputError(f"No mask has the --background value {self.context.options.background}.")
        self._note(
            "The background is white in {}, as their borders are.", lambda meaning: meaning.white, meanings
        )
        soft = "Stray greys and soft edges in {} were cut halfway between black and white."
        self._note(soft, lambda meaning: meaning.cut is not None, meanings)
        if self.void is None:
            void = "Pixels of 255, or marked to ignore, are void in {}, and not judged; see --void."
            self._note(void, lambda meaning: VOID_NAME in meaning.names.values(), meanings)
        self._warn_if_nothing_shared(meanings)
        if self.context.options.mask_values == "binary":
            kept = (BACKGROUND_NAME, VOID_NAME)
            for meaning in meanings:
                meaning.names.update(
                    {v: FOREGROUND_NAME for v, name in meaning.names.items() if name not in kept}
                )
        return meanings

    def _warn_if_nothing_shared(self, meanings: list[Meaning]) -> None:
        used = [own for each in meanings if (own := set(each.names.values()) - {BACKGROUND_NAME, VOID_NAME})]
        names = [name for own in used for name in own]
        settled = self.renames or self.context.options.mask_values or FOREGROUND_NAME in names
        if len(used) > 1 and len(set(names)) == len(names) and not settled:
            what = "The sources' masks share no class. If these mean the same, add --mask-values binary"
            self.context.warn(what, *names)

    def _note(self, text: str, applies: Callable[[Meaning], bool], meanings: list[Meaning]) -> None:
        names = sorted(
            c.source.name for c, meaning in zip(self.censuses, meanings, strict=True) if applies(meaning)
        )
        if names:
            self.context.notes.append(
                text.format("all masks" if len(names) == len(meanings) else listed(names))
            )

    def _legends(self) -> dict[Census, Legend | None]:
        """The list that names most of each source's values. A source without one borrows another's."""
        numbers = {self.number(value, each) or 0 for each in self.censuses for value in each.counts}
        highest, encoding = max(numbers - {255}, default=0), self.context.options.encoding

        def first_to_fit(legends: list[Legend], census: Census) -> Legend | None:
            used = [v for v in census.counts if not v.is_black and (census.is_two_valued or v.number != 255)]
            hits = [sum(bool(each.name(v, self.number(v, census))) for v in used) for each in legends]
            return legends[hits.index(max(hits))] if used and 2 * max(hits, default=0) > len(used) else None

        own = {
            each: first_to_fit(find_legends(each.source.files[0].sidecars, highest, encoding), each)
            for each in self.censuses
            if each.source.files and each not in self.soft
        }
        found = [legend for legend in own.values() if legend]
        shared = found[:1] if all(each[1:] == found[0][1:] for each in found) else []
        return {each: own.get(each) or first_to_fit(shared, each) for each in self.censuses}

    def _has_classes(self, census: Census) -> bool:
        """Whether a source's values are classes, as even two may be beside other sources' several."""
        if census in self.several or self.legends[census] or self.context.options.mask_values == "classes":
            return True
        light = [value for value in census.counts if value not in census.dark]
        if any(value.is_white for value in light):
            greys = (each for each in self.several if not each.white_border and not self._voids(each))
            return not census.white_border and any(v.is_white for each in greys for v in each.counts)
        low = [value for value in light if 0 < (value.number or 0) < LOW_NUMBER]
        return bool(self.several or (low and (self.beside_shapes or len(self._low_numbers) > 1)))

    @cached_property
    def _low_numbers(self) -> set[int | None]:
        two_valued = (each for each in self.censuses if each.is_two_valued)
        light = {
            v.number for each in two_valued for v in each.counts if v not in each.dark and not v.is_white
        }
        return {number for number in light if 0 < (number or 0) < LOW_NUMBER}

    def _two(self, census: Census) -> Meaning:
        given = picked(self.background, census)
        white = not given and self._on_white(census) and (bool(census.dark) or self._others_are_on_white())
        background = given or ({value for value in census.counts if value.is_white} if white else census.dark)
        names = {
            v: BACKGROUND_NAME if v in background else self._renamed(v) or FOREGROUND_NAME
            for v in census.counts
        }
        return Meaning(names | dict.fromkeys(picked(self.void, census), VOID_NAME), white=white)

    def _on_white(self, census: Census) -> bool:
        """Two sources that are both mostly white mean the same by it, whatever their borders hold."""
        alike = census.mostly_white and any(
            each.mostly_white and not each.white_border for each in self.censuses
        )
        return census.white_border and not alike

    def _others_are_on_white(self) -> bool:
        return any(each.white_border and len(each.counts) > 1 for each in self.censuses)

    def _soft(self, census: Census) -> Meaning:
        cut = census.cut or 0
        light = self.background.shade > cut if self.background else self._on_white(census)
        names = {v: BACKGROUND_NAME if (v.shade > cut) == light else FOREGROUND_NAME for v in census.counts}
        return Meaning(names, cut, white=light and not self.background)

    def _classes(self, census: Census) -> Meaning:
        counts, legend = census.counts, self.legends[census]
        names = {value: self._name(value, census) for value in counts}
        named = {v: name for v in counts if legend and (name := legend.name(v, self.number(v, census)))}
        zero = {v for v in counts if self.number(v, census) == 0 or (v.colour == 0 and not census.by_index)}
        coloured = any(not value.is_grey for value in counts)
        white = self.background is None and census.white_border and coloured and not named
        if self.background is not None:
            background = picked(self.background, census)
        else:
            background = {value for value in counts if value.is_white} if white else zero
        names |= dict.fromkeys(self._voids(census), VOID_NAME) | named
        if self.background is None:  # a list may call 0 a class, such as "road"
            background = {value for value in background if named.get(value, VOID_NAME) == VOID_NAME}
        names |= {value: name for value in counts if value not in named and (name := self._renamed(value))}
        names |= dict.fromkeys(background, BACKGROUND_NAME) | dict.fromkeys(
            picked(self.void, census), VOID_NAME
        )
        edges = [v for v, (count, solid) in counts.items() if solid < EDGE_SOLIDITY * count / 4]
        if len(edges) >= max(MANY_EDGE_COLOURS, len(counts) / 2) and len(edges) < len(counts) and coloured:
            raise InputError(
                f"{census.source.path or census.source.name} has {len(edges):,} "
                "colours that only lie along edges, so "
                "the masks were smoothed or resized, and their classes are blurred. "
                "Export them without smoothing."
            )
        return Meaning(names, white=white)

    def _voids(self, census: Census) -> set[Value]:
        """-1 is void. So is 255 beside class indices, unlike the white that ends a scale of greys."""
        if self.void is not None:
            return set()
        numbers = {value: self.number(value, census) for value in census.counts}
        others = {number for number in numbers.values() if number and number != 255}
        indices = bool(others) and min(others) < LOW_NUMBER and 254 not in others
        # Void lies around labels. Where most masks hold nothing else, it is the label.
        marked = [
            each.values for each in census.surveys if any(v.is_grey and v.number == 255 for v in each.values)
        ]
        indices &= 2 * sum(len(values) <= 2 for values in marked) <= len(marked) or len(marked) < 3
        return {v for v, n in numbers.items() if n == -1 or (n == 255 and (indices or v.colour == VOC_VOID))}

    def _name(self, value: Value, census: Census) -> str:
        number = self.number(value, census)
        return value.hex if number is None else str(number)

    def _renamed(self, value: Value) -> str | None:
        """A value's number or colour, if --classes names it by that."""
        keys = [value.hex] * (value.colour is not None) + [str(value.number)] * value.is_grey
        return next((key for key in keys if key in self.renames), None)
