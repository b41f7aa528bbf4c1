"""What the steps of one reading share: options, workers, the cache, and what there is to tell the user."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from labelgauge.arrays import keep_freed_memory
from labelgauge.errors import InputError, listed
from labelgauge.formats.files import File
from labelgauge.options.reading import ReadOptions
from labelgauge.workers import Workers

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

MOST_FILES_PER_TASK = 200
MOST_BAD_FILES_SHOWN = 10


@dataclass
class Context:
    options: ReadOptions
    workers: Workers
    cache: dict[Any, Any] | None = None
    reread_token: bytes | None = None
    """Set where the geometry of shapes is to stay in their files. Each reading has its own."""
    notes: list[str] = field(default_factory=list)
    places: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    bad: dict[str, str] = field(default_factory=dict)

    def warn(self, what: str, *places: str) -> None:
        self.places[what] += places

    @property
    def warnings(self) -> tuple[str, ...]:
        """One line for each kind."""
        lines = [
            f"{what}{f' ({len(places):,})' * (len(places) > 1)}: {listed(sorted(set(places)))}."
            if places
            else f"{what}."
            for what, places in sorted(self.places.items())
        ]
        return (*(f"Skipped {name}: {cause}." for name, cause in sorted(self.bad.items())), *lines)

    def refuse_bad_files(self, *, even_if_skipping: bool = False) -> None:
        """Raise one error for all the files that could not be read."""
        if not self.bad or (self.options.skip_bad and not even_if_skipping):
            return
        lines = [f"{name}: {cause}." for name, cause in sorted(self.bad.items())]
        if len(lines) == 1:
            raise InputError(lines[0])
        if len(lines) > MOST_BAD_FILES_SHOWN:
            lines[MOST_BAD_FILES_SHOWN:] = [f"and {len(lines) - MOST_BAD_FILES_SHOWN:,} more."]
        way_out = "" if self.options.skip_bad else " Mend them, or go on without them with --skip-bad."
        raise InputError("\n  ".join([f"{len(self.bad):,} files cannot be read.{way_out}", *lines]))

    def map(
        self,
        work: Callable[[Item], Outcome],
        items: Sequence[Item],
        *,
        doing: str,
        key: Hashable = None,
        seconds: Callable[[Item], float] = lambda _: 2e-4,
    ) -> list[Outcome | InputError]:
        """What `work` gives or raises for each item. Under the same `key`, an unchanged file is done once."""
        kept = {} if self.cache is None else self.cache.setdefault((doing, key, self._settings), {})
        outcomes: list[Any] = [None] * len(items)
        due = []
        for index, item in enumerate(items):
            entry = kept.get((item.path, item.member, item.image)) if isinstance(item, File) else None
            if entry and entry[0] == item:
                outcomes[index] = entry[1]
            else:
                due.append(index)
        size = min(MOST_FILES_PER_TASK, len(due) // (4 * self.workers.jobs) + 1)
        tasks = [[items[index] for index in due[start : start + size]] for start in range(0, len(due), size)]
        guess = sum(seconds(items[index]) for index in due)
        in_files = all(isinstance(items[index], File) for index in due)
        done = self.workers.map(
            partial(_attempt_each, work),
            tasks,
            count=len(tasks),
            doing=doing,
            seconds=guess,
            portable=in_files,
        )
        for index, outcome in zip(due, [each for outcomes in done for each in outcomes], strict=True):
            outcomes[index] = outcome
            if self.cache is not None and isinstance(item := items[index], File):
                kept[item.path, item.member, item.image] = item, outcome
        return outcomes

    @property
    def _settings(self) -> str:
        return repr(self.options)


def _attempt_each(work: Callable[[Item], Outcome], items: list[Item]) -> list[Outcome | InputError]:
    keep_freed_memory()
    outcomes: list[Outcome | InputError] = []
    for item in items:
        try:
            outcomes.append(work(item))
        except InputError as error:
            outcomes.append(InputError(str(error).rstrip(".")))  # without the frames, which hold the content
    return outcomes
