"""The declared options, as Typer wants them."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import Field, fields
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import typer

from labelgauge.errors import InputError
from labelgauge.options.declare import flag
from labelgauge.options.settings import Settings

Command = Callable[..., None]

Sources = Annotated[
    list[str],
    typer.Argument(
        metavar="SOURCES...",
        help="Each is [RATER[@ROUND]=]PATH: a file, folder, zip or pattern such as 'masks/{image}_{rater}.png'. Or one study.toml.",
    ),
]
Output = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", metavar="DIR", help="Write report.html, results.json and the CSV tables here."
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print the summary as JSON, and nothing else.")]


def with_options(*groups: str, only: tuple[str, ...] = ()) -> Callable[[Command], Command]:
    """Give a command's `**options` the options of some groups of `Settings`, by default all; and `only` others."""
    declared = [
        (each, group.metadata["title"])
        for group in fields(Settings)
        for each in fields(group.type)  # type: ignore[arg-type]
        if group.name in groups or each.name in only or not (groups or only)
    ]
    mappings = {each.name for each, _ in declared if _is_mapping(each)}

    def decorate(command: Command) -> Command:
        @wraps(command)
        def wrapper(**arguments: Any) -> None:
            for name in mappings:
                arguments[name] = dict(_pairs(name, arguments[name])) if arguments[name] else None
            command(**arguments)

        *own, _ = inspect.signature(command).parameters.values()
        parameters = [*own, *(_parameter(each, title) for each, title in declared)]
        wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {each.name: each.annotation for each in parameters}
        return wrapper

    return decorate


def _parameter(declared: Field[Any], title: str) -> inspect.Parameter:
    """Values stay text, and None where not given: `Settings` converts them, as it does for a study file."""
    name, default = flag(declared.name), declared.default
    kind: Any = list[str] if isinstance(default, tuple) or _is_mapping(declared) else str
    if isinstance(default, bool):
        kind, name = bool, f"{name}/--no-{name[2:]}" if default else name
    choices = [
        str(choice)
        for each in (declared.type, *get_args(declared.type))
        if get_origin(each) is Literal
        for choice in get_args(each)
    ]
    option = typer.Option(
        name,
        help=declared.metadata["help"],
        metavar=declared.metadata["metavar"] or "|".join(choices) or None,
        show_default=kind is str and default is not None and str(default),
        rich_help_panel=title,
    )
    return inspect.Parameter(
        declared.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind | None, option]
    )


def _is_mapping(declared: Field[Any]) -> bool:
    return dict[str, str] in (declared.type, *get_args(declared.type))


def _pairs(name: str, texts: list[str]) -> Iterator[tuple[str, str]]:
    for text in texts:
        key, equals, value = text.rpartition("=")
        if not equals:
            raise InputError(f"{flag(name)} cannot be {text!r}. Give two names with = between them.")
        yield key, value
