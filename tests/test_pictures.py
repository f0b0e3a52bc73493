"""Decoding, framing and matching eyes."""

import cv2
import numpy as np
import pandas as pd
import pytest
from conftest import default_config
from PIL import Image

from deepreap.cohort.checks import check_cohort
from deepreap.cohort.draft import Problem
from deepreap.cohort.groups import join_groups
from deepreap.cohort.inspection import inspect_files, keypoint_store
from deepreap.cohort.keypoints import find_keypoints
from deepreap.cohort.reading import read_draft
from deepreap.cohort.same_eye import same_eye_pairs
from deepreap.cohort.synthetic import draw_eye, photograph
from deepreap.encoders.preparation import prepare
from deepreap.errors import UserError
from deepreap.io import decoding, framing
from deepreap.io.framing import frame
from deepreap.settings.images import Preparation

RNG = np.random.default_rng(0)
PIXELS = photograph(draw_eye(RNG)[0], RNG)[0]
GREY = PIXELS[..., 1]
PREPARATION = Preparation(size=112)


@pytest.mark.parametrize(
    ("image", "form", "expected"),
    [
        (Image.fromarray(PIXELS), "PNG", PIXELS),
        (Image.fromarray(PIXELS).convert("CMYK"), "TIFF", PIXELS),
        (Image.fromarray(np.dstack([PIXELS, GREY * 0 + 255])), "PNG", PIXELS),
        (Image.fromarray(np.dstack([PIXELS, GREY * 0])), "PNG", PIXELS * 0),
        (Image.fromarray(GREY), "PNG", GREY[..., None]),
        (Image.fromarray(GREY.astype(np.uint16) * 257), "PNG", GREY[..., None]),
        (Image.fromarray(GREY.astype(np.uint16) * 16), "TIFF", GREY[..., None]),
    ],
)
def test_every_form_decodes_whatever_its_ending(tmp_path, image, form, expected):
    image.save(tmp_path / "x.jpg", form)
    assert np.abs(decoding.decode(tmp_path / "x.jpg").astype(int) - expected).max() <= 1


@pytest.mark.parametrize("form", ["PNG", "TIFF"])
def test_twelve_bit_colour_is_not_black(tmp_path, form):
    cv2.imwrite(str(tmp_path / f"x.{form}"), PIXELS[..., ::-1].astype(np.uint16) * 16)
    assert np.abs(decoding.decode(tmp_path / f"x.{form}").astype(int) - PIXELS).max() <= 1


def test_exif_rotation(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(PIXELS)).save(tmp_path / "x.jpg", exif=exif, quality=98)
    assert np.abs(decoding.decode(tmp_path / "x.jpg").astype(int) - PIXELS).mean() < 2


def test_wide_black_margins_are_cropped_away(tmp_path):
    canvas = Image.new("RGB", (4288, 2848))
    canvas.paste(Image.fromarray(PIXELS).resize((2688, 2688)), (500, 80))
    canvas.save(tmp_path / "x.jpg")
    wide = prepare(decoding.decode(tmp_path / "x.jpg"), PREPARATION)
    assert np.abs(wide.astype(int) - prepare(PIXELS, PREPARATION)).mean() < 6
    assert np.allclose(framing.find_retina(PIXELS), (16, 16, 352, 352), atol=3)
    assert framing.find_retina(PIXELS[60:-60]) is not None


def test_other_pictures_are_not_cropped():
    framed = np.zeros((200, 300, 3), np.uint8)
    framed[40:160, 80:220] = 150
    for pixels in (
        framed,
        framed * 0,
        framed[:1, :1],
        RNG.integers(256, size=(90, 70, 3), dtype=np.uint8),
    ):
        assert frame(pixels) == framing.whole(pixels)
        assert prepare(pixels, PREPARATION).shape == (112, 112, 3)


def test_a_map_goes_back_to_where_it_came_from():
    pixels, box = np.zeros((300, 500, 3), np.uint8), framing.Box(20, 100, 240, 360)
    pixels[200:206, 150:156] = 255
    laid = framing.from_square(framing.to_square(pixels, box, 120)[..., 0], box, pixels.shape)
    assert np.allclose(np.unravel_index(laid.argmax(), laid.shape), (203, 153), atol=3)


def test_one_check_lists_every_bad_file(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_PIXELS", 200_000)
    Image.fromarray(PIXELS).save(tmp_path / "good.jpg")
    Image.new("1", (500, 500)).save(tmp_path / "huge.png")
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "good.jpg").read_bytes()[:3000])
    (tmp_path / "text.jpg").write_text("no picture")
    names = ["cut.jpg", "good.jpg", "huge.png", "text.jpg"]
    draft = read_draft(tmp_path, names, default_config())
    draft.problems.append(Problem("missing", "row 9: gone"))
    files = inspect_files(draft.cohort.photographs, [keypoint_store(tmp_path / "cache")], 2)
    with pytest.raises(
        UserError, match=r"(?s)gone.*cut.jpg is cut off.*huge.png.*limit.*text.jpg is not"
    ):
        check_cohort(draft, files, skip=False)
    kept, counts = check_cohort(draft, files, skip=True)
    assert kept.photographs[["file", "position"]].values.tolist() == [["good.jpg", 1]]
    assert (
        counts.items()
        >= {"files": 4, "excluded": {"unreadable": 3}, "named_without_file": 1}.items()
    )


def test_repeats_of_an_eye_are_found_and_no_others():
    rng = np.random.default_rng(1)
    eyes = [draw_eye(rng)[0] for _ in range(24)]
    truth = np.r_[np.arange(24), np.arange(10)]
    pictures = [photograph(eyes[eye], rng)[0] for eye in truth] + [PIXELS * 0]
    keypoints = [find_keypoints(pixels) for pixels in pictures]
    pairs = same_eye_pairs(keypoints, 2)
    assert pairs.tolist() == [[eye, 24 + eye] for eye in range(10)]
    np.testing.assert_array_equal(pairs, same_eye_pairs(keypoints, 1))


def test_groups_chain_through_keys_and_pairs_but_not_through_blanks():
    patients = pd.Series(["a", "a", None, None, "b"]).to_numpy()
    assert join_groups([patients], np.array([[1, 4]])).tolist() == [0, 0, 1, 2, 0]
