"""A table of labels for whole images: long, wide or one-hot."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import repeat

from labelgauge.errors import InputError, listed
from labelgauge.formats.contract import Labels, Page
from labelgauge.formats.csv_columns import ANSWER, answers_in, rater_columns, raters_of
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

_ASIDES = frozenset(
    {
        "",
        "unnamed0",
        "index",
        "no",
        "comment",
        "comments",
        "note",
        "notes",
        "remark",
        "remarks",
        "url",
        "split",
    }
    | {
        "date",
        "time",
        "timestamp",
        "createdat",
        "seconds",
        "duration",
        "confidence",
        "source",
        "runorder",
        *IMAGE,
    }
)
_TICKS = {"0": False, "1": True, "false": False, "true": True, "": False}
_TOTALS = frozenset({"total", "totals", "sum", "mean", "average", "grandtotal"})

Rating = tuple[str, str, str, str, str]
"""Image, rater, round, question and answer. A rater or round that the table does not name is ""."""


def read_ratings(sheet: Sheet, *, is_classes: bool) -> Labels:
    """`is_classes` says that the columns are classes, whatever they hold."""
    labels = Labels()
    if any(map(is_number, sheet.headers[:1])) or re.search(
        r"\.(png|jpe?g|tiff?|bmp)$", sheet.headers[0], re.I
    ):
        raise InputError(
            f"its first row, which begins with {sheet.headers[0]!r}, is no header. Name the columns"
        )
    rater, round, question = sheet.find(*RATER), sheet.find(*ROUND), sheet.find("question", "criterion")
    image = (
        sheet.find(*IMAGE) if header_key(sheet.headers[0]) in (*_ASIDES, *RATER, *ROUND, *ANSWER) else None
    )
    if image is None:
        image = sheet.find(*IMAGE[:8]) or 0
    if image in (rater, round, question) or header_key(sheet.headers[image]) in ANSWER:
        sheet.need(*IMAGE)
    if header_key(sheet.columns[image][-1]) in _TOTALS:
        labels.warn("A last row of totals was left out", f"row {sheet.rows[-1]}")
        sheet = Sheet(
            sheet.headers, [cells[:-1] for cells in sheet.columns], sheet.rows[:-1], sheet.delimiter
        )
    rest = [n for n in range(len(sheet.headers)) if n not in (image, rater, round, question)]
    if not (
        rest := [n for n in rest if header_key(sheet.headers[n]) not in _ASIDES and any(sheet.columns[n])]
    ):
        raise InputError(
            f"none of its columns ({listed(sheet.headers, most=8)}) holds labels. Call one 'label'"
        )
    keys = [
        sheet.filled(image),
        *(repeat("") if n is None else sheet.filled(n) for n in (rater, round, question)),
    ]
    rows: list[tuple[str, str, str, str]] = list(zip(*keys, strict=False))
    if (verdict := sheet.find("confidence")) is not None and {"labelname", "source"} <= set(
        map(header_key, sheet.headers)
    ):
        # Open Images: each row says whether one class is there.
        names = sheet.filled(sheet.need("labelname"))
        ratings = [
            (*row[:3], name, plain_number(said))
            for row, name, said in zip(rows, names, sheet.columns[verdict], strict=True)
        ]
    else:
        ratings = list(_ratings(sheet, rows, rest, rater is not None, is_classes, labels))
    labels.pages = _pages([each for each in ratings if each[-1]], labels)
    return labels


def _ratings(
    sheet: Sheet,
    rows: list[tuple[str, str, str, str]],
    rest: list[int],
    names_raters: bool,
    is_classes: bool,
    labels: Labels,
) -> Iterator[Rating]:
    standard = [n for n in rest if header_key(sheet.headers[n]) in STANDARD]
    rest = [n for n in rest if n not in standard]
    answer = next((n for key in ANSWER for n in rest if header_key(sheet.headers[n]) == key), None)
    if answer is None and not standard and _is_one_hot(sheet, rest, certain=names_raters or is_classes):
        yield from _one_hot(sheet, rows, rest, by_class=names_raters, labels=labels)
        return
    if names_raters:
        wide, used = [], rest if answer is None else [answer]
    else:
        wide = rater_columns(sheet, rest + standard, standard) or (
            rest if answer is None and len(rest) > 1 else []
        )
        used = wide or (rest if answer is None else [answer])
    if unused := [sheet.headers[n] for n in rest if n not in used]:
        labels.warn("Columns that do not look like ratings were left out", listed(unused, most=8))
    answers = answers_in(sheet, used + standard, labels)
    who = dict(zip(wide, raters_of([sheet.headers[n] for n in wide], labels), strict=True))
    for n in used:
        rater, round = who.get(n, ("", ""))
        asked = sheet.headers[n] if len(used) > 1 and not wide else ""
        for row, said in zip(rows, answers[n], strict=True):
            yield row[0], rater or row[1], round or row[2], f"{row[3]} {asked}".strip(), said
    for n in standard:  # a long table repeats it in every row of an image
        yield from dict.fromkeys(
            (row[0], "standard", "", row[3], said) for row, said in zip(rows, answers[n], strict=True)
        )


def _is_one_hot(sheet: Sheet, columns: list[int], *, certain: bool) -> bool:
    """Columns of 0 and 1 may be raters too, but raters do not give exactly one 1 to every image."""
    ticks = [
        [_TICKS.get(plain_number(cell).lower()) for cell in sheet.columns[n]]
        for n in columns
        if _are_ticks(sheet.columns[n])
    ]
    if len(ticks) < max(len(columns), 2):
        return False
    return certain or all(row.count(True) == 1 for row in zip(*ticks, strict=True))


def _are_ticks(cells: list[str]) -> bool:
    return all(plain_number(cell).lower() in _TICKS for cell in set(cells))


def _one_hot(
    sheet: Sheet, rows: list[tuple[str, str, str, str]], columns: list[int], *, by_class: bool, labels: Labels
) -> Iterator[Rating]:
    """`by_class` makes each class a question if any row has several. Only a table of all raters can tell."""
    names = [sheet.headers[n] for n in columns]
    labels.notes.append(f"The columns {listed(names)} were read as classes.")
    table = [
        (row, cells)
        for row, *cells in zip(rows, *(sheet.columns[n] for n in columns), strict=True)
        if any(cells)
    ]
    ticked = [
        [name for name, cell in zip(names, cells, strict=True) if _TICKS[plain_number(cell).lower()]]
        for _, cells in table
    ]
    by_class = by_class and any(len(each) > 1 for each in ticked)
    for ((image, rater, round, question), _), chosen in zip(table, ticked, strict=True):
        if by_class:
            yield from ((image, rater, round, name, "yes" if name in chosen else "no") for name in names)
        else:
            yield image, rater, round, question, choice(chosen)


def _pages(ratings: list[Rating], labels: Labels) -> list[Page]:
    tags: defaultdict[tuple[str, str, str], dict[str, str]] = defaultdict(dict)
    for image, rater, round, question, answer in ratings:
        if question in (own := tags[image, rater, round]):
            labels.notes.append("A rater's repeated rows were read as rounds, in the order of the table.")
            return _pages(_in_rounds(ratings, (image, rater)), labels)
        own[question] = answer
    pages = [page_of(*key) for key in tags]
    for page, own in zip(pages, tags.values(), strict=True):
        page.tags = own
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
