"""The pages of all sources as columns: whose each is, and of which image."""

from collections import Counter
from dataclasses import dataclass
from itertools import chain, repeat
from operator import attrgetter
from typing import Any

import numpy as np
from msgspec.structs import replace

from labelgauge.arrays import Array, Ints, group, numbered, objects
from labelgauge.errors import InputError, counted, listed
from labelgauge.formats.context import Context
from labelgauge.formats.contract import Page
from labelgauge.formats.names import pair_images
from labelgauge.formats.sources import Source
from labelgauge.study import STANDARD, Labelling

MOST_UNNAMED_SINGLE_FILES = 10


@dataclass(frozen=True, eq=False)
class Pages:
    """A row for each page, in the order of the sources and their files."""

    pages: list[Page]
    source: Ints
    file: Array
    labelling: Ints
    """-1 for a page that is left out."""
    image: Ints
    labellings: tuple[Labelling, ...]
    images: Array

    def column(self, name: str, dtype: Any = object) -> Array:
        return np.fromiter(map(attrgetter(name), self.pages), dtype, len(self.pages))


def gather_pages(sources: list[Source], context: Context) -> Pages:
    by_source = [_pages_of(source, context) for source in sources]
    pages = list(chain.from_iterable(by_source))
    source = np.repeat(np.arange(len(sources)), [len(each) for each in by_source])
    file = objects(
        list(chain.from_iterable(repeat(str(f or ""), len(x.pages)) for s in sources for f, x in s.read))
    )
    labellings, labelling = _labellings(sources, by_source, context)
    pairing = pair_images(_spellings(sources, pages, context), source, labelling)
    if pairing.kept_apart:
        context.warn("Names that are nearly the same were kept as separate images", *pairing.kept_apart)
    gathered = Pages(pages, source, file, labelling, pairing.image, labellings, pairing.names)
    _refuse_repeats(gathered, sources)
    return gathered


def _pages_of(source: Source, context: Context) -> list[Page]:
    pages = []
    for file, labels in source.read:
        context.notes += labels.notes
        for what, where in labels.warnings:
            context.warn(what, f"{where} in {file}" if where and file else where or str(file))
        if source.names_images and file and len({page.image for page in labels.pages}) == 1:
            pages += [
                page if page.image == file.image else replace(page, image=file.image) for page in labels.pages
            ]
        else:
            pages += labels.pages
    if not pages:
        context.refuse_bad_files(even_if_skipping=True)
        raise InputError(
            f"{source.path or source.name} has no labelled image, so there is nothing to compare."
        )
    return pages


def _spellings(sources: list[Source], pages: list[Page], context: Context) -> list[str]:
    """Each page's image. A few files of one image each, given one by one, are taken to be of the same."""
    names = [page.image for page in pages]
    if (
        len(pages) == len(sources)
        and len(set(names)) > 1
        and len({page.spelling for page in pages} - {""}) <= 1  # else each names a photo of its own
        and (len(set(names)) == len(names) or all(each.rater for each in sources))
        and all(
            each.is_one_file and each.files[0].image == name
            for each, name in zip(sources, names, strict=True)
        )
        and sum(each.rater is None for each in sources) <= MOST_UNNAMED_SINGLE_FILES
    ):
        context.notes.append("Each source is one file, so all were taken to be of one image.")
        return [min(page.spelling or page.image for page in pages)] * len(pages)
    return names


def _labellings(
    sources: list[Source], by_source: list[list[Page]], context: Context
) -> tuple[tuple[Labelling, ...], Ints]:
    """All labellings in order, and each page's."""
    said: list[tuple[Any, Ints]] = [
        numbered(map(attrgetter("rater", "round", "ground_truth"), pages)) for pages in by_source
    ]
    raters = [{rater for rater, _, _ in kinds} for kinds, _ in said]
    sole = Counter(
        (*each, source.round) for source, each in zip(sources, raters, strict=True) if len(each) == 1
    )
    marked = [source for source, (kinds, _) in zip(sources, said, strict=True) if any(k[2] for k in kinds)]
    given = any(source.is_standard for source in sources)
    # A table's column "Reference" can mean nothing else, while a tool's mark is on a rater's own work.
    as_standard = context.options.ground_truth or any(
        source.is_standard or source.format == "csv" for source in marked
    )
    if context.options.ground_truth and not marked:
        raise InputError("--ground-truth was given, but no annotation is marked as ground truth.")
    if marked and not as_standard:
        context.notes.append("Annotations marked as ground truth count as ratings; see --ground-truth.")
    owners: list[list[Labelling | None]] = []
    for source, (kinds, _), named in zip(sources, said, raters, strict=True):
        if source.is_standard and source in marked:
            owners.append([STANDARD if truth else None for _, _, truth in kinds])
            continue
        if len(named - {None}) > 1 and (source.rater or source.is_standard):
            raise InputError(
                f"{source.path} names its own raters ({listed(sorted(named - {None}))}), so it cannot all be "
                f"{source.name}. Give it as a source without a name."
            )
        # Two exports that name the same person, such as whoever holds both jobs now, go by their files.
        trusted = len(named) > 1 or sole[*named, source.round] == 1
        owners.append(
            [
                (None if given else STANDARD)
                if truth and as_standard
                else _owner(source, rater if trusted else None, round)
                for rater, round, truth in kinds
            ]
        )
    labellings = tuple(sorted({each for own in owners for each in own if each}, key=attrgetter("sort_key")))
    if STANDARD in labellings and any(each.rater == STANDARD.rater for each in labellings[:-1]):
        raise InputError(f"A rater is called {STANDARD.rater!r}, like the standard. Name it, as in A=PATH.")
    index = {each: n for n, each in enumerate(labellings)}
    columns = [
        np.array([index[each] if each else -1 for each in own], np.int64)[codes]
        for own, (_, codes) in zip(owners, said, strict=True)
    ]
    return labellings, np.concatenate(columns)


def _owner(source: Source, rater: str | None, round: str | None) -> Labelling:
    if source.is_standard:
        return STANDARD
    if source.round and round not in (None, "1"):
        round = f"{source.round}.{round}"
    else:
        round = source.round or round or "1"
    return Labelling(source.rater or rater or source.default_name, round)


def _refuse_repeats(pages: Pages, sources: list[Source]) -> None:
    rows = np.flatnonzero(pages.labelling >= 0)
    index, member = group(pages.image[rows], pages.labelling[rows])
    if len(member) == len(rows):
        return
    repeated = np.flatnonzero(np.bincount(index) > 1)
    first, second = rows[index == repeated[0]][:2].tolist()
    one, other = (pages.file[row] or "memory" for row in (first, second))
    source = sources[pages.source[first]]
    if pages.source[first] != pages.source[second]:
        way_out = "Give each source its own rater or round, as in A@1=... A@2=... B=..."
    elif one == other:
        way_out = "Keep one of the two, or export in a format that names raters."
    else:
        example = "{rater}" + one[one.rfind(".") :]
        way_out = (
            f"If {source.path} holds several raters, give each as a source, or a pattern such as {example!r}."
        )
    raise InputError(
        f"{pages.labellings[pages.labelling[first]].rater} has {counted(len(repeated), 'image')} twice: "
        f"{pages.images[pages.image[first]]!r} is in {one} and again in {other}. {way_out}"
    )
