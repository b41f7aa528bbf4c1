"""The steps from sources to a study, in order."""

import os
from dataclasses import replace
from typing import Any

from labelgauge.errors import InputError
from labelgauge.formats.assemble import assemble
from labelgauge.formats.context import Context
from labelgauge.formats.masks import read_masks, read_rois
from labelgauge.formats.memory import read_arrays
from labelgauge.formats.parsing import parse_sources
from labelgauge.formats.registry import FORMATS, MASKS
from labelgauge.formats.results import explain_ids
from labelgauge.formats.sources import Location, Source, Sources, expand, find_sources
from labelgauge.formats.walk import Walker
from labelgauge.options.declare import refuse_unknown
from labelgauge.options.reading import ReadOptions
from labelgauge.study import Study
from labelgauge.workers import Workers


def read_study(
    sources: Sources,
    *,
    standard: Location | None = None,
    roi: Location | None = None,
    images: str | os.PathLike[str] | None = None,
    options: ReadOptions,
    workers: Workers,
    survey_all: bool = False,
    cache: dict[Any, Any] | None = None,
) -> Study:
    """Read labels from files or arrays. Masks stay where they are until they are loaded.

    What the values of plainly two-valued masks mean is settled from a sample. If loading a mask then raises
    UnsurveyedValueError, read again with `survey_all`. With a `cache`, which the caller keeps between calls,
    only files that have changed are parsed or surveyed.
    """
    _check(options)
    context, walker = Context(options, workers, cache), Walker()
    found = find_sources(sources, walker)
    if standard is not None:
        found.append(replace(_single(standard, "--standard", walker), rater=None, is_standard=True))
    photos = None if images is None else _single(images, "--images", walker).files
    _read(found, context)
    if standard is not None:
        found = _without_the_standard_as_a_rater(found, context)
    masks = read_masks(found, context, survey_all=survey_all)
    context.refuse_bad_files()
    explain_ids(found, context)
    study = assemble(found, masks, photos, walker, context)
    if roi is not None:
        region = _single(roi, "--roi", walker)
        _read([region], Context(ReadOptions(format=MASKS), workers))
        study = replace(study, rois=read_rois(region, study, context, survey_all=survey_all))
    return replace(study, notes=tuple(sorted(set(context.notes))), warnings=context.warnings)


def _read(sources: list[Source], context: Context) -> None:
    parse_sources([source for source in sources if source.arrays is None], context)
    read_arrays([source for source in sources if source.arrays is not None], context)


def _without_the_standard_as_a_rater(sources: list[Source], context: Context) -> list[Source]:
    """`*.json --standard gold.json` catches the standard too, which would agree with itself perfectly."""
    *raters, standard = sources
    files = {os.path.abspath(file.location) for file in standard.files}  # noqa: PTH100
    caught = [
        source
        for source in raters
        if (source.rater is None or "{rater}" in source.path)
        and 0 < len(source.files) == len(standard.files)
        and all(os.path.abspath(file.location) in files for file in source.files)  # noqa: PTH100
        and not any(page.rater or page.ground_truth for _, labels in source.read for page in labels.pages)
    ]
    if not caught or caught == raters:
        return sources
    context.notes.append(f"{standard.path} is the standard, and so not also a rater.")
    return [source for source in sources if source not in caught]


def _single(location: Location, option: str, walker: Walker) -> Source:
    if isinstance(location, str | os.PathLike) and ("{rater}" in str(location) or "{round}" in str(location)):
        raise InputError(f"{option} has no raters or rounds. Use only {{image}} in its pattern.")
    (source,) = expand(location, option, None, walker=walker)
    return source


def _check(options: ReadOptions) -> None:
    if options.format is not None:
        refuse_unknown([options.format], [*FORMATS, MASKS], what="format")
    try:
        "".encode(options.encoding)
    except (LookupError, ValueError):
        raise InputError(f"There is no encoding {options.encoding!r}. Try utf-8, gbk or cp1252.") from None
