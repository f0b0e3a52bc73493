"""Downloads, against mocks, and archives."""

import errno
import hashlib
import io
import json
import zipfile

import numpy as np
import pytest
import requests
import urllib3
from conftest import default_config

from deepreap.cohort.sources import find_images
from deepreap.encoders.weights import find_weights
from deepreap.errors import UserError
from deepreap.io import archives, debrecen, listing
from deepreap.io.arrays import ArrayStore
from deepreap.io.kaggle_source import download_competition

SECRET = "not-a-real-key-0123"


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    """Replaces the transport of `requests`, so that no test here can reach a real host."""
    for name in ("KAGGLE_API_TOKEN", "KAGGLE_USERNAME", "KAGGLE_KEY"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "KAGGLE_CONFIG_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    state = {"status": 200, "body": b"", "calls": 0}

    def send(self, request, **options):
        state["calls"] += 1
        state["timeout"] = options["timeout"]
        if state["status"] is None:
            raise requests.ReadTimeout(SECRET)
        response = requests.Response()
        response.request, response.status_code = request, state["status"]
        if state.get("redirects") and request.method == "POST":
            response.status_code = 302
            response.headers["Location"] = f"https://mock.invalid/data.zip?signature={SECRET}"
        response.url = f"https://mock.invalid/data.zip?signature={SECRET}"
        body = state["body"] if response.ok else json.dumps({"message": SECRET}).encode()
        response.raw = urllib3.HTTPResponse(io.BytesIO(body), preload_content=False)
        response.headers["Content-Length"] = str(len(body))
        response.headers["Content-Type"] = "application/zip" if response.ok else "text/plain"
        return response

    monkeypatch.setattr(requests.adapters.HTTPAdapter, "send", send)
    return state


@pytest.fixture
def signed_in(monkeypatch):
    monkeypatch.setenv("KAGGLE_USERNAME", "tester")
    monkeypatch.setenv("KAGGLE_KEY", SECRET)


def test_kaggle_without_credentials(tmp_path, server):
    with pytest.raises(UserError, match="KAGGLE_API_TOKEN"):
        download_competition(tmp_path)
    assert server["calls"] == 0


@pytest.mark.parametrize(
    ("status", "redirects", "advice"),
    [
        (401, False, "no valid credentials"),
        (403, False, "accept the competition's rules"),
        (403, True, "link had expired"),
        (400, True, "link had expired"),
        (404, False, "no longer has"),
        (429, False, "too many requests"),
        (None, False, "did not answer in time"),
        (200, False, "cut off"),
    ],
)
def test_a_failed_kaggle_download_advises_and_poisons_nothing(
    tmp_path, server, signed_in, capfd, status, redirects, advice
):
    whole = zipped({"train.csv": "filename,retinal vascular occlusion\n", "train/train/a.jpg": "x"})
    server.update(status=status, redirects=redirects, body=whole[:-30])
    with pytest.raises(UserError, match=advice) as error:
        download_competition(tmp_path / "cache")
    assert SECRET not in str(error.value) + "".join(capfd.readouterr())
    assert list((tmp_path / "cache").iterdir()) == []
    assert server["timeout"] == 60

    server.update(status=200, body=whole)
    archive = download_competition(tmp_path / "cache")
    assert listing.has_vietai_sheet(archive)
    assert archives.image_files(archive, tmp_path / "cache")[1] == ["train/train/a.jpg"]
    server.update(calls=0)
    assert download_competition(tmp_path / "cache") == archive
    assert server["calls"] == 0


def test_a_token_that_kaggle_never_answers_for_is_not_called_invalid(tmp_path, server, monkeypatch):
    monkeypatch.setenv("KAGGLE_API_TOKEN", SECRET)
    server.update(status=None)
    with pytest.raises(UserError, match="did not answer in time"):
        download_competition(tmp_path)


def test_uci_is_checked_against_its_checksum(tmp_path, server):
    whole = zipped({debrecen.ARFF: "@data"})
    for body, cause in ((whole[:-30], "cut off"), (whole, "checksum")):
        server.update(body=body)
        with pytest.raises(UserError, match=cause):
            debrecen.download(tmp_path)
        assert list(tmp_path.rglob("*.arff")) == []
    path = debrecen.download(tmp_path, sha256=hashlib.sha256(b"@data").hexdigest())
    assert path.read_text() == "@data"


@pytest.mark.parametrize("name", ["../out.jpg", "/tmp/out.jpg", "a\\..\\..\\out.jpg", "C:/out.jpg"])
def test_a_zip_cannot_write_outside_its_folder(tmp_path, name):
    (tmp_path / "a.zip").write_bytes(zipped({"fine.jpg": "x", name: "x"}))
    with pytest.raises(UserError, match="outside"):
        archives.unpack(tmp_path / "a.zip", tmp_path / "cache")
    assert list(tmp_path.rglob("*.jpg")) == []


def test_a_zips_names_in_utf8_without_its_flag(tmp_path):
    name = "眼底.jpg"
    stand_in = "x" * len(name.encode())
    (tmp_path / "a.zip").write_bytes(
        zipped({stand_in: "1"}).replace(stand_in.encode(), name.encode())
    )
    assert archives.image_files(tmp_path / "a.zip", tmp_path / "cache").files == [name]


@pytest.mark.parametrize("source", ["a.zip", "photographs"])
def test_reading_images_makes_a_cache_that_only_its_owner_can_open(tmp_path, source):
    (tmp_path / "a.zip").write_bytes(zipped({"a.jpg": "x"}))
    zipfile.ZipFile(tmp_path / "a.zip").extractall(tmp_path / "photographs")
    find_images(default_config(images=tmp_path / source, cache_dir=tmp_path / "by a study"))
    archives.unpack(tmp_path / "a.zip", tmp_path / "by a model")
    assert [path.stat().st_mode & 0o077 for path in tmp_path.glob("by a *")] == [0, 0]


def test_an_archive_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MAX_ARCHIVE_BYTES", 1000)
    (tmp_path / "a.zip").write_bytes(zipped({"a.jpg": "x" * 1001}))
    with pytest.raises(UserError, match="1,000 bytes"):
        archives.unpack(tmp_path / "a.zip", tmp_path / "cache")


def test_outputs_and_hidden_files_are_not_read_as_images(tmp_path):
    for name in (
        "a.JPG",
        "._a.JPG",
        "__MACOSX/a.jpg",
        "sub/b.tif",
        "results/figure.png",
        "notes.txt",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    listing.mark_as_output(tmp_path / "results")
    (tmp_path / "sub/loop").symlink_to(tmp_path)
    assert listing.list_pictures(tmp_path).files == ["a.JPG", "sub/b.tif"]
    assert list(listing.list_pictures(tmp_path).passed_over) == ["notes.txt"]


def test_a_write_that_fails_leaves_nothing_in_the_cache(tmp_path, monkeypatch):
    def fill_the_disk(path, array):
        path.write_bytes(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(np, "save", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        ArrayStore(tmp_path, "features").put("abc", np.ones(3))
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


def test_a_weights_folder_that_lacks_them_says_what_it_needs(tmp_path):
    with pytest.raises(UserError, match=r"dinov2_small/model\.safetensors"):
        find_weights("dinov2_small", tmp_path, tmp_path)
