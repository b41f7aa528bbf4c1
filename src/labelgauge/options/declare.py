"""How an option is declared, and how values that users typed become options."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import Field, field, fields
from typing import Any, Literal, TypeVar, get_args, get_origin

from labelgauge.errors import InputError

Value = TypeVar("Value")
Group = TypeVar("Group")


def option(default: Value, help: str, metavar: str | None = None) -> Value:
    """A dataclass field that is also a command-line option and a key of the study file."""
    return field(default=default, metadata={"help": help, "metavar": metavar})


def panel(title: str) -> Any:
    """A dataclass field that holds a group of options, with their heading in the help."""
    return field(metadata={"title": title})


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def refuse_unknown(names: Iterable[str], known: Iterable[str], *, what: str) -> None:
    known = list(known)
    for name in names:
        if name not in known:
            import difflib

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
        if is_mapping(declared) and isinstance(value, list | tuple | str):
            value = dict(
                _pair(declared.name, text) for text in ([value] if isinstance(value, str) else value)
            )
        elif is_mapping(declared) and isinstance(value, Mapping):
            value = {str(key): str(own) for key, own in value.items()}
        try:
            chosen[declared.name] = msgspec.convert(_plain(value), declared.type, strict=False)
        except msgspec.ValidationError as error:
            way_out = f"Choose from: {', '.join(few)}" if (few := choices(declared)) else error
            raise InputError(f"{flag(declared.name)} cannot be {value!r}. {way_out}.") from None
    return group(**chosen)


def choices(declared: Field[Any]) -> list[str]:
    """The values that an option can take, if they are few."""
    literals = [each for each in (declared.type, *get_args(declared.type)) if get_origin(each) is Literal]
    return [str(choice) for literal in literals for choice in get_args(literal)]


def is_mapping(declared: Field[Any]) -> bool:
    """Whether an option is typed as KEY=VALUE, any number of times."""
    return dict[str, str] in (declared.type, *get_args(declared.type))


def _pair(name: str, text: object) -> tuple[str, str]:
    key, equals, value = str(text).rpartition("=")
    if not equals:
        raise InputError(f"{flag(name)} cannot be {text!r}. Give two names with = between them.")
    return key, value


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return value.tolist() if hasattr(value, "tolist") else value
