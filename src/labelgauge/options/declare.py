"""How an option is declared, and how values that users typed become options."""

import difflib
import os
from collections.abc import Iterable, Mapping
from dataclasses import field, fields
from typing import Any, TypeVar

from labelgauge.errors import InputError

Value = TypeVar("Value")
Group = TypeVar("Group")


def option(default: Value, help: str, metavar: str | None = None) -> Value:
    """A dataclass field that is also a command-line option and a key of the study file."""
    return field(default=default, metadata={"help": help, "metavar": metavar})


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def refuse_unknown(names: Iterable[str], known: Iterable[str], *, what: str) -> None:
    known = list(known)
    for name in names:
        if name not in known:
            close = difflib.get_close_matches(name, known, 1)
            hint = f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(sorted(known))}."
            raise InputError(f"There is no {what} {name!r}. {hint}")


def build(group: type[Group], values: Mapping[str, Any]) -> Group:
    """The options of one dataclass from among `values`, checked and converted. None means the default."""
    import msgspec

    chosen = {}
    for declared in fields(group):  # type: ignore[arg-type]
        if (value := values.get(declared.name)) is None:
            continue
        if isinstance(declared.default, tuple) and not isinstance(value, list | tuple):
            value = [f"{key}={own}" for key, own in value.items()] if isinstance(value, Mapping) else [value]
        try:
            chosen[declared.name] = msgspec.convert(_plain(value), declared.type, strict=False)
        except msgspec.ValidationError as error:
            raise InputError(
                f"{flag(declared.name)} cannot be {value!r} ({error}). {declared.metadata['help']}"
            ) from None
    return group(**chosen)


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return value.tolist() if hasattr(value, "tolist") else value
