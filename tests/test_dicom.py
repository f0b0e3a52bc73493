"""Photographs in DICOM files."""

import io

import imagecodecs
import numpy as np
import pydicom
import pytest
from conftest import default_config, shown
from PIL import Image
from pydicom import uid
from pydicom.encaps import encapsulate
from pydicom.pixels import convert_color_space

import deepreap
from deepreap.cohort.reading.drafting import read_draft
from deepreap.cohort.synthetic import draw_eye, photograph
from deepreap.io.decoding import decode
from deepreap.io.errors import NotAPhotograph, UnreadableImage
from deepreap.io.listing import list_pictures

RNG = np.random.default_rng(0)
PIXELS = photograph(draw_eye(RNG)[0], RNG)[0]
GREY = PIXELS[..., 1]


def write_dicom(path, pixels, colours="RGB", bits=8, compressed=None, **tags):
    """`compressed` is a transfer syntax, and the bytes of the picture in it."""
    dataset = pydicom.Dataset()
    dataset.SOPClassUID = uid.OphthalmicPhotography8BitImageStorage
    dataset.set_pixel_data(pixels, "RGB" if compressed and pixels.ndim == 3 else colours, bits)
    if compressed:
        dataset.file_meta.TransferSyntaxUID, dataset.PixelData = (
            compressed[0],
            encapsulate([compressed[1]]),
        )
        dataset.PhotometricInterpretation, dataset["PixelData"].VR = colours, "OB"
    dataset.update(tags)
    dataset.save_as(path, enforce_file_format=True)
    return path


def encoded(pixels, form, **options):
    Image.fromarray(pixels).save(content := io.BytesIO(), form, **options)
    return content.getvalue()


INVERTING_PALETTE = {
    f"{colour}PaletteColorLookupTable{part}": value
    for colour in ("Red", "Green", "Blue")
    for part, value in (
        ("Descriptor", [256, 0, 16]),
        ("Data", (np.arange(256, dtype="<u2")[::-1] * 257).tobytes()),
    )
}
FORMS = {
    "RGB": (PIXELS, {}),
    "YBR": (convert_color_space(PIXELS, "RGB", "YBR_FULL"), {"colours": "YBR_FULL"}),
    "grey": (GREY, {"colours": "MONOCHROME2"}),
    "negative": (255 - GREY, {"colours": "MONOCHROME1"}),
    "12 bits": (GREY.astype(np.uint16) * 16, {"colours": "MONOCHROME2", "bits": 12}),
    "12 bits called 16": (PIXELS.astype(np.uint16) * 16, {"bits": 16}),
    "JPEG 2000": (
        PIXELS,
        {
            "colours": "YBR_RCT",
            "compressed": (uid.JPEG2000Lossless, encoded(PIXELS, "JPEG2000", no_jp2=True, mct=1)),
        },
    ),
    "JPEG of RGB": (
        PIXELS,
        {"compressed": (uid.JPEGBaseline8Bit, encoded(PIXELS, "JPEG", keep_rgb=True, quality=100))},
    ),
    "JPEG-LS": (
        PIXELS,
        {"compressed": (uid.JPEGLSLossless, bytes(imagecodecs.jpegls_encode(PIXELS)))},
    ),
    "palette": (255 - GREY, {"colours": "PALETTE COLOR"} | INVERTING_PALETTE),
    "lossless JPEG": (
        PIXELS,
        {
            "compressed": (
                uid.JPEGLosslessSV1,
                bytes(imagecodecs.jpeg8_encode(PIXELS, lossless=True, predictor=1)),
            )
        },
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_photograph(tmp_path, form):
    stored, options = FORMS[form]
    expected = PIXELS if stored.ndim == 3 else GREY[..., None]
    assert (
        np.abs(
            decode(write_dicom(tmp_path / "IM1", stored, **options)).astype(int) - expected
        ).max()
        <= 2
    )


def as_dicom(jpeg, path, **tags):
    compressed = uid.JPEGBaseline8Bit, jpeg.read_bytes()
    return write_dicom(path, decode(jpeg), "YBR_FULL_422", compressed=compressed, **tags)


def test_a_jpeg_inside_gives_that_jpegs_pixels(tmp_path):
    Image.fromarray(PIXELS).save(jpeg := tmp_path / "x.jpg", subsampling=1)
    np.testing.assert_array_equal(decode(as_dicom(jpeg, tmp_path / "x.dcm")), decode(jpeg))


def test_a_large_one_is_reduced_as_its_jpeg_is(tmp_path):
    Image.fromarray(PIXELS).resize((2301, 2100)).save(jpeg := tmp_path / "x.jpg")
    dicom = write_dicom(tmp_path / "x.dcm", np.asarray(Image.open(jpeg)))
    assert np.abs(decode(dicom).astype(int) - decode(jpeg)).mean() < 1


def test_a_volume_and_a_cut_off_file_are_told_apart(tmp_path):
    with pytest.raises(NotAPhotograph, match="several frames"):
        decode(write_dicom(tmp_path / "oct", np.stack([GREY] * 2), "MONOCHROME2"))
    whole = write_dicom(tmp_path / "x", PIXELS).read_bytes()
    for length in (140, 400, 9000):
        (tmp_path / "x").write_bytes(whole[:length])
        with pytest.raises(UnreadableImage, match="damaged"):
            decode(tmp_path / "x")


def test_patient_and_eye_come_from_the_tags_and_a_sheet_may_name_them(tmp_path):
    (folder := tmp_path / "images").mkdir()
    for name, patient, side in (
        ("A", "007", "L"),
        ("B", "7", "R"),
        ("C.dcm", "8", "L"),
        ("D", "Anonymous", "R"),
    ):
        write_dicom(folder / name, PIXELS[:9, :9].copy(), PatientID=patient, ImageLaterality=side)
    (folder / "notes.txt").write_text("no picture")
    (tmp_path / "s.csv").write_text("patient,DR left,DR right\n7,1,0\n8,0,\n")
    draft = read_draft(list_pictures(folder), default_config(labels=tmp_path / "s.csv"))
    assert shown(draft.cohort.photographs.patient) == "7 7 8 ."
    assert shown(draft.cohort.values.DR) == "1 0 0 ."
    assert list(draft.passed_over) == ["notes.txt"]


def test_dicom_scores_as_jpeg_does_and_no_tag_reaches_the_model(study, inputs, tmp_path):
    (folder := tmp_path / "dicom").mkdir()
    for number, jpeg in enumerate(sorted(inputs.images.glob("*.jpg"))):
        as_dicom(jpeg, folder / jpeg.stem, PatientID=f"secret{number // 2}", PatientName="secret")
    options = {
        "cache_dir": inputs.cache,
        "weights_dir": inputs.weights,
        "preparation": {"size": 112},
    }
    model = deepreap.load(
        study.images / "model", cache_dir=inputs.cache, weights_dir=inputs.weights
    )
    np.testing.assert_allclose(
        model.predict(folder).probability, model.predict(inputs.images).probability, atol=0.02
    )
    cohort = deepreap.read_cohort(folder, inputs.images / "labels.csv", **options)
    assert cohort.photographs.patient.nunique() == 53
    deepreap.Classifier(**options).fit(cohort).save(tmp_path / "model")
    for path in (tmp_path / "model").iterdir():
        assert not any(
            "secret".encode(form) in path.read_bytes() for form in ("utf-8", "utf-32-le")
        )
