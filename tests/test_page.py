"""The grading page's server, without a browser. Its model is updated by hand, so nothing is timed."""

import io
import shutil
import time
import uuid
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import default_config
from fastapi.testclient import TestClient
from PIL import Image

from deepreap.app.form import assign_keys, healthy_value
from deepreap.app.pictures import as_jpeg
from deepreap.app.routes import make_app
from deepreap.app.sitting import Sitting
from deepreap.app.study import Study
from deepreap.app.study_run import StudyRun
from deepreap.cohort.synthetic import write_synthetic_study
from deepreap.cohort.targets import Classes, Finding, Grade, Targets
from deepreap.io.photograph import Photograph

pytestmark = pytest.mark.slow

FINDINGS = ["exudates", "haemorrhage"]


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drawn")
    write_synthetic_study(folder / "images", 60)
    return folder


class Page:
    """The server, with features that are an image's true labels and a little noise."""

    def __init__(self, drawn, folder, **changes):
        self.truth = pd.read_csv(drawn / "images/labels.csv", index_col="image")[FINDINGS]
        given = {"images": drawn / "images", "labels": "none", "cache_dir": drawn / "cache"}
        settings = default_config(**given | {"label_columns": FINDINGS} | changes)
        self.study, self.encoded = Study.read(settings, folder / "labelling"), []
        self.sitting, self.table = Sitting(self.study, lambda: self.encode), self.study.photographs
        app = make_app(self.sitting, StudyRun(Path("study.yaml"), settings), "KEY")
        self.client = TestClient(app, base_url="http://127.0.0.1:8000/KEY/")

    def true_labels(self, name):
        return self.truth.reindex([name], fill_value=0).iloc[0]

    def encode(self, photograph):
        self.encoded.append(name := photograph.source.name)
        noise = np.random.default_rng(int(photograph.digest[:8], 16)).normal(0, 0.1, 8)
        return (np.tile(self.true_labels(name), 4) + noise).astype(np.float32)

    def post(self, path, grader="A", **fields):
        sent = {"grader": grader, "token": uuid.uuid4().hex} | fields
        reply = self.client.post(path, json=sent)
        assert reply.status_code == 200, reply.text
        return reply.json()["cards"]

    def facts(self, card):
        return self.table.iloc[self.sitting.row(card["id"])]

    def grade(self, count, grader="A", lie=lambda facts: False, **fields):
        cards, seen = self.post("open", grader), []
        while cards and len(seen) < count:
            seen.append(facts := self.facts(cards[0]))
            labels = abs(self.true_labels(facts.image) - lie(facts))
            said = labels.astype(str).to_dict()
            cards = self.post("answer", grader, id=cards[0]["id"], said=said, **fields)
            self.sitting.model.update()
        return pd.DataFrame(seen)


@pytest.fixture
def page(drawn, tmp_path):
    page = Page(drawn, tmp_path)
    page.sitting.model.build()
    return page


@pytest.mark.parametrize(
    ("address", "headers", "status"),
    [
        ("/KEY/", {}, 200),
        ("/KEY/study", {"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ("/", {}, 403),
        ("/study", {}, 403),
        ("/KEYS/study", {}, 403),
        ("/é/study", {}, 403),
        ("/KEY/study", {"Host": "clinic.example"}, 403),
        ("/KEY/study", {"Host": "localhost.example"}, 403),
        ("/KEY/study", {"Origin": "http://clinic.example"}, 403),
        ("/KEY/study", {"Origin": "http://127.0.0.1:8001"}, 403),
        ("/KEY/study", {"Origin": "null"}, 403),
        ("/KEY/docs", {}, 404),
        ("/KEY/%2e%2e/routes.py", {}, 404),
        ("/KEY/pictures/synthetic_0001a.jpg", {}, 400),
    ],
)
def test_only_the_page_itself_gets_in(shared_page, address, headers, status):
    reply = shared_page.client.get(f"http://127.0.0.1:8000{address}", headers=headers)
    assert reply.status_code == status
    assert reply.headers["Content-Security-Policy"].startswith("default-src 'none'")
    assert reply.headers["Cache-Control"] == "no-store"


@pytest.fixture(scope="module")
def shared_page(drawn):
    return Page(drawn, drawn)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"said": {"exudates": "2"}}, "no target 'exudates' with the value '2'"),
        ({"said": {"other": "1"}}, "no target 'other'"),
        ({"grader": " "}, "A name must be"),
        ({"grader": "(ruling)"}, "A name must be"),
        ({"note": "x" * 2001}, "at most 2000"),
        ({"id": "0"}, "no such photograph"),
    ],
)
def test_a_wrong_answer_is_refused_in_a_sentence(shared_page, fields, message):
    sent = {"grader": "A", "token": "t" * 9, "id": shared_page.post("open")[0]["id"]} | fields
    assert message in shared_page.client.post("answer", json=sent).json()["error"]
    assert shared_page.study.store.answers() == []


def test_a_card_tells_nothing_of_its_image_and_shows_its_eyes_other_photographs(page):
    cards, with_others = page.post("open"), 0
    while cards:
        card, facts = cards[0], page.facts(cards[0])
        assert set(card) == {"id", "others"}
        assert card["id"][:6] not in facts.digest
        others = {page.facts({"id": each}).image for each in card["others"]}
        assert others == set(page.table.image[page.table.eye == facts.eye]) - {facts.image}
        with_others += bool(others)
        cards = page.post("answer", id=card["id"], ungradable=True)
    assert with_others >= 20
    assert len(page.study.store.answers()) == len(page.table)


def test_test_images_never_reach_the_model(drawn, tmp_path):
    def sitting(name, **options):
        page = Page(drawn, tmp_path / name)
        page.sitting.model.build()
        return page, page.grade(45, **options), page.client.get("progress").json()

    page, honest, progress = sitting("honest")
    _, lied, same_progress = sitting("lied", lie=lambda facts: facts.part == "reserved")
    assert 7 <= (honest.part == "reserved").sum() == progress["test"] <= 11
    assert list(honest.image) == list(lied.image)
    assert progress["curve"]
    assert progress == same_progress
    assert sorted(page.encoded) == sorted(page.table.image[page.table.part == "open"])
    assert list(sitting("other", lie=lambda facts: facts.eye % 2)[1].image) != list(honest.image)


def test_more_like_this_brings_like_images_and_none_for_a_test_image(page):
    model, everything = page.sitting.model, np.ones(len(page.table), bool)
    assert model.most_like(page.table.index[page.table.part == "reserved"][0], everything) is None
    cards = page.post("open")
    while (liked := page.facts(cards[0])).part != "open" or not page.true_labels(liked.image).any():
        cards = page.post("answer", id=cards[0]["id"], skip=True)
    # The answer itself deals the next image, which may already be a like one.
    asked = []
    model.most_like = lambda *given, own=model.most_like: asked.append(own(*given)) or asked[-1]
    page.post("answer", id=cards[0]["id"], skip=True, more=True)
    dealt = page.grade(20)
    assert len(asked) == 4
    assert set(asked) <= set(dealt.index)
    assert page.true_labels(page.table.image[asked[0]]).equals(page.true_labels(liked.image))


def test_a_request_that_comes_twice_is_kept_once(page):
    page.grade(1)
    card = page.post("open")[0]
    for path, fields in (("answer", {"id": card["id"], "ungradable": True}), ("undo", {})):
        first, second = (page.post(path, token=f"the-{path}", **fields) for _ in range(2))
        assert first == second
    assert first[0]["id"] == card["id"]
    assert [each.kind for each in page.study.store.answers()] == ["grading", "grading", "undo"]


def test_two_servers_deal_different_images_and_a_name_has_one_spelling(drawn, tmp_path):
    first, second = (Page(drawn, tmp_path, labelling={"graded_twice": 0}) for _ in range(2))
    dealt = [own.grade(2, name) for _ in range(5) for own, name in ((first, "A"), (second, "B"))]
    assert pd.concat(dealt).eye.is_unique
    second.grade(1, " a")
    assert {each.grader for each in first.study.store.answers()} == {"A", "B"}


def test_a_skipped_image_goes_to_others_and_comes_back_in_the_next_sitting(drawn, tmp_path):
    page = Page(drawn, tmp_path)
    skipped = page.facts(card := page.post("open")[0]).image
    page.post("answer", id=card["id"], skip=True)
    assert set(page.grade(999).image) == set(page.table.image) - {skipped}
    assert list(Page(drawn, tmp_path).grade(999).image) == [skipped]


def test_the_review_starts_with_a_wrong_training_label_and_a_ruling_mends_it(page):
    assert page.post("open", screen="review") == []
    page.grade(40)
    cards = page.post("open")
    while (wrong := page.facts(cards[0])).part != "open":
        cards = page.post("answer", id=cards[0]["id"], skip=True)
    truth = page.true_labels(wrong.image).astype(str).to_dict()
    page.post(
        "answer", id=cards[0]["id"], said=truth | {"exudates": str(1 - int(truth["exudates"]))}
    )
    card = page.post("open", screen="review")[0]
    assert (page.facts(card).image, card["doubts"]) == (wrong.image, ["exudates"])
    assert page.post("answer", screen="review", id=card["id"])[0]["id"] != card["id"]
    assert page.post("open", screen="review")[0] == card
    assert page.post("answer", screen="review", id=card["id"], said=truth)[0]["id"] != card["id"]
    assert page.study.cohort().values.loc[wrong.image].to_dict() == truth


def test_grading_goes_on_if_a_file_changes_or_the_backbone_fails(drawn, tmp_path):
    images = shutil.copytree(drawn / "images", tmp_path / "images")
    page = Page(drawn, tmp_path, images=images)
    card = page.post("open")[0]
    Path(page.facts(card).source).write_text("edited")
    assert "was changed" in page.client.get(f"pictures/{card['id']}").json()["error"]
    model = page.sitting.model
    model._encoder = lambda: Path(tmp_path / "weights").read_bytes()
    model.wake()
    model._serve(model._to_build, model.build)
    assert "random order" in page.client.get("status").json()["model"]["problem"]
    assert len(page.grade(3)) == 3


def test_targets_are_declared_once_and_outlast_a_restart(drawn, tmp_path):
    def declare(page, name, kind, *values):
        sent = {"targets": [{"name": name, "kind": kind, "values": values}]}
        return page.client.post("targets", json=sent).json()

    settings = {"label_columns": None, "class_column": "diagnosis"}
    page = Page(drawn, tmp_path, **settings)
    assert not page.client.get("study").json()["has_targets"]
    assert "two or more" in declare(page, "diagnosis", "class", "a", "A")["error"]
    assert declare(page, "diagnosis", "class", "normal", "cataract")["has_targets"]
    assert "already" in declare(page, "Diagnosis", "finding")["error"]
    declare(page, "DR", "grade", "none", "some", "much")
    expected = (Classes("diagnosis", ("normal", "cataract")), Grade("DR", ("none", "some", "much")))
    assert Page(drawn, tmp_path, **settings).study.targets == expected


def test_a_study_that_fails_says_why(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("study.yaml").write_text("images: nowhere")
    run = StudyRun(Path("study.yaml"), default_config())
    run.start()
    while (status := run.status())["state"] == "running":
        time.sleep(0.1)
    assert (status["state"], status["has_report"]) == ("failed", False)
    assert status["text"].startswith("`images` names nowhere, which does not exist.\nThe whole")


def test_a_picture_has_every_pixel_on_request_and_none_of_its_tags(tmp_path):
    tags = Image.Exif()
    tags[0x0112], tags[0x010E] = 6, "PATIENT 17"
    Image.new("RGB", (4200, 2800), (200, 90, 20)).save(
        tmp_path / "a.jpg", exif=tags, comment="PATIENT"
    )
    photograph = Photograph("a", tmp_path / "a.jpg")
    served = {
        (view, full): as_jpeg(photograph, view, full)
        for view, full in (("colour", True), ("colour", False), ("red-free", False))
    }
    full, small, grey = (Image.open(io.BytesIO(each)) for each in served.values())
    assert (full.size, small.size, grey.mode) == ((2800, 4200), (1365, 2048), "L")
    assert not any(b"PATIENT" in each for each in served.values())


def test_each_answer_has_a_key_of_its_own():
    names = ["glaucoma", "haemorrhage", "normal", *(f"finding {n}" for n in range(30))]
    scales = [Grade("DR", tuple("01234")), Grade("DME", tuple("012"))]
    keys = assign_keys(Targets([*map(Finding, names), *scales]))
    assert len(set(keys.values()) - set("hxusznmrcof")) == len(names) + 8
    assert [keys["DR", value] for value in "01234"] == list("01234")
    assert [keys["DME", value] for value in "012"] + [keys["glaucoma", "1"]] == list("qweg")
    kinds = [
        Finding("normal"),
        Finding("DR"),
        scales[0],
        Classes("x", ("a", "normal")),
        Classes("x", "ab"),
    ]
    assert list(map(healthy_value, kinds)) == ["1", "0", "0", "normal", None]
