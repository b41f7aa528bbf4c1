"""A table of labels for whole images: long, wide or one-hot."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import repeat

from labelgauge.errors import InputError, listed
from labelgauge.formats.contract import Labels, Page
from labelgauge.formats.csv_columns import ANSWER, answers_in, are_classes, rater_columns, raters_of, tick
from labelgauge.formats.drawn import choice
from labelgauge.formats.sheet import (
    IMAGE,
    RATER,
    ROUND,
    STANDARD,
    Sheet,
    header_key,
    is_number,
    page_of,
    plain_number,
)

_ASIDES = (
    *("index", "unnamed0", "no", "comment", "comments", "note", "notes", "remark", "remarks", "url", "split"),
    *("date", "time", "timestamp", "createdat", "seconds", "duration", "confidence", "source", "runorder"),
    *("width", "height", *IMAGE),
)
"""The headers of columns that are no ratings."""
_TOTALS = frozenset({"total", "totals", "sum", "mean", "average", "grandtotal"})
_OPEN_IMAGES = frozenset({"labelname", "source", "confidence"})
_PHOTO = re.compile(r"\.(png|jpe?g|tiff?|bmp)$", re.IGNORECASE)

Key = tuple[str, str, str, str]
"""Image, rater, round and question, with "" for what the table does not name."""
Rating = tuple[str, str, str, str, str]
"""A key and an answer."""


def read_ratings(sheet: Sheet, *, is_classes: bool) -> Labels:
    """`is_classes` says that the columns are classes, whatever they hold."""
    labels, keys = Labels(), list(map(header_key, sheet.headers))
    if is_number(first := sheet.headers[0]) or _PHOTO.search(first):
        raise InputError(f"its first row, which begins with {first!r}, is no header. Name the columns")
    others = sheet.find(*RATER), sheet.find(*ROUND), sheet.find("question", "criterion")
    image = sheet.need(*IMAGE) if 0 in others or keys[0] in ANSWER else sheet.find(*IMAGE) or 0
    if header_key(sheet.columns[image][-1]) in _TOTALS:
        labels.warn("A last row of totals was left out", f"row {sheet.rows[-1]}")
        sheet = replace(sheet, columns=[cells[:-1] for cells in sheet.columns], rows=sheet.rows[:-1])
    rest = [n for n, key in enumerate(keys) if n not in (image, *others) and key not in _ASIDES]
    if unnamed := [n for n in rest if n and not sheet.headers[n]]:
        labels.warn("Columns without a header were left out", f"column {unnamed[0] + 1}")
    if not (rest := [n for n in rest if sheet.headers[n] and any(sheet.columns[n])]):
        headers = listed(sheet.headers, most=8)
        raise InputError(f"none of its columns ({headers}) holds labels. Put them in a column 'label'")
    cells = (repeat("") if n is None else sheet.filled(n) for n in others)
    rows: list[Key] = list(zip(sheet.filled(image), *cells, strict=False))
    if _OPEN_IMAGES.issubset(keys):  # each row says whether one class is there
        said = zip(
            rows, sheet.filled(keys.index("labelname")), sheet.columns[keys.index("confidence")], strict=True
        )
        ratings = [(*row[:3], name, plain_number(answer)) for row, name, answer in said]
    else:
        ratings = list(_ratings(sheet, rows, rest, others[0] is not None, is_classes, labels))
    labels.pages = _pages([each for each in ratings if each[-1]], labels)
    return labels


def _ratings(
    sheet: Sheet,
    rows: list[Key],
    rest: list[int],
    names_raters: bool,
    is_classes: bool,
    labels: Labels,
) -> Iterator[Rating]:
    standard = [n for n in rest if header_key(sheet.headers[n]) in STANDARD]
    rest = [n for n in rest if n not in standard]
    answer = next((n for key in ANSWER for n in rest if header_key(sheet.headers[n]) == key), None)
    if answer is None and not standard and are_classes(sheet, rest, certain=names_raters or is_classes):
        yield from _one_hot(sheet, rows, rest, by_class=names_raters, labels=labels)
        return
    wide = [] if names_raters or answer is not None else rater_columns(sheet, rest, standard)
    used = wide or (rest if answer is None else [answer])
    if unused := [sheet.headers[n] for n in rest if n not in used]:
        labels.warn("Columns that do not look like ratings were left out", listed(unused, most=8))
    answers = answers_in(sheet, used + standard, labels)
    who = dict(zip(wide, raters_of([sheet.headers[n] for n in wide], labels), strict=True))
    for n in used:
        rater, round = who.get(n, ("", ""))
        asked = sheet.headers[n] if len(used) > 1 and not wide else ""
        for row, said in zip(rows, answers[n], strict=True):
            yield (
                row[0],
                rater or row[1],
                round or row[2],
                f"{row[3]} {asked}".strip() if asked else row[3],
                said,
            )
    for n in standard:  # a long table repeats it in every row of an image
        yield from dict.fromkeys(
            (row[0], "standard", "", row[3], said) for row, said in zip(rows, answers[n], strict=True)
        )


def _one_hot(
    sheet: Sheet, rows: list[Key], columns: list[int], *, by_class: bool, labels: Labels
) -> Iterator[Rating]:
    """`by_class` makes each class a question if any row has several. Only a table of all raters can tell."""
    names = [sheet.headers[n] for n in columns]
    labels.notes.append(f"The columns {listed(names)} were read as classes.")
    table = [
        (row, cells)
        for row, *cells in zip(rows, *(sheet.columns[n] for n in columns), strict=True)
        if any(cells)
    ]
    ticked = [[name for name, cell in zip(names, cells, strict=True) if tick(cell)] for _, cells in table]
    by_class = by_class and any(len(each) > 1 for each in ticked)
    for ((image, rater, round, question), _), chosen in zip(table, ticked, strict=True):
        if by_class:
            yield from ((image, rater, round, name, "yes" if name in chosen else "no") for name in names)
        else:
            yield image, rater, round, question, choice(chosen)


def _pages(ratings: list[Rating], labels: Labels) -> list[Page]:
    pages = []
    tags: defaultdict[tuple[str, str], dict[str, dict[str, str]]] = defaultdict(dict)
    for image, rater, round, question, answer in ratings:
        by_image = tags[rater, round]
        if (own := by_image.get(image)) is None:
            pages.append(page := page_of(image, rater, round))
            own = by_image[image] = page.tags = {}
        if question in own:
            labels.notes.append("A rater's repeated rows were read as rounds, in the order of the table.")
            return _pages(_in_rounds(ratings, (image, rater)), labels)
        own[question] = answer
    return pages


def _in_rounds(ratings: list[Rating], repeated: tuple[str, str]) -> list[Rating]:
    """Repeated rows are rounds only if all are repeated equally often, and some with the same answer."""
    own = [each for each in ratings if header_key(each[1]) not in STANDARD]
    counts = set(Counter(each[:4] for each in own).values())
    if len(counts) != 1 or counts == {1} or any(each[2] for each in own) or len(set(own)) == len(own):
        raise InputError(
            f"{repeated[0]!r} is rated twice{f' by {repeated[1]}' * bool(repeated[1])}. Keep one row, or "
            "tell the rows apart by a column 'rater', 'round' or 'question'"
        )
    seen: Counter[tuple[str, ...]] = Counter()
    numbered = [each for each in ratings if header_key(each[1]) in STANDARD]
    for image, rater, _, question, answer in own:
        seen[image, rater, question] += 1
        numbered.append((image, rater, str(seen[image, rater, question]), question, answer))
    return numbered
