"""Answers as numbers: which of them are the same, and in what order they come."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from labelgauge.arrays import Array, Floats, Ints, group, objects, starts_run
from labelgauge.errors import InputError, listed
from labelgauge.options.kinds import KindOptions
from labelgauge.result.counts import Counts
from labelgauge.study import Study, natural_key
from labelgauge.table import Table

_WHOLE_NUMBER = re.compile(r"(-?[0-9]+)\.0+")


def count_ratings(study: Study) -> Counts:
    """An image has one answer per labelling and question, so there is nothing to reduce."""
    return {"answers": Table(vars(study.tags))}


@dataclass(frozen=True, eq=False)
class Answers:
    rows: Table
    """`image`, `question`, `answer` and `rater`; `item`, which is an image and a question; and `trial`, which
    counts a rater's answers to an item. Sorted by item, rater and trial. The standard is the last rater."""
    questions: Array
    names: Array
    """Each answer, in its commonest spelling."""

    @classmethod
    def of(cls, tags: Table, study: Study) -> "Answers":
        (question, questions), (answer, names) = _numbered(tags["question"]), _numbered(tags["answer"])
        item, _ = group(tags["image"], question)
        rater = study.rater_of[tags["labelling"]]
        rows = Table(
            {"image": tags["image"], "question": question, "answer": answer, "rater": rater, "item": item}
        ).take(np.lexsort((tags["labelling"], item)))
        begins = starts_run(rows["item"]) | starts_run(rows["rater"])
        trial = np.arange(len(rows)) - np.flatnonzero(begins)[np.cumsum(begins) - 1]
        return cls(rows.assign(trial=trial), questions, names)

    def classes(self, question: Array) -> Array:
        """The `class` column: the question, where there are several; None for -1."""
        names: Array = np.append(
            self.questions if len(self.questions) > 1 else objects([None]), objects([None])
        )
        return names[question]


def answer_key(text: str) -> str:
    """Case and spaces tell no answers apart, nor does the ".0" that pandas adds in a column with gaps."""
    key = "".join(unicodedata.normalize("NFC", text).casefold().split())
    return whole[1] if (whole := _WHOLE_NUMBER.fullmatch(key)) else key


def _numbered(texts: Array) -> tuple[Ints, Array]:
    """Each text's number in natural order, and each number's commonest spelling."""
    uses = Counter(texts.tolist())
    keys = {text: answer_key(text) for text in sorted(uses, key=lambda text: (uses[text], -len(text), text))}
    spelling = {key: text for text, key in keys.items()}
    number = {key: n for n, key in enumerate(sorted(spelling, key=natural_key))}
    index = {text: number[key] for text, key in keys.items()}
    codes = np.fromiter(map(index.__getitem__, texts.tolist()), np.int64, len(texts))
    return codes, objects([spelling[key] for key in number])


def places_on_scale(answers: Answers, study: Study, options: KindOptions) -> tuple[Floats, list[str]]:
    """Each row's place on the scale, NaN throughout a question that is nominal; and what to warn of."""
    rows, places = answers.rows, np.full(len(answers.rows), np.nan)
    if options.scale == "nominal":
        return places, []
    keys = [answer_key(name) for name in answers.names]
    order = _stated_order(options.order, set(keys))
    scales = np.array([[order.get(key, np.nan) for key in keys], list(map(_number, keys))])[:, rows["answer"]]
    unordered = []
    for question, name in enumerate(answers.questions):
        own = np.flatnonzero(rows["question"] == question)
        known = np.isfinite(scales[:, own])
        best = int(known.sum(axis=1).argmax())
        if known[best].all():
            places[own] = scales[best, own]
        elif len(np.unique(rows["answer"][own])) <= 2 and not known.any():  # two agree alike on any scale
            places[own] = rows["answer"][own] == rows["answer"][own[0]]
        elif known.any() or len(answers.questions) == 1:
            raise _off_the_scale(answers, own[~known[best]], study, options)
        else:
            unordered.append(repr(name))
    if len(unordered) == len(answers.questions):
        raise _off_the_scale(answers, np.arange(len(rows)), study, options)
    warning = f"The answers to {listed(unordered)} are no numbers and have no --order, so they stay nominal."
    return places, [warning] if unordered else []


def _stated_order(order: Sequence[str], given: set[str]) -> dict[str, int]:
    keys = [
        answer_key(name)
        for text in order
        for name in ([text] if answer_key(text) in given else text.split(","))
    ]
    if repeated := [repr(key) for key, uses in Counter(keys).items() if uses > 1]:
        raise InputError(f"--order lists {listed(repeated)} more than once. Give each answer one place.")
    return {key: place for place, key in enumerate(keys)}


def _number(text: str) -> float:
    try:
        return number if abs(number := float(text)) < 1e100 else math.nan
    except ValueError:
        return math.nan


def _off_the_scale(answers: Answers, odd: Ints, study: Study, options: KindOptions) -> InputError:
    rows = answers.rows.take(odd)
    names = listed(map(repr, answers.names[np.unique(rows["answer"])]), most=5)
    rater = (*study.raters, "the standard")[rows["rater"][0]]
    where = f"first from {rater} on image {study.images[rows['image'][0]]!r}"
    if options.order:
        return InputError(f"--order has no place for {names} ({where}). List every answer, lowest first.")
    return InputError(
        f"--scale {options.scale} needs numbers, but the answers include {names} ({where}). "
        "Leave a cell empty where there is no answer, or rank the answers: --order low,medium,high"
    )
