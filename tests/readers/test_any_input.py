"""Whatever is done to a file, reading it gives a result or an InputError."""

import json
import re
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labelgauge.errors import InputError
from labelgauge.formats import registry
from labelgauge.formats.files import Content, File
from labelgauge.formats.properties import image_property
from labelgauge.formats.timing import with_timing
from labelgauge.options.reading import ReadOptions
from tests.readers.builders import annotation, cvat, packed, read, rectangle, region, save, task, voc

_VALUES = [
    rectangle(rotation=30),
    {"points": [[1, 2], [30, 4], [5, 60]], "polygonlabels": ["cat"]},
    {"x": 5, "y": 5, "radiusX": 2, "radiusY": 3, "rotation": 10},
    {"rle": packed([0] * 4 + [255] * 8 + [0] * 12), "brushlabels": ["cat"]},
    {"x": 5, "y": 5, "keypointlabels": ["nose"]},
    {"choices": ["good"]},
]
_RESULTS = [region(value, (3, 2), id=n, parentID=0, item_index=0) for n, value in enumerate(_VALUES)]
_SIZED = [value | {"original_width": 3, "original_height": 2} for value in _VALUES]
_SHAPES = (
    '<box label="a" xtl="1" ytl="2" xbr="3" ybr="4" rotation="9" z_order="1" group_id="1"/><tag label="t"/>'
    '<points label="a" points="1,2;3,4" group_id="1"/><ellipse label="a" cx="1" cy="2" rx="3" ry="4"/>'
    '<mask label="a" rle="0, 2, 2, 2" left="2" top="1" width="3" height="2"/><polygon points="1,2;3,4;5,1"/>'
    '<skeleton label="a"><points label="1" points="1,2" outside="0"/></skeleton>'
)
SEEDS = {
    "tasks.json": json.dumps(
        [task(annotation(1, *_RESULTS, lead_time=3, created_at="2025-01-01T00:00:00Z"), annotation(2))]
    ),
    "rows.json": json.dumps(
        [{"image": "a.png", "id": 1, "tool": _SIZED, "q": "good", "annotator": 1, "annotation_id": 1}]
    ),
    "rows.csv": 'annotation_id,annotator,box,id,image,lead_time\n1,1,"'
    + json.dumps(_SIZED[1:3]).replace('"', '""')
    + '",1,a.png,2\n',
    "images.xml": cvat(_SHAPES),
    "video.xml": "<annotations><meta><task><start_frame>0</start_frame><stop_frame>4</stop_frame>"
    "<frame_filter>step=2</frame_filter></task></meta>"
    '<track label="a"><polyline frame="2" points="1,2;3,4"/></track></annotations>',
    "voc.xml": voc(("cat", 1, 2, 3, 4), extra="<size><width>9</width><height>9</height></size>"),
    "web.xml": "<annotation><object><name>a</name><date>07-Jun-2018 18:02:05</date><polygon>"
    "<pt><x>1</x><y>2</y></pt><pt><x>5</x><y>2</y></pt></polygon></object>"
    "<imagesize><nrows>9</nrows><ncols>9</ncols></imagesize></annotation>",
    "yolo.txt": "0 0.5 0.5 0.2 0.2 0.9\n1 0.1 0.1 0.5 0.1 0.5 0.5 0.1 0.5\n0 0.5 0.5 0.2 0.2 0.4 0.4 2\n",
    "dota.txt": "1 2 1 5 10 5 10 2 car 0\n1 2 1 5 10 5 10 2 car 0\n",
    "boxes.csv": "image,rater,label,xmin,ymin,xmax,ymax,width,height,score\n"
    "a,A,cat,1,2,3,4,9,9,1\nb,B,,,,,,9,9,\n",
    "packed.csv": 'image,label,bbox\na,cat,"[9, 9, 3, 4]"\n',
    "wide.csv": "item,A-1,A-2,B,Reference\n1,1,2.0,,1\n2,1,1,1,2\n",
    "long.csv": "image,rater,label,standard\na,A,x,x\na,A,x,x\na,B,y,x\na,B,x,x\n",
    "hot.csv": "image,rater,cat,dog\na,A,1,0\na,B,1,1\n",
}
_ODD = [
    "",
    "0",
    "-1",
    "0.5",
    "1e308",
    "-1e999",
    "nan",
    '"nan"',
    '"inf"',
    "9" * 30,
    "70000",
    "null",
    "[]",
    "{}",
    '""',
    "true",
]
_ODD += ['"', ",", ";", "\n", " ", "<", "x", "猫", "²", "\0", "1,000", "[[1]]", '"x"', "rater", "Total"]


@st.composite
def spoiled(draw, text):
    """The text with a few of its words, numbers or marks changed, or cut short."""
    pieces = re.findall(r'"[\w.]*"(?=[,\]}])|[\w.]+|.', text, re.DOTALL)
    values = [n for n, piece in enumerate(pieces) if len(piece) > 1 or piece.isalnum()]
    places = st.sampled_from(values) | st.integers(0, len(pieces) - 1)
    for place, odd in draw(st.lists(st.tuples(places, st.sampled_from(_ODD)), min_size=1, max_size=3)):
        pieces[place] = odd
    return "".join(pieces[: draw(st.sampled_from([None] * 7 + [draw(places)]))])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("spoiled")


@pytest.mark.parametrize("name", SEEDS)
@settings(max_examples=100)
@given(data=st.data())
def test_labels(folder, name, data):
    path = save(folder / name, data.draw(spoiled(SEEDS[name])))
    with suppress(InputError):
        # The reader on its own first, since the steps around it would turn a stray ValueError into a message.
        content = Content(File(str(path), "", 0, 0, path.suffix, "a"), "utf-8")
        if format := registry.recognise(content):
            registry.reader(format).read(content, ReadOptions())
        assert np.isfinite(read(path).shapes.box).all()


@pytest.mark.parametrize("name", SEEDS)
def test_the_seeds_are_sound_with_a_byte_order_mark_and_crlf_too(folder, name):
    plain, windows = (
        read(save(folder / name, text))
        for text in (SEEDS[name], "\ufeff" + SEEDS[name].replace("\n", "\r\n"))
    )
    assert len(plain.shapes) + len(plain.tags)
    assert (plain.shapes.box.tolist(), plain.tags.answer.tolist()) == (
        windows.shapes.box.tolist(),
        windows.tags.answer.tolist(),
    )


@settings(max_examples=100)
@given(spoiled("names: {0: cat, 1: dog}\nkpt_shape: [1, 3]\nkpt_names: {0: [nose]}\n"))
def test_class_names(tmp_path_factory, text):
    folder = tmp_path_factory.mktemp("names")
    save(folder / "data.yaml", text)
    with suppress(InputError):
        assert len(read(save(folder / "a.txt", SEEDS["yolo.txt"])).coverage) == 1


@settings(max_examples=200)
@given(
    spoiled("rater,round,image,time,seconds\nA,1,a,2025-03-31 14:05,2\nB,1,a,3/31/2025 2:05 PM,\n")
    | spoiled('{"gtName": "A", "annotations": [{"uid": 1, "timestamp": 1743429900}]}')
)
def test_timing_and_properties(folder, text):
    study, path = read(save(folder / "hot.csv", SEEDS["hot.csv"])), save(folder / "times.csv", text)
    with suppress(InputError):
        assert np.isfinite(with_timing(study, [str(path)], encoding="utf-8").stamps.time).all()
    with suppress(InputError):
        assert len(image_property(study, "round", properties=path, encoding="utf-8")) == 1
