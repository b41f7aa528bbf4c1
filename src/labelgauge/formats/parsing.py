"""Parse the text files of all sources, and settle which files of each are its labels."""

import re
from collections import defaultdict
from functools import partial

from labelgauge.errors import InputError, counted
from labelgauge.formats import registry
from labelgauge.formats.context import Context
from labelgauge.formats.contract import Labels, Page
from labelgauge.formats.files import Content, File
from labelgauge.formats.registry import FORMATS, LOSSY_SUFFIXES, MASK_SUFFIXES, MASKS, PHOTO_SUFFIXES
from labelgauge.formats.sources import Source
from labelgauge.formats.unread import Rereading, without_geometry
from labelgauge.options.reading import ReadOptions

Parsed = tuple[str | None, Labels | InputError | None]
"""A file's format, and its labels or what is wrong with them. Both are None if it holds no labels."""

PHOTO_FOLDERS = frozenset({"images", "image", "img", "imgs", "photos", "jpegimages", "imagestr"})
_BRUSH_PNG = re.compile(r"task-\d+-annotation-\d+-by-")


def parse_sources(sources: list[Source], context: Context) -> None:
    """Fill in each source's format, labels and photos."""
    chosen = context.options.format
    texts = [[file for file in source.files if _is_text(file, source, chosen)] for source in sources]
    outcomes = iter(
        context.map(
            partial(_parse, options=context.options, token=context.reread_token),
            [file for files in texts for file in files],
            doing="Reading files",
            seconds=_seconds,
        )
    )
    for source, files in zip(sources, texts, strict=True):
        parsed: list[Parsed] = [
            (None, outcome) if isinstance(outcome := next(outcomes), InputError) else outcome for _ in files
        ]
        _choose(source, list(zip(files, parsed, strict=True)), context)


def _is_text(file: File, source: Source, chosen: str | None) -> bool:
    if file.suffix in MASK_SUFFIXES or file.suffix == ".zip" or chosen == MASKS:
        return False
    return chosen is None or file.suffix in FORMATS[chosen].suffixes or source.is_one_file


def _seconds(file: File) -> float:
    return 1e-4 + min(file.size, 20_000) * 2e-8 + file.size * 5e-9


def _parse(file: File, options: ReadOptions, token: bytes | None) -> Parsed:
    content = Content(file, options.encoding)
    name = options.format or registry.recognise(content)
    if name is None:
        if file.suffix == ".json":
            content.json()  # a broken file is an error, unlike a sound one about something else
        return None, None
    try:
        labels = registry.reader(name).read(content, options)
    except (ValueError, OverflowError) as error:
        return name, InputError(str(error).rstrip("."))
    if token:
        labels = without_geometry(labels, Rereading(partial(_parse_again, name, options), file, token))
    return name, labels


def _parse_again(format: str, options: ReadOptions, file: File) -> Labels:
    return registry.reader(format).read(Content(file, options.encoding), options)


def _choose(source: Source, parsed: list[tuple[File, Parsed]], context: Context) -> None:
    found: defaultdict[str | None, list[tuple[File, Labels | InputError | None]]] = defaultdict(list)
    for file, (name, outcome) in parsed:
        found[name].append((file, outcome))
    masks, photos = _split_images([file for file in source.files if file.suffix in MASK_SUFFIXES])
    names = sorted((name for name in FORMATS if name in found), key=lambda name: name in ("yolo", "csv"))
    unknown = found[None]
    broken_labels = any(outcome and file.suffix in (".json", ".xml") for file, outcome in unknown)
    if masks and (not names or _outweigh(masks, names, found)) and (names or not broken_labels):
        if not source.names_images and not source.is_one_file and _BRUSH_PNG.match(masks[0].name):
            raise InputError(
                f"{source.path} is Label Studio's PNG export, which has a file for each region and does not "
                "name the images. Export the project as JSON instead."
            )
        source.format, source.photos = MASKS, photos
        source.read = [(file, Labels([Page(file.image, pixels=file)])) for file in masks]
    elif names:
        source.format = names.pop(0)
        source.photos = [file for file in (*masks, *photos) if file.suffix in PHOTO_SUFFIXES]
        suffixes = {file.suffix for file, _ in found[source.format]}
        _accept(
            source, found[source.format] + [each for each in unknown if each[0].suffix in suffixes], context
        )
    elif any(outcome for _, outcome in unknown):
        _accept(source, unknown, context)
    else:
        raise InputError(_nothing_found(source))
    if archives := [str(file) for file in source.files if file.suffix == ".zip"]:
        context.warn("Archives among other files were not opened; each can be a source", *archives)
    for name in names:
        what = f"Only one format is read from a source; --format {name} would read these files instead"
        context.warn(what, *(str(file) for file, _ in found[name]))


def _accept(
    source: Source, outcomes: list[tuple[File, Labels | InputError | None]], context: Context
) -> None:
    for file, outcome in outcomes:
        if isinstance(outcome, Labels):
            source.read.append((file, outcome))
            continue
        source.skipped.append(file)
        if outcome:
            context.bad[str(file)] = str(outcome)
        elif not _is_bookkeeping(file):
            context.warn("Files that hold no labels in a known format were left out", str(file))


def _is_bookkeeping(file: File) -> bool:
    name = file.name.lower()
    lists = ("train.txt", "val.txt", "valid.txt", "test.txt", "dataset.json", "notes.json")
    return name.startswith(("readme", "license")) or name in lists


def _outweigh(
    masks: list[File],
    names: list[str],
    found: dict[str | None, list[tuple[File, Labels | InputError | None]]],
) -> bool:
    """Whether the images are the labels after all, and a table or an empty text file only lies among them."""
    if not set(names) <= {"csv", "yolo"}:
        return False
    read = [outcome for name in names for _, outcome in found[name]]
    if any(isinstance(each, Labels) and each.has_shapes for each in read):
        return False
    from labelgauge.formats.masks.survey import looks_like_mask

    return len(read) < len(masks) and looks_like_mask(masks[len(masks) // 2])


def _split_images(images: list[File]) -> tuple[list[File], list[File]]:
    """Which of a source's images would be its masks, and which its photos."""
    folder_of = {file: file.image.lower().rpartition("/")[0] for file in images}
    parts = {folder: set(folder.split("/")) for folder in set(folder_of.values())}
    masks = [file for file in images if not parts[folder_of[file]] & PHOTO_FOLDERS] or images
    exact = {file.image.rpartition("/")[2] for file in masks if file.suffix not in LOSSY_SUFFIXES}
    if len(exact) * 3 >= len(masks):
        masks = [file for file in masks if file.suffix not in LOSSY_SUFFIXES]
    chosen = set(masks)
    photos = [file for file in images if file not in chosen and file.suffix in PHOTO_SUFFIXES]
    # Pascal VOC keeps each mask twice, by class and by object.
    by_class = [f for f in masks if parts[folder_of[f]] & {"segmentationclass", "segmentationclasspng"}]
    return [file for file in by_class if file.suffix != ".npy"] or masks, photos


def _nothing_found(source: Source) -> str:
    known = f"The formats are {', '.join([*FORMATS, MASKS])}; --format names one."
    if source.is_one_file:
        return f"{source.path} holds no labels in a known format. {known}"
    if not source.files:
        return f"{source.path} holds no label files or masks."
    return f"None of the {counted(len(source.files), 'file')} in {source.path} holds labels. {known}"
