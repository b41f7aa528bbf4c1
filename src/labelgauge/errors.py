"""The error that users can put right themselves."""

import importlib
from collections.abc import Iterable
from types import ModuleType


class InputError(ValueError):
    """Bad input or usage. The message gives the file and the place, the cause, and the way out."""


def listed(names: Iterable[object], *, most: int = 3) -> str:
    """Name the first few and count the rest: "a, b, c and 4 more"."""
    words = [str(name) for name in names]
    if len(words) > most + 1:
        words[most:] = [f"{len(words) - most:,} more"]
    return " and ".join([", ".join(words[:-1]), words[-1]]) if len(words) > 1 else "".join(words)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """A number with its noun: "1 image", "1,200 images"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def import_extra(module: str, *, extra: str, needed_for: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError(
            f"{needed_for} needs {module}, which is not installed. Run: python -m pip install {module}"
            f' (or, in a clone of labelgauge: python -m pip install ".[{extra}]")'
        ) from None
