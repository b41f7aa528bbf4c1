"""Which names mean the same image, and which the same class."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from labelgauge.arrays import Array, Ints, group, numbered, objects
from labelgauge.formats.registry import MASK_SUFFIXES
from labelgauge.study import natural_keys

_EXTENSIONS = frozenset(suffix[1:] for suffix in MASK_SUFFIXES) | {
    "gz",
    "dcm",
    "heic",
    "avif",
    "jp2",
    "svs",
    "jfif",
}
_DATE = r"(?:19|20)\d\d[01]\d[0-3]\d"
_UPLOAD_PREFIX = re.compile(rf"(?!{_DATE})[0-9a-f]{{8}}(?:-|__)(?![0-9a-f]{{4}}-[0-9a-f]{{4}}-)(?=.)")
_ROBOFLOW_SUFFIX = re.compile(r"(?:_(?:jpe?g|png|bmp|tiff?|webp))?\.rf\.[0-9a-zA-Z]{20,32}$", re.IGNORECASE)
_LOST_IN_UPLOAD = re.compile(r"[ !#$&'()+,;=@\[\]^`{}~]")


def class_key(name: str) -> str:
    """Names that differ only in case, spaces or Unicode form are one class."""
    return "".join(unicodedata.normalize("NFC", name).casefold().split())


def commonest(counts: Counter[str]) -> str:
    return min(counts, key=lambda name: (-counts[name], name))


def clean_path(name: str) -> str:
    """A name without what URLs, Windows and macOS do to it."""
    if "?d=" in name:
        name = name.partition("?d=")[2].partition("&")[0]
    elif "://" in name:
        name = name.partition("?")[0]
    if "%" in name:
        from urllib.parse import unquote

        name = unquote(name)
    return unicodedata.normalize("NFC", name.replace("\\", "/").strip())


def _stem(path: str) -> str:
    stem = path.rpartition("/")[2]
    while (split := stem.rpartition("."))[0] and split[2].lower() in _EXTENSIONS:
        stem = split[0]
    return stem


def plain_stem(path: str) -> str:
    """The stem of a clean path, without what Label Studio and Roboflow add."""
    stem = _stem(path)
    if ".rf." in stem:
        stem = _ROBOFLOW_SUFFIX.sub("", stem)
    return stem[prefix.end() :] if stem[8:9] in "-_" and (prefix := _UPLOAD_PREFIX.match(stem)) else stem


def image_key(stem: str) -> str:
    return _LOST_IN_UPLOAD.sub(lambda lost: "_" * (lost[0] == " "), stem.casefold())


@dataclass(frozen=True)
class Pairing:
    image: Ints
    """The image of each name that was given."""
    names: Array
    """Each image's name, in natural order."""
    kept_apart: list[str]
    """Images whose names would be the same if they were simplified, and differ in more than their folders."""


def pair_images(spellings: Sequence[str], source: Ints, labelling: Ints) -> Pairing:
    """Pair names by their simplest form in which no source has two that are alike."""
    distinct, spelling = numbered(spellings)
    paths = list(map(clean_path, distinct))
    names = list(map(plain_stem, paths))
    keys = list(map(image_key, names))
    key = numbered(keys)[1]
    rows = group(source, labelling, spelling)[1]
    users: dict[int, list[tuple[int, int]]] = {}
    families = _clashing(key, spelling[rows], source[rows])
    if families:
        for row in rows.tolist():
            users.setdefault(int(spelling[row]), []).append((int(source[row]), int(labelling[row])))
    kept_apart = _separate(families, paths, users, names, keys)
    image_keys, image = numbered(keys)
    shown = _commonest_names(names, image, np.bincount(spelling, minlength=len(names)), len(image_keys))
    order = sorted(range(len(shown)), key=natural_keys(shown).__getitem__)
    return Pairing(np.argsort(order)[image][spelling], objects([shown[n] for n in order]), kept_apart)


def _clashing(key: Ints, spelling: Ints, source: Ints) -> list[list[int]]:
    """The spellings of each key that some source spells in two ways."""
    rows = group(source, spelling)[1]
    index, member = group(source[rows], key[spelling[rows]])
    clashing = key[spelling[rows[member[np.bincount(index, minlength=len(member)) > 1]]]]
    families = defaultdict(list)
    for each in np.flatnonzero(np.isin(key, clashing)).tolist():
        families[key[each]].append(each)
    return list(families.values())


def _separate(
    families: list[list[int]],
    paths: list[str],
    users: dict[int, list[tuple[int, int]]],
    names: list[str],
    keys: list[str],
) -> list[str]:
    """Give the spellings in each family the simplest names and keys that tell their images apart."""
    kept_apart, telling_folders = set(), set()
    for family in families:
        for form, fold, depth in _forms(max(paths[n].count("/") for n in family)):
            shown = {
                n: "/".join([*paths[n].split("/")[:-1][-depth:][:depth], form(paths[n])]) for n in family
            }
            if _is_unique({n: fold(name) for n, name in shown.items()}, paths, users):
                break
        for n in family:
            names[n], keys[n] = shown[n], "/" + fold(shown[n])
        if depth:
            telling_folders |= {_folder(paths[n]) for n in family}
        if (form is not plain_stem or fold is not image_key) and len(set(shown.values())) > 1:
            kept_apart |= set(shown.values())
    if telling_folders:  # where folders tell some images apart, day1/7.png is not day2/7.png either
        folders = defaultdict(set)
        for key, path in zip(keys, paths, strict=True):
            folders[key].add(_folder(path))
        for n, path in enumerate(paths):
            if keys[n][:1] != "/" and len(folders[keys[n]] & telling_folders) > 1:
                names[n] = "/".join([*path.split("/")[-2:-1], names[n]])
                keys[n] = "/" + image_key(names[n])
    return sorted(kept_apart)


def _folder(path: str) -> str:
    return path.rpartition("/")[0].rpartition("/")[2].casefold()


def _forms(deepest: int) -> Iterator[tuple[Callable[[str], str], Callable[[str], str], int]]:
    """Ways to write a name, the simplest first: its last part, how that is compared, and how many folders."""
    forms: list[tuple[Callable[[str], str], Callable[[str], str]]] = [
        (plain_stem, image_key),
        (_stem, str.casefold),
        (_stem, str),
        (lambda path: path.rpartition("/")[2], str),
    ]
    return ((form, fold, depth) for form, fold in forms for depth in range(deepest + 1))


def _is_unique(keys: dict[int, str], paths: list[str], users: dict[int, list[tuple[int, int]]]) -> bool:
    """Raters within one source may differ in case and extension; one labelling may not."""
    seen: dict[tuple[object, ...], str] = {}
    for n, key in keys.items():
        loose = f"{paths[n].rpartition('/')[0]}/{_stem(paths[n])}".casefold()
        for user in users[n]:
            if (
                seen.setdefault((key, user), paths[n]) != paths[n]
                or seen.setdefault((key, user[0]), loose) != loose
            ):
                return False
    return True


def _commonest_names(names: list[str], image: Ints, uses: Ints, images: int) -> list[str]:
    if len(names) == images:
        return names
    distinct, name = numbered(names)
    index, member = group(image, name)
    rank = np.argsort(sorted(range(len(distinct)), key=distinct.__getitem__))
    best = member[np.lexsort((rank[name[member]], -np.bincount(index, uses), image[member]))]
    return [names[n] for n in best[np.searchsorted(image[best], np.arange(images))].tolist()]
