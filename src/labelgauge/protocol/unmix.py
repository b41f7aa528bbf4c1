"""Turn returned labels into those of an ordinary study: original names, and two rounds of the sample."""

import dataclasses
from collections.abc import Iterable

import numpy as np
from msgspec.structs import replace

from labelgauge.formats.contract import Labels, Page, Table
from labelgauge.formats.files import File, split_suffix
from labelgauge.formats.sources import Source
from labelgauge.geometry.raster import RasterRule
from labelgauge.protocol.mixing import namesakes
from labelgauge.protocol.returns import Returns, Slot, Slots
from labelgauge.study import Labelling, Study

_NOBODY = Labelling("\0")
"""Lists all originals that share a stem, so that they are kept apart whoever has them. Sorts first."""


def unmixed(sources: list[Source], returns: Returns, *, no_file: str | None) -> list[Source]:
    """The sources with each page renamed, and without those that have no place."""
    renamed = {id(each.page): _in_slot(each.page, slot) for slot, each in returns.placed.items()}
    renamed |= {id(each.page): _renamed(each.page, returns.slots) for each in returns.references}
    kept = []
    for source in sources:
        if source.is_standard:
            renamed |= {id(p): _renamed(p, returns.slots) for _, labels in source.read for p in labels.pages}
        read = [(file, _with_pages(labels, renamed)) for file, labels in source.read]
        for _, labels in read:  # of a rater, only the key can say which images they had
            labels.no_file_is_empty = source.is_standard and (labels.no_file_is_empty or no_file == "empty")
        if read := [each for each in read if each[1].pages]:
            raters = {page.rater for _, labels in read for page in labels.pages}
            kept.append(
                dataclasses.replace(
                    source,
                    read=read,
                    rater=raters.pop() if len(raters) == 1 and not source.is_standard else None,
                    round=None,
                    names_images=source.names_images and source.is_standard,
                    photos=under_original_names(source.photos, returns.slots),
                )
            )
    return kept


def under_original_names(files: Iterable[File], slots: Slots) -> list[File]:
    """Photos or masks, one for each original."""
    named = {}
    for file in files:
        slot = slots.named_in(file.image)
        named[slot.copy.image if slot else file] = (
            replace(file, image=split_suffix(slot.copy.image)[0]) if slot else file
        )
    return list(named.values())


def implied_by_key(returns: Returns, sources: list[Source]) -> list[Source]:
    """Pages that no file holds: empty ones, and the list of namesakes. `as_read` removes their traces."""
    images = list(dict.fromkeys(slot.copy.image for slot in returns.slots.values()))
    pages = [
        Page(image, rater=_NOBODY.rater) for same in namesakes(images) if len(same) > 1 for image in same
    ]
    drawn = {page.image for source in sources for _, labels in source.read for page in labels.pages}
    # As in `check`, an image for which nobody has a file is no part of the study.
    pages += [_in_slot(Page(""), slot) for slot in returns.empty if slot.copy.image in drawn]
    rules = {labels.raster for source in sources for _, labels in source.read}
    raster: RasterRule = "labelme" if "labelme" in rules else "coco"  # so as not to change the study's
    by_rater: dict[str | None, list[Page]] = {}
    for page in pages:
        by_rater.setdefault(page.rater, []).append(page)
    return [Source("", rater, read=[(None, Labels(own, raster=raster))]) for rater, own in by_rater.items()]


def as_read(study: Study) -> Study:
    """The study without what `implied_by_key` added only for the pairing of names."""
    study = dataclasses.replace(study, formats=tuple(filter(None, study.formats)))
    if study.labellings[0] != _NOBODY:
        return study
    coverage = study.coverage[study.coverage.labelling > 0]
    study = dataclasses.replace(
        study,
        labellings=study.labellings[1:],
        coverage=dataclasses.replace(coverage, labelling=coverage.labelling - 1),
        shapes=dataclasses.replace(study.shapes, labelling=study.shapes.labelling - 1),
        tags=dataclasses.replace(study.tags, labelling=study.tags.labelling - 1),
    )
    return study.select(np.unique(coverage.image))


def _in_slot(page: Page, slot: Slot) -> Page:
    return replace(page, image=slot.copy.image, spelling="", rater=slot.rater, round=str(slot.copy.round))


def _renamed(page: Page, slots: Slots) -> Page:
    slot = slots.named_in(page.image)
    return replace(page, image=slot.copy.image, spelling="") if slot else page


def _with_pages(labels: Labels, renamed: dict[int, Page]) -> Labels:
    kept = np.array([id(page) in renamed for page in labels.pages], bool)
    pages = [renamed[id(page)] for page in labels.pages if id(page) in renamed]
    table = labels.table
    if table is not None and not kept.all():
        rows = kept[table.page]
        page = (np.cumsum(kept) - 1)[table.page[rows]]
        columns = (each[rows] for each in (table.box, table.outline, table.layer, table.id))
        table = Table(page, table.label[rows], table.names, *columns)
    return replace(labels, pages=pages, table=table)
