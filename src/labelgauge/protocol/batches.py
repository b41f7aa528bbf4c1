"""Write the key and the batches: both, or neither."""

from collections.abc import Iterator
from pathlib import Path

from labelgauge.errors import InputError
from labelgauge.files import write_file, write_folder
from labelgauge.protocol.disguise import disguise
from labelgauge.protocol.key import Key, read_key
from labelgauge.protocol.originals import BATCHES_MANIFEST, Originals
from labelgauge.workers import Workers

_UNFINISHED = b"'labelgauge plan' was stopped before it had finished. Run it again to complete the batches.\n"


def unfinished_key(key_file: Path) -> Key | None:
    """The key of a plan that was killed between writing its key and its batches."""
    return read_key(key_file) if _flag(key_file).exists() and key_file.exists() else None


def check_places(key_file: Path, output: Path, raters: list[str]) -> None:
    """Refuse, before any work is done, what would give the key away or spoil an earlier plan."""
    if key_file.resolve().is_relative_to(output.resolve()):
        raise InputError(
            f"The key {key_file} would lie inside {output}, where raters could find it. Keep it elsewhere."
        )
    if unfinished_key(key_file):
        return
    if key_file.exists() or key_file.is_symlink():
        raise _key_exists(key_file)
    for folder in (output / rater for rater in raters):
        if folder.is_dir() and any(folder.iterdir()):
            raise InputError(f"{folder} already holds files, which may be a rater's work. Choose another -o.")
    if (output / BATCHES_MANIFEST).exists() and any(each.is_dir() for each in output.iterdir()):
        raise InputError(f"{output} holds the batches of an earlier plan. Choose another -o.")


def write_plan(key: Key, originals: Originals, key_file: Path, output: Path, workers: Workers) -> None:
    """The key is written when the batches are staged and before they appear, so none is ever without it."""
    if (unfinished := unfinished_key(key_file)) and unfinished != key:
        raise _key_exists(key_file)
    copies = [(f"{rater}/{copy.file}", copy) for rater, batch in key.batches.items() for copy in batch]
    wrote_key = False

    def files() -> Iterator[tuple[str, bytes]]:
        nonlocal wrote_key
        # In the order of their names, so that the files' times and order on disk tell nothing more.
        yield from workers.map(
            lambda each: (each[0], disguise(originals.read(each[1].image), each[1])),
            copies,
            count=len(copies),
            doing="Copying photos",
        )
        if not unfinished:
            write_file(_flag(key_file), _UNFINISHED, marker=_UNFINISHED)
            wrote_key = not key_file.exists()
            write_file(key_file, key.encode())

    try:
        write_folder(output, files(), command="plan")
    finally:
        landed = (output / copies[0][0]).exists()
        if wrote_key and not landed:
            key_file.unlink(missing_ok=True)
        if (landed or not unfinished) and _flag(key_file).exists():
            _flag(key_file).unlink()


def _flag(key_file: Path) -> Path:
    return key_file.with_name(f"{key_file.name}.unfinished")


def _key_exists(key_file: Path) -> InputError:
    return InputError(
        f"{key_file} exists, and a key is never overwritten: without it, its batches cannot be collected. "
        "Choose another --key."
    )
