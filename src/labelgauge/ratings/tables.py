"""The tables of whole-image labels."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from labelgauge.arrays import group, objects, ratio, starts_run, sums
from labelgauge.ratings.answers import Answers
from labelgauge.ratings.coefficients import KEYS, cohen_kappa, over_questions
from labelgauge.ratings.comparisons import Comparison, in_blocks
from labelgauge.result.counts import NOBODY, Context
from labelgauge.result.figures import Figures, summary_table
from labelgauge.table import Table

ATTRIBUTE_COLUMNS = (
    *("comparison", "raters", "class", "inspected", "matched", "share", "low", "high"),
    *("cohen_kappa", "fleiss_kappa"),
)


def attribute_table(
    figures: Sequence[Figures], compared: Sequence[Comparison], answers: Answers, context: Context
) -> Table:
    """The classic tables, one below the other."""
    summary = list(summary_table(figures))
    values = {
        (row["metric"].removeprefix("rating_"), row["raters"], row["class"]): row["value"] for row in summary
    }
    rows = []
    for each in compared:
        of_pairs: dict[tuple[Any, Any], float] = {}
        for pairs in in_blocks(each.pairs) if each.name != "within" else ():
            of_pairs |= _fleiss_of_pairs(pairs, answers, context)
        for row in summary:
            if row["metric"] == f"matched_{each.name}":
                key = row["raters"], row["class"]
                of_many = bool(row["raters"]) if each.name == "within" else key not in of_pairs
                found = {
                    "comparison": each.name,
                    "inspected": row["n"],
                    "matched": round(row["value"] * row["n"]),
                    "share": row["value"],
                    "cohen_kappa": values.get((f"kappa_{each.name}", *key)),
                    "fleiss_kappa": values.get(("fleiss_kappa", *key)) if of_many else of_pairs.get(key),
                }
                rows.append(row | found)
    table = Table.from_rows(rows, ATTRIBUTE_COLUMNS)
    return table.assign(**{name: table[name].astype(np.float64) for name in ("cohen_kappa", "fleiss_kappa")})


def _fleiss_of_pairs(pairs: Table, answers: Answers, context: Context) -> dict[tuple[Any, Any], float]:
    """For two sides, Fleiss' kappa is Cohen's with each pair of answers counted both ways round."""
    measured = cohen_kappa(
        Table.concat([pairs, pairs.assign(given=pairs["other"], other=pairs["given"])]), context
    )
    return {
        (raters, question): value
        for keys, estimate in (over_questions(measured), measured)
        for raters, question, value in zip(
            context.raters(keys["first"], keys["second"]),
            answers.classes(keys["question"]),
            estimate.value.tolist(),
            strict=True,
        )
    }


def confusion_table(compared: Sequence[Comparison], answers: Answers, context: Context) -> Table:
    """Pairs of answers. The first is the earlier round's, the first rater's or the standard's."""
    parts = []
    for each in compared:
        keys = (*KEYS, "given", "other")
        pairs = each.pairs.take(each.pairs["first"] != NOBODY)
        cells = Table({**{key: pairs[key] for key in keys}, "count": 1}).totals(*keys)
        columns = {
            "comparison": each.name,
            "raters": context.raters(cells["first"], cells["second"]),
            "class": answers.classes(cells["question"]),
            "first_answer": answers.names[cells["given"]],
            "second_answer": answers.names[cells["other"]],
            "count": cells["count"],
        }
        parts.append(Table(columns))
    return Table.concat(parts)


def disagreement_table(answers: Answers, context: Context) -> Table:
    """Each image and question whose answers differ, with the share of pairs that agree, lowest first."""
    rows, study = answers.rows, context.study
    item = rows["item"]
    cell, member = group(item, rows["answer"])
    votes, size = np.bincount(cell), np.bincount(item)
    agreement = ratio(sums(item[member], votes * (votes - 1), len(size)), size * (size - 1))
    rows = rows.take(agreement[item] < 1)
    starts = np.flatnonzero(starts_run(rows["item"]))
    saying, one = group(rows["rater"], rows["answer"])
    texts = (
        objects([*study.raters, "standard"])[rows["rater"][one]] + ": " + answers.names[rows["answer"][one]]
    )
    said = texts[saying].tolist()
    table = Table(
        {
            "image": study.images[rows["image"][starts]],
            "class": answers.classes(rows["question"][starts]),
            "agreement": agreement[rows["item"][starts]],
            "answers": objects([tuple(said[a:b]) for a, b in pairwise([*starts.tolist(), len(rows)])]),
        }
    )
    return table.take(np.argsort(table["agreement"], kind="stable"))
