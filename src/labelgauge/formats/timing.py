"""When each image was labelled, from timing files: iaa-od's JSON, or a CSV table."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from labelgauge.arrays import Floats, Ints
from labelgauge.errors import InputError, counted, listed
from labelgauge.formats.files import Content, split_suffix
from labelgauge.formats.names import class_key
from labelgauge.formats.properties import images_named
from labelgauge.formats.sheet import IMAGE, RATER, ROUND, Sheet, read_sheet
from labelgauge.formats.sources import Source, find_sources
from labelgauge.formats.times import parse_times
from labelgauge.formats.walk import Walker
from labelgauge.study import Stamps, Study

_TIME = ("time", "timestamp", "datetime", "savedat", "finishedat", "endtime", "end", "createdat", "date")
_SECONDS = ("seconds", "leadtime", "durationseconds", "durations", "duration")
_ROLE_IN_NAME = re.compile(r"[-_ .]*(gt|annotations?|labels?|timings?|times?)$", re.IGNORECASE)


class _Record(Struct, gc=False):
    uid: int
    timestamp: int | float | str | None = None
    timestamp_iso: str | None = None


class _Log(Struct, rename="camel"):
    annotations: list[_Record]
    dataset_name: str = ""
    gt_name: str = ""


class _Records(NamedTuple):
    row: Ints
    """Of the study's coverage; -1 for a record that matches nothing."""
    time: Floats
    seconds: Floats
    names: list[str]
    """What each record is about, for a message."""


def with_timing(study: Study, sources: Sequence[str], *, encoding: str) -> Study:
    """The study with the times in some files, each given as [RATER[@ROUND]=]FILE."""
    if not sources:
        return study
    found, warnings = [], []
    for source in find_sources(sources, Walker()):
        if not source.files:
            raise InputError(f"{source.path} holds no timing file.")
        for file in source.files:
            try:
                records = _read(Content(file, encoding), source, study)
            except InputError as error:
                raise InputError(f"{file}: {error}.") from None
            found.append(records)
            if stray := [records.names[n] for n in np.flatnonzero(records.row < 0)]:
                warnings.append(
                    f"Timing records that match no label were left out ({len(stray):,}): "
                    f"{listed(dict.fromkeys(stray))} in {file}."
                )
    row, time, seconds = map(np.concatenate, zip(*(each[:3] for each in found), strict=True))
    timed = _with_records(study, row[row >= 0], time[row >= 0], seconds[row >= 0])
    return replace(timed, warnings=(*study.warnings, *warnings))


def _with_records(study: Study, row: Ints, time: Floats, seconds: Floats) -> Study:
    coverage, known = study.coverage, ~np.isnan(seconds)
    last = np.full(len(coverage), np.nan)
    np.fmax.at(last, row, time)
    timed = np.bincount(row[known], minlength=len(coverage)) > 0
    coverage = replace(
        coverage,
        time=np.where(np.isnan(last), coverage.time, last),
        seconds=np.where(timed, np.bincount(row[known], seconds[known], len(coverage)), coverage.seconds),
    )
    order = np.lexsort((time, row))
    order = order[~np.isnan(time[order])]
    stamps = Stamps(coverage.image[row[order]], coverage.labelling[row[order]], time[order])
    return replace(study, coverage=coverage, stamps=stamps)


def _read(content: Content, source: Source, study: Study) -> _Records:
    if content.start in ("{", "["):
        records = _from_log(content, source, study)
    else:
        records = _from_sheet(read_sheet(content.text), content, source, study)
    if not (records.row >= 0).any():
        example = f", such as {records.names[0]}," if records.names else ""
        raise InputError(
            f"none of its {counted(len(records.row), 'record')}{example} is about a label of this study, "
            f"whose raters are {listed(study.raters)} and whose first image is {study.images[0]!r}"
        )
    return records


def _from_log(content: Content, source: Source, study: Study) -> _Records:
    """iaa-od's records, each of which gives the id of a shape."""
    log: _Log = content.json(_Log)
    owners = _owners(source, [split_suffix(content.file.name)[0], log.dataset_name, log.gt_name], study)
    shapes = study.shapes[np.isin(study.shapes.labelling, owners) & (study.shapes.id >= 0)]
    row_of: dict[int, int] = {}
    for id, row in zip(
        shapes.id.tolist(), _rows(study, shapes.image, shapes.labelling).tolist(), strict=True
    ):
        if row_of.setdefault(id, row) != row:
            raise InputError(
                f"its records go by annotation id, but {study.labellings[owners[0]].rater} has the id {id} "
                "on several images or in several rounds. Name the round, as in --timing A@1=FILE, or use "
                "a CSV table"
            )
    times = parse_times([str(each.timestamp or each.timestamp_iso or "") for each in log.annotations])
    rows = np.array([row_of.get(each.uid, -1) for each in log.annotations], np.int64)
    names = [f"uid {each.uid}" for each in log.annotations]
    return _Records(rows, np.array(times), np.full(len(rows), np.nan), names)


def _from_sheet(sheet: Sheet, content: Content, source: Source, study: Study) -> _Records:
    names, count = sheet.filled(sheet.need(*IMAGE)), len(sheet.rows)
    if (column := sheet.find(*RATER)) is not None and not (
        source.rater and len(set(sheet.columns[column])) < 2
    ):
        raters = sheet.filled(column)
        if source.rater:
            raise InputError(
                f"it names its own raters, so it cannot all be {source.rater}. Give it without a name"
            )
    else:
        owners = _owners(source, [split_suffix(content.file.name)[0]], study)
        raters = [study.labellings[owners[0]].rater] * count
    rounds = [source.round or ""] * count if (column := sheet.find(*ROUND)) is None else sheet.columns[column]
    rows = np.full(count, -1)
    by_author = defaultdict(list)
    for n, author in enumerate(zip(raters, rounds, strict=True)):
        by_author[author].append(n)
    index = {author: n for n, author in enumerate(by_author)}
    image = images_named(
        study, names, np.array([index[each] for each in zip(raters, rounds, strict=True)], np.int64)
    )
    for (rater, round), own in by_author.items():
        for labelling in _labellings(study, rater, round):
            found = _rows(study, image[own], labelling)
            if ((found >= 0) & (rows[own] >= 0)).any():
                raise InputError(f"{rater} did some images in several rounds. Say which in a column 'round'")
            rows[own] = np.maximum(rows[own], found)
    return _Records(
        rows, *_times(sheet), [f"{name} by {rater}" for name, rater in zip(names, raters, strict=True)]
    )


def _times(sheet: Sheet) -> tuple[Floats, Floats]:
    """When each row was saved, and how long it took."""
    time = seconds = np.full(len(sheet.rows), np.nan)
    if (column := sheet.find(*_SECONDS)) is not None:
        seconds = sheet.numbers(column)
        if (bad := (seconds < 0) | np.isinf(seconds)).any():
            raise InputError(
                f"{sheet.place(column, int(bad.argmax()))} is {seconds[bad][0]:g}, not a duration"
            )
    if column is None or sheet.find(*_TIME) is not None:
        column, date = sheet.need(*_TIME), sheet.find("date")
        texts = sheet.columns[column]
        if date is not None and date != column:
            pairs = zip(sheet.columns[date], texts, strict=True)
            texts = [f"{day} {text}" if ":" in text[:3] else text for day, text in pairs]
        time = np.array(parse_times(texts))
    return time, seconds


def _rows(study: Study, image: Ints, labelling: Ints | int) -> Ints:
    """The rows of the coverage, or -1."""
    known = study.coverage.image * len(study.labellings) + study.coverage.labelling
    wanted = image * len(study.labellings) + labelling
    rows = np.minimum(known.searchsorted(wanted), len(known) - 1)
    return np.where(known[rows] == wanted, rows, -1)


def _labellings(study: Study, rater: str, round: str | None) -> list[int]:
    fold = str if rater in study.raters else class_key
    return [
        n
        for n, each in enumerate(study.labellings)
        if fold(each.rater) == fold(rater) and (not round or each.round == round.removesuffix(".0"))
    ]


def _owners(source: Source, hints: list[str], study: Study) -> list[int]:
    """The labellings that a file is about: as the user says, or else as its name or title suggests."""
    if source.rater:
        if not (owners := _labellings(study, source.rater, source.round)):
            known = listed(map(study.name_of, range(len(study.labellings))), most=10)
            raise InputError(f"the study has no labelling {source.name}, only {known}")
        return owners
    labellings, rows = np.unique(study.coverage.labelling, return_index=True)
    files = [split_suffix(re.split(r"[/\\]", file)[-1])[0] for file in study.coverage.file[rows]]
    subjects = set(map(_subject, hints)) - {""}
    words = " ".join(map(_words, hints))
    for owners in (
        [n for n, file in zip(labellings.tolist(), files, strict=True) if _subject(file) in subjects],
        [n for n, each in enumerate(study.labellings) if _subject(each.rater) in subjects],
        [n for n, each in enumerate(study.labellings) if _words(each.rater) in words],
    ):
        if len({study.labellings[n].rater for n in owners}) == 1:
            return owners
    raise InputError(
        f"it does not say whose times these are. Name the rater, as in --timing {study.raters[0]}=FILE"
    )


def _subject(name: str) -> str:
    """ "site-a" of both "site-A_GT" and "site-A_annotations_time"."""
    return class_key(_ROLE_IN_NAME.sub("", _ROLE_IN_NAME.sub("", name)))


def _words(name: str) -> str:
    return " " + " ".join(re.findall(r"[^\W_]+", name.casefold())) + " "
