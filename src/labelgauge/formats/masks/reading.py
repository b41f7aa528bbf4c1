"""Survey the masks of all sources, settle what they mean, and tie each to the study's classes."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from msgspec.structs import replace

from labelgauge.arrays import Array, objects
from labelgauge.errors import InputError
from labelgauge.formats.context import Context
from labelgauge.formats.contract import BACKGROUND_NAME, FOREGROUND_NAME, VOID_NAME, Labels, Page
from labelgauge.formats.files import File
from labelgauge.formats.masks.census import Census
from labelgauge.formats.masks.decode import Origin
from labelgauge.formats.masks.grids import align_volumes
from labelgauge.formats.masks.instances import are_instances, read_instances
from labelgauge.formats.masks.loading import Key, StoredMask
from labelgauge.formats.masks.meaning import Interpreter, Meaning, parse_value, picked
from labelgauge.formats.masks.parts import Parts
from labelgauge.formats.masks.survey import Survey, survey
from labelgauge.formats.masks.values import Value
from labelgauge.formats.pages import Pages
from labelgauge.formats.registry import MASKS
from labelgauge.formats.sources import Source
from labelgauge.formats.unread import Rereading, without_geometry
from labelgauge.study import BACKGROUND

SAMPLE_FILES = 8
SAMPLE_ARRAYS = 3
MOST_KEPT = 40
"""So many masks are kept, packed, from their survey."""


@dataclass
class MaskSet:
    """The meaning of the masks of each source that has any."""

    meanings: dict[Source, Meaning] = field(default_factory=dict)
    sampled: set[Source] = field(default_factory=set)
    fractional: bool = False
    kept: dict[int, Parts] = field(default_factory=dict)
    """By the id of their origin."""

    @property
    def names(self) -> Counter[str]:
        return Counter(name for meaning in self.meanings.values() for name in set(meaning.names.values()))

    def bind(self, pages: Pages, sources: list[Source], index: dict[str, int], context: Context) -> Array:
        """Each page's Mask, or None."""
        if not self.meanings:
            return np.full(len(pages.pages), None)
        keys = [self.key(source, index) if source in self.meanings else None for source in sources]
        origins = pages.column("pixels")
        turns = align_volumes(origins, pages, context)
        return objects(
            [
                StoredMask(
                    origin,
                    key,
                    turns.get(row),
                    self.kept.get(id(origin)) if key.cut is None and not turns.get(row) else None,
                )
                if origin is not None and (key := keys[source])
                else None
                for row, (origin, source) in enumerate(zip(origins, pages.source.tolist(), strict=True))
            ]
        )

    def turn_objects(self, pages: Pages, sources: list[Source], context: Context) -> None:
        """Read the objects of turned volumes again, on their image's grid."""
        if self.meanings and any(page.shapes and page.pixels for page in pages.pages):
            for row, turn in align_volumes(pages.column("pixels"), pages, context).items():
                page, names = pages.pages[row], self.meanings[sources[pages.source[row]]].names
                (*_, page.height, page.width), page.shapes = read_instances(page.pixels, names, turn)

    def key(self, source: Source, index: dict[str, int]) -> Key:
        meaning = self.meanings[source]
        labels = {value: index[name] for value, name in meaning.names.items()}
        if meaning.cut is None:
            return Key(labels, None, source in self.sampled, meaning.white, self.fractional)
        sides = {value.shade > meaning.cut: label for value, label in labels.items()}
        return Key({Value.of_number(side): sides.get(bool(side), BACKGROUND) for side in (0, 1)}, meaning.cut)


def read_masks(sources: list[Source], context: Context, *, survey_all: bool) -> MaskSet:
    """Settle the meaning of the sources that are masks. Bad files leave their sources."""
    own = [source for source in sources if source.format == MASKS]
    if not own:
        return MaskSet()
    beside_shapes = len(own) < len(sources)
    surveys: dict[int, Survey | InputError] = {}
    _survey([origin for source in own for origin in _sample(source)], surveys, context)
    if survey_all or context.options.skip_bad or not _sample_settles(own, surveys, beside_shapes, context):
        _survey([origin for source in own for origin in origins_of(source)], surveys, context)
    for source in own:
        _drop_bad(source, surveys, context)
    context.refuse_bad_files()
    censuses = [_census(source, surveys) for source in own]
    interpreter = Interpreter(censuses, context, beside_shapes=beside_shapes)
    origins = {each: origins_of(each.source) for each in censuses}
    named = any(interpreter.legends.values()) or bool(context.options.classes)
    if instances := are_instances(interpreter.several, origins, context, named=named):
        interpreter.legends = dict.fromkeys(censuses)  # a list of classes does not name objects
    masks = MaskSet(
        dict(zip(own, interpreter.meanings(), strict=True)),
        {each.source for each in censuses if len(each.surveys) < len(each.source.read)},
        any(each.fractional for census in censuses for each in census.surveys),
        {key: each.kept for key, each in surveys.items() if isinstance(each, Survey) and each.kept},
    )
    if masks.fractional:
        context.notes.append("Masks of fractions were cut at one half.")
    if instances:
        context.notes.append("Mask values number the objects of each image; see --mask-values.")
        _become_shapes(masks, context)
    return masks


def origins_of(source: Source) -> list[Origin]:
    return [labels.pages[0].pixels for _, labels in source.read]


def _sample(source: Source) -> list[Origin]:
    """A few masks, evenly spaced among their images' names."""
    pages = sorted((labels.pages[0] for _, labels in source.read), key=lambda page: page.image)
    size = min(len(pages), SAMPLE_FILES if source.files else SAMPLE_ARRAYS)
    return [pages[(2 * n + 1) * len(pages) // (2 * size)].pixels for n in range(size)]


def _survey(origins: list[Origin], surveys: dict[int, Survey | InputError], context: Context) -> None:
    due = [origin for origin in origins if id(origin) not in surveys]
    # A cache would hold on to the masks, and a cluster's workers read their own.
    keep = (
        len(surveys) + len(due) <= MOST_KEPT and context.cache is None and context.workers.scheduler is None
    )
    outcomes = context.map(
        partial(survey, keep=keep),
        due,
        doing="Surveying masks",
        seconds=_seconds,
    )
    surveys.update(zip(map(id, due), outcomes, strict=True))


def _seconds(origin: Origin) -> float:
    return 3e-4 + (origin.size * 5e-7 if isinstance(origin, File) else origin.array.size * 5e-10)


def _census(source: Source, surveys: dict[int, Survey | InputError]) -> Census:
    every, sample = (
        [found for origin in origins if isinstance(found := surveys.get(id(origin)), Survey)]
        for origins in (origins_of(source), _sample(source))
    )
    return Census(source, every, sample)


def _sample_settles(
    sources: list[Source], surveys: dict[int, Survey | InputError], beside_shapes: bool, context: Context
) -> bool:
    """Whether the samples are so plainly two-valued that only a new value could change their meaning."""
    options = context.options
    if any(isinstance(each, InputError) for each in surveys.values()) or options.mask_values == "instances":
        return False
    background = parse_value(options.background, "--background")
    for source in sources:
        census = _census(source, surveys)
        if (
            len(census.counts) < 2
            or len({census.look(value) for value in census.counts}) != 2
            or census.lossy
        ):
            return False
        if len({each.white_border for each in census.sample}) > 1 and background is None:
            return False
        if (background and not picked(background, census)) or not census.dark:
            return False
        if beside_shapes and not any(value.is_white for value in census.counts):
            return False
    return True


def _drop_bad(source: Source, surveys: dict[int, Survey | InputError], context: Context) -> None:
    sound = []
    for (file, labels), origin in zip(source.read, origins_of(source), strict=True):
        if isinstance(outcome := surveys.get(id(origin)), InputError):
            context.bad[str(origin)] = str(outcome)
            source.skipped += [file] if file else []
        else:
            sound.append((file, labels))
    source.read = sound
    if not sound:
        context.refuse_bad_files(even_if_skipping=True)


def _become_shapes(masks: MaskSet, context: Context) -> None:
    """Read each mask's objects. A volume stays a mask too, as shapes are only painted in two dimensions."""
    for source, meaning in list(masks.meanings.items()):
        special = (BACKGROUND_NAME, VOID_NAME)
        meaning.names.update({v: FOREGROUND_NAME for v, name in meaning.names.items() if name not in special})
        key = frozenset(item for item in meaning.names.items() if item[1] in special)
        work = partial(_objects_of, meaning.names, token=context.reread_token)
        found = context.map(work, origins_of(source), doing="Reading objects", key=key, seconds=_seconds)
        for n, ((file, labels), outcome) in enumerate(zip(source.read, found, strict=True)):
            (page,) = labels.pages
            if isinstance(outcome, InputError):
                raise InputError(f"{page.pixels}: {outcome}.")
            (own,) = outcome.pages
            page = replace(page, width=own.width, height=own.height, shapes=own.shapes, pixels=own.pixels)
            source.read[n] = file, replace(outcome, pages=[page])


def _objects_of(names: dict[Value, str], origin: Origin, *, token: bytes | None = None) -> Labels:
    shape, shapes = read_instances(origin, names)
    is_volume = len(shape) > 2 or getattr(origin, "suffix", "") == ".nii"
    labels = Labels([Page("", shape[-1], shape[-2], shapes=shapes, pixels=origin if is_volume else None)])
    if token and isinstance(origin, File) and not is_volume:
        return without_geometry(labels, Rereading(partial(_objects_of, names), origin, token))
    return labels
