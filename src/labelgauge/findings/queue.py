"""The review queue: every disagreement in a sentence, those most worth a look first."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from labelgauge.arrays import Array, group, objects, starts_run
from labelgauge.errors import counted, listed
from labelgauge.result.counts import Counts
from labelgauge.result.disagreements import Disagreement
from labelgauge.study import Study
from labelgauge.table import Table

COLUMNS = ("rank", "image", "kind", "raters", "class", "x", "y", "w", "h", "detail", "weight", "analysis")
STANDARD = "the standard"


class Vote(NamedTuple):
    name: str
    rater: str | None
    """None for the standard."""
    said: int
    odd: bool


def queue_table(found: Mapping[str, Counts], study: Study, *, unsearched: int = 0) -> Table:
    """`found` holds each analysis's disagreements. `unsearched` images were not looked at."""
    parts = [
        _described(counts["spots"], counts["votes"], study).assign(analysis=analysis)
        for analysis, counts in found.items()
        if len(counts.get("spots", ()))
    ]
    if not parts:
        return Table({name: [] for name in COLUMNS})
    spots = Table.concat(parts)
    box, weight = spots["box"], spots["weight"].round(4)
    order = np.lexsort((spots["label"], spots["kind"], *box.T[::-1], spots["image"], -weight))
    spots, (left, top, right, bottom) = spots.take(order), box[order].T
    detail = spots["detail"]
    cut = np.flatnonzero(spots["unlisted"])
    for row in dict(zip(spots["image"][cut].tolist(), cut.tolist(), strict=True)).values():
        detail[row] += f" (not listed: {counted(int(spots['unlisted'][row]), 'smaller one')} on this image)"
    if unsearched:
        detail[-1] += f" (not searched: the masks of the {counted(unsearched, 'image')} that agree best)"
    columns = (
        np.arange(1, len(spots) + 1),
        study.images[spots["image"]],
        objects([kind.name.lower() for kind in Disagreement])[spots["kind"]],
        spots["raters"],
        objects(list(study.classes))[spots["label"]],
        *(side.round(3) for side in (left, top, right - left, bottom - top)),
        detail,
        weight[order],
        spots["analysis"],
    )
    return Table(dict(zip(COLUMNS, columns, strict=True)))


def _described(spots: Table, votes: Table, study: Study) -> Table:
    """Add `raters` and `detail`. Each different story is put into words once."""
    starts = np.flatnonzero(starts_run(votes["image"]) | starts_run(votes["spot"]))
    stops = np.append(starts[1:], len(votes))
    vote, distinct = group(votes["labelling"], votes["said"], votes["odd"] * 1)
    marks = np.random.default_rng(0).integers(2**63, size=len(distinct))  # sums tell sets of votes apart
    fingerprint: Array = np.add.reduceat(marks[vote], starts) >> 8
    percent = np.where(spots["kind"] == Disagreement.LOOSE, spots["overlap"] * 100 + 1e-6, 0).astype(np.int64)
    story, examples = group(group(fingerprint)[0], spots["kind"], spots["label"], percent)

    voters = [
        partial(Vote, STANDARD, None) if each.is_standard else partial(Vote, study.name_of(n), each.rater)
        for n, each in enumerate(study.labellings)
    ]
    cast = objects([voters[row["labelling"]](row["said"], row["odd"]) for row in votes.take(distinct)])
    told = []
    for n in examples.tolist():
        own, kind = cast[vote[starts[n] : stops[n]]].tolist(), Disagreement(spots["kind"][n])
        name = study.classes[spots["label"][n]]
        thing = name if any(map(str.isalpha, name)) and name != "foreground" else "region"
        told.append(_tell(kind, own, thing, study.classes, percent[n]))
    raters, detail = (objects(list(column))[story] for column in zip(*told, strict=True))
    return spots.assign(raters=raters, detail=detail)


def _tell(
    kind: Disagreement, votes: Sequence[Vote], thing: str, classes: Sequence[str], percent: int
) -> tuple[tuple[str, ...], str]:
    """Whom a disagreement concerns, and what it is. It takes a standard, or three raters, to blame any."""
    odd, everyone = [vote for vote in votes if vote.odd], {vote.rater for vote in votes}
    blames = 0 < len(odd) < len(votes) and (None in everyone or len(everyone) > 2)
    raters = tuple(sorted({vote.rater for vote in (odd if blames else votes) if vote.rater is not None}))
    camps: dict[int, list[Vote]] = {}
    for vote in sorted(votes, key=lambda vote: blames and vote.odd):
        camps.setdefault(vote.said, []).append(vote)

    pause = "; " if max(map(len, camps.values())) > 2 else ", "  # longer lists have commas of their own
    if kind == Disagreement.WRONG_CLASS:
        detail = pause.join(
            f"{_who(camp)} {'say' if len(camp) > 1 else 'says'} {classes[said]}"
            for said, camp in camps.items()
        )
    elif kind == Disagreement.SPLIT_OR_MERGED:
        detail = pause.join(
            f"{_who(camp)} drew {'one ' + thing if said == 1 else f'{said} pieces'}"
            for said, camp in camps.items()
        )
    elif kind == Disagreement.LOOSE:
        others = _who([vote for vote in votes if not vote.odd]) if blames else ""
        who = f"{_who(odd)} outlined this {thing} unlike {others}" if blames else ""
        detail = f"{who or f'{_who(votes)} outlined this {thing} differently'} ({percent}% overlap)"
    elif not blames:
        detail = f"{_who(camps[1])} marked this {thing}, {_who(camps[0])} did not"
    elif kind == Disagreement.MISSED:
        detail = f"{_who(camps[0])} left out this {thing}, which {_who(camps[1])} marked"
    else:
        detail = f"{_who(camps[1])} added this {thing}, which {_who(camps[0])} did not mark"
    return raters, "The" + detail[3:] if detail.startswith(STANDARD) else detail


def _who(votes: Sequence[Vote]) -> str:
    return listed(vote.name for vote in votes)
