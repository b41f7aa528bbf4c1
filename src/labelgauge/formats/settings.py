"""The study file and the groups file."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from labelgauge.errors import InputError
from labelgauge.formats.files import Content, File
from labelgauge.formats.names import class_key
from labelgauge.study import Study

STUDY_FILE_VERSION = 1
_PATH_KEYS = ("standard", "roi", "images", "groups", "properties")


def _content(path: str | os.PathLike[str], encoding: str) -> Content:
    return Content(File(os.fspath(path), "", 0, 0, ""), encoding)


def read_study_file(path: str | os.PathLike[str], *, encoding: str) -> dict[str, Any]:
    """A study.toml as keyword arguments for `lg.check`, with its paths counted from its own folder."""
    import tomllib

    try:
        table = tomllib.loads(_content(path, encoding).text)
        return _arguments({key.replace("-", "_"): value for key, value in table.items()}, Path(path).parent)
    except tomllib.TOMLDecodeError as error:
        hint = " Write a Windows path in single quotes." if "\\" in str(error) or "hex" in str(error) else ""
        raise InputError(f"{path}: it is not valid TOML: {error}.{hint}") from None
    except RecursionError:
        raise InputError(f"{path}: its lists and tables are nested too deeply.") from None
    except (InputError, LookupError) as error:
        raise InputError(f"{path}: {error}.") from None


def _arguments(table: dict[str, Any], folder: Path) -> dict[str, Any]:
    if (version := table.pop("version", STUDY_FILE_VERSION)) not in (
        STUDY_FILE_VERSION,
        str(STUDY_FILE_VERSION),
    ):
        raise InputError(
            f"it has version {version!r}, and this labelgauge reads version {STUDY_FILE_VERSION}"
        )
    if "sources" not in table:
        import difflib

        close = difflib.get_close_matches("sources", list(table), 1)
        raise InputError(
            f"it has no 'sources'{f', only {close[0]!r}' if close else ''}. "
            'List them, as in sources = ["A=a.json", "B=b.json"]'
        )
    for key in ("sources", "timing"):
        if key in table:
            table[key] = _named_paths(table[key], key, folder)
    for key in _PATH_KEYS:
        if key in table and not (key == "groups" and isinstance(table[key], dict)):
            table[key] = _resolved(table[key], key, folder)
    if isinstance(classes := table.get("classes"), dict):  # either old = "new", or new = ["old", "older"]
        table["classes"] = {
            str(old): str(key if isinstance(value, list) else value)
            for key, value in classes.items()
            for old in (value if isinstance(value, list) else [key])
        }
    return table


def _named_paths(value: Any, key: str, folder: Path) -> Any:
    """A table of paths by rater, or a list of [RATER=]PATH."""
    if isinstance(value, dict):
        named = {
            name: [_resolved(path, key, folder) for path in own]
            if isinstance(own, list)
            else _resolved(own, f"{key}.{name}", folder)
            for name, own in value.items()
        }
        if key == "sources":
            return named
        return [
            f"{name}={path}"
            for name, own in named.items()
            for path in (own if isinstance(own, list) else [own])
        ]
    paths = []
    for each in value if isinstance(value, list) else [value]:
        whole = _resolved(each, key, folder)
        name, equals, path = each.partition("=")
        paths.append(
            f"{name}={_resolved(path, key, folder)}" if equals and not os.path.lexists(whole) else whole
        )
    return paths


def _resolved(path: Any, key: str, folder: Path) -> str:
    if not isinstance(path, str):
        raise InputError(f"{key} must be a path in quotes, not {path!r}")
    if any(escape in path for escape in "\b\t\n\f\r"):
        raise InputError(
            f"a backslash in {path!r} was read as an escape. Put a Windows path in single quotes"
        )
    return str(folder / os.path.expanduser(path.replace("\\", "/")))  # noqa: PTH111


def read_groups(
    groups: str | os.PathLike[str] | Mapping[str, Any], study: Study, *, encoding: str
) -> dict[str, list[str]]:
    """The classes of the study in each group, from a JSON file or a mapping that lists names or ids."""
    try:
        table = groups if isinstance(groups, Mapping) else _content(groups, encoding).json()
        return _groups(table, study)
    except InputError as error:
        raise InputError(f"{'groups' if isinstance(groups, Mapping) else groups}: {error}.") from None


def _groups(table: Any, study: Study) -> dict[str, list[str]]:
    example = 'as in {"vehicle": ["car", "bus"]}'
    if not isinstance(table, Mapping):
        raise InputError(f"it must give the classes of each group, {example}")
    classes = {class_key(name): name for name in study.classes}
    groups: dict[str, list[str]] = {}
    group_of: dict[str, str] = {}
    for group, members in table.items():
        groups[str(group)] = []
        for member in members if isinstance(members, list | tuple | set) else [members]:
            if not isinstance(member, str | int):
                raise InputError(f"the group {group!r} must be a list of class names or ids, {example}")
            name = str(member).strip()
            if isinstance(member, int) or class_key(name) not in classes:
                name = study.class_ids.get(name, name)
            if (key := class_key(name)) in group_of:
                raise InputError(f"the class {name!r} is listed twice, in {group_of[key]!r} and in {group!r}")
            group_of[key] = group
            if key in classes:
                groups[str(group)].append(classes[key])
    if any(study.classes) and group_of and not any(groups.values()):
        raise InputError(f"it lists none of the study's classes, such as {study.classes[0]!r}")
    return groups
