"""The files in a folder or an archive, and the paths that fit a pattern."""

# ruff: noqa: PTH112, PTH116, PTH118, PTH119, PTH120 (pathlib is slow over 100,000 files)

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path, PurePath

from labelgauge.errors import InputError
from labelgauge.formats.files import File, open_archive, split_suffix
from labelgauge.formats.registry import MASK_SUFFIXES, TEXT_SUFFIXES
from labelgauge.options.declare import refuse_unknown

SIDECARS = re.compile(
    r"(_?classes|labels|(class|label)_names|flags)\.txt|label_?map\.(txt|csv)|label_colors\.txt|class_dict\.csv"
    r"|.*class-descriptions.*\.csv|(notes|dataset|dataset_meta|mask_(color|grayscale)_map)\.json"
    r"|.*\.(ya?ml|names|labels)",
    re.IGNORECASE,
)
"""The names of files that list classes, and hold no labels."""
SIDECAR_LEVELS = 2
"""How far above a source they are looked for: from train/labels up to data.yaml."""
PLACEHOLDERS = ("image", "rater", "round")

_REPORT, _MERGED = ".labelgauge-check.json", ".labelgauge-merge.json"
_WILD = re.compile(r"(\{\w*\}|[*?])")
_WANTED = TEXT_SUFFIXES | MASK_SUFFIXES
_MERGE_TABLES = {f"merge_{name}.csv" for name in ("review", "objects", "answers", "raters", "images")}
"""What `labelgauge merge` writes beside its labels."""
_EITHER = ("dataset.json", "notes.json")
"""Sidecars whose names a file of labels may have too."""


def is_pattern(path: str) -> bool:
    return bool(_WILD.search(path)) and not os.path.lexists(path)


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name == "__MACOSX" or name in _MERGE_TABLES


def _report_files(manifest: str) -> Collection[str]:
    """What `check -o` wrote into a folder is never taken for labels."""
    from labelgauge.files import listed_in

    return listed_in(Path(manifest))


class Walker:
    """Lists each folder once."""

    def __init__(self) -> None:
        self.cwd = str(Path.cwd())
        self._entries: dict[str, dict[str, os.DirEntry[str]]] = {}
        self._merged: list[str] = []
        self._sidecars: dict[str, tuple[File, ...]] = {}

    def files(self, path: str, *, image: str | None = None) -> list[File]:
        """The file at a path, or all of use in the folder or archive there."""
        if os.path.isdir(path):
            files = list(self._walk(path, "", self._sidecars_above(os.path.join(path, os.pardir)), set()))
            # Merged labels that were put inside a rater's folder are not that rater's.
            merged = tuple(
                os.path.join(each, "") for each in self._merged if each.startswith(path) and each != path
            )
            files = [file for file in files if not file.path.startswith(merged)] or files
            if all(file.suffix == ".zip" for file in files):  # such as a rater's jobs
                return [member for file in files for member in _members(file)]
            return files
        stem, suffix = split_suffix(os.path.basename(path))
        folder = os.path.dirname(path)
        if folder not in self._sidecars:
            above = self._sidecars_above(os.path.join(folder, os.pardir))
            self._sidecars[folder] = self._sidecars_in(folder) + above
        file = self.file(path, suffix, image or stem, self._sidecars[folder])
        return _members(file) if suffix == ".zip" else [file]

    def holds_merged(self, path: str) -> bool:
        """Whether a folder that was listed, or a file's, is the output of `merge`."""
        return path in self._merged or os.path.dirname(path) in self._merged

    def file(self, path: str, suffix: str, image: str = "", sidecars: tuple[File, ...] = ()) -> File:
        try:
            status = os.stat(path)
        except OSError:  # a broken link, or a file that has just gone: reading it will say so
            return File(path, self.cwd, 0, 0, suffix, image)
        return File(path, self.cwd, status.st_size, status.st_mtime_ns, suffix, image, "", sidecars)

    def entries(self, folder: str) -> dict[str, "os.DirEntry[str]"]:
        """What a folder holds, by name and in order; nothing if it cannot be listed."""
        if folder not in self._entries:
            try:
                with os.scandir(folder or os.curdir) as listing:
                    found = {entry.name: entry for entry in listing}
            except (OSError, ValueError):
                found = {}
            self._merged += [folder] * (_MERGED in found)
            report = _report_files(found[_REPORT].path) if _REPORT in found else ()
            names = sorted(name for name in found if not _is_clutter(name) and name not in report)
            self._entries[folder] = {name: found[name] for name in names}
        return self._entries[folder]

    def matches(self, pattern: str) -> list[tuple[str, dict[str, str]]]:
        """The paths that fit a pattern, each with what its placeholders stand for."""
        if "**" in pattern:
            raise InputError(
                f"{pattern!r} has **, which patterns lack. A folder is read with its subfolders."
            )
        found: list[tuple[str, dict[str, str]]] = [("", {})]
        for part in PurePath(pattern).parts:
            if not _WILD.search(part):
                found = [(os.path.join(path, part), values) for path, values in found]
                continue
            fits = _expression(part).fullmatch
            found = [
                (os.path.join(path, name), values | new)
                for path, values in found
                for name in self.entries(path)
                if (match := fits(name))
                if (new := match.groupdict()).items() >= {(k, v) for k, v in values.items() if k in new}
            ]
        return found if _WILD.search(part) else [each for each in found if os.path.lexists(each[0])]

    def _walk(self, folder: str, within: str, above: tuple[File, ...], seen: set[str]) -> Iterator[File]:
        if (real := os.path.realpath(folder)) in seen:  # links can form a loop
            return
        if not os.access(folder, os.R_OK):
            raise InputError(f"The folder {folder} cannot be read: permission is denied.")
        sidecars, prefix = self._sidecars_in(folder) + above, os.path.join(folder, "")
        listed = {sidecar.path for sidecar in sidecars}
        for name, entry in self.entries(folder).items():
            stem, suffix = split_suffix(name)
            if entry.is_dir():
                yield from self._walk(prefix + name, f"{within}{name}/", sidecars, seen | {real})
            elif suffix == ".zip" or (suffix in _WANTED and (prefix + name not in listed or name in _EITHER)):
                yield self.file(prefix + name, suffix, within + stem, sidecars)

    def _sidecars_in(self, folder: str) -> tuple[File, ...]:
        names = filter(SIDECARS.fullmatch, self.entries(folder))
        return tuple(self.file(os.path.join(folder, name), split_suffix(name)[1]) for name in names)

    def _sidecars_above(self, parent: str) -> tuple[File, ...]:
        folders = (os.path.join(parent, *[os.pardir] * level) for level in range(SIDECAR_LEVELS))
        return tuple(file for folder in folders for file in self._sidecars_in(os.path.normpath(folder)))


def _expression(part: str) -> re.Pattern[str]:
    """One part of a pattern as a regular expression, in which {image} takes as much as it can."""
    pieces, named = [], set()
    for index, piece in enumerate(_WILD.split(part)):
        name = piece[1:-1]
        if index % 2 == 0:
            pieces.append(re.escape(piece))
        elif piece in ("*", "?"):
            pieces.append(".*?" if piece == "*" else ".")
        elif name in named:
            pieces.append(f"(?P={name})")
        else:
            refuse_unknown([piece], [f"{{{each}}}" for each in PLACEHOLDERS], what="placeholder")
            named.add(name)
            pieces.append(f"(?P<{name}>.+{'?' if name != 'image' and '{image}' in part else ''})")
    return re.compile("".join(pieces), re.IGNORECASE)


def _members(archive: File) -> list[File]:
    """The files of use in a zip archive. Nothing is extracted, so no name in it leads anywhere."""
    import zipfile

    try:
        infos = open_archive(archive.location, archive.modified).infolist()
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
        raise InputError(f"{archive}: it is not a whole zip archive ({error}). Export it again.") from None
    entries = {
        info.filename.replace("\\", "/").removeprefix("./"): info for info in infos if not info.is_dir()
    }
    sidecars: dict[str, tuple[File, ...]] = {}
    files = []
    # Sidecars come first, so that every other file can be given its own.
    for path in sorted(entries, key=lambda path: (not SIDECARS.fullmatch(os.path.basename(path)), path)):
        *folders, name = path.split("/")
        if any(_is_clutter(part) for part in (*folders, name) if part != ".."):
            continue
        info, (stem, suffix) = entries[path], split_suffix(path)
        where = (archive.path, archive.cwd, info.file_size, archive.modified, suffix, stem, info.filename)
        if SIDECARS.fullmatch(name):
            sidecars["/".join(folders)] = (*sidecars.get("/".join(folders), ()), File(*where))
        if suffix in _WANTED and (name in _EITHER or not SIDECARS.fullmatch(name)):
            above = ("/".join(folders[:depth]) for depth in range(len(folders), -1, -1))
            files.append(File(*where, tuple(file for folder in above for file in sidecars.get(folder, ()))))
    return files
