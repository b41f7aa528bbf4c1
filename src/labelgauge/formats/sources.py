"""From what the user typed or passed to a list of sources, each with its files or arrays."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from labelgauge.errors import InputError
from labelgauge.formats.contract import Labels
from labelgauge.formats.files import File, split_suffix
from labelgauge.formats.registry import PHOTO_SUFFIXES
from labelgauge.formats.walk import Walker, is_pattern

Location = str | os.PathLike[str] | Mapping[Any, Any]
"""A file, folder, archive or pattern; or an array for each image's name."""
Sources = str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | Mapping[Any, Any]


@dataclass(eq=False)
class Source:
    """The files or arrays of one labelling, or of several where the files name their raters."""

    path: str
    """As the user gave it; "" for arrays."""
    rater: str | None = None
    round: str | None = None
    is_standard: bool = False
    files: list[File] = field(default_factory=list)
    arrays: Mapping[Any, Any] | None = None
    names_images: bool = False
    """A pattern says which image each file is of."""
    default_name: str = ""
    """The rater, if neither the user nor the files name one."""

    format: str = ""
    read: list[tuple[File | None, Labels]] = field(default_factory=list)
    photos: list[File] = field(default_factory=list)
    skipped: list[File] = field(default_factory=list)

    @property
    def name(self) -> str:
        if self.is_standard:
            return "the standard"
        return (self.rater or self.default_name) + (f"@{self.round}" if self.round else "")

    @property
    def is_one_file(self) -> bool:
        return len(self.files) == 1 and str(self.files[0]) == self.path


def find_sources(sources: Sources, walker: Walker) -> list[Source]:
    found = [each for given in named_locations(sources) for each in expand(*given, walker=walker)]
    if not found:
        raise InputError("No labels were given. Name a file or folder for each rater: A=a.json B=b.json.")
    name_after_paths([source for source in found if source.rater is None])
    return found


def named_locations(sources: Sources) -> Iterator[tuple[Location, str | None, str | None]]:
    """Each location, with its rater and round."""
    if isinstance(sources, Mapping):
        for name, value in sources.items():
            rater, round = _split_name(str(name))
            if not isinstance(value, list | tuple):
                yield value, rater, round
            elif not value or (round and len(value) > 1):
                raise InputError(f"{name!r} has {len(value)} rounds. Give A a list, or A@1 and A@2 one each.")
            else:
                yield from ((each, rater, round or str(n)) for n, each in enumerate(value, 1))
        return
    for each in sources if isinstance(sources, Sequence) and not isinstance(sources, str) else [sources]:
        if not isinstance(each, str | os.PathLike):
            raise InputError(
                f"A source is a path, not {type(each).__name__}. Give arrays by rater and image, "
                'as in {"A": {"image 1": mask}, "B": {"image 1": mask}}.'
            )
        name, equals, path = os.fspath(each).partition("=")
        if isinstance(each, str) and equals and not _is_path(each, name):
            yield (path, *_split_name(name))
        else:
            yield each, None, None


def _is_path(text: str, before_equals: str) -> bool:
    """Whether the = in a source belongs to its path."""
    folder = os.path.dirname(text.partition("{")[0])  # noqa: PTH120
    return os.path.lexists(text) or "{" in before_equals or ("=" in folder and os.path.lexists(folder))


def _split_name(name: str) -> tuple[str | None, str | None]:
    """The rater and round in "A@2". What follows the @ of an e-mail address is no round."""
    rater, at, round = name.strip().rpartition("@")
    if not at or ("." in round and round.rpartition(".")[2].isalpha()):
        return name.strip() or None, None
    return rater.strip() or None, round.strip() or None


def expand(location: Location, rater: str | None, round: str | None, *, walker: Walker) -> list[Source]:
    """The sources at one location: several where a pattern has {rater} or {round}."""
    if isinstance(location, Mapping):
        return [Source("", rater, round, arrays=location)]
    if not isinstance(location, str | os.PathLike):
        raise InputError(
            f"The labels of {rater} are of type {type(location).__name__}. Give a path, or an array for "
            'each image, as in {"image 1": mask}.'
        )
    path = os.path.expanduser(location)  # noqa: PTH111 (a shell leaves the ~ in A=~/labels as it is)
    if not is_pattern(path):
        if not os.path.lexists(path):
            raise InputError(f"There is no file or folder {path!r}.{_near_miss(path, walker)}")
        return [Source(path, rater, round, files=walker.files(path))]
    if not (matches := walker.matches(path)):
        raise InputError(f"No file fits the pattern {path!r}.{_near_miss(path, walker)}")
    if rater is None and "{" not in path:  # as a shell would have expanded it
        return [Source(match, None, round, files=walker.files(match)) for match, _ in matches]
    if (rater and "{rater}" in path) or (round and "{round}" in path):
        raise InputError(f"{path!r} takes names from the files, so it needs none in front. Keep one of them.")
    sources: dict[tuple[str | None, str | None], Source] = {}
    for match, values in _without_photos(matches) if "{rater}" in Path(path).name else matches:
        who = values.get("rater", rater), values.get("round", round)
        if who not in sources:
            sources[who] = Source(path, *who, names_images="image" in values)
        sources[who].files += walker.files(match, image=values.get("image"))
    return list(sources.values())


def _without_photos(matches: list[tuple[str, dict[str, str]]]) -> list[tuple[str, dict[str, str]]]:
    """img_01.png is the photo of img_01_A.png, and not the work of a rater "01"."""
    images = {values.get("image") for _, values in matches}
    names = (split_suffix(os.path.basename(match)) for match, _ in matches)  # noqa: PTH119
    photos = [stem in images and suffix in PHOTO_SUFFIXES for stem, suffix in names]
    return [each for each, is_photo in zip(matches, photos, strict=True) if not is_photo]


def _near_miss(path: str, walker: Walker) -> str:
    import difflib

    missing = Path(path)
    while missing.parent != missing and not os.path.lexists(missing.parent):
        missing = missing.parent
    names = list(walker.entries(str(missing.parent)))[:1000]
    if is_pattern(missing.name):
        return f" Its folder holds names such as {names[0]!r}." if names else " Its folder is empty."
    close = difflib.get_close_matches(missing.name, names, 1)
    return f" Did you mean {str(missing.parent / close[0])!r}?" if close else ""


def name_after_paths(sources: list[Source]) -> None:
    """Name each source after its file or folder; where those are alike, after the part that differs."""
    parts = {source.path: _parts(source.path) for source in sources}
    stems = Counter(each[-1] for each in parts.values())
    names = {}
    for path, own in parts.items():
        alike = [each for each in parts.values() if each[-1] == own[-1]] if stems[own[-1]] > 1 else [own]
        telling = [p for n, p in enumerate(own[::-1], 1) if any(each[-n:][0] != p for each in alike)]
        names[path] = "/".join(telling[::-1]) or (own[-1] if len(alike) == 1 else Path(path).name)
    taken = Counter(names.values())
    for source in sources:
        source.default_name = names[source.path] if taken[names[source.path]] == 1 else source.path


def _parts(path: str) -> list[str]:
    """The folders and stem of a path, less placeholders: "first" and "manual" of first/{image}_manual.gif."""
    *folders, name = Path(os.path.abspath(path)).parts  # noqa: PTH100 (links keep the name that was typed)
    parts = [*folders, name if Path(path).is_dir() else split_suffix(name)[0]]
    bare = [p.replace("{image}", "").replace("{round}", "").strip("_-.* ") if "{" in p else p for p in parts]
    return [part for part in bare if part]
