"""What YOLO's rows leave to a file beside them: the names of the classes, and the keypoints of a pose."""

import os
from functools import lru_cache
from typing import Any, NamedTuple

from labelgauge.errors import InputError
from labelgauge.formats.files import Content, File

_LISTS = ("classes.txt", "_classes.txt", "labels.txt", "class_names.txt", "label_names.txt")


class Legend(NamedTuple):
    names: dict[str, str]
    """The class of each number."""
    file: str
    """Where the names are from."""
    poses: dict[int, tuple[int, int]]
    """The number of keypoints and of values for each, by how many values a row then has after its class."""
    point_names: dict[str, list[str]]
    from_label_studio: bool


@lru_cache(maxsize=256)
def read_legend(sidecars: tuple[File, ...], encoding: str) -> Legend:
    """The nearest folder that names any classes decides. There, a YAML file goes before a plain list."""
    found: list[tuple[File, dict[str, str]]] = []
    poses: dict[int, tuple[int, int]] = {}
    point_names: dict[str, list[str]] = {}
    from_label_studio = False
    for file in sidecars:
        if found and _folder(file) != _folder(found[0][0]):
            break
        content = Content(file, encoding)
        try:
            if file.name == "notes.json":
                from_label_studio = '"Label Studio"' in content.text
            elif file.suffix in (".yaml", ".yml"):
                fields = _yaml(content)
                found += [(file, names)] if (names := _names(fields.get("names"))) else []
                poses |= _poses(fields.get("kpt_shape"))
                point_names |= fields["kpt_names"] if isinstance(fields.get("kpt_names"), dict) else {}
            elif file.suffix in (".names", ".labels") or file.name.lower() in _LISTS:
                lines = list(filter(None, map(str.strip, content.text.splitlines())))
                found += [(file, _names(lines))] if lines else []
        except InputError as error:
            raise InputError(f"its classes are named in {file}, but {error}") from None
    found = [each for each in found if each[0].suffix in (".yaml", ".yml")] or found
    for file, names in found[1:]:
        if names != found[0][1]:
            raise InputError(f"{found[0][0]} and {file} name its classes differently. Move one of them away")
    names, source = (found[0][1], str(found[0][0])) if found else ({}, "")
    return Legend(names, source, poses, point_names, from_label_studio)


def _folder(file: File) -> str:
    return os.path.dirname(str(file))  # noqa: PTH120


def _yaml(content: Content) -> dict[str, Any]:
    """With all values as text, so that the classes "no" and "007" stay as they are."""
    if not any(key in content.file.read().replace(b"\0", b"") for key in (b"names", b"kpt_shape")):
        return {}  # about something else
    import yaml

    try:
        fields = yaml.load(content.text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise InputError(f"that is not valid YAML{f' in line {mark.line + 1}' if mark else ''}") from None
    return fields if isinstance(fields, dict) else {}


def _names(given: object) -> dict[str, str]:
    pairs = given.items() if isinstance(given, dict) else enumerate(given) if isinstance(given, list) else ()
    names = {str(key): name for key, name in pairs}
    if not all(key.isdecimal() and isinstance(name, str) for key, name in names.items()):
        raise InputError("its names are neither a list nor numbered, as in names: [cat, dog]")
    return names


def _poses(shape: object) -> dict[int, tuple[int, int]]:
    match shape:
        case None:
            return {}
        case [str(count), "2" | "3" as values] if count.isdecimal() and 0 < len(count) < 6:
            return {4 + int(count) * int(values): (int(count), int(values))}
    raise InputError("its kpt_shape is not a number of keypoints and 2 or 3, as in kpt_shape: [17, 3]")
