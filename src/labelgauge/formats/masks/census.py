"""The values in all masks of one source: are they two, two with soft edges, or classes?"""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from labelgauge.errors import InputError
from labelgauge.formats.masks.survey import BRIGHT, MOST_COLOURS_OF_CLASSES, Survey
from labelgauge.formats.masks.values import NEAR, Value
from labelgauge.formats.sources import Source

WHITE_BORDER_SHARE = 0.8
"""Of a source's images."""
EDGE_SOLIDITY = 0.25
"""Values are an edge if they fill fewer 2 × 2 squares per pixel than this."""
STRAY_SHARE = 0.01
SPECK_PIXELS = 9
TWO_TONE_SHARE = 0.6


@dataclass(eq=False)
class Census:
    source: Source
    surveys: list[Survey]
    sample: list[Survey]
    """Those of a few evenly spaced masks, whether or not all were surveyed."""

    @cached_property
    def counts(self) -> dict[Value, tuple[int, int]]:
        pixels: Counter[Value] = Counter()
        squares: Counter[Value] = Counter()
        for each in self.surveys:
            for value, (count, solid) in each.values.items():
                pixels[value] += count
                squares[value] += solid
        return {value: (pixels[value], squares[value]) for value in sorted(pixels, key=str)}

    @cached_property
    def lossy(self) -> bool:
        return any(each.lossy for each in self.surveys)

    @cached_property
    def by_index(self) -> bool:
        """Whether a palette gives several of a mask's values one colour, so that only their indices tell."""
        indexed = any(value.indexed for value in self.counts)
        return indexed and any(
            len({v.colour for v in each.values}) < len(each.values) for each in self.surveys
        )

    def look(self, value: Value) -> Value:
        """A value as it is seen, whatever its place in a palette."""
        if not value.indexed:
            return value
        return Value.of_number(value.number or 0) if self.by_index else Value.of_colour(value.colour or 0)

    @cached_property
    def is_two_valued(self) -> bool:
        """Also where some files have 0 and 1, and others 0 and 255."""
        if len({self.look(value) for value in self.counts}) <= 2:
            return not self.lossy
        return (
            not self.lossy and all(len(each.values) <= 2 for each in self.surveys) and self._has_one_of_each()
        )

    def _has_one_of_each(self) -> bool:
        def tone(value: Value) -> str | None:
            if value.is_white or value == Value.of_number(1):
                return "light"
            return "dark" if value.is_black else None

        tones = [[tone(value) for value in each.values] for each in self.surveys]
        return all(None not in own and len(set(own)) == len(own) for own in tones)

    @cached_property
    def white_border(self) -> bool:
        share = sum(each.white_border for each in self.surveys) / len(self.surveys)
        return share >= WHITE_BORDER_SHARE and any(each.white_border for each in self.sample)

    @cached_property
    def mostly_white(self) -> bool:
        return 2 * sum(each.mostly_white for each in self.sample) > len(self.sample)

    @cached_property
    def dark(self) -> set[Value]:
        """Of two values, the one that is 0 or darker."""
        black = {value for value in self.counts if self.look(value).is_black}
        if black and (len(black) < len(self.counts) or len({self.look(value) for value in black}) == 1):
            return black
        if len({self.look(value) for value in self.counts}) == 1:
            return set()
        white = any(value.is_white for value in self.counts)
        darkest = min(self.counts, key=lambda v: (white or v.number != 0, v.shade, sum(v.channels)))
        return {value for value in self.counts if self.look(value) == self.look(darkest)}

    @cached_property
    def cut(self) -> float | None:
        """The shade that parts foreground from background, where all other values only soften their edge."""
        if self.is_two_valued or self.by_index or not self._has_one_hue():
            return None
        pixels: Counter[int] = Counter()
        squares: Counter[int] = Counter()
        for value, (count, solid) in self.counts.items():
            pixels[value.shade] += count
            squares[value.shade] += solid
        low, high = min(pixels), max(pixels)
        if self.lossy:
            return self._cut_lossy(pixels, squares)
        between = [shade for shade in pixels if low < shade < high]
        if high < BRIGHT or not between:
            return None
        if self._are_strays(low, high):
            return (low + high) / 2
        if _has_plateau(pixels, squares, low, high) or (
            len(between) == 1 and any(each.detached for each in self.surveys)
        ):
            return None
        solidity = sum(squares[shade] for shade in between) / sum(pixels[shade] for shade in between)
        blurred = len(between) >= MOST_COLOURS_OF_CLASSES and _is_two_toned(pixels, low, high)
        if solidity >= EDGE_SOLIDITY and not blurred:
            return None
        if max(between) < (0.4 if len(between) > 1 else 0.125) * high:
            return None  # thin classes with low numbers, beside void
        if len(between) > MOST_COLOURS_OF_CLASSES and not _is_two_toned(pixels, low, high):
            raise self._photo_error()
        return (low + high) / 2

    def _cut_lossy(self, pixels: Counter[int], squares: Counter[int]) -> float:
        middle = (min(pixels) + max(pixels)) / 2
        if max(pixels) - min(pixels) <= NEAR / 2:
            if len(pixels) > 1 and max(pixels) < BRIGHT:
                raise InputError(
                    f"{self.source.path}: JPEG has blurred the masks' low values. Export them as PNG."
                )
            return 127.5
        low = max((shade for shade in pixels if shade <= middle), key=lambda shade: (pixels[shade], -shade))
        high = max((shade for shade in pixels if shade > middle), key=lambda shade: (pixels[shade], shade))
        low, high = 0 if low <= NEAR else low, 255 if high >= BRIGHT else high
        if _has_plateau(pixels, squares, low, high) or not _is_two_toned(pixels, low, high):
            raise self._photo_error()
        return (low + high) / 2

    def _photo_error(self) -> InputError:
        return InputError(
            f"{self.source.path or self.source.name} has {len(self.counts):,} shades "
            "that blend into each other, "
            "like photos or blurred classes. Give photos with --images, and export "
            "masks as PNG without smoothing."
        )

    def _has_one_hue(self) -> bool:
        top = max(self.counts, key=lambda value: value.shade)
        hue = (1.0, 1.0, 1.0) if top.is_grey else tuple(each / (top.shade or 1) for each in top.channels)
        return all(
            abs(channel - share * max(value.channels)) <= NEAR / 4
            for value in self.counts
            for channel, share in zip(value.channels, hue, strict=True)
        )

    def _are_strays(self, low: int, high: int) -> bool:
        """Whether the shades between two are specks: in few masks, or hardly any and unlike class numbers."""
        specked, hardly_any = 0, True
        for each in self.surveys:
            counts = {value.shade: count for value, (count, _) in each.values.items()}
            odd = {shade: count for shade, count in counts.items() if low < shade < high}
            few = max(STRAY_SHARE * counts.get(high, 0), 1)
            if sum(odd.values()) > max(few, min(SPECK_PIXELS, sum(counts.values()) / 500)):
                return False
            specked += bool(odd)
            hardly_any &= not odd or (sum(odd.values()) <= few and (min(odd) > 20 or few > 1))
        bright = sum(any(value.shade == high for value in each.values) for each in self.surveys)
        return 2 * specked <= bright or (hardly_any and not self._has_specks_of_one_class(low, high))

    def _has_specks_of_one_class(self, low: int, high: int) -> bool:
        """A low number that fills squares in most masks is a small class, beside void."""
        return any(
            low < value.shade <= 20 and solid
            for value, (_, solid) in self.counts.items()
            if value.shade < high
        )

    def counts_up(self) -> list[int]:
        """Each mask's highest number, if every mask numbers its regions 1, 2, 3... as instances are."""
        highest = []
        for each in self.surveys:
            numbers = {value.number for value in each.values} - {0}
            numbers -= {255} if 254 not in numbers else set()
            if None in numbers or (numbers and len(numbers) < 0.9 * max(n or 0 for n in numbers)):
                return []
            highest += [len(numbers)] if numbers else []
        return highest


def _has_plateau(pixels: Counter[int], squares: Counter[int], low: int, high: int) -> bool:
    """Whether a shade well between the two ends covers areas of its own."""
    margin = (high - low) / 8
    return any(
        low + margin < shade < high - margin and count >= 9 and squares[shade] >= 0.44 * count
        for shade, count in pixels.items()
    )


def _is_two_toned(pixels: Counter[int], low: int, high: int) -> bool:
    margin = (high - low) / 8
    ends = sum(count for shade, count in pixels.items() if min(abs(shade - low), abs(shade - high)) <= margin)
    return ends >= TWO_TONE_SHARE * pixels.total()
