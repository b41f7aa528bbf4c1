"""PNG files put together by hand."""

import struct
import zlib

import numpy as np

NOISE = np.random.default_rng(0).integers(0, 256, (150, 211), np.uint8)


def png_of(chunks, *, interlaced=False):
    header = struct.pack(">IIBBBBB", *NOISE.shape[::-1], 8, 0, 0, 0, interlaced)
    parts = [b"IHDR" + header, *(b"IDAT" + chunk for chunk in chunks), b"IEND"]
    framed = (struct.pack(">I", len(part) - 4) + part + struct.pack(">I", zlib.crc32(part)) for part in parts)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def unfiltered(*arrays):
    return zlib.compress(b"".join(b"\0" + row.tobytes() for array in arrays for row in array))
