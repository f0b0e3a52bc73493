"""The pages."""

import base64
import io
import re
import shutil

import pytest
from conftest import snakemake
from matplotlib import font_manager
from PIL import Image
from playwright.sync_api import sync_playwright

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
