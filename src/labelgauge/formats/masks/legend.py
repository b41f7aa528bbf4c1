"""The names of mask values, from the lists that tools save beside their masks."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from labelgauge.formats.contract import BACKGROUND_NAME, VOID_NAME
from labelgauge.formats.files import Content, File
from labelgauge.formats.masks.values import GREY, Value

_BACKGROUNDS = frozenset({"background", "bg", "unlabeled", "unlabelled", "clear label"})
_VOIDS = frozenset({"ignore", "ignored", "void"})
_BYTE = r"\s*(\d{1,3})\s*"
_NAME_THEN_COLOUR = re.compile(rf'"?(.+?)"?[:,;\t]{_BYTE}[,;\t]{_BYTE}[,;\t]{_BYTE}(?::.*)?')
_COLOUR_THEN_NAME = re.compile(r"(\d{1,3})\s+(\d{1,3})\s+(\d{1,3})\s+(.+)")
_NUMBER_THEN_NAME = re.compile(r"(\d{1,9})\s*[:,;\t ]\s*(\D.*)")


class Legend(NamedTuple):
    file: str
    numbers: dict[int, str]
    colours: dict[int, str]
    unnumbered: tuple[str, ...] = ()
    """A list without the background, which may count from 0 or from 1."""

    def name(self, value: Value, number: int | None) -> str | None:
        by_colour = self.colours.get(value.colour) if value.colour is not None else None
        by_number = self.numbers.get(number) if number is not None else None
        return (by_number or by_colour) if value.is_grey else (by_colour or by_number)


def find_legends(sidecars: Iterable[File], highest: int, encoding: str) -> list[Legend]:
    """The legends in some sidecars. A list without the background counts if the highest value ends it."""
    legends = [legend for file in sidecars if (legend := _read(file, encoding))]
    return [
        legend._replace(numbers=dict(enumerate(legend.unnumbered, 1))) if legend.unnumbered else legend
        for legend in legends
        if len(legend.unnumbered) in (0, highest)
    ]


@lru_cache(maxsize=256)
def _read(file: File, encoding: str) -> Legend | None:
    if file.suffix in (".yaml", ".yml") or file.name == "flags.txt":
        return None
    content = Content(file, encoding)
    try:
        numbers, colours, names = (
            _from_json(content.json()) if file.suffix == ".json" else _from_lines(content.text)
        )
    except (ValueError, TypeError, AttributeError, LookupError, OverflowError):
        return None  # it has a sidecar's name, but is about something else
    names = [_special(name) for name in names]
    if BACKGROUND_NAME in names[:2]:  # LabelMe's list starts at -1
        numbers, names = dict(enumerate(names, -names.index(BACKGROUND_NAME))), []
        colours = {}
    numbers, colours = ({key: _special(name) for key, name in each.items()} for each in (numbers, colours))
    return Legend(file.name, numbers, colours, tuple(names))


def _special(name: str) -> str:
    bare = name.strip("_ ").lower()
    return BACKGROUND_NAME if bare in _BACKGROUNDS else VOID_NAME if bare in _VOIDS else name


def _colour(channels: Any) -> int:
    return channels * GREY if isinstance(channels, int) else int.from_bytes(bytes(map(int, channels[:3])))


def _from_lines(text: str) -> tuple[dict[int, str], dict[int, str], list[str]]:
    lines = [line for raw in text.splitlines() if (line := raw.strip()) and not line.startswith("#")]
    rows = [(m[1], m.groups()[1:]) for line in lines if (m := _NAME_THEN_COLOUR.fullmatch(line))]
    rows += [(m[4], m.groups()[:3]) for line in lines if (m := _COLOUR_THEN_NAME.fullmatch(line))]
    if rows:
        names = [name.strip() for name, _ in rows]
        return dict(enumerate(names)), {_colour(rgb): name.strip() for name, rgb in rows}, []
    numbered = [m for line in lines if (m := _NUMBER_THEN_NAME.fullmatch(line))]
    if numbered and len(numbered) >= len(lines) - 1:
        return {int(m[1]): m[2].strip('" ') for m in numbered}, {}, []
    return {}, {}, lines


def _from_json(table: Any) -> tuple[dict[int, str], dict[int, str], list[str]]:
    if "colors" in table:  # X-AnyLabeling
        return {}, {_colour(colour): name for name, colour in table["colors"].items()}, []
    labels = table.get("label_map") or table["labels"]  # Datumaro, nnU-Net
    if isinstance(labels, list):
        return {}, {}, list(map(str, labels))
    pairs = ((key, name) if str(key).isdecimal() else (name, key) for key, name in labels.items())
    numbers = {int(number): str(name) for number, name in pairs}
    return (
        numbers,
        dict(zip(map(_colour, table.get("segmentation_colors", ())), numbers.values(), strict=False)),
        [],
    )
