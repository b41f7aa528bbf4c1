"""The photos that a blind study starts from."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from labelgauge.errors import InputError, counted, listed
from labelgauge.formats.files import split_suffix
from labelgauge.formats.registry import MASK_SUFFIXES
from labelgauge.formats.walk import Walker, is_pattern
from labelgauge.study import natural_key

BATCHES_MANIFEST = ".labelgauge-plan.json"
"""It lies beside the batches, and not in any."""


class Originals(NamedTuple):
    folder: Path
    sizes: dict[str, int]
    """The bytes of each photo, by its path within the folder, in natural order."""
    warnings: list[str]

    def read(self, image: str) -> bytes:
        try:
            return (self.folder / image).read_bytes()
        except OSError as error:
            raise InputError(f"{self.folder / image} cannot be read: {error.strerror}.") from None


def find_originals(location: str | os.PathLike[str]) -> Originals:
    """The photos in a folder and its sub-folders, or those that fit a pattern."""
    walker, given = Walker(), str(Path(location).expanduser())
    if is_pattern(given):
        roots = [Path(match).absolute() for match, _ in walker.matches(given)]
        folder = Path(os.path.commonpath([root.parent for root in roots] or [Path()]))
    elif (folder := Path(given)).is_dir():
        roots = [folder]
    else:
        raise InputError(f"There is no folder {given!r}. Name the folder of the photos, or a pattern.")
    paths = {path.relative_to(folder).as_posix(): path for root in roots for path in _files(root, walker)}
    sizes, others = {}, []
    for name in sorted(paths, key=natural_key):
        if split_suffix(name)[1] not in MASK_SUFFIXES:
            others.append(name)
        elif (not name.isprintable() and name != name.encode(errors="replace").decode()) or "\\" in name:
            raise InputError(f"The name {name!r} cannot be kept in the key. Rename the file.")
        elif not paths[name].is_file() or not (size := paths[name].stat().st_size):
            raise InputError(f"{paths[name]} is empty, or a link to nothing. Mend or remove it.")
        else:
            sizes[name] = size
    if not sizes:
        kinds = ", ".join(sorted(suffix[1:] for suffix in MASK_SUFFIXES))
        raise InputError(
            f"{given} holds no photos{f', only {listed(others)}' * bool(others)}. Use any of: {kinds}."
        )
    left_out = f"Left out, as not of a known image type: {counted(len(others), 'file')}, {listed(others)}."
    return Originals(folder, sizes, [left_out] if others else [])


def _files(path: Path, walker: Walker, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    elif not os.access(path, os.R_OK):
        raise InputError(f"The folder {path} cannot be read: permission is denied.")
    elif (real := path.resolve()) not in above and not (above and (path / BATCHES_MANIFEST).exists()):
        for name in walker.entries(str(path)):
            yield from _files(path / name, walker, above | {real})
