"""A file on disk or in a zip archive, and its content as text, JSON or XML."""

import io
import os
import re
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import msgspec

from labelgauge.errors import InputError
from labelgauge.formats import limits

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element
    from zipfile import ZipFile


class File(msgspec.Struct, frozen=True, gc=False):
    """Where some bytes are. It pickles and hashes, and is unequal to itself after a change on disk."""

    path: str
    """As the user would write it. For a member of an archive, the archive's."""
    cwd: str
    size: int
    modified: int
    suffix: str
    """In lower case and without any ".gz": ".json", ".nii"."""
    image: str = ""
    """The name of its image, if it is about one: its path within the source, less the suffix."""
    member: str = ""
    sidecars: tuple["File", ...] = ()
    """The lists of class names that lie in its folder or above it, nearest first."""

    def __str__(self) -> str:
        return f"{self.path}/{self.member}" if self.member else self.path

    @property
    def name(self) -> str:
        return (self.member or self.path).replace("\\", "/").rpartition("/")[2]

    @property
    def location(self) -> str:
        """The path, for a process that has another working directory."""
        return os.path.join(self.cwd, self.path)  # noqa: PTH118 (pathlib is slow over 100,000 files)

    def has_changed(self) -> bool:
        try:
            return os.stat(self.location).st_mtime_ns != self.modified  # noqa: PTH116
        except OSError:
            return True

    def read(self) -> bytes:
        """The bytes, unpacked."""
        try:
            if self.member:
                data = self._unzip()
            else:
                with open(self.location, "rb", buffering=0) as stream:  # noqa: PTH123
                    data = stream.read()
        except OSError as error:
            raise InputError(f"it cannot be opened ({error.strerror or error})") from None
        return _gunzip(data) if data[:2] == b"\x1f\x8b" else data

    def _unzip(self) -> bytes:
        import lzma
        import zipfile
        import zlib

        limits.check_unpacked(self.size)
        try:
            with open_archive(self.location, self.modified).open(self.member) as stream:
                return stream.read(self.size + 1)
        except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, KeyError) as error:
            raise InputError(f"it cannot be unpacked ({error})") from None


@lru_cache(maxsize=128)
def open_archive(location: str, modified: int) -> "ZipFile":
    """An archive stays open, since listing it again for each member would take quadratic time."""
    import zipfile

    return zipfile.ZipFile(location)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=open_archive.cache_clear)  # or they would share one place in the file


def _gunzip(data: bytes) -> bytes:
    from zlib_ng import gzip_ng, zlib_ng

    unpacked = io.BytesIO()
    try:
        with gzip_ng.open(io.BytesIO(data)) as stream:
            while block := stream.read(1 << 22):
                unpacked.write(block)
                limits.check_unpacked(unpacked.tell())
    except (OSError, EOFError, zlib_ng.error) as error:
        raise InputError(f"it cannot be unpacked ({error})") from None
    return unpacked.getvalue()


def split_suffix(name: str) -> tuple[str, str]:
    """("a.b", ".nii") from "a.b.NII.gz"."""
    stem, dot, suffix = name.rpartition(".")
    if not stem or "/" in suffix:
        return name, ""
    return split_suffix(stem) if (suffix := suffix.lower()) == "gz" else (stem, dot + suffix)


class Content:
    """What a text file holds. It is read once, however many readers look at it."""

    def __init__(self, file: File, encoding: str) -> None:
        self.file, self.encoding = file, encoding

    @cached_property
    def text(self) -> str:
        try:
            return self.file.read().decode(self.encoding).removeprefix("\ufeff")
        except UnicodeError:
            raise InputError(
                f"it is not {self.encoding.removesuffix('-sig').upper()} text. Save it as UTF-8, or name its "
                "encoding, as in --encoding gbk, --encoding cp1252 or --encoding utf-16"
            ) from None

    @property
    def start(self) -> str:
        """The first character that is not white space."""
        return self.text[:1000].lstrip()[:1]

    def has_keys(self, *keys: str) -> bool:
        """Whether all these words occur in quotes: a quick look at JSON, without parsing it."""
        text, end = self.text, max(len(self.text) - 20_000, 0)  # a large file may have them last
        words = (f'"{key}"' for key in keys)
        return all(text.find(word, end) >= 0 or text.find(word, 0, end + len(word)) >= 0 for word in words)

    def json(self, kind: Any = Any) -> Any:
        """The content as a msgspec type. Numbers may be in quotes."""
        try:
            return _decoder(kind).decode(self.text)
        except msgspec.ValidationError as error:
            raise InputError(f"a value is not what the format needs ({error})") from None
        except msgspec.DecodeError as error:
            raise InputError(f"it is not valid JSON: {self._locate(str(error))}") from None
        except RecursionError:
            raise InputError("its lists and objects are nested too deeply") from None

    def _locate(self, complaint: str) -> str:
        if not (place := re.search(r"(?:JSON is malformed: )?(.*) \(byte (\d+)\)", complaint)):
            return "it ends too early. Save or export it again"
        data, offset = self.text.encode(), int(place[2])
        line, near = data.count(b"\n", 0, offset) + 1, data[offset : offset + 12].decode(errors="replace")
        return f"{place[1]} in line {line}, at {near!r}"

    @cached_property
    def xml(self) -> "Element":
        """The root element. A file that declares entities is refused."""
        from xml.etree import ElementTree

        if "<!ENTITY" in self.text:
            raise InputError("it declares XML entities, which are not expanded. Remove its DOCTYPE")
        try:
            return ElementTree.fromstring(self.text.lstrip())
        except ElementTree.ParseError as error:
            raise InputError(f"it is not valid XML ({error})") from None


@lru_cache
def _decoder(kind: Any) -> "msgspec.json.Decoder[Any]":
    return msgspec.json.Decoder(kind, strict=False)
