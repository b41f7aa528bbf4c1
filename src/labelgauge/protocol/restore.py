"""The raters' own files, under the images' original names.

A/                  first copies and ordinary work
second-copies/A/    the second labelling of the sample
strays/, unread/    what fits no batch, and files that were not read as labels
study.toml          what `check` needs to read it all
"""

import gzip
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from labelgauge.errors import InputError
from labelgauge.formats.files import Content, File, split_suffix
from labelgauge.formats.registry import MASK_SUFFIXES
from labelgauge.formats.sources import Source
from labelgauge.protocol.key import SECOND_COPIES, STRAYS, UNREAD
from labelgauge.protocol.returns import Return, Returns, Slot
from labelgauge.protocol.rewrite import only_records, with_original_names

Written = tuple[str, bytes]
STUDY_FILE = "study.toml"
_EXPORTS = ("coco", "cvat", "labelstudio", "csv")
_NAME_NO_CLASSES = ("notes.json", "flags.txt")


def restored_files(
    sources: list[Source], returns: Returns, *, encoding: str, options: Mapping[str, Any]
) -> Iterator[Written]:
    """Each file's relative name and content. Text becomes UTF-8. `options` go into the study file."""
    restorer, names = _Restorer(returns, encoding), set[str]()
    for source in sources:
        if source.arrays is not None:
            raise InputError(f"The labels of {source.name} are in memory, so there are no files to restore.")
        for name, data in restorer.files_of(source):
            yield _unused(name, names), data
    for slot, source in returns.empty.items():
        if source.format == "yolo":
            yield _unused(f"{restorer.folder(slot, source.read[0][0])}/{restorer.stem(slot)}.txt", names), b""
    for (folder, _), (part, sidecars) in restorer.parts.items():
        yield from ((f"{folder}{part}/{name}", data) for name, data in sidecars)
    labellings = sorted({(slot.rater, slot.copy.round, _folder(slot)) for slot in returns.placed})
    table = {
        "sources": [f"{rater}@{round}={folder}" for rater, round, folder in labellings],
        **options,
        "no_file": "unlabelled",  # each rater had other images
    }
    yield STUDY_FILE, "".join(f"{name} = {_toml(value)}\n" for name, value in table.items()).encode()


class _Restorer:
    def __init__(self, returns: Returns, encoding: str) -> None:
        self.slots, self.encoding = returns.slots, encoding
        self.placed: defaultdict[tuple[Source, File | None], set[Slot]] = defaultdict(set)
        for slot, each in returns.placed.items():
            self.placed[each.source, each.file].add(slot)
        self.strays: defaultdict[tuple[Source, File | None], list[Return]] = defaultdict(list)
        for each in [*(each for own in returns.strays.values() for each in own), *returns.references]:
            self.strays[each.source, each.file].append(each)
        originals = {slot.copy.image for slot in self.slots.values()}
        self.stems = Counter(split_suffix(image)[0].casefold() for image in originals)
        self.legends: dict[tuple[File, ...], tuple[Written, ...]] = {}
        self.parts: dict[tuple[str, tuple[Written, ...]], tuple[str, tuple[Written, ...]]] = {}

    def files_of(self, source: Source) -> Iterator[Written]:
        read = {file: labels for file, labels in source.read if file and not labels.ids_only}
        photos = {file for file in source.photos if not self.slots.named_in(file.name)}
        for file in source.files:
            slots, strays = self.placed[source, file], self.strays[source, file]
            if file not in read:
                if file not in photos:
                    yield self._unread(source, file)
            elif source.format in _EXPORTS and (
                len(read[file].pages) > 1 or not self.slots.named_in(file.name)
            ):
                yield from self._export(source, file, slots, strays)
            elif slots:
                (slot,) = slots
                yield f"{self.folder(slot, file)}/{self.stem(slot)}{_extension(file)}", self._renamed(file)
            else:
                yield f"{self._within(_stray_folder(source), file)}/{_path(file)}", _as_stored(file)

    def stem(self, slot: Slot) -> str:
        """Where a.jpg lies beside a.png, each keeps its extension."""
        stem = split_suffix(slot.copy.image)[0]
        return stem if self.stems[stem.casefold()] == 1 else slot.copy.image

    def folder(self, slot: Slot, file: File | None) -> str:
        return self._within(_folder(slot), file) if file else _folder(slot)

    def _within(self, folder: str, file: File) -> str:
        """Files whose classes are listed differently go to sub-folders, each with its own list."""
        if file.sidecars not in self.legends:
            self.legends[file.sidecars] = self._legend(file)
        legend = self.legends[file.sidecars]
        if (folder, legend) not in self.parts:
            earlier = sum(each == folder for each, _ in self.parts)
            self.parts[folder, legend] = f"/part-{earlier + 1}" if earlier else "", legend
        return folder + self.parts[folder, legend][0]

    def _legend(self, file: File) -> tuple[Written, ...]:
        """The sidecars up to the nearest folder that names classes, and no YAML file about anything else."""
        legend, deciding = dict[str, bytes](), None
        for sidecar in file.sidecars:
            folder, data = str(sidecar).removesuffix(sidecar.name), sidecar.read()
            if deciding not in (None, folder):
                break
            if sidecar.suffix not in (".yaml", ".yml") or b"names" in data or b"kpt_shape" in data:
                legend.setdefault(sidecar.name, data.decode(self.encoding, "replace").encode())
                deciding = deciding if sidecar.name in _NAME_NO_CLASSES else folder
        return tuple(legend.items())

    def _renamed(self, file: File) -> bytes:
        if file.suffix in MASK_SUFFIXES:
            return _as_stored(file)
        return with_original_names(Content(file, self.encoding).text, self.slots, folders=False).encode()

    def _export(
        self, source: Source, file: File, slots: set[Slot], strays: list[Return]
    ) -> Iterator[Written]:
        content, stray = Content(file, self.encoding), {each.slot for each in strays}
        for folder, slot in sorted({_folder(slot): slot for slot in slots}.items()):

            def wanted(each: Slot | None, folder: str = folder) -> bool:
                """A record without a page, such as a skipped task, stays with its batch."""
                return each is not None and _folder(each) == folder and (each in slots or each not in stray)

            text = with_original_names(only_records(content, self.slots, wanted), self.slots, folders=True)
            yield f"{self.folder(slot, file)}/{_path(file).removesuffix('.gz')}", text.encode()
        if stray:
            text = only_records(content, self.slots, lambda each: each in stray)
            yield (
                f"{self._within(_stray_folder(source), file)}/{_path(file).removesuffix('.gz')}",
                text.encode(),
            )

    def _unread(self, source: Source, file: File) -> Written:
        if not (slot := self.slots.named_in(file.name)):
            return f"{UNREAD}/{_safe(source.name)}/{_path(file)}", _as_stored(file)
        within = _path(file).removesuffix(_path(file).rpartition("/")[2])
        return f"{UNREAD}/{_folder(slot)}/{within}{self.stem(slot)}{_extension(file)}", _as_stored(file)


def _folder(slot: Slot) -> str:
    return slot.rater if slot.copy.round == 1 else f"{SECOND_COPIES}/{slot.rater}"


def _stray_folder(source: Source) -> str:
    return f"{STRAYS}/{_safe(source.name)}"


def _extension(file: File) -> str:
    packed = file.name.lower().endswith(".gz") and file.suffix in MASK_SUFFIXES
    return file.suffix + ".gz" * packed


def _path(file: File) -> str:
    """A file's path within its source."""
    return _safe(f"{file.image.rpartition('/')[0]}/{file.name}")


def _safe(path: str) -> str:
    return "/".join(part.replace(":", "_") for part in path.replace("\\", "/").split("/") if part.strip("."))


def _as_stored(file: File) -> bytes:
    data = file.read()
    return gzip.compress(data, mtime=0) if file.name.lower().endswith(".gz") else data


def _unused(name: str, names: set[str]) -> str:
    """Two sources of one rater may each have an export of the same name."""
    stem, unused, count = split_suffix(name)[0], name, 1
    while unused.casefold() in names:
        count += 1
        unused = f"{stem}-{count}{name[len(stem) :]}"
    names.add(unused.casefold())
    return unused


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(name)} = {_toml(own)}" for name, own in value.items()) + "}"
    return msgspec.json.encode(value).decode()
