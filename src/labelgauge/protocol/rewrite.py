"""A tool's file with the original names in place of the blind ones, and all its other fields as they were."""

import csv
import html
import io
import re
from collections.abc import Callable, Iterable
from typing import Any

import msgspec

from labelgauge.formats.files import Content, split_suffix
from labelgauge.formats.sheet import read_sheet
from labelgauge.protocol.key import BLIND_NAME
from labelgauge.protocol.returns import Slot, Slots

Wanted = Callable[[Slot | None], bool]
"""Whether to keep an export's record of some image."""

_LONGEST_NAME = 4096
"""A longer text is an embedded photo or mask."""
_JSON_TEXT = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"')
_XML_TEXT = re.compile(r"(?<=<!\[CDATA\[)(.*?)(?=]]>)|(?<=>)[^<]+|(?<==\")[^\"<]*|(?<==')[^'<]*", re.DOTALL)
_XML_ENCODING = re.compile(r"^(\s*<\?xml[^>]*encoding=.)[\w-]+")


def only_records(content: Content, slots: Slots, wanted: Wanted) -> str:
    """An export with some of its images: COCO's, CVAT's, Label Studio's tasks, or a table's rows."""
    if content.start == "<":
        return _xml_records(content.text, slots, wanted)
    if content.start not in ("{", "["):
        return _rows(content.text, lambda row: row if wanted(_named_within(row, slots)) else None)
    document = content.json()
    if isinstance(document, list):
        document = [task for task in document if wanted(_named_within(task.get("data", task), slots))]
    elif "images" in document:
        named = [(each, _named_within([each.get("file_name"), each], slots)) for each in document["images"]]
        document["images"] = [image for image, slot in named if wanted(slot)]
        ids = {str(image.get("id")) for image in document["images"]}
        if document.get("annotations"):
            document["annotations"] = [
                each for each in document["annotations"] if str(each["image_id"]) in ids
            ]
    return msgspec.json.encode(document).decode()


def with_original_names(text: str, slots: Slots, *, folders: bool) -> str:
    """Without `folders`, as in a file that is to lie beside its photo, a name is only the file's own."""

    def restored(value: str) -> str:
        if len(value) > _LONGEST_NAME or "_" not in value or not (slot := slots.named_in(value)):
            return value
        image = slot.copy.image if folders else slot.copy.image.rpartition("/")[2]
        before, _, after = value.strip().lower().rpartition(slot.copy.blind_name)
        if re.search(r"\s", re.split(r"[/\\]", before)[-1] + after):  # a remark that mentions the image
            return BLIND_NAME.sub(lambda name: _stem(slots.named_in(name[0])) or name[0], value)
        return image if "." in after else split_suffix(image)[0]

    def in_json(found: re.Match[str]) -> str:
        if "_" not in found[0] or not BLIND_NAME.search(found[0], 0, _LONGEST_NAME):
            return found[0]
        return msgspec.json.encode(restored(msgspec.json.decode(found[0]))).decode()

    def in_xml(found: re.Match[str]) -> str:
        if found[1] is not None:
            return restored(found[1])
        old = html.unescape(found[0])
        return found[0] if (new := restored(old)) == old else html.escape(new)

    start = text[:1000].lstrip()[:1]
    if start == "<":
        return _XML_TEXT.sub(in_xml, _XML_ENCODING.sub(r"\1utf-8", text))
    if start in ("{", "["):
        return _JSON_TEXT.sub(in_json, text)
    if not BLIND_NAME.search(text):
        return text
    return _rows(
        text, lambda row: [_JSON_TEXT.sub(in_json, c) if c[:2] in ('{"', "[{") else restored(c) for c in row]
    )


def _stem(slot: Slot | None) -> str:
    return split_suffix(slot.copy.image)[0] if slot else ""


def _named_within(value: Any, slots: Slots) -> Slot | None:
    if isinstance(value, str):
        return slots.named_in(value) if len(value) <= _LONGEST_NAME else None
    parts: Iterable[Any] = (
        value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    )
    return next(filter(None, (_named_within(part, slots) for part in parts)), None)


def _rows(text: str, edit: Callable[[list[str]], list[str] | None]) -> str:
    """A table with each row below its header edited or dropped."""
    sheet, edited = read_sheet(text), io.StringIO()
    writer = csv.writer(edited, delimiter=sheet.delimiter, lineterminator="\r\n" if "\r\n" in text else "\n")
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=sheet.delimiter, skipinitialspace=True)
    body = min(sheet.rows, default=0)
    writer.writerows(filter(None, (row if n < body else edit(row) for n, row in enumerate(rows, 1))))
    return edited.getvalue()


def _xml_records(text: str, slots: Slots, wanted: Wanted) -> str:
    from xml.etree import ElementTree

    parser = ElementTree.XMLParser(target=ElementTree.TreeBuilder(insert_comments=True))
    root = ElementTree.fromstring(text.lstrip(), parser)  # its reader has refused any entities
    dropped = [each for each in root.findall("image") if not wanted(slots.named_in(each.get("name", "")))]
    frames = {image.get("id") for image in dropped} - {None}
    for track in root.findall("track"):
        track[:] = [shape for shape in track if shape.get("frame") not in frames]
        dropped += [track] * all(shape.get("frame") is None for shape in track)
    gone = set(dropped)
    root[:] = [each for each in root if each not in gone]
    return '<?xml version="1.0" encoding="utf-8"?>\n' + ElementTree.tostring(root, encoding="unicode")
