"""The steps of `read_study` one at a time, for the commands that change the sources between them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from labelgauge.api.request import Request
from labelgauge.formats.assemble import assemble
from labelgauge.formats.context import Context
from labelgauge.formats.files import File
from labelgauge.formats.masks import read_masks, read_rois
from labelgauge.formats.memory import read_arrays
from labelgauge.formats.parsing import parse_sources
from labelgauge.formats.reading import _check, _read, _single
from labelgauge.formats.registry import MASKS
from labelgauge.formats.results import explain_ids
from labelgauge.formats.sources import Source
from labelgauge.formats.walk import Walker
from labelgauge.options.reading import ReadOptions
from labelgauge.study import Study


@dataclass
class Reading:
    walker: Walker
    sources: list[Source] = field(default_factory=list)
    """The raters', and the standard."""
    photos: list[File] | None = None
    roi: Source | None = None

    def find_other_inputs(self, request: Request) -> None:
        inputs, walker = request.settings.inputs, self.walker
        _check(request.settings.reading)
        if inputs.standard is not None:
            standard = _single(inputs.standard, "--standard", walker)
            self.sources.append(replace(standard, rater=None, is_standard=True))
        self.photos = None if inputs.images is None else _single(inputs.images, "--images", walker).files
        self.roi = None if inputs.roi is None else _single(inputs.roi, "--roi", walker)

    def parse(self, context: Context) -> None:
        parse_sources([source for source in self.sources if source.arrays is None], context)
        self.read_the_rest(context)

    def read_the_rest(self, context: Context) -> None:
        """All that follows the parsing of files."""
        read_arrays([source for source in self.sources if source.arrays is not None], context)
        explain_ids(self.sources, context)

    def assemble(self, context: Context, *, survey_all: bool, implied: Sequence[Source] = ()) -> Study:
        """`implied` are sources whose pages are in no file."""
        masks = read_masks(self.sources, context, survey_all=survey_all)
        context.refuse_bad_files()
        study = assemble([*self.sources, *implied], masks, self.photos, self.walker, context)
        if self.roi is not None:
            region = replace(self.roi)
            _read([region], Context(ReadOptions(format=MASKS), context.workers))
            study = replace(study, rois=read_rois(region, study, context, survey_all=survey_all))
        return replace(study, notes=tuple(sorted(set(context.notes))), warnings=context.warnings)
