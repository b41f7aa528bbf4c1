"""The key: which original each file of each batch is a copy of."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from labelgauge.errors import InputError

KEY_VERSION = 1
SECOND_COPIES, STRAYS, UNREAD = "second-copies", "strays", "unread"
"""The folders that lie beside the raters' own when labels are restored."""

BLIND_NAME = re.compile(r"[a-z]{6}_[0-9]{4,}", re.IGNORECASE | re.ASCII)
"""A batch's code and a place in it. No labelling tool changes such a name, though many add to it."""
_NOT_A_FOLDER = re.compile(
    r'[<>:"/\\|?*={}\x00-\x1f]|^[. ]|[. ]$|^$|@[^.]*$|^(con|prn|aux|nul|com\d|lpt\d)$', re.IGNORECASE
)


class Copy(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One file of a batch."""

    file: str
    image: str
    """The original, by its path within the photos' folder."""
    round: Literal[1, 2]
    size: Annotated[int, msgspec.Meta(ge=0)]
    """In bytes."""

    @property
    def blind_name(self) -> str:
        return self.file.partition(".")[0]


class _Versioned(msgspec.Struct, frozen=True):
    version: int


class Key(_Versioned, frozen=True, forbid_unknown_fields=True):
    seed: Annotated[int, msgspec.Meta(ge=0)]
    pick: Literal["varied", "random", "listed"]
    sample: tuple[str, ...]
    batches: dict[str, tuple[Copy, ...]]
    """Each rater's, in the order in which they are to be labelled."""

    def encode(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self), indent=1) + b"\n"


def read_key(path: str | os.PathLike[str]) -> Key:
    try:
        text = Path(path).read_text("utf-8-sig")
        if (version := msgspec.json.decode(text, type=_Versioned).version) == KEY_VERSION:
            return _checked(msgspec.json.decode(text, type=Key))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Give the key that 'labelgauge plan' wrote.") from None
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise InputError(
            f"{path} is not a key as 'labelgauge plan' writes it: {str(error).rstrip('.')}. "
            "Give the key first, and unedited."
        ) from None
    raise InputError(
        f"{path} has version {version}, and this labelgauge reads keys of version {KEY_VERSION}."
    )


def check_raters(raters: Sequence[str]) -> None:
    """Each name must serve as a folder on any system, and in RATER=PATH."""
    if not raters:
        raise InputError("There are no raters. Name them, as in --raters A,B.")
    for rater in raters:
        if _NOT_A_FOLDER.search(rater) or rater.casefold() in (SECOND_COPIES, STRAYS, UNREAD):
            raise InputError(f"{rater!r} cannot name a rater's folder. Use letters, digits, - and _.")
    rater, count = Counter(map(str.casefold, raters)).most_common(1)[0]
    if count > 1:
        raise InputError(
            f"Two raters are called {rater!r}, apart from letter case. Give each their own name."
        )


def _checked(key: Key) -> Key:
    check_raters(list(key.batches))
    copies = [copy for batch in key.batches.values() for copy in batch]
    for copy in copies:
        if not BLIND_NAME.fullmatch(copy.blind_name) or not copy.blind_name.islower():
            raise InputError(f"{copy.file!r} is not the name of a file in a batch")
        if {"", ".", ".."} & set(copy.image.split("/")) or re.search(r"[\\\0]|^.:", copy.image):
            raise InputError(f"{copy.image!r} is not a path within the photos' folder")
    sample = set(key.sample)
    if not sample or len({copy.blind_name for copy in copies}) < len(copies):
        raise InputError("it lists a file twice" if sample else "its sample is empty")
    repeats = sorted((image, round) for image in sample for round in (1, 2))
    for rater, batch in key.batches.items():
        if sorted((copy.image, copy.round) for copy in batch if copy.image in sample) != repeats:
            raise InputError(f"{rater}'s batch does not hold each image of the sample twice")
    ordinary = [copy for copy in copies if copy.image not in sample]
    if len({copy.image for copy in ordinary if copy.round == 1}) < len(ordinary):
        raise InputError("it repeats an image that is not in the sample")
    return key
