"""Output that is written whole or not at all, and never over an input or a file of the user's.

A folder's new files are first written to a hidden stage. Then the earlier output moves out, and only then the
new one moves in, so the two are never mixed. Where the folder holds nothing else, each move is one rename. If
a kill falls between them, the next run finishes the swap before it does anything else.
"""

import glob
import hashlib
import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath

import msgspec

from labelgauge.errors import InputError

AnyPath = str | os.PathLike[str]
Content = bytes | Iterable[bytes]
"""Of a file: whole, or in pieces where it may be large."""

MANIFEST_VERSION = 1
_STAGE = ".labelgauge-stage-"


class _Manifest(msgspec.Struct):
    version: int
    files: dict[str, str]
    """The SHA-256 of each file as it was written."""


def write_file(
    path: AnyPath, data: bytes, *, marker: bytes | None = None, inputs: Iterable[AnyPath] = ()
) -> None:
    """Write one file. An existing one is replaced only if it contains `marker`, which shows it to be ours."""
    with _explained(path):
        target = Path(path).resolve()
        if target in {Path(each).resolve() for each in inputs}:
            raise InputError(f"{path} is an input, and is never overwritten. Choose another name.")
        if target.exists() and not (marker and target.is_file() and marker in target.read_bytes()):
            raise InputError(f"{path} exists, and is not overwritten. Move it, or choose another name.")
        staged = _unique(target.parent / ".labelgauge-file-")
        try:
            staged.write_bytes(data)
            staged.replace(target)
        finally:
            staged.unlink(missing_ok=True)


def write_folder(
    folder: AnyPath,
    files: Iterable[tuple[str, Content]],
    *,
    inputs: Iterable[AnyPath] = (),
    command: str = "check",
    optional: Collection[str] = (),
) -> list[str]:
    """Replace a command's earlier output in a folder, and leave all else there alone.

    Args:
        files: Each file's relative name, with forward slashes, and its content.
        inputs: Files and folders that were read. They stay, even if they are earlier output.
        command: Who writes. One command never removes the output of another.
        optional: Names that are left out, rather than refused, where a file of the user's is in the way.

    Returns:
        The names that were left out.
    """
    with _explained(folder):
        root, manifest = Path(folder).resolve(), f".labelgauge-{command}.json"
        if root.exists() and not root.is_dir():
            raise InputError(f"{folder} is a file. Name a folder for the output.")
        beside, within = root.parent / f".{root.name}{_STAGE}", root / _STAGE
        for prefix in (beside, within):
            for abandoned in prefix.parent.glob(glob.escape(prefix.name) + "*"):
                _settle(abandoned, root)
        stage = _unique(beside if _can_move(root) else within)
        try:
            digests = _stage(files, stage / "new", manifest)
            # Only now is it decided what is ours: the user may have edited a file in the meantime.
            ours = _earlier_output(root, manifest, inputs)
            left_out = [name for name in digests if name not in ours and _is_taken(root, name)]
            for name in left_out:
                if name not in optional:
                    raise InputError(
                        f"{Path(folder, name)} is in the way: it is an input, or labelgauge {command} "
                        "did not write it, or it was edited since. Move it, or choose another folder."
                    )
                del digests[name]
                (stage / "new" / name).unlink()
            with (stage / "new" / manifest).open("r+b") as file:  # gone if another run has cleared the stage
                file.write(msgspec.json.encode(_Manifest(MANIFEST_VERSION, digests), order="sorted"))
            _move_out(root, ours, stage)
        finally:
            _settle(stage, root)
        return left_out


@contextmanager
def _explained(path: AnyPath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. Check that there is room, that you may write "
            "there and that no other program holds its files, or choose another place."
        ) from error


def _unique(prefix: Path) -> Path:
    """Not from tempfile, whose files only their owner may read, even after they are moved."""
    prefix.parent.mkdir(parents=True, exist_ok=True)
    return prefix.with_name(prefix.name + os.urandom(6).hex())


def _stage(files: Iterable[tuple[str, Content]], new: Path, manifest: str) -> dict[str, str]:
    new.mkdir(parents=True)
    (new / manifest).touch()
    digests = {}
    for name, data in files:
        if not _stays_inside(name):
            raise InputError(f"{name!r} cannot be the name of a file inside the output folder. Rename it.")
        if "/" in name:
            (new / name).parent.mkdir(parents=True, exist_ok=True)
        digest = hashlib.sha256()
        try:
            with (new / name).open("xb") as file:
                for piece in [data] if isinstance(data, bytes) else data:
                    file.write(piece)
                    digest.update(piece)
        except FileExistsError:
            raise InputError(f"Two output files would both be called {name!r}. Rename one.") from None
        digests[name] = digest.hexdigest()
    return digests


def _stays_inside(name: str) -> bool:
    forbidden = "\0\\:" if os.name == "nt" else "\0\\"
    return not ({"", ".", ".."} & set(name.split("/")) or any(sign in name for sign in forbidden))


def listed_in(manifest: Path) -> dict[str, str]:
    """The files that a command wrote, each with its SHA-256."""
    try:
        listed = msgspec.json.decode(manifest.read_bytes(), type=_Manifest)
    except (msgspec.DecodeError, OSError):
        listed = None
    if listed is None or listed.version != MANIFEST_VERSION:
        raise InputError(
            f"{manifest} is damaged or from a newer labelgauge. Delete it, and the output beside it."
        )
    return listed.files


def _earlier_output(root: Path, manifest: str, inputs: Iterable[AnyPath]) -> set[str]:
    """The files that may be replaced: listed in the manifest, unchanged since, and not read by this run."""
    if not os.path.lexists(root / manifest):
        return set()
    read = {path for each in set(inputs) if (path := Path(each).resolve()).is_relative_to(root)}
    return {manifest} | {
        name
        for name, digest in listed_in(root / manifest).items()
        if _stays_inside(name)
        and (path := root / name).is_file()
        and path.resolve() == path
        and (not read or read.isdisjoint((path, *path.parents)))
        and _digest(path) == digest
    }


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _is_taken(root: Path, name: str) -> bool:
    """Whether something has this name, or a file or a link stands where one of its folders must be."""
    folders = [root / parent for parent in PurePath(name).parents[:-1]]
    return os.path.lexists(root / name) or any(path.is_symlink() or path.is_file() for path in folders)


def _can_move(root: Path) -> bool:
    if not root.exists():
        return True
    return os.access(root.parent, os.W_OK) and not (os.path.ismount(root) or Path.cwd().is_relative_to(root))


def _move_out(root: Path, ours: set[str], stage: Path) -> None:
    """Move the earlier output to the stage. The last rename is the point of no return."""
    old = stage / "old"
    folders = {parent for name in ours for parent in PurePath(name).parents[:-1]}
    known = {root / name for name in ours} | {root / folder for folder in folders}
    if root.exists() and stage.parent != root and all(path in known for path in root.rglob("*")):
        shutil.copymode(root, stage / "new")
        with suppress(OSError):  # Windows refuses while a program has the folder open
            root.rename(old)
    if not old.exists():
        old.mkdir()
        for name in sorted(ours):
            (old / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).rename(old / name)
        for folder in sorted(folders, reverse=True):
            with suppress(OSError):  # it holds files of the user's
                (root / folder).rmdir()
    old.rename(stage / "replaced")


def _settle(stage: Path, root: Path) -> None:
    """Finish a swap that passed the point of no return, or undo one that did not, and clear the stage."""
    source = stage / ("new" if (stage / "replaced").exists() else "old")
    try:
        _move_in(source, root)
    except KeyboardInterrupt:
        _settle(stage, root)
        raise
    shutil.rmtree(stage, ignore_errors=True)


def _move_in(source: Path, target: Path) -> None:
    """Move a file or a folder's content, and replace nothing."""
    if source.exists() and not os.path.lexists(target):
        source.rename(target)
    elif source.is_dir() and target.is_dir():
        for child in sorted(source.iterdir()):
            _move_in(child, target / child.name)
