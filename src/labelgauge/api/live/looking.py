"""What the watched places hold at the moment.

They are polled: that needs no further package, and works on network drives, which send no events.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from labelgauge.api.request import Request
from labelgauge.errors import InputError
from labelgauge.formats.files import File
from labelgauge.formats.reading import Reading
from labelgauge.formats.sources import Location, Source, expand, name_after_paths, named_locations
from labelgauge.formats.walk import Walker, is_pattern
from labelgauge.study import Study


@dataclass
class Look:
    reading: Reading
    absent: dict[str, str] = field(default_factory=dict)
    """Why a source has no labels yet, by its path."""

    @classmethod
    def at_nothing(cls, why: str) -> "Look":
        return cls(Reading(Walker()), {why: why})

    @property
    def files(self) -> list[File]:
        """Those that hold labels, or bear on them."""
        reading = self.reading
        return [file for source in (*reading.sources, *filter(None, [reading.roi])) for file in source.files]


class _WalkerAround(Walker):
    """Does not see the output folder."""

    def __init__(self, output: Path | None) -> None:
        super().__init__()
        self._output = output

    def entries(self, folder: str) -> dict[str, "os.DirEntry[str]"]:
        entries = super().entries(folder)
        name = self._output.name if self._output else ""
        if name in entries and Path(folder, name).resolve() == self._output:
            del entries[name]
        return entries


def look_at(request: Request, output: Path | None) -> Look:
    """`output` is resolved."""
    look = Look(Reading(walker := _WalkerAround(output)))
    found: list[Source] = []
    for location, rater, round in _locations(request):
        try:
            found += expand(location, rater, round, walker=walker)
        except InputError as error:
            look.absent[str(location)] = str(error)
    name_after_paths([source for source in found if source.rater is None])
    look.reading.sources += found
    look.reading.find_other_inputs(request.settings.inputs, request.settings.reading)
    for source in look.reading.sources:
        if not source.files and source.arrays is None:
            look.absent[source.path] = f"{source.path} holds no labels yet."
    look.reading.sources = [source for source in look.reading.sources if source.files or source.arrays]
    return look


def other_files(request: Request, sources: Any) -> list[tuple[int, int]]:
    """The size and time of the study file, and of the files of groups, properties and times."""
    inputs = request.settings.inputs
    given = [*(sources if isinstance(sources, list | tuple) else [sources])]
    paths = [each for each in given if str(each).lower().endswith(".toml")]
    paths += [
        request.settings.measuring.groups,
        inputs.properties,
        *(each for each, _, _ in named_locations(inputs.timing)),
    ]
    files = (Walker().file(os.fspath(path), "") for path in paths if isinstance(path, str | os.PathLike))
    return [(file.size, file.modified) for file in files]


def check_places(request: Request, output: Path | None) -> None:
    """Refuse what no waiting can mend."""
    paths = [os.fspath(each) for each, _, _ in _locations(request) if isinstance(each, str | os.PathLike)]
    paths = [str(Path(path).expanduser()) for path in paths]
    folders = [
        Path(re.split(r"[{*?]", path)[0] + "_").parent if is_pattern(path) else Path(path) for path in paths
    ]
    if not any(folder.exists() for folder in folders):
        raise InputError(next(iter(look_at(request, output).absent.values()), "There are no files to watch."))
    for path, folder in zip(paths, folders, strict=True):
        if folder.resolve() == output and (not is_pattern(path) or folder == Path(path).parent):
            raise InputError(
                f"The report would lie among the labels in {folder}. Give -o a folder of its own."
            )


def _locations(request: Request) -> Iterator[tuple[Location, str | None, str | None]]:
    if isinstance(request.sources, Study):
        raise InputError("watch follows files. Give paths, not a study.")
    return named_locations(request.sources)
