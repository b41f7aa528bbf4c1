"""A CSV file as columns of text under their headers, however a spreadsheet saved it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress, islice

import numpy as np

from labelgauge.arrays import Floats
from labelgauge.errors import InputError, counted, listed
from labelgauge.formats.contract import Page

IMAGE = (
    *("image", "imagename", "imagefile", "imagepath", "filename", "file", "filepath", "path", "imageid"),
    *("img", "imgname", "imgid", "photo", "picture", "item", "itemid", "unit", "part", "sample", "sampleid"),
    *("subject", "subjectid", "case", "caseid", "task", "taskid", "frame", "name", "id"),
)
RATER = (
    *("rater", "ratername", "raterid", "annotator", "annotatorid", "labeler", "labeller", "appraiser"),
    *("observer", "coder", "reader", "operator", "worker", "workerid", "radid", "user", "username", "userid"),
)
ROUND = ("round", "trial", "repeat", "replicate")
LABEL = (
    *("label", "labels", "labelname", "class", "classname", "category", "categoryname"),
    *("classid", "categoryid", "labelid"),
)
STANDARD = ("standard", "reference", "ref", "gold", "goldstandard", "groundtruth", "truth", "gt")
"""Headers that mean the same, the surest first, as `header_key` writes them."""

_DELIMITERS = ",;\t|"
_SAMPLE_ROWS = 200
_DECIMAL = re.compile(r"(-?(?:0|[1-9][0-9]*))[.,]([0-9]+)")
_EXPONENT = re.compile(r"-?[0-9](?:[.,][0-9]+)?[eE][-+][0-9]{1,2}")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+")


def header_key(header: str) -> str:
    return "".join(filter(str.isalnum, header.casefold()))


def plain_number(cell: str) -> str:
    """One spelling for what spreadsheets do to a number: 1.0 is 1, and 1,50 is 1.5. But 007 is not 7."""
    if not (number := _DECIMAL.fullmatch(cell)):
        return f"{float(cell.replace(',', '.')):.15g}" if _EXPONENT.fullmatch(cell) else cell
    return f"{number[1]}.{number[2]}".rstrip("0").removesuffix(".")


def page_of(image: str, rater: str, round: str) -> Page:
    """The page of some cells, of which the last two may be empty."""
    who, when, is_standard = _labelling(rater, round)
    image = plain_number(image) if image.endswith(".0") else image
    return Page(image, 0, 0, who, when, ground_truth=is_standard)


@lru_cache(maxsize=4096)
def _labelling(rater: str, round: str) -> tuple[str | None, str | None, bool]:
    return plain_number(rater) or None, plain_number(round) or None, header_key(rater) in STANDARD


@dataclass(frozen=True, eq=False)
class Sheet:
    headers: list[str]
    columns: list[list[str]]
    """Without spaces around the cells."""
    rows: list[int]
    """Each row's number, as a spreadsheet shows it."""
    delimiter: str

    def find(self, *keys: str) -> int | None:
        """The column under the first of some headers that is there."""
        own = list(map(header_key, self.headers))
        for key in keys:
            if own.count(key) > 1:
                raise InputError(f"two columns are called {self.headers[own.index(key)]!r}. Rename one")
            if key in own:
                return own.index(key)
        return None

    def need(self, *keys: str) -> int:
        if (column := self.find(*keys)) is None:
            headers = listed(map(repr, self.headers), most=8)
            raise InputError(f"it has no column {keys[0]!r}; its headers are {headers}")
        return column

    def filled(self, column: int) -> list[str]:
        """The cells of a column that may have no gaps."""
        if not all(cells := self.columns[column]):
            raise InputError(f"{self.place(column, cells.index(''))} is empty. Fill it in, or remove the row")
        return cells

    def place(self, column: int, row: int) -> str:
        return f"{self.headers[column] or f'column {column + 1}'} in row {self.rows[row]}"

    def numbers(self, column: int) -> Floats:
        """A column as numbers, with NaN for its empty cells."""
        cells = self.columns[column]
        if "," in "".join(cells):
            self.refuse_thousands(column)
            cells = [cell.replace(",", ".") for cell in cells]
        try:
            return np.array(cells if all(cells) else [cell or "nan" for cell in cells], np.float64)
        except ValueError:
            row = next(n for n, cell in enumerate(cells) if cell and not is_number(cell))
            raise InputError(
                f"{self.place(column, row)} is {self.columns[column][row]!r}, not a number"
            ) from None

    def refuse_thousands(self, column: int) -> None:
        """A comma in a number is a decimal comma, unless it or a point may stand between thousands."""
        cells = self.columns[column]
        doubtful = [n for n, cell in enumerate(cells) if "," in cell]
        if any("." in cell for cell in cells) or (
            self.delimiter != ";" and all(_THOUSANDS.fullmatch(cells[n]) for n in doubtful)
        ):
            raise InputError(
                f"{self.place(column, doubtful[0])} is {cells[doubtful[0]]!r}, where the comma could be a "
                "decimal comma or stand between thousands. Save the numbers with a decimal point only"
            )


def is_number(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return True


def read_sheet(text: str, *, most: int | None = None) -> Sheet:
    """The table in some text, or its first rows. Empty rows and columns and a title above it are left out."""
    csv.field_size_limit(max(len(text), csv.field_size_limit()))  # a cell can hold a whole mask
    stream = io.StringIO(text, newline="")
    delimiter = max(_DELIMITERS, key=lambda each: _fit(stream, each))
    stream.seek(0)
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        rows = list(islice(reader, most))
    except csv.Error as error:
        raise InputError(
            f"its quotes do not pair up by line {reader.line_num} ({error}). Save it again"
        ) from None
    used = list(map(any, rows))
    numbers, rows = list(compress(range(1, len(rows) + 1), used)), list(compress(rows, used))
    if not rows:
        raise InputError("it is empty")
    top = _header_row(rows[:_SAMPLE_ROWS])
    headers, rows, numbers = [cell.strip() for cell in rows[top]], rows[top + 1 :], numbers[top + 1 :]
    if set(map(len, rows)) - {len(headers)}:
        rows = [_squared(row, len(headers), number) for row, number in zip(rows, numbers, strict=True)]
    columns = [[row[n].strip() for row in rows] for n in range(len(headers))]
    if "'" in text:  # an apostrophe keeps a spreadsheet from running such a cell
        guarded = ("'=", "'+", "'-", "'@")
        columns = [[cell[1:] if cell.startswith(guarded) else cell for cell in cells] for cells in columns]
    kept = [bool(header) or any(column) for header, column in zip(headers, columns, strict=True)]
    return Sheet(list(compress(headers, kept)), list(compress(columns, kept)), numbers, delimiter)


def _fit(stream: io.StringIO, delimiter: str) -> tuple[int, int]:
    """How many of the first rows a delimiter cuts into the same number of cells, and into how many."""
    stream.seek(0)
    widths = Counter(map(len, islice(filter(any, csv.reader(stream, delimiter=delimiter)), 20)))
    return max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))


def _header_row(rows: list[list[str]]) -> int:
    """The first row that names the columns in use. The first column may lack a name, as in pandas' files."""
    filled = [{n for n, cell in enumerate(row) if cell.strip()} for row in rows]
    uses = Counter(n for cells in filled for n in cells)
    usual = {n for n, count in uses.items() if 2 * count > len(rows)} - {min(uses, default=0)}
    fullest = max(map(len, filled))
    for n, cells in enumerate(filled):
        if cells >= usual and 2 * len(cells) > fullest:
            # Numbers under a row of names are data, and wider than their header: an error further on.
            follows_header = n and len(filled[n - 1]) > 2
            return n - 1 if follows_header and any(is_number(rows[n][cell]) for cell in cells) else n
    return 0


def _squared(row: Sequence[str], width: int, number: int) -> list[str]:
    if any(map(str.strip, row[width:])):
        raise InputError(
            f"row {number} has {counted(len(row), 'cell')}, but the header has {width}. "
            "Put quotes around a cell that holds the delimiter, such as a decimal comma"
        )
    return [*row[:width], *[""] * (width - len(row))]
