"""What the columns of a table of ratings hold: whose they are, and their answers."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from labelgauge.errors import InputError, listed
from labelgauge.formats.contract import Labels
from labelgauge.formats.names import class_key, commonest
from labelgauge.formats.sheet import (
    LABEL,
    RATER,
    Sheet,
    header_key,
    is_number,
    plain_number,
)

ANSWER = (*LABEL, "rating", "answer", "response", "choice", "grade", "result", "decision", "value", "score")
_ROLES = frozenset({*RATER, *ANSWER, "expert", "judge", "doctor", "dr", "person", "model", "reviewer", "r"})
"""Numbered, these are raters, and not the rounds of one."""
_WITH_ROUND = re.compile(
    r"(.*?[^-_ ])(?:\s*(@)\s*|[-_ ]+(round|trial)[-_ ]*|[-_][rt]?)(\d{1,2})", re.IGNORECASE
)
_LIKE_A_RATER = re.compile(r"[a-z]([-_@ ]?\d+)?|(rater|annotator|observer|reader|coder).*", re.IGNORECASE)
_TICKS = {"0": False, "1": True, "false": False, "true": True, "": False}
_GAPS = frozenset({"na", "n/a", "#n/a", "nan", "null", "none", ".", "-", "–", "*", "?"})


def tick(cell: str) -> bool | None:
    return _TICKS.get(plain_number(cell).lower())


def are_classes(sheet: Sheet, columns: list[int], *, certain: bool) -> bool:
    """Columns of 0 and 1 may be raters or classes. Raters tend to tick the same rows, and classes do not."""
    ticks = {cell: tick(cell) for n in columns for cell in set(sheet.columns[n])}
    if len(columns) < 2 or None in ticks.values():
        return False
    table = np.array([list(map(ticks.__getitem__, sheet.columns[n])) for n in columns])
    like_raters = all(_LIKE_A_RATER.fullmatch(sheet.headers[n]) for n in columns)
    if certain or ((table.sum(axis=0) == 1).all() and (len(columns) > 2 or not like_raters)):
        return True
    if "" in ticks or like_raters:
        return False
    return bool(table.sum(axis=0).var() < table.var(axis=1).sum() - 1e-9)


def rater_columns(sheet: Sheet, own: list[int], standard: list[int]) -> list[int]:
    """The columns of a wide table's raters: those that share an answer with another, or are all numbers."""
    columns = own + standard
    words = {
        n: {class_key(plain_number(cell)) for cell in set(sheet.columns[n])} - _GAPS - {""} for n in columns
    }
    shared = {
        word for word, count in Counter(word for own in words.values() for word in own).items() if count > 1
    }
    alike = [n for n in columns if words[n] & shared]
    if all(is_number(word) for n in alike for word in words[n] & shared):
        alike = [n for n in columns if n in alike or all(map(is_number, words[n]))]
    raters = [n for n in alike if n in own]
    return raters if raters and len(alike) > 1 else own if len(columns) > 1 else []


def raters_of(headers: list[str], labels: Labels) -> list[tuple[str, str]]:
    """The rater and round of each column: A-1 and A-2 are rounds, but Rater-1 and Rater-2 are raters."""
    if repeated := [header for header, count in Counter(headers).items() if count > 1]:
        raise InputError(f"two columns are called {repeated[0]!r}. Call a rater's rounds A@1 and A@2")
    splits = [_WITH_ROUND.fullmatch(header) for header in headers]
    uses = Counter(split[1] for split in splits if split)
    who = [
        (split[1], str(int(split[4])))
        if split and (split[2] or split[3] or (uses[split[1]] > 1 and header_key(split[1]) not in _ROLES))
        else (header, "")
        for header, split in zip(headers, splits, strict=True)
    ]
    if rounds := [header for header, (_, round) in zip(headers, who, strict=True) if round]:
        labels.notes.append(f"Columns such as {rounds[0]} were read as a rater and a round.")
    elif headers:
        labels.notes.append(f"The columns {listed(headers)} were read as raters.")
    return who


def answers_in(sheet: Sheet, columns: list[int], labels: Labels) -> dict[int, Sequence[str]]:
    """The cells of some columns with one spelling for each answer, and "" for a gap."""
    uses: Counter[str] = Counter()
    for n in columns:
        uses.update(own := Counter(sheet.columns[n]))
        if any("," in cell and is_number(plain_number(cell)) for cell in own):
            sheet.refuse_thousands(n)
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for cell, count in uses.items():
        spellings[class_key(plain_number(cell))][plain_number(cell)] += count
    shown = {key: commonest(counts) for key, counts in spellings.items()}
    if joined := sorted(shown[key] for key, counts in spellings.items() if len(counts) > 1):
        labels.notes.append(f"Spellings that differ in case or spaces are one answer: {listed(joined)}.")
    gaps = sorted(shown.keys() & _GAPS)
    if gaps and all(map(is_number, shown.keys() - {*gaps, ""})):
        labels.notes.append(f"Among numbers, {listed(repr(shown[key]) for key in gaps)} was read as a gap.")
        shown |= dict.fromkeys(gaps, "")
    elif gaps := [key for key in gaps if key != "none"]:
        labels.warn(
            "These were read as answers; empty the cells if they are gaps",
            listed(repr(shown[key]) for key in gaps),
        )
    answer = {cell: shown[class_key(plain_number(cell))] for cell in uses}
    return {n: list(map(answer.__getitem__, sheet.columns[n])) for n in columns}
