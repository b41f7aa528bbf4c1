"""Arguments that commands share, and the declared options as arguments."""

from argparse import ArgumentParser, BooleanOptionalAction
from collections.abc import Iterable
from dataclasses import Field, fields
from pathlib import Path
from typing import Any

from labelgauge.options.declare import choices, flag, is_mapping
from labelgauge.options.settings import Settings

SOURCES = (
    "Each is [RATER[@ROUND]=]PATH: a file, folder, zip, or pattern such as 'masks/{image}_{rater}.png'."
    " Or one study.toml."
)


def add_sources(parser: ArgumentParser, *, usage: str = "SOURCE...", help: str = SOURCES) -> None:
    parser.usage = f"%(prog)s {usage} [OPTIONS]"
    parser.add_argument("sources", metavar="SOURCE", nargs="+", help=help)


def add_output(parser: ArgumentParser, metavar: str, help: str, **more: Any) -> None:
    parser.add_argument("-o", "--output", metavar=metavar, type=Path, help=help, **more)


def add_json(parser: ArgumentParser, help: str = "Print the result as JSON, and nothing else.") -> None:
    parser.add_argument("--json", action="store_true", help=help)


def add_all_of_check(parser: ArgumentParser, *, usage: str = "SOURCE...") -> None:
    add_sources(parser, usage=usage)
    add_output(parser, "DIR", "Write report.html, results.json and the CSV tables here.")
    add_json(parser)
    add_settings(parser)


def add_settings(parser: ArgumentParser, *wanted: str) -> None:
    """The options of `Settings`, by default all. Each of `wanted` names a group of them, or one."""
    panels: dict[str, list[Field[Any]]] = {}
    for group in fields(Settings):
        own = fields(group.type)  # type: ignore[arg-type]
        chosen = [each for each in own if not wanted or {group.name, each.name} & set(wanted)]
        panels.setdefault(group.metadata["title"], []).extend(chosen)
    for title, declared in panels.items():
        add_declared(parser, title, declared)


def add_declared(parser: ArgumentParser, title: str, options: Iterable[Field[Any]]) -> None:
    """Values stay text, and None where not given: `Settings` converts them, as it does for a study file."""
    panel = parser.add_argument_group(title.lower())
    for declared in options:
        name, default, help = (
            flag(declared.name),
            declared.default,
            declared.metadata["help"].replace("%", "%%"),
        )
        if isinstance(default, bool):
            panel.add_argument(
                name, action=BooleanOptionalAction if default else "store_true", default=None, help=help
            )
            continue
        metavar = declared.metadata["metavar"] or "|".join(choices(declared))
        if isinstance(default, tuple) or is_mapping(declared):
            panel.add_argument(name, action="append", metavar=metavar, help=f"{help} Repeatable.")
        else:
            panel.add_argument(
                name, metavar=metavar, help=help if default is None else f"{help} Default: {default}."
            )
