"""The labels of whole images, from all pages."""

from itertools import chain
from operator import getitem

import numpy as np

from labelgauge.arrays import Bools, objects
from labelgauge.errors import listed
from labelgauge.formats.context import Context
from labelgauge.formats.contract import VOID_NAME
from labelgauge.formats.pages import Pages
from labelgauge.formats.sources import Source
from labelgauge.study import Tags

NO_FLAG = "(none)"


def gather_tags(sources: list[Source], pages: Pages, seen: Bools, context: Context) -> Tags:
    tags = pages.column("tags")
    rows = np.flatnonzero(tags.astype(bool) & seen)
    flagged = rows[np.array([source.format == "labelme" for source in sources])[pages.source[rows]]]
    tags[flagged] = objects(_from_flags(tags[flagged].tolist(), context))
    rows = rows[np.lexsort((pages.labelling[rows], pages.image[rows]))]
    questions = objects(list(chain.from_iterable(map(sorted, tags[rows]))))
    rows = np.repeat(rows, list(map(len, tags[rows])))
    answers = objects(list(map(getitem, tags[rows], questions)))
    return Tags(pages.image[rows], pages.labelling[rows], questions, answers)


def _from_flags(pages: list[dict[str, str]], context: Context) -> list[dict[str, str]]:
    """LabelMe's flags are one question where raters pick one of them, and else a question each."""
    pages = [{} if flags.get(VOID_NAME) == "true" else flags for flags in pages]
    ticked = [[flag for flag, answer in flags.items() if answer == "true"] for flags in pages]
    used = {flag for own in ticked for flag in own}
    picks = [len(own) for own, flags in zip(ticked, pages, strict=True) if flags]
    if len(used) > 1 and max(picks) == 1 and 2 * sum(picks) > len(picks):
        context.notes.append(f"No image has two flags, so they answer one question: {listed(sorted(used))}.")
        return [{"": [*own, NO_FLAG][0]} if flags else {} for own, flags in zip(ticked, pages, strict=True)]
    return [{flag: answer for flag, answer in flags.items() if flag in used} for flags in pages]
