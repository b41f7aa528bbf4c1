"""PNG files, read by Pillow but unpacked by zlib-ng.

A mask is mostly long runs, which zlib-ng unpacks twenty times as fast as the zlib that Pillow gets on Linux.
"""

from PIL.PngImagePlugin import PngImageFile
from zlib_ng import zlib_ng

BLOCK_BYTES = 1 << 13
"""A block may unpack to a thousand times its size."""


class Png(PngImageFile):
    def load_prepare(self) -> None:
        super().load_prepare()
        self._unpacker, self._wrapper = zlib_ng.decompressobj(), zlib_ng.compressobj(level=0)

    def load_read(self, read_bytes: int) -> bytes:
        """The next rows, as a zlib stream without compression."""
        while block := super().load_read(min(read_bytes, BLOCK_BYTES)):
            if rows := self._unpacker.decompress(block):
                wrapped: bytes = self._wrapper.compress(rows) + self._wrapper.flush(zlib_ng.Z_SYNC_FLUSH)
                return wrapped
        return b""

    def load_end(self) -> None:
        """Pillow stops at the last row, and so would miss the checksum that tells of wrong pixels."""
        while not self._unpacker.eof:
            if not self.load_read(BLOCK_BYTES) and not self._unpacker.eof:
                raise OSError("its pixels have no end")
        super().load_end()
