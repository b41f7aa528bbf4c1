"""Which file of which batch each page of the returned labels is about."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from labelgauge.errors import InputError, counted, listed
from labelgauge.formats.contract import Page
from labelgauge.formats.files import File
from labelgauge.formats.sources import Source
from labelgauge.protocol.disguise import is_copy
from labelgauge.protocol.key import BLIND_NAME, Copy, Key
from labelgauge.table import Table


class Slot(NamedTuple):
    """A file of a batch, for which labels are due."""

    rater: str
    copy: Copy


class Slots(dict[str, Slot]):
    """By their blind names."""

    @classmethod
    def of(cls, key: Key) -> "Slots":
        return cls({c.blind_name: Slot(rater, c) for rater, batch in key.batches.items() for c in batch})

    def named_in(self, text: str) -> Slot | None:
        """The slot whose name stands in a path or a URL, whatever a tool has put around it."""
        return next(filter(None, (self.get(name.lower()) for name in BLIND_NAME.findall(text)[::-1])), None)


class Return(NamedTuple):
    """A page that came back."""

    source: Source
    file: File | None
    page: Page
    author: str
    """Whose it is, by the sources alone."""
    slot: Slot | None


@dataclass
class Returns:
    slots: Slots
    placed: dict[Slot, Return] = field(default_factory=dict)
    references: list[Return] = field(default_factory=list)
    """Those that are marked as ground truth, where that is the standard."""
    strays: defaultdict[str, list[Return]] = field(default_factory=lambda: defaultdict(list))
    """Those that are left out, by the reason."""
    empty: dict[Slot, Source] = field(default_factory=dict)
    """Slots without a file, where that means that the rater found nothing."""

    def table(self) -> Table:
        """Each file of each batch, and whether its labels have come back."""
        slots = list(self.slots.values())
        return Table(
            {
                "rater": [slot.rater for slot in slots],
                "file": [slot.copy.file for slot in slots],
                "image": [slot.copy.image for slot in slots],
                "round": [str(slot.copy.round) for slot in slots],
                "returned": [slot in self.placed or slot in self.empty for slot in slots],
            }
        )

    def warnings(self, key: Key) -> Iterator[str]:
        sample = set(key.sample)
        for rater, batch in key.batches.items():
            due = [c for c in batch if (slot := Slot(rater, c)) not in self.placed and slot not in self.empty]
            repeats = sum(copy.image in sample for copy in due)
            if len(due) == len(batch):
                yield f"Nothing has come back from {rater} yet ({counted(len(due), 'image')})."
            elif due:  # in the order of the batch, so that the list can be passed on to the rater
                yield (
                    f"Not back from {rater} yet: {len(due):,} of {counted(len(batch), 'image')}, "
                    f"{repeats or 'none'} of them in the sample: {listed((c.file for c in due), most=10)}."
                )
        for reason, strays in sorted(self.strays.items()):
            yield f"{reason} were left out ({len(strays):,}): {listed(sorted(map(_place, strays)))}."


def set_photos_aside(source: Source, slots: Slots) -> list[File]:
    """Take the batches' own photos out of a source's files, where they could pass for masks."""
    photos = {
        file for file in source.files if (slot := slots.named_in(file.name)) and is_copy(file, slot.copy)
    }
    source.files = [file for file in source.files if file not in photos]
    return sorted(photos, key=str)


def sort_returns(sources: list[Source], key: Key, *, ground_truth: bool) -> Returns:
    """Give each page its slot. A rater's name counts if it is the key's; any other goes by its batch."""
    returns = Returns(slots := Slots.of(key))
    found = [each for source in sources for each in _returns_of(source, key, slots)]
    if ground_truth:
        returns.references = [each for each in found if each.page.ground_truth]
        found = [each for each in found if not each.page.ground_truth]
    batches_of = _batches_of(found, key)
    for each in found:
        if each.slot is None:
            returns.strays["Labels of images that are in no batch"].append(each)
        elif each.slot.rater not in batches_of[each.author]:
            returns.strays[f"Labels by {each.author} of images in {each.slot.rater}'s batch"].append(each)
        elif each.page.round not in (None, "1"):
            returns.strays["Further annotations of a file that the rater had labelled already"].append(each)
        elif (earlier := returns.placed.setdefault(each.slot, each)) is not each:
            raise InputError(
                f"{each.slot.copy.file} has come back twice: as {_place(earlier)}, and as {_place(each)}. "
                "Keep one, or pick the files with a pattern such as 'labels/{image}_mask.png'."
            )
    if not returns.placed:
        first = next(iter(slots.values()))
        raise InputError(
            " ".join(
                [
                    f"No labels fit this key, by which {first.rater}'s batch starts with {first.copy.file}.",
                    "Check that it is the key of these batches, and that each source has the right name.",
                    *returns.warnings(key),
                ]
            )
        )
    return returns


def assume_empty(returns: Returns, key: Key, no_file: str | None) -> None:
    """YOLO tools write no file for an empty image. Past the last file, though, the rater may not have got."""
    for rater, batch in key.batches.items():
        slots = [Slot(rater, copy) for copy in batch]
        done = [n for n, slot in enumerate(slots) if slot in returns.placed]
        if not done:
            continue
        source = returns.placed[slots[done[0]]].source
        if no_file is None and source.read[0][1].no_file_is_empty and 2 * len(done) > done[-1]:
            slots = slots[: done[-1]]
        elif no_file != "empty":
            continue
        sources = {each.source for each in returns.placed.values()}
        unread = {returns.slots.named_in(file.image) for each in sources for file in each.skipped}
        returns.empty |= {slot: source for slot in slots if slot not in returns.placed and slot not in unread}


def _returns_of(source: Source, key: Key, slots: Slots) -> Iterator[Return]:
    raters = {rater.casefold(): rater for rater in key.batches}
    if source.rater and source.rater.casefold() not in raters:
        raise InputError(f"The key has no rater {source.rater!r}, only {listed(key.batches, most=20)}.")
    for n, (file, labels) in enumerate(source.read):
        # Pages are told apart by identity from here on, and two sources may share a file's parsed pages.
        source.read[n] = file, (labels := replace(labels, pages=list(map(replace, labels.pages))))
        for page in labels.pages:
            name = source.rater or page.rater or source.default_name
            slot = slots.named_in(page.image) or slots.named_in(page.spelling)
            if slot is None and file and len(labels.pages) == 1:
                slot = slots.named_in(file.image)
            yield Return(source, file, page, raters.get(name.casefold(), name), slot)


def _batches_of(found: list[Return], key: Key) -> dict[str, set[str]]:
    """An author who is not in the key has the batch that most of their labels are of, and any unclaimed."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for each in found:
        if each.slot:
            counts[each.author][each.slot.rater] += 1
    main = {
        author: author if author in key.batches else min(own, key=lambda rater: (-own[rater], rater))
        for author, own in counts.items()
    }
    unclaimed = set(key.batches) - set(main.values())
    return {
        author: {rater} if author in key.batches else {rater, *unclaimed} for author, rater in main.items()
    }


def _place(each: Return) -> str:
    if each.file is None:
        return each.page.image
    return str(each.file) if each.file.image == each.page.image else f"{each.page.image} in {each.file}"
