"""The pages."""

import base64
import io
import re
import shutil

import docx
import lxml.html
import pytest
from conftest import snakemake
from matplotlib import font_manager
from PIL import Image
from playwright.sync_api import sync_playwright

from deepreap.io.files import read_json
from deepreap.report.style import figure


def test_the_report_holds_no_name_path_or_photograph(study, inputs):
    page = (study.results / "report.html").read_text()
    pictures = {base64.b64decode(data) for data in re.findall(r'base64,([^"]+)"', page)}
    text = re.sub(r'base64,[^"]+"', "", page)
    for private in (
        "synthetic_0",
        ".jpg",
        inputs.images.name,
        str(inputs.images.parent),
        str(study.folder),
        "labels.csv",
    ):
        assert private not in text
    photographs = {path.read_bytes() for path in (study.images / "patient_data").glob("*.png")}
    assert len(pictures) > 10
    assert len(photographs) == 2
    assert not pictures & photographs

    def is_chart(png):
        colours = Image.open(io.BytesIO(png)).convert("L").histogram()
        return sum(colours[:60]) < 0.04 * sum(colours)

    assert all(map(is_chart, pictures))
    assert not all(map(is_chart, photographs))
    patients = (study.images / "patient_data/patients.html").read_text()
    assert "Holds patient data" in patients
    assert "synthetic_0" in patients
    assert "data:image/jpeg" in patients
    assert "data:image/jpeg" not in page


def test_the_word_file_has_the_pages_sentences_tables_and_figures(study):
    page = lxml.html.parse(study.results / "report.html", lxml.html.HTMLParser(huge_tree=True))
    word = docx.Document(study.results / "report.docx")

    def shown(tag):
        return page.xpath(f"//{tag}[not(ancestor::*[@class='screen-only'])]")

    paragraphs = {" ".join(each.text.split()) for each in word.paragraphs}
    for element in shown("p") + shown("li") + shown("figcaption"):
        assert " ".join(element.text_content().split()) in paragraphs
    assert len(word.inline_shapes) == len(shown("img"))
    assert len(word.tables) == len(shown("table"))
    cells = [cell.text for row in word.tables[2].rows for cell in row.cells]
    assert cells == ["\n".join(cell.itertext()) for cell in shown("table")[2].iter("th", "td")]
    assert "<b>$pigment_1</b> & 50%" in cells


def test_the_saved_model_leads_and_the_checklist_points_at_what_is_there(study):
    page = lxml.html.parse(study.results / "report.html", lxml.html.HTMLParser(huge_tree=True))
    sections = page.xpath("//h2/@id")
    assert sections[:2] == ["summary", "clinical"]
    assert sections.index("steps") > sections.index("data")
    captions = [each.text_content() for each in page.xpath("//figcaption")]
    rows = page.xpath("//h2[@id='checklist']/following-sibling::figure[1]//tbody/tr")
    items = {item: (where, left) for item, _, where, left in ([c.text for c in r] for r in rows)}
    assert len(items) == 52
    assert items["17"] == (None, "All of it")
    for item, subject in {
        "20b": "The participants",
        "14": "by subgroup",
        "23b": "Each label",
    }.items():
        assert any(each.startswith(f"{items[item][0]}.") and subject in each for each in captions)
    thresholds = read_json(study.images / "work/kept/about.json")["thresholds"]
    assert {f"{each:.3f}" for each in thresholds.values()} <= set(page.xpath("//td/text()"))


def test_it_says_what_it_is_and_quotes_no_paper_for_other_data(study):
    page = (study.results / "report.html").read_text()
    assert "not a medical device" in page
    assert "No patients are known" in page
    assert "published" not in page.lower()
    assert not re.search(r"\bnan\b", re.sub(r'base64,[^"]+"', "", page))


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
@pytest.mark.parametrize("name", ["report.html", "images/patient_data/patients.html"])
def test_in_a_browser(study, name):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        complaints, requested = [], []
        page.on("console", lambda message: complaints.append(message.text))
        page.on("request", lambda request: requested.append(request.url))
        page.goto((study.results / name).as_uri())
        for width in (1280, 360):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        assert "<b>$pigment_1</b> & 50%" in page.inner_text("body")
        assert page.locator("b", has_text="pigment").count() == 0
    assert complaints == []
    assert [url for url in requested if not url.startswith("data:")] == [page.url]


def test_letters_that_the_font_lacks_get_another_or_a_message(capsys, monkeypatch):
    # Matplotlib ships a mathematical font, which has this letter where its usual font does not.
    other = font_manager.findfont("STIXGeneral")
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [other])
    with figure() as drawing:
        title = drawing.suptitle("ℊ 青光眼")
    assert title.get_fontfamily() == ["DejaVu Sans", "STIXGeneral"]
    assert "Noto Sans CJK" in capsys.readouterr().err


def test_snakemakes_own_report_has_captions(study, inputs, tmp_path):
    snakemake(
        study.folder,
        "--configfile",
        inputs.config,
        "--report",
        tmp_path / "s.html",
        root=study.folder,
    )
    assert "three principal components of D" in (tmp_path / "s.html").read_text()
