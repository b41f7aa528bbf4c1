import re

import pytest

from labelgauge.errors import InputError
from tests.readers.builders import answers, boxes, only, read, said, save

BOXES = "image,rater,label,xmin,ymin,xmax,ymax\na.png,A,cat,1.5,2,11.5,22\na.png,B,dog,3,4,5,6\n"
WIDE = "item,A,B\n1,1,2.5\n2,,2\n3,2,1\n"
SAVED_AS = {
    "as it is": str,
    "byte-order mark and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "semicolons": lambda text: text.replace(",", ";").replace(".5", ",5"),
    "sep line": lambda text: "sep=;\n" + text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "spaces": lambda text: text.replace(",", " , "),
    "title": lambda text: "Batch 7, March\n\n" + text,
    "padded title": lambda text: "Batch 7" + "," * text.partition("\n")[0].count(",") + "\n" + text,
    "empty rows": lambda text: "\n" + text.replace("\n", "\n,,\n \n\n"),
    "empty columns": lambda text: "".join(f",{line},,\n" for line in text.splitlines()),
    "columns reversed": lambda text: "".join(
        ",".join(line.split(",")[::-1]) + "\n" for line in text.splitlines()
    ),
    "floats": lambda text: re.sub(r"(?<![.\d])(\d+)(?![.\d])", r"\1.0", text).replace("2.5", "2.5E+00"),
    "header case": lambda text: text.replace(header := text.partition("\n")[0], header.upper()),
    "quotes": lambda text: "".join(
        '"' + line.replace(",", '","').replace(".5", ",5") + '"\n' for line in text.splitlines()
    ),
    "pandas' index": lambda text: "".join(
        f"{n - 1 if n else ''},{line}\n" for n, line in enumerate(text.splitlines())
    ),
}


@pytest.fixture
def table(tmp_path):
    return lambda text, **options: read(save(tmp_path / "T.csv", text), **options)


@pytest.mark.parametrize("way", SAVED_AS)
def test_the_same_table_saved_another_way(table, way):
    assert boxes(table(SAVED_AS[way](BOXES))) == {
        ("a", "A"): [("cat", 1.5, 2, 10, 20)],
        ("a", "B"): [("dog", 3, 4, 2, 2)],
    }
    assert answers(table(SAVED_AS[way](WIDE))) == {
        ("1", "A"): "1",
        ("1", "B"): "2.5",
        ("2", "B"): "2",
        ("3", "A"): "2",
        ("3", "B"): "1",
    }


@pytest.mark.parametrize(
    "text",
    [
        "ImageID,LabelName,XMin,XMax,YMin,YMax\na,cat,2,12,4,24",
        "filename,width,height,class,xmin,ymin,xmax,ymax\na,99,99,cat,2,4,12,24",
        "image,name,x,y,w,h\na,cat,2,4,10,20",
        "label_name,bbox_x,bbox_y,bbox_width,bbox_height,image_name\ncat,2,4,10,20,a",
        "image,class,x_center,y_center,width,height\na,cat,7,14,10,20",
        "image,class,cx,cy,w,h,image_width,image_height\na,cat,0.07,0.28,0.1,0.4,100,50",
        'image,class,bbox_xywh\na,cat,"[2, 4, 10, 20]"',
        "image,class,bbox_xyxy,score\na,cat,2 4 12 24,0.9\na,dog,1 1 2 2,0.2",
    ],
)
def test_boxes_go_by_their_headers(table, text):
    assert only(table(text)) == [("cat", 2, 4, 10, 20)]


def test_a_rater_without_rows_found_nothing_unless_the_table_can_say_so(table):
    text = BOXES + "b.png,A,cat,1,1,2,2\n"
    assert boxes(table(text))["b", "B"] == []
    found = boxes(table(text + "c.png,A,No finding,,,,\n"))
    assert (("b", "B") in found, found["c", "A"]) == (False, [])


@pytest.mark.parametrize(
    "text",
    [
        "image,rater,label\na,A,cat\na,B,dog\nb,A,dog\nb,B,",
        "Annotator,File name,Class,Comment\nA,a.png,cat,\nB,a.png,dog,hard\nA,b.png,dog ,",
        "image,A,B,site\na,cat,dog,north\nb,dog,,south",
        "Specimen,A,B\na,cat,dog\nb,dog,\nTotal,2,1",
        "image,rater,cat,dog\na,A,1,0\na,B,0,1\nb,A,FALSE,TRUE\nb,B,,",
    ],
    ids=["long", "long in another order", "wide", "wide with totals", "one-hot"],
)
def test_layouts_of_ratings(table, text):
    assert answers(table(text)) == {("a", "A"): "cat", ("a", "B"): "dog", ("b", "A"): "dog"}


def test_a_file_for_each_rater(tmp_path):
    first = save(tmp_path / "A.csv", "image,label,week,batch\na,cat,1,1\nb,dog,2,1")
    second = save(tmp_path / "B.csv", "image,cat,dog\na,0,1\nb,0,1")
    assert answers(read(first, second)) == {
        ("a", "A"): "cat",
        ("a", "B"): "dog",
        ("b", "A"): "dog",
        ("b", "B"): "dog",
    }


def test_columns_of_ticks_are_raters_if_they_go_together_or_are_named_like_raters(table):
    assert table("item,north,south\n1,1,1\n2,0,0\n3,1,0").raters == ("north", "south")
    assert table("item,A,B\n1,1,0\n2,0,1").raters == ("A", "B")
    assert list(answers(table("item,cat,dog\n1,1,0\n2,0,1\n3,1,1")).values()) == ["cat", "dog", "cat + dog"]


def test_several_questions(table):
    expected = {
        ("a", "A", "cat"): "yes",
        ("a", "A", "dog"): "no",
        ("a", "B", "cat"): "yes",
        ("a", "B", "dog"): "yes",
    }
    assert answers(table("image,rater,cat,dog\na,A,1,0\na,B,1,1")) == expected
    assert answers(table("image,rater,cat,dog\na,A,yes,no\na,B,yes,yes")) == expected
    assert (
        answers(table("image,rater,question,answer\na,A,cat,yes\na,A,dog,no\na,B,cat,yes\na,B,dog,yes"))
        == expected
    )


@pytest.mark.parametrize(
    ("headers", "names"),
    [
        ("A-1,A-2,B-1,B-2", ["A@1", "A@2", "B@1", "B@2"]),
        ("A@1,A@2,B trial 1,B trial 2", ["A@1", "A@2", "B@1", "B@2"]),
        ("rater_1,rater_2,rater_3,rater_4", ["rater_1", "rater_2", "rater_3", "rater_4"]),
        ("A1,A2,B-1,C 1", ["A1", "A2", "B-1", "C 1"]),
    ],
)
def test_which_columns_are_rounds(table, headers, names):
    assert [name for _, name in answers(table(f"item,{headers}\n1,x,x,x,x"))] == names


def test_a_stacked_table_repeats_its_rows_and_its_standard(table):
    text = "Appraiser,Sample,Rating,Standard\nA,1,good,good\nA,1,bad,good\nB,1,good,good\nB,1,good,good"
    assert answers(table(text)) == {
        ("1", "A@1"): "good",
        ("1", "A@2"): "bad",
        ("1", "B@1"): "good",
        ("1", "B@2"): "good",
        ("1", "standard"): "good",
    }


def test_answers_stay_text_but_numbers_have_one_spelling(table):
    study = table("item;A;B\n1;1;1,0\n2;1,50;1,5\n3;007;7\n4;NA;10")
    assert list(answers(study).values()) == ["1", "1", "1.5", "1.5", "007", "7", "10"]
    assert "'NA' was read as a gap" in said(study)
    study = table("item,A,B\n1,NA,EU\n2,None,EU\n3,EU,EU")
    assert list(answers(study).values())[:3] == ["NA", "EU", "None"]
    assert "empty the cells if they are gaps" in said(study)


def test_the_textbook_tables(shared):
    study = read(shared / "data/ratings/four_observers.csv")
    assert (study.raters, len(study.images), len(study.tags)) == (("A", "B", "C", "D"), 12, 41)
    study = read(shared / "data/ratings/attribute_study.csv")
    found = answers(study)
    steady = [
        sum(len({found[part, f"{rater}@{n}"] for n in "123"}) == 1 for part in study.images)
        for rater in "ABC"
    ]
    assert (steady, study.has_standard, len(found)) == ([42, 45, 40], True, 500)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BOXES + "a.png,A,cat,1,5,2,3,4", "row 4 has 8 cells, but the header has 7"),
        ("image,label,x,y,w,h\na,cat,1,5,2,5,3,5,4,5\nb,cat,1,5,2,5,3,5,4,5", "row 2 has 10 cells"),
        (BOXES + "a.png,A,cat,1,x,3,4", "ymin in row 4 is 'x', not a number"),
        (BOXES + "a.png,A,cat,1,,3,4", "ymin in row 4 has no number"),
        (BOXES + "a.png,A,cat,1,1,3,inf", "ymax in row 4 is not a number within"),
        (BOXES + "a.png,,cat,1,1,3,4", "rater in row 4 is empty"),
        (BOXES + 'a.png,A,"cat,1,1,3,4', "quotes do not pair up"),
        (BOXES + 'a.png,A,cat,1,1,3,"1,024"', "decimal comma or stand between thousands"),
        ("image,xmin,ymin,xmax\na,1,2,3", "do not make a box"),
        ("image,xmin,ymin,xmax,ymax,xmin\na,1,2,3,4,5", "two columns are called 'xmin'"),
        ("image,x,y,w,h\na,.5,.5,.1,.1", "a corner or the centre"),
        ("image,x,y,w,h,angle\na,5,5,1,1,30", "only upright boxes"),
        ("a.png,1,2,3,4,cat\nb.png,1,2,3,4,cat", "is no header"),
        ("image,rater,label\na,A,cat\na,B,cat\na,A,dog", "'a' is rated twice by A"),
        ("item,A,A\n1,x,x", "two columns are called 'A'"),
        ("rater,label\nA,cat\nB,cat", "no column 'image'"),
        ("image,label\n", "no rows"),
    ],
)
def test_doubtful_tables_are_refused_with_their_cause(table, text, message):
    with pytest.raises(InputError, match=rf"T\.csv: .*{message}"):
        table(text)
