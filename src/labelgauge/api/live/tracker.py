"""A result that follows its files."""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from labelgauge.api.check import conclude
from labelgauge.api.live.looking import Look, check_places, look_at, other_files
from labelgauge.api.live.recount import Counted
from labelgauge.api.request import Request
from labelgauge.api.result import Result
from labelgauge.errors import InputError
from labelgauge.formats import require_comparable
from labelgauge.formats.context import Context
from labelgauge.formats.files import File
from labelgauge.formats.masks import read_masks
from labelgauge.formats.parsing import parse_sources
from labelgauge.formats.reading import Reading
from labelgauge.formats.registry import MASKS
from labelgauge.formats.sources import Source, Sources
from labelgauge.study import UnsurveyedValueError
from labelgauge.workers import Progress

PATIENCE_SECONDS = 2.0
"""How long a file may stay unreadable, or a source be gone, before it is named and left out."""
SETTLING_SECONDS = 0.05
"""How long a file must rest before it is read: half of a YOLO or CSV file would pass for a whole one."""

Troubles = dict[File | str, str]
"""What is wrong with a file as it is now, or with a source."""


@dataclass(frozen=True)
class State:
    result: Result | None
    """None while there is nothing to compare."""
    waiting: tuple[str, ...] = ()
    """What is missing or broken."""
    recounted: int = 0


class Tracker:
    def __init__(
        self,
        sources: Sources,
        options: Mapping[str, Any],
        output: Path | None,
        progress: Progress | None = None,
    ) -> None:
        self.sources, self.options, self.output = sources, options, output
        self.request = Request.of(sources, options, progress)
        check_places(self.request, output)
        self.state = State(None)
        self.looking_seconds = 0.0
        self._others = other_files(self.request, sources)
        self._seen: object = None
        self._next: State | None = None
        self._troubled_since: dict[File | str, float] = {}
        self._cache: dict[Any, Any] = {}
        self._counted: Counted | None = None
        self._counted_files: set[File] = set()

    def refresh(self, *, patient: bool = True) -> bool:
        """Look at the files, and say whether `state` is a new one."""
        first, started = self._seen is None, time.monotonic()
        look = self._look(strict=first)
        self.looking_seconds = time.monotonic() - started
        files = look.files
        if (seen := (files, look.absent, look.reading.photos, self._others)) != self._seen:
            changed = set(files) - self._counted_files
            if patient and not first and not _at_rest(changed):
                return False
            troubles = Troubles(look.absent.items())
            self._next, self._seen = self._measure(look, changed, troubles), seen
            now = -math.inf if first else time.monotonic()
            self._troubled_since = {each: self._troubled_since.get(each, now) for each in troubles}
        latest = max(self._troubled_since.values(), default=-math.inf)
        if self._next is None or (patient and time.monotonic() < latest + PATIENCE_SECONDS):
            return False
        self.state, self._next = self._next, None
        return True

    def _look(self, *, strict: bool) -> Look:
        try:
            if (others := other_files(self.request, self.sources)) != self._others:
                self.request = Request.of(self.sources, self.options, self.request.workers.progress)
                self._others = others
            return look_at(self.request, self.output)
        except InputError as error:
            if strict:
                raise
            return Look.at_nothing(str(error))

    def _measure(self, look: Look, changed: set[File], troubles: Troubles) -> State:
        files = look.files
        context = Context(
            replace(self.request.settings.reading, skip_bad=True), self.request.workers, self._cache
        )
        try:
            counted = self._count(look.reading, context, changed, troubles)
            result = None if counted is None else conclude(self.request, counted.run, counted.counts)
        except UnsurveyedValueError:  # all masks were surveyed, so this one has changed since
            return self.state
        except InputError as error:
            counted, result, troubles[str(error)] = None, None, str(error)
        if context.bad:
            troubles |= {file: f"{file}: {cause}." for file in files if (cause := context.bad.get(str(file)))}
        waiting = tuple(sorted(set(troubles.values())))
        if counted is None:
            return State(None, waiting)
        self._counted, self._counted_files = counted, set(files)
        return State(result, waiting, len(counted.due))

    def _count(
        self, found: Reading, context: Context, changed: set[File], troubles: Troubles
    ) -> Counted | None:
        parsed = (self._parse(source, context, troubles) for source in found.sources)
        reading = replace(found, sources=[source for source in parsed if source.read or source.arrays])
        if all(source.is_standard for source in reading.sources):
            return None
        reading.read_the_rest(context)
        study = reading.assemble(context, survey_all=True)
        require_comparable(study)
        return Counted(self.request.start(study), self._counted, reread=set(map(str, changed)))

    def _parse(self, found: Source, context: Context, troubles: Troubles) -> Source:
        """One at a time, so that a source without labels does not hold up the others."""
        source = replace(found, read=[], photos=[], skipped=[])
        try:
            parse_sources([source] if source.files else [], context)
            if source.format == MASKS and context.options.format is None:
                _try_masks(source, context)
        except InputError as error:
            source.read, troubles[source.path] = [], str(error)
        return source


def _try_masks(source: Source, context: Context) -> None:
    """A folder of photos passes for one of masks until its first labels arrive."""
    few = replace(source, read=source.read[:: len(source.read) // 4 + 1], skipped=[])
    options = replace(context.options, background=None, void=None)
    try:
        read_masks([few], Context(options, context.workers, context.cache), survey_all=True)
    except InputError:
        raise InputError(f"{source.path} holds no labels yet, only photos or unreadable images.") from None


def _at_rest(files: set[File]) -> bool:
    """Whether the newest of some files stay as they are for a moment."""
    newest = sorted(files, key=lambda file: file.modified)[-100:]
    age = time.time() - max((file.modified / 1e9 for file in newest), default=0)
    time.sleep(min(max(SETTLING_SECONDS - age, 0), SETTLING_SECONDS))
    try:
        return all(
            Path(file.location).stat().st_mtime_ns == file.modified for file in newest if file.modified
        )
    except OSError:
        return False
