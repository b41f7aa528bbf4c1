"""A property of each image, such as its folder or its site, by which figures are sliced or resampled."""

import os
import re
from collections.abc import Mapping, Sequence

import numpy as np

from labelgauge.arrays import Array, Ints, objects
from labelgauge.errors import InputError, listed
from labelgauge.formats.files import Content, File
from labelgauge.formats.names import clean_path, pair_images
from labelgauge.formats.sheet import IMAGE, Sheet, header_key, read_sheet
from labelgauge.study import Study

Properties = str | os.PathLike[str] | Mapping[str, Mapping[str, object]]
"""A CSV file with a row for each image; or each image's values by column."""

_WILD = re.compile(r"(\{\w*\}|[*?])")


def image_property(study: Study, name: str, *, properties: Properties | None, encoding: str) -> Array:
    """One text for each image, or "". `name` is a column, "folder", or a pattern such as "{group}_*"."""
    if "{" in name:
        return _by_pattern(study, name)
    if properties is not None:
        try:
            sheet = _sheet_of(properties, encoding)
            if name != "folder" or name in map(header_key, sheet.headers):
                return _by_column(study, sheet, name)
        except InputError as error:
            raise InputError(
                f"{'properties' if isinstance(properties, Mapping) else properties}: {error}."
            ) from None
    if name != "folder":
        raise InputError(
            f"The images have no property {name!r}. Use 'folder', a pattern on their names such as "
            "'{group}_*', or a column of a table given with --properties."
        )
    return _folders(study)


def images_named(study: Study, names: Sequence[str], author: Ints | None = None) -> Ints:
    """The image of the study that each name means, or -1. Names by different authors may be spelled apart."""
    count, found = len(study.images), np.full(len(names), -1)
    source = np.concatenate(
        [np.full(count, -1), np.zeros(len(names), np.int64) if author is None else author]
    )
    for known in study.images, study.paths:
        if (found < 0).any():
            paired = pair_images([*known, *names], source, source).image
            own = np.full(paired.max() + 1, -1)
            own[paired[:count]] = np.arange(count)
            found = np.where(found < 0, own[paired[count:]], found)
    return found


def _folders(study: Study) -> Array:
    """Each image's folders, less those above that all images share."""
    folders = [clean_path(path).split("/")[:-1] for path in study.paths]
    if not any(folders):
        raise InputError(
            f"The images' names have no folders (one is {study.paths[0]!r}). Use a pattern on their names, "
            "such as '{group}_*', or a column of a table given with --properties."
        )
    known = list(filter(None, folders))
    levels = [len(set(level)) > 1 for level in zip(*known, strict=False)]
    shared = levels.index(True) if any(levels) else len(levels) - 1
    return objects(["/".join(each[shared:]) for each in folders])


def _by_pattern(study: Study, pattern: str) -> Array:
    """What the placeholders stand for, but {image}. Each takes as little as it can."""
    wild = {"*": ".*", "?": ".", "{image}": ".+"}
    pieces = _WILD.split(pattern.replace("\\", "/"))
    expression = "".join(wild.get(p, "([^/]+?)") if n % 2 else re.escape(p) for n, p in enumerate(pieces))
    fits = re.compile(f"(?:.*/)?{expression}", re.IGNORECASE).fullmatch
    matches = [
        fits(name) or fits(clean_path(path)) for name, path in zip(study.images, study.paths, strict=True)
    ]
    values = ["/".join(match.groups()) if match else "" for match in matches]
    if not any(values):
        raise InputError(
            f"The pattern {pattern!r} takes no value from any name, such as {study.images[0]!r}."
        )
    return objects(values)


def _sheet_of(properties: Properties, encoding: str) -> Sheet:
    if not isinstance(properties, Mapping):
        return read_sheet(Content(File(os.fspath(properties), "", 0, 0, ""), encoding).text)
    if not all(isinstance(values, Mapping) for values in properties.values()):
        raise InputError('it must give the values of each image, as in {"a.png": {"site": "north"}}')
    headers = list(dict.fromkeys(header for values in properties.values() for header in values))
    columns = [[_text(values.get(header)) for values in properties.values()] for header in headers]
    rows = list(range(1, len(properties) + 1))
    return Sheet(["", *map(str, headers)], [list(map(str, properties)), *columns], rows, ",")


def _text(value: object) -> str:
    return "" if value is None or value != value else str(value).strip()  # NaN is pandas' gap


def _by_column(study: Study, sheet: Sheet, name: str) -> Array:
    column = sheet.need(header_key(name)) if name not in sheet.headers else sheet.headers.index(name)
    others = {n for n, header in enumerate(sheet.headers) if header_key(header) in IMAGE} | {0}
    candidates = {n: images_named(study, sheet.columns[n]) for n in sorted(others)}
    named_in = max(candidates, key=lambda n: len(np.unique(candidates[n][candidates[n] >= 0])))
    image = candidates[named_in]
    if not (image >= 0).any():
        raise InputError(
            f"it names none of the images, such as {study.images[0]!r}. Put their names in a column 'image'"
        )
    values = objects([""] * len(study.images))
    for row, (own, value) in enumerate(zip(image.tolist(), sheet.columns[column], strict=True)):
        if own < 0 or not value:
            continue
        if values[own] not in ("", value):
            raise InputError(
                f"the image {sheet.columns[named_in][row]!r} has two values of {name}: "
                f"{listed(map(repr, (values[own], value)))}. Keep one"
            )
        values[own] = value
    return values
