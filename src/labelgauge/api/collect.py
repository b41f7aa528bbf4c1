"""Check the labels that came back from a blind study."""

import os
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from labelgauge.api.batches import compared_images
from labelgauge.api.check import check_study
from labelgauge.api.request import Request
from labelgauge.api.result import Result
from labelgauge.arrays import objects
from labelgauge.errors import InputError, counted
from labelgauge.files import write_folder
from labelgauge.formats import data_warnings
from labelgauge.formats.context import Context
from labelgauge.formats.files import File
from labelgauge.formats.photos import find_photos
from labelgauge.formats.reading import Reading
from labelgauge.formats.sources import Source, Sources, find_sources
from labelgauge.formats.walk import Walker
from labelgauge.garbage import collecting_rarely
from labelgauge.options.reading import ReadOptions
from labelgauge.protocol.key import read_key
from labelgauge.protocol.restore import restored_files
from labelgauge.protocol.returns import Returns, Slots, assume_empty, set_photos_aside, sort_returns
from labelgauge.protocol.timing import has_blind_names, with_blind_timing
from labelgauge.protocol.unmix import as_read, implied_by_key, under_original_names, unmixed
from labelgauge.study import Study, UnsurveyedValueError
from labelgauge.workers import Progress


@collecting_rarely()
def collect(
    key: str | os.PathLike[str],
    sources: Sources,
    *,
    restore: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Result:
    """Find the repeats in the labels of some batches, and measure them as `check` does.

    The result's warnings name what has not come back, and its table `returns` lists every file.

    Args:
        key: The file that `plan` wrote.
        sources: The raters' labels, in any form that `check` takes.
        restore: A folder for the raters' own files, under the images' original names.
        **options: Those of `check`. The standard, photos and other inputs may use the original names.

    Raises:
        InputError: Something is wrong with a file or an option, or too little has come back to compare.
    """
    plan, request = read_key(key), Request.of(sources, options, progress)
    reading, context = Reading(Walker()), Context(request.settings.reading, request.workers)
    returned, photos = _read(request, Slots.of(plan), reading, context)
    returns = sort_returns(returned, plan, ground_truth=context.options.ground_truth)
    assume_empty(returns, plan, context.options.no_file)
    inputs = {
        os.fspath(key),
        *request.settings.inputs.timing,
        *(file.path for source in reading.sources for file in source.files),
    }
    if restore is not None:
        _restore(restore, returned, returns, context.options, inputs)
    _unmix(reading, returns, photos, context)

    def measure(*, survey_all: bool) -> Result:
        study = reading.assemble(
            context, survey_all=survey_all, implied=implied_by_key(returns, reading.sources)
        )
        return _check(*_timed(request, as_read(study), returns.slots), tuple(returns.warnings(plan)))

    try:
        result = measure(survey_all=False)
    except UnsurveyedValueError:
        result = measure(survey_all=True)
    tables = result.tables | {"returns": returns.table}
    return replace(result, tables=tables, inputs=lambda: {*inputs, *result.inputs()})


def _read(
    request: Request, slots: Slots, reading: Reading, context: Context
) -> tuple[list[Source], list[File]]:
    """The sources that hold anything yet, and the batches' photos that lie among or beside them."""
    if isinstance(request.sources, Study):
        raise InputError("collect reads the raters' files or arrays, not a study.")
    found = find_sources(request.sources, reading.walker)
    photos = [file for source in found for file in set_photos_aside(source, slots)]
    if not (returned := [source for source in found if source.files or source.arrays]):
        raise InputError(f"Nothing has come back yet: {found[0].path or found[0].name} holds no labels.")
    reading.sources += returned
    reading.find_other_inputs(request.settings.inputs, request.settings.reading)
    reading.parse(context)
    context.refuse_bad_files()
    beside = find_photos(objects(list(slots)), None, returned, reading.walker)
    return returned, [*filter(None, beside), *photos]


def _restore(
    folder: str | os.PathLike[str],
    sources: list[Source],
    returns: Returns,
    options: ReadOptions,
    inputs: set[str],
) -> None:
    for source in sources:
        if source.path and Path(folder).resolve().is_relative_to(Path(source.path).resolve()):
            raise InputError(
                f"--restore {folder} lies within the labels in {source.path}. Choose another folder."
            )
    chosen = {
        each.name: value
        for each in fields(options)
        if (value := getattr(options, each.name)) != each.default
        and each.name not in ("encoding", "ground_truth")
    }
    files = restored_files(sources, returns, encoding=options.encoding, options=chosen)
    write_folder(folder, files, inputs=inputs, command="collect")


def _unmix(reading: Reading, returns: Returns, photos: list[File], context: Context) -> None:
    """Put all inputs under the original names."""
    slots = returns.slots
    reading.sources = unmixed(reading.sources, returns, no_file=context.options.no_file)
    if context.options.no_file == "empty":  # or each rater would have all the others' images, empty
        context.options = replace(context.options, no_file=None)
    first = next(each for each in reading.sources if not each.is_standard)
    first.photos += under_original_names(photos, slots)
    if reading.photos is not None:
        reading.photos = under_original_names(reading.photos, slots)
    if reading.roi is not None:
        reading.roi.files = under_original_names(reading.roi.files, slots)
    if returns.empty:
        context.notes.append(
            f"Where a rater has no file ({counted(len(returns.empty), 'image')}), the image counts as empty; "
            "see --no-file."
        )


def _timed(request: Request, study: Study, slots: Slots) -> tuple[Request, Study]:
    """Times under blind names are added here. Those under original names are left to the check."""
    settings = request.settings
    timing, encoding = settings.inputs.timing, settings.reading.encoding
    if not timing or not has_blind_names(timing, slots, encoding=encoding):
        return request, study
    untimed = replace(request, settings=replace(settings, inputs=replace(settings.inputs, timing=())))
    return untimed, with_blind_timing(study, timing, slots, encoding=encoding)


def _check(request: Request, study: Study, warnings: tuple[str, ...]) -> Result:
    """Ordinary work stays in the study, for its times. That nobody repeats it is no cause for a warning."""
    if not len(compared := compared_images(study)):
        raise InputError(" ".join(["No image of the sample has come back twice yet.", *warnings]))
    result = check_study(request, study)
    own = data_warnings(study.select(compared))
    expected = {*data_warnings(study), *own}
    others = (warning for warning in result.warnings if warning not in expected)
    return replace(result, warnings=(*warnings, *own, *others))
