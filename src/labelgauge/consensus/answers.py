"""Merge the labels of whole images, by vote."""

import numpy as np

from labelgauge.arrays import group, objects
from labelgauge.consensus.ballot import TIED_ANSWER, TOO_FEW, by_thing, plurality
from labelgauge.ratings.answers import Answers
from labelgauge.study import Study
from labelgauge.table import Table


def merge_answers(study: Study, quorum: int | None) -> Table:
    """A row for each image and question, with its commonest answer unless that is tied or too rare."""
    answers = Answers.of(Table(vars(study.tags)), study)
    rows = answers.rows.take((answers.rows["trial"] == 0) & (answers.rows["rater"] < len(study.raters)))
    item, member = group(rows["item"])
    answer, support, tied = plurality(item, rows["answer"])
    voters, raters = np.bincount(item), objects(list(study.raters))[rows["rater"]]
    enough = support >= np.minimum(quorum or 1, voters)
    kept, items = enough & ~tied, range(len(member))
    return Table(
        {
            "image": rows["image"][member],
            "question": answers.questions[rows["question"][member]],
            "label": np.where(kept, answers.names[answer], objects([None])),
            "support": support,
            "voters": voters,
            "raters": by_thing(item, raters, items),
            "votes": by_thing(item, raters + ": " + answers.names[rows["answer"]], items),
            "kept": kept,
            "reason": objects([None, TOO_FEW, TIED_ANSWER])[np.where(tied, 2, ~enough)],
        }
    )
