"""The grading page in Chromium, against the real `deepreap grade`."""

import json
import re
import resource
import shutil
import subprocess
import sys
from urllib.parse import urlsplit

import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from deepreap.cohort.store import Store, standing
from deepreap.io.files import read_table

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
# Only a failure waits this long, for a screen or for a whole study.
PATIENCE_MS, STUDY_MS = 120_000, 1_200_000
expect.set_options(timeout=PATIENCE_MS)
ODD_NAME = "<img> & pigment"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


class Clinic:
    """A folder with a study that has no labels, and the servers and tabs that are open on it."""

    def __init__(self, inputs, folder, browser):
        self.folder, self.browser, self.store = folder, browser, Store(folder / "labelling")
        self.settings = json.loads(inputs.config.read_text()) | {"labels": "none"}
        self.settings |= dict.fromkeys(["table", "site_column", "subgroup_columns"])
        self.servers, self.tabs, self.faults = [], [], []

    def command(self, *options):
        (self.folder / "study.yaml").write_text(json.dumps(self.settings))
        return [sys.executable, "-m", "deepreap", "grade", "--no-browser", *options]

    def serve(self, *options):
        server = subprocess.Popen(
            self.command(*options), cwd=self.folder, stdout=subprocess.PIPE, text=True
        )
        self.servers.append(server)
        found = (re.search(r"http://\S+", line) for line in server.stdout)
        server.address = next(filter(None, found))[0]
        return server

    def open(self, server, screen="", **device):
        page = self.browser.new_page(**device)
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", self.faults.append)
        page.on("request", lambda r: r.url.startswith(server.address) or self.faults.append(r.url))
        page.goto(server.address + screen)
        self.tabs.append(page)
        return Tab(page)

    def said(self):
        return [(each.grader, each.said) for each in standing(self.store.answers())]


class Tab:
    def __init__(self, page):
        self.page = page

    def shown(self):
        """The id of the photograph, once it can be answered."""
        expect(self.page.locator("main[aria-busy=false] #stage img")).to_be_visible()
        return self.page.locator("#stage").get_attribute("data-id")

    def answer(self, *keys):
        self.shown()
        with self.page.expect_response(re.compile("/(answer|undo)$")):
            for key in keys:
                self.page.keyboard.press(key)
        expect(self.page.locator("main")).to_have_attribute("aria-busy", "false")

    def marked(self):
        self.shown()
        return self.page.locator("#questions [aria-pressed=true] span").all_inner_texts()


@pytest.fixture
def clinic(inputs, tmp_path, browser):
    clinic = Clinic(inputs, tmp_path, browser)
    clinic.settings |= {"label_columns": ["exudates", "pigment"]}
    yield clinic
    for page in clinic.tabs:
        page.close()
    for server in clinic.servers:
        server.terminate()
        server.communicate()
    assert clinic.faults == []


HEALTHY, EXUDATES = ({"exudates": value, "pigment": "0"} for value in "01")


def test_a_first_sitting_goes_from_no_labels_to_a_report(clinic):
    del clinic.settings["label_columns"]
    server = clinic.serve()
    tab = clinic.open(server)
    page = tab.page
    page.get_by_label("Name of the finding").fill(ODD_NAME)
    page.get_by_text("Add a grade").click()
    page.get_by_label("Name of the grade").fill("DR")
    page.get_by_label("Values of the grade").fill("0, 1, 2")
    page.keyboard.press("Enter")
    page.get_by_label("Your name").fill("grader A")
    page.keyboard.press("Enter")
    tab.shown()
    expect(page.locator("#questions")).to_contain_text(ODD_NAME)

    answers = [["h"], ["1", "Enter"], ["2", "p", "Enter"], ["0", "p", "Enter"]]
    for number in range(49):
        tab.answer(*answers[number % 4])
    assert clinic.said()[:4] == [
        ("grader A", {ODD_NAME: finding, "DR": grade})
        for finding, grade in ("00", "01", "12", "10")
    ]
    assert "synthetic" not in page.content()
    page.get_by_role("link", name="Progress").click()
    expect(page.locator("#curve svg")).to_be_visible()
    counts = [int(page.locator(f"#total-{part}").inner_text()) for part in ("training", "test")]
    page.get_by_text("Run the study").click()

    # Grading goes on while the study runs, and the report holds what was there at its start.
    has_read_the_store = re.compile(r"running: ([5-9]|\d\d) of")
    expect(page.locator("#run-status")).to_contain_text(has_read_the_store, timeout=STUDY_MS)
    meanwhile = clinic.open(server)
    meanwhile.page.get_by_label("Your name").fill("grader B")
    meanwhile.page.keyboard.press("Enter")
    meanwhile.answer("x")
    ending = page.get_by_text("The whole output is in").or_(page.locator("body:not(:has(#run))"))
    expect(ending).to_be_visible(timeout=STUDY_MS)
    assert page.url.endswith("/report"), ending.inner_text()
    expect(page.locator("body")).to_contain_text(ODD_NAME)
    parts = read_table(clinic.folder / "results/images/grouped/split.csv").part.value_counts()
    assert [parts["train"], parts["test"]] == counts
    assert read_table(clinic.folder / "results/images/agreement.csv").empty
    assert (sum(counts), len(clinic.said())) == (49, 50)


def test_undo_a_reload_and_a_second_tab_lose_nothing(clinic):
    server = clinic.serve("--grader", "A")
    listening = [
        c.laddr for c in psutil.Process(server.pid).net_connections() if c.status == "LISTEN"
    ]
    assert listening == [("127.0.0.1", urlsplit(server.address).port)]
    tab = clinic.open(server)
    first = tab.shown()
    tab.answer("e", "n", *"hux", "Enter", "Enter")
    second = tab.shown()
    tab.answer("z")
    assert (tab.shown(), tab.marked(), clinic.said()) == (first, ["exudates"], [])
    expect(tab.page.locator("#note")).to_have_value("hux")
    tab.answer("h")
    tab.page.keyboard.press("p")
    tab.page.reload()
    assert (tab.shown(), tab.marked()) == (second, ["pigment"])

    other = clinic.open(server)
    assert other.shown() == second
    other.answer("h")
    tab.answer("u")
    assert tab.shown() == other.shown()
    assert clinic.said() == [("A", HEALTHY), ("A", {"pigment": "1"})]
    with tab.page.expect_download() as download:
        tab.page.get_by_role("link", name="Progress").click()
        tab.page.get_by_text("Export as CSV").click()
    assert list(pd.read_csv(download.value.path()).stands) == [0, 0, 1, 0, 1]


def test_a_full_disk_and_a_killed_server_lose_nothing(clinic):
    server = clinic.serve("--grader", "A")
    tab = clinic.open(server)
    tab.answer("h")
    waiting = tab.shown()
    # No file of the server's can grow, as on a full disk.
    limits = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (0, limits[1]))
    tab.answer("e", "Enter")
    expect(tab.page.get_by_role("alert")).to_contain_text(re.compile("Not saved.*disk has room"))
    assert (tab.shown(), tab.marked(), clinic.said()) == (waiting, ["exudates"], [("A", HEALTHY)])
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, limits)
    tab.answer("Enter")
    expect(tab.page.get_by_role("alert")).to_be_hidden()

    picture = tab.page.request.get(f"{server.address}pictures/{tab.shown()}").body()
    server.kill()
    server.wait()
    tab.page.keyboard.press("h")
    expect(tab.page.get_by_role("alert")).to_contain_text("Not saved. The server does not answer")
    again = clinic.serve("--grader", "A")
    tab = clinic.open(again)
    assert tab.page.request.get(f"{again.address}pictures/{tab.shown()}").body() == picture
    tab.answer("z")
    assert tab.marked() == ["exudates"]
    subprocess.run(clinic.command("--export", "all.xlsx"), cwd=clinic.folder, check=True)
    assert list(pd.read_excel(clinic.folder / "all.xlsx", engine="openpyxl").stands) == [1, 0, 0]


def test_two_graders_at_once_and_an_adjudication_on_a_tablet(clinic):
    clinic.settings["labelling"] = {"graded_twice": 1}
    servers = [clinic.serve("--grader", name) for name in "AB"]
    first = clinic.open(servers[0])
    for _ in range(3):
        first.answer("h")
    tablet = {"viewport": {"width": 820, "height": 1180}, "has_touch": True, "is_mobile": True}
    second = clinic.open(servers[1], **tablet)
    for buttons in (["Healthy"], ["exudates", "Save"], ["Healthy"]):
        second.shown()
        with second.page.expect_response(re.compile("/answer$")):
            for name in buttons:
                second.page.get_by_role("button", name=name).tap()
            first.answer("s")
    assert clinic.said() == [("A", HEALTHY)] * 3 + [
        ("B", said) for said in (HEALTHY, EXUDATES, HEALTHY)
    ]

    first.page.get_by_role("link", name="Progress").click()
    expect(first.page.locator("#total-disputed")).to_have_text("1")
    expect(first.page.locator("#agreement tr").nth(1)).to_contain_text(
        re.compile(r"exudates.*0\.67")
    )
    second.page.get_by_role("link", name="Adjudicate").tap()
    expect(second.page.locator("button.doubt")).to_contain_text(re.compile("exudates.*1 of 2"))
    assert second.marked() == []
    second.answer("e", "Enter")
    expect(second.page.get_by_text("No disagreement is left")).to_be_visible()
    assert (clinic.store.answers()[-1].kind, clinic.said()[-1]) == ("ruling", ("B", EXUDATES))

    second.page.get_by_role("link", name="Grade", exact=True).tap()
    expect(second.page.locator("#grading-screen")).to_be_visible()
    second.shown()
    # Before the pinch: Chromium takes a tap soon after one for the end of that gesture.
    second.page.get_by_text("Red-free").tap()
    expect(second.page.locator("#stage img")).to_have_attribute("src", re.compile("view=red-free"))
    touch = second.page.context.new_cdp_session(second.page)
    for kind, spread in (
        ("touchStart", 40),
        ("touchMove", 80),
        ("touchMove", 120),
        ("touchEnd", 0),
    ):
        points = [{"x": 400 + side * spread, "y": 400} for side in (-1, 1) if spread]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    picture = second.page.locator("#stage img")
    expect(picture).to_have_attribute("style", re.compile(r"scale\(3\)"))
    expect(picture).to_have_attribute("src", re.compile("view=red-free&full=true"))
