"""A copy of a photo with the same pixels, but other bytes, another size, and no date or name inside.

A file manager that sorts by size or by the date taken would otherwise show two copies side by side. Every
file of a batch is treated alike, and none is decoded or compressed again.
"""

import hashlib
import io
import struct
import zlib
from contextlib import suppress

from labelgauge.formats.files import File, split_suffix
from labelgauge.protocol.key import Copy

LEAST_PADDING = 128

_SMALL = 1_000_000
_PNG = b"\x89PNG\r\n\x1a\n"
_PNG_NOTES = (b"tEXt", b"zTXt", b"iTXt", b"tIME", b"eXIf")
_JPEG_NOTES = (0xE1, 0xED, 0xFE)  # EXIF and XMP, IPTC, comments
_JPEG_PIXELS = 0xDA
_EXIF = b"Exif\0\0"
_ORIENTATION, _EXIF_FOLDER, _DATES = 0x0112, 0x8769, (0x0132, 0x9003, 0x9004)
_UNKNOWN_DATE = b"    :  :     :  :  "


def disguise(data: bytes, copy: Copy) -> bytes:
    """The bytes of one file of a batch, from those of its original."""
    if data.startswith(b"\x1f\x8b"):
        return data.ljust(copy.size, b"\0")  # all that gzip allows after its stream
    if data.startswith(_PNG) and (chunks := _plain_png(data)):
        *body, end = chunks
        filler = _filler(copy, len(_PNG) + sum(map(len, chunks)) + 12)
        return b"".join([_PNG, *body, _chunk(b"paDd", filler), end])
    if data.startswith(b"\xff\xd8"):
        plain = _plain_jpeg(data)
        return b"".join([plain, _filler(copy, len(plain) + 2), b"\xff\xd9"])  # some loaders check the end
    return _undated(data) + _filler(copy, len(data))


def is_copy(file: File, copy: Copy) -> bool:
    """Whether this is the batch's own file. A small mask may have its name and, by chance, its size."""
    if file.size != copy.size or file.suffix != split_suffix(copy.file)[1]:
        return False
    return file.size > _SMALL or copy.file.endswith(".gz") or _mark(copy) in file.read()[-LEAST_PADDING:]


def _filler(copy: Copy, used: int) -> bytes:
    """Bytes that do not compress, so that sizes differ in a zip archive too."""
    mark = _mark(copy)
    noise = hashlib.shake_128(mark).digest(max(0, copy.size - used - len(mark)))
    return noise.replace(b"\xff", b"\0") + mark


def _mark(copy: Copy) -> bytes:
    return hashlib.shake_128(copy.file.encode()).hexdigest(8).encode()


def _plain_jpeg(data: bytes) -> bytes:
    kept, at = [data[:2]], 2
    while at + 4 <= len(data) and data[at] == 0xFF and (marker := data[at + 1]) not in (_JPEG_PIXELS, 0xFF):
        end = at + 2 + int.from_bytes(data[at + 2 : at + 4])
        body = data[at + 4 : end]
        if marker not in _JPEG_NOTES and not body.startswith(b"MPF\0"):  # its offsets would no longer hold
            kept.append(data[at:end])
        elif body.startswith(_EXIF) and (exif := _only_orientation(body)):
            kept.append(b"\xff\xe1" + (len(exif) + 2).to_bytes(2) + exif)
        at = end
    return b"".join([*kept, data[at:]])


def _plain_png(data: bytes) -> list[bytes]:
    """The chunks to keep; none if the file does not end as it should."""
    kept, at = [], len(_PNG)
    while at + 12 <= len(data):
        kind, end = data[at + 4 : at + 8], at + 12 + int.from_bytes(data[at : at + 4])
        if kind not in _PNG_NOTES:
            kept.append(data[at:end])
        elif kind == b"eXIf" and (exif := _only_orientation(data[at + 8 : end - 4])):
            kept.append(_chunk(kind, exif.removeprefix(_EXIF)))
        if kind == b"IEND":
            return kept
        at = end
    return []


def _chunk(kind: bytes, body: bytes) -> bytes:
    return len(body).to_bytes(4) + kind + body + zlib.crc32(kind + body).to_bytes(4)


def _only_orientation(exif: bytes) -> bytes:
    """Labels refer to the photo as it is displayed, so how it is turned must stay."""
    from PIL import Image

    found, kept = Image.Exif(), Image.Exif()
    with suppress(OSError, ValueError, SyntaxError, struct.error):
        found.load(exif)
        if found.get(_ORIENTATION) in range(2, 9):
            kept[_ORIENTATION] = found[_ORIENTATION]
            return kept.tobytes()
    return b""


def _undated(data: bytes) -> bytes:
    """TIFF and WebP point to their parts by offset, so dates are blanked where they stand."""
    from PIL import Image

    with (
        suppress(OSError, ValueError, SyntaxError, struct.error, Image.DecompressionBombError),
        Image.open(io.BytesIO(data), formats=("TIFF", "WEBP")) as photo,
    ):
        tags = {**(exif := photo.getexif()), **exif.get_ifd(_EXIF_FOLDER)}
        for date in {str(tags.get(tag)).encode() for tag in _DATES}:
            if len(date) == len(_UNKNOWN_DATE):
                data = data.replace(date, _UNKNOWN_DATE)
    return data
