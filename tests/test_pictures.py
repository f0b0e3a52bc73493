"""Decoding, framing and matching eyes."""

import struct

import cv2
import numpy as np
import pandas as pd
import pytest
import tifffile
from PIL import Image, ImageOps

from deepreap.cohort.groups import join_groups
from deepreap.cohort.keypoints import find_keypoints
from deepreap.cohort.same_eye import find_matches
from deepreap.cohort.synthetic import draw_eye, photograph
from deepreap.encoders.preparation import prepare
from deepreap.errors import UserError
from deepreap.io import decoding, framing
from deepreap.io.deep_pixels import as_bytes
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


DEEP = PIXELS[100:140, 100:160].astype(np.uint16) * 16


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_is_turned_upright(tmp_path, orientation):
    stored, exif = Image.fromarray(PIXELS[100:140, 100:160]), Image.Exif()
    exif[0x0112] = orientation
    stored.save(tmp_path / "x.png", exif=exif)
    expected = np.asarray(ImageOps.exif_transpose(Image.open(tmp_path / "x.png")))
    stored.save(tmp_path / "x.jpg", exif=exif, quality=100, subsampling=0)
    for name, pixels in (
        ("deep", DEEP),
        ("plain", np.asarray(stored)),
        ("grey", np.asarray(stored)[..., 1]),
    ):
        tifffile.imwrite(tmp_path / f"{name}.tif", pixels, extratags=[(274, "H", 1, orientation)])
    for path in tmp_path.iterdir():
        wanted = expected[..., 1:2] if path.stem == "grey" else expected
        assert np.abs(decoding.decode(path).astype(int) - wanted).max() <= 4, path.name


def test_a_mistyped_tag_beside_the_orientation_does_no_harm(tmp_path):
    entries = struct.pack("<HHHIIHHI4s", 2, 0x0112, 3, 1, 6, 0x011A, 2, 3, b"72")
    Image.fromarray(PIXELS[:40, :60]).save(
        tmp_path / "x.jpg", exif=b"Exif\0\0II*\0\x08\0\0\0" + entries + bytes(4)
    )
    assert decoding.decode(tmp_path / "x.jpg").shape == (60, 40, 3)


def test_planes_thumbnails_compression_and_transparency_give_the_plain_picture(tmp_path):
    tifffile.imwrite(
        tmp_path / "planar.tif", np.moveaxis(DEEP, 2, 0), photometric="rgb", planarconfig="separate"
    )
    tifffile.imwrite(tmp_path / "packed.tif", DEEP, compression="lzw")
    for name, pixels in (("deep.tif", DEEP), ("plain.tif", (DEEP // 16).astype(np.uint8))):
        for page in (pixels[::8, ::8], pixels):
            tifffile.imwrite(tmp_path / name, page, append=True)
    cv2.imwrite(
        str(tmp_path / "alpha.png"),
        np.dstack([DEEP[..., ::-1], np.full((40, 60), 65535, np.uint16)]),
    )
    for path in tmp_path.iterdir():
        assert np.abs(decoding.decode(path).astype(int) - DEEP // 16).max() <= 1, path.name


def test_brightness_never_jumps():
    deep = DEEP.copy()
    deep[3, 3] = 65535
    assert abs(as_bytes(deep).mean() - as_bytes(DEEP).mean()) < 0.2
    means = [
        as_bytes((DEEP * gain).astype(np.uint16)).mean() for gain in np.geomspace(0.1, 18, 500)
    ]
    assert np.abs(np.diff(means)).max() < 3
    dark = PIXELS // 5
    np.testing.assert_array_equal(as_bytes(dark.astype(np.uint16) * 257), dark)


@pytest.mark.parametrize("ground", [255, 128, 62])
def test_a_light_ground_is_cropped_as_a_black_one_is(ground):
    on_disc = np.hypot(*np.mgrid[-192:192, -192:192]) < 176
    black, light = (
        np.pad(
            np.where(on_disc[..., None], PIXELS, np.uint8(each)),
            ((0, 0), (90, 90), (0, 0)),
            constant_values=each,
        )
        for each in (0, ground)
    )
    assert np.abs(prepare(light, PREPARATION).astype(int) - prepare(black, PREPARATION)).mean() < 2
    assert prepare(light, PREPARATION.changed({"light_ground": False}))[56, 0, 0] == ground


def test_a_jpeg_that_ends_in_zeros_is_damaged_and_a_black_margin_is_not(tmp_path):
    path, framed = tmp_path / "x.jpg", np.pad(PIXELS, ((2000, 0), (0, 0), (0, 0)))
    Image.fromarray(framed).save(path, optimize=True)
    whole = path.read_bytes()
    assert bytes(512) in whole
    path.write_bytes(whole + bytes(4000))
    assert decoding.decode(path).shape == framed.shape
    for damaged in (whole[:-4000] + bytes(4000), whole[:-6000] + bytes(4000) + whole[-2000:]):
        path.write_bytes(damaged)
        with pytest.raises(UserError, match="damaged"):
            decoding.decode(path)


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


def test_repeats_of_an_eye_are_found_and_no_others():
    rng = np.random.default_rng(1)
    eyes = [draw_eye(rng)[0] for _ in range(24)]
    truth = np.r_[np.arange(24), np.arange(10)]
    pictures = [photograph(eyes[eye], rng)[0] for eye in truth] + [PIXELS * 0]
    keypoints = [find_keypoints(pixels) for pixels in pictures]
    pairs = find_matches(keypoints, 2)[:, :2]
    assert pairs.tolist() == [[eye, 24 + eye] for eye in range(10)]
    np.testing.assert_array_equal(pairs, find_matches(keypoints, 1)[:, :2])


def test_groups_chain_through_keys_and_pairs_but_not_through_blanks():
    patients = pd.Series(["a", "a", None, None, "b"]).to_numpy()
    assert join_groups([patients], np.array([[1, 4]])).tolist() == [0, 0, 1, 2, 0]
