import re
from pathlib import Path

from labelgauge.formats.properties import image_property
from labelgauge.formats.timing import with_timing
from tests.readers.builders import answers, boxes, read, save


def test_the_examples_in_the_docs(tmp_path):
    page = (Path(__file__).parents[2] / "docs/tables.md").read_text("utf-8")
    texts = re.findall(r"```csv\n(.*?)```", page, re.DOTALL)
    drawn, long, wide, hot, times, sites = (save(tmp_path / f"{n}.csv", text) for n, text in enumerate(texts))
    study = read(drawn)
    assert [len(own) for own in boxes(study).values()] == [1, 1, 1, 0]
    assert answers(read(long)) == {("a", "A"): "good", ("a", "B"): "bad"}
    assert [name for part, name in answers(read(wide)) if part == "2"] == ["A@1", "A@2", "B@2", "standard"]
    assert answers(read(hot)) == {("a", "A"): "cat", ("a", "B"): "dog"}
    assert with_timing(study, [str(times)], encoding="utf-8").coverage.seconds[:2].tolist() == [12.5, 9]
    assert image_property(study, "site", properties=sites, encoding="utf-8").tolist() == ["north", "south"]
