"""The steps from sources to a study, in order."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from labelgauge.errors import InputError
from labelgauge.formats.assemble import assemble
from labelgauge.formats.context import Context
from labelgauge.formats.files import File
from labelgauge.formats.memory import read_arrays
from labelgauge.formats.parsing import parse_sources
from labelgauge.formats.registry import FORMATS, MASKS
from labelgauge.formats.results import explain_ids
from labelgauge.formats.sources import Location, Source, Sources, expand, find_sources
from labelgauge.formats.walk import Walker
from labelgauge.options.declare import refuse_unknown
from labelgauge.options.inputs import Inputs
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
    leave_geometry: bool = False,
) -> Study:
    """Read labels from files or arrays. Masks stay where they are until they are loaded.

    What the values of plainly two-valued masks mean is settled from a sample. If loading a mask then raises
    UnsurveyedValueError, read again with `survey_all`. With `leave_geometry`, shapes too stay
    where they are, until `Study.with_geometry`.
    """
    reading = Reading(Walker())
    context = Context(options, workers, reread_token=os.urandom(16) if leave_geometry else None)
    reading.sources += find_sources(sources, reading.walker)
    reading.find_other_inputs(Inputs(standard=standard, roi=roi, images=images), options)
    reading.parse(context)
    return reading.assemble(context, survey_all=survey_all)


@dataclass
class Reading:
    """The steps of `read_study`, for the commands that change the sources between them."""

    walker: Walker
    sources: list[Source] = field(default_factory=list)
    """The raters', and last the standard."""
    photos: list[File] | None = None
    roi: Source | None = None

    def find_other_inputs(self, inputs: Inputs, options: ReadOptions) -> None:
        _check(options)
        if inputs.standard is not None:
            standard = _single(inputs.standard, "--standard", self.walker)
            self.sources.append(replace(standard, rater=None, is_standard=True))
        self.photos = None if inputs.images is None else _single(inputs.images, "--images", self.walker).files
        self.roi = None if inputs.roi is None else _single(inputs.roi, "--roi", self.walker)

    def parse(self, context: Context) -> None:
        parse_sources([source for source in self.sources if source.arrays is None], context)
        self.read_the_rest(context)

    def read_the_rest(self, context: Context) -> None:
        """All that follows the parsing of files."""
        read_arrays([source for source in self.sources if source.arrays is not None], context)
        if self.sources and self.sources[-1].is_standard:
            self.sources = _without_the_standard_as_a_rater(self.sources, context)
        if any(labels.ids_only for source in self.sources for _, labels in source.read[:1]):
            context.refuse_bad_files()  # the file that explains the ids may be among them
        explain_ids(self.sources, context)

    def assemble(self, context: Context, *, survey_all: bool, implied: Sequence[Source] = ()) -> Study:
        """`implied` are sources whose pages are in no file."""
        masks = None
        if any(source.format == MASKS for source in self.sources):
            from labelgauge.formats.masks import read_masks

            masks = read_masks(self.sources, context, survey_all=survey_all)
        context.refuse_bad_files()
        study = assemble([*self.sources, *implied], masks, self.photos, self.walker, context)
        if self.roi is not None:
            from labelgauge.formats.masks import read_rois

            region = Reading(self.walker, [replace(self.roi)])
            region.parse(Context(ReadOptions(format=MASKS), context.workers))
            study = replace(study, rois=read_rois(region.sources[0], study, context, survey_all=survey_all))
        self._warn_of_a_merge_of_two(study, context)
        return replace(study, notes=tuple(sorted(set(context.notes))), warnings=context.warnings)

    def _warn_of_a_merge_of_two(self, study: Study, context: Context) -> None:
        standard = self.sources[-1]
        if (
            standard.is_standard
            and standard.path
            and len(study.raters) == 2
            and self.walker.holds_merged(standard.path)
        ):
            context.warn(
                "The standard is a merge. If it is of these two raters, it holds only what both drew until "
                "its ties are decided, and flatters whoever drew less"
            )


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
