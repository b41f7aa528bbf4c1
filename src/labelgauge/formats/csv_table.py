"""CSV tables of boxes or of ratings. Columns go by their headers, never by position."""

from labelgauge.errors import InputError
from labelgauge.formats.contract import Labels
from labelgauge.formats.csv_boxes import has_boxes, read_boxes
from labelgauge.formats.csv_ratings import read_ratings
from labelgauge.formats.files import Content
from labelgauge.formats.sheet import read_sheet
from labelgauge.options.reading import ReadOptions


def recognises(content: Content) -> bool:
    return content.start not in ("", "{", "<") and any(mark in content.text for mark in ",;\t|")


def read(content: Content, options: ReadOptions) -> Labels:
    sheet = read_sheet(content.text)
    if len(sheet.headers) < 2:
        raise InputError("it has only one column. A table needs one for the image and one for its label")
    if not sheet.rows:
        raise InputError("it has a header but no rows")
    if has_boxes(sheet):
        return read_boxes(sheet, options)
    return read_ratings(sheet, is_classes=content.file.name == "_classes.csv")
