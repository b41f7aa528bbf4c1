"""The report in a real browser. Every test also fails on a console error or a network request."""

import csv
import io
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import labelgauge as lg
from tests.report.studies import HOSTILE, KINDS, hostile_study, page_of, result_of


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium")):
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])
        yield chromium.new_context(offline=True)
        chromium.close()


@pytest.fixture
def visit(browser, tmp_path):
    page, complaints, requests, file = browser.new_page(), [], [], tmp_path / "report.html"
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("request", lambda request: requests.append(request.url))

    def visit(result, width=1280):
        file.write_text(page_of(result), "utf-8")
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(file.as_uri())
        return page

    yield visit
    page.close()
    assert complaints == []
    assert {url for url in requests if not url.startswith("data:")} == {file.as_uri()}


def count(page, selector):
    return page.locator(selector).count()


def view_box(page):
    return [float(each) for each in page.get_attribute(".stage svg", "viewBox").split()]


def test_the_first_screen_has_the_verdict_and_what_to_do(visit):
    result = result_of("polygons")
    page = visit(result)
    assert result.verdict.sentence.startswith(page.inner_text("h1"))
    assert page.inner_text(".steps .sentence") == result.findings[0].sentence
    assert count(page, ".check") == len(result.verdict.answers)
    assert page.locator(".steps .button").bounding_box()["y"] < 760


def test_switches_change_what_is_drawn(visit):
    page = visit(result_of("polygons"))
    everything = count(page, ".stage .mark")
    own = count(page, ".stage .mark.outline-0")
    page.click(".layers label >> nth=0")
    assert count(page, ".stage .mark") == everything - own < everything
    for switch, drawn in {
        "ring": ".ring",
        "disputed": ".disputed",
        "units": ".unit",
        "names": ".mark text",
    }.items():
        assert not count(page, f".stage {drawn}")
        page.check(f"[name={switch}]")
        assert count(page, f".stage {drawn}")
        page.uncheck(f"[name={switch}]")
    page.check("[name=groups]")
    names = set(page.locator(".legend span").all_text_contents())
    assert "fruit" in names
    assert names <= {"fruit", "leaf", "stem"}
    page.check("[name=apart]")
    assert count(page, ".stage .pane") == count(page, ".layers input:checked") == 3


def test_disagreement_only_hides_what_is_agreed(visit):
    agreed, lone = [0, 0, 10, 10], [30, 30, 10, 10]
    page = visit(lg.check({"A": {"x": lg.Boxes([agreed, lone])}, "B": {"x": lg.Boxes([agreed])}}))
    assert count(page, ".stage .mark") == 3
    page.check("[name=disputed]")
    assert page.locator(".stage .mark path").evaluate("path => path.getBBox().x") == 30


def test_keys_and_pointer_move_through_the_queue(visit):
    result = result_of("boxes")
    rows = list(result.tables["disagreements"])
    images = result.tables["worst_images"]["image"]
    rows = [row for row in rows if row["image"] == images[0]]
    page = visit(result)
    page.click(".button")
    page.wait_for_selector(".viewer:focus")
    for key, image in (("ArrowRight", images[1]), ("ArrowLeft", images[0]), ("ArrowLeft", images[0])):
        page.keyboard.press(key)
        assert page.inner_text(".top h3") == image
    whole = view_box(page)
    page.keyboard.press("ArrowDown")
    assert rows[0]["detail"] in page.inner_text(".spots [aria-current]")
    left, top, width, height = view_box(page)
    assert left <= rows[0]["x"] + rows[0]["w"] / 2 <= left + width
    assert top <= rows[0]["y"] + rows[0]["h"] / 2 <= top + height
    page.keyboard.press("0")
    assert view_box(page) == whole
    page.dblclick("[data-do=in]")
    zoomed = view_box(page)
    assert zoomed[2] == pytest.approx(whole[2] / 1.5**2)
    page.drag_and_drop(
        ".stage", ".stage", source_position={"x": 300, "y": 200}, target_position={"x": 340, "y": 200}
    )
    assert view_box(page)[0] < zoomed[0]
    dragged = page.get_attribute(".stage svg", "viewBox")
    page.mouse.wheel(0, -300)
    expect(page.locator(".stage svg")).not_to_have_attribute("viewBox", dragged)
    assert view_box(page)[2] < zoomed[2]


@pytest.mark.parametrize(
    ("name", "column", "value"),
    [("kind", "kind", "missed"), ("rater", "raters", "C"), ("label", "class", "leaf")],
)
def test_a_filter_leaves_the_matching_disagreements(visit, name, column, value):
    result = result_of("boxes")
    rows = [row for row in result.tables["disagreements"] if row[column] == value or value in row["raters"]]
    page = visit(result)
    page.select_option(f"[name={name}]", value)
    assert page.locator(".images b").all_text_contents() == list(dict.fromkeys(row["image"] for row in rows))
    details = [row["detail"] for row in rows if row["image"] == rows[0]["image"]]
    assert page.locator(".spots small").all_text_contents() == details


def test_cards_and_tables_lead_to_the_queue_and_tables_sort(visit):
    page = visit(result_of("boxes"))
    page.click(".card:has(h3[title=B]) a")
    assert page.input_value("[name=rater]") == "B"
    table = page.locator("#object-images-table")
    for descending in (False, True):
        table.get_by_role("button", name="L-score").click()
        column = table.locator("[aria-sort]").evaluate("cell => cell.cellIndex") + 1
        values = list(map(float, table.locator(f"tbody td:nth-child({column})").all_text_contents()))
        assert values == sorted(values, reverse=descending)
        assert len(set(values)) > 1
    table.locator("tbody a").first.click()
    assert page.inner_text(".top h3") == table.locator("tbody a").first.inner_text()


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_label_is_drawn_on_a_narrow_screen(visit, kind):
    page = visit(result_of(kind), width=380)
    assert page.evaluate("document.documentElement.scrollWidth") == 380
    if kind == "whole-image labels":
        assert page.locator(".stage text").all_text_contents() == [
            "A: focus sharp",
            "B: focus blurred",
            "C: focus sharp",
        ]
    else:
        widths = page.eval_on_selector_all(".stage .mark path", "paths => paths.map(p => p.getBBox().width)")
        assert min(widths) > 0


def test_paper_gets_pictures_in_place_of_the_controls(visit):
    page = visit(result_of("boxes"))
    assert page.pdf().startswith(b"%PDF")
    page.emulate_media(media="print")
    assert not page.is_visible(".viewer")
    assert page.is_visible(".contact figure >> nth=1 >> .mark >> nth=0")


def test_hostile_names_stay_text_in_the_page(visit):
    page = visit(lg.check(hostile_study()))
    page.check("[name=names]")
    assert set(page.locator(".images b").all_text_contents()) == set(HOSTILE)
    assert set(page.locator(".card h3").all_text_contents()) == set(sorted(HOSTILE)[:3])
    assert set(page.locator("#chart-classes .label").all_text_contents()) == set(HOSTILE)
    assert set(page.locator(".stage text").all_text_contents()) <= set(HOSTILE)
    assert not count(page, "b:text-is('x')")
    assert count(page, "script") == 2


def test_hostile_names_stay_text_in_the_terminal_and_in_csv_files():
    result = lg.check(hostile_study(("[red]", "[/b]", "=1+1", "<b>x</b>")))
    screen = repr(result)
    assert all(rater in screen for rater in result.overview.raters)
    assert "<b>x</b>" not in result._repr_html_()
    cells = {
        cell
        for name, data in result.files()
        if name.endswith(".csv")
        for row in csv.reader(io.StringIO(b"".join(data).decode("utf-8-sig")))
        for cell in row
    }
    assert {"'=1+1", "[red]", "<b>x</b>"} <= cells
    assert not any(cell.startswith("=") for cell in cells)


def test_the_policy_stops_a_script_that_got_in(browser, tmp_path):
    file = tmp_path / "report.html"
    intruder = "<script>document.title = 'ran'</script></body>"
    file.write_text(page_of(result_of("masks")).replace("</body>", intruder), "utf-8")
    with browser.new_page() as page:
        page.goto(file.as_uri())
        assert page.title().endswith("labelgauge")
