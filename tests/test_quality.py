"""The quality gate."""

from dataclasses import replace

import cv2
import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageEnhance, ImageFilter
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

import deepreap
from deepreap.encoders.sharpness import sharpness
from deepreap.models.gate_training import quality_marks
from deepreap.models.quality import Looks, QualityGate, _ridge
from deepreap.models.spoiling import SPOILERS, spoiled


def test_the_gates_ridge_matches_scikit_learn():
    rng, groups = np.random.default_rng(0), np.arange(300) // 3
    points, wanted = rng.normal(size=(300, 20)).astype(np.float32), rng.random(300)
    weights, left_out = _ridge(points, wanted, groups)
    reference = Ridge(3).fit(points, wanted)
    np.testing.assert_allclose(weights, [*reference.coef_, reference.intercept_], atol=1e-4)
    refitted = cross_val_predict(Ridge(3), points, wanted, groups=groups, cv=LeaveOneGroupOut())
    # The mean is not left out, which matters little.
    np.testing.assert_allclose(left_out, refitted, atol=0.02)


def test_marks_turn_away_what_no_spoiled_copy_shows():
    rng = np.random.default_rng(0)
    own, is_good = rng.normal(size=(400, 30)).astype(np.float32), rng.random(400) < 0.6
    own[~is_good, 0] += 4
    copies = own[:60] + 3 * (np.arange(30) >= 20)
    seen, new = Looks(own[:300], rng.random(300)), Looks(own[300:], rng.random(100))
    gate = QualityGate.fit(seen, copies, copies, own[:60])
    assert gate.quality(new).min() >= 0.5
    marked = gate.with_marks(seen, is_good[:300], np.arange(300))
    assert np.mean((marked.quality(new) >= 0.5) == is_good[300:]) > 0.9
    assert marked.quality(Looks(copies, rng.random(60))).max() < 0.5


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (700, 1000)])
def test_any_picture_can_be_spoiled_and_measured(shape):
    rng = np.random.default_rng(0)
    pixels = rng.integers(256, size=(*shape, 3), dtype=np.uint8)
    for spoiler in SPOILERS:
        assert np.isfinite(sharpness(spoiled(pixels, spoiler, rng)))


def test_blurring_lowers_the_sharpness():
    picture = np.random.default_rng(0).integers(50, 200, (224, 224, 3), np.uint8)
    found = [sharpness(cv2.GaussianBlur(picture, (0, 0), width)) for width in (0.5, 1, 2, 4)]
    assert (np.diff(found) < 0).all()


def test_marks_come_from_the_quality_column_and_from_ungradable_photographs(inputs, tmp_path):
    sheet = pd.read_csv(inputs.images / "labels.csv", dtype=str).dropna(subset="exudates")
    sheet["fine"], sheet.loc[sheet.index[:20], "exudates"] = np.arange(len(sheet)) % 2, "ungradable"
    sheet.to_csv(tmp_path / "sheet.csv", index=False)
    options = {"label_columns": "exudates", "cache_dir": inputs.cache, "preparation": {"size": 112}}
    cohort = deepreap.read_cohort(
        inputs.images, tmp_path / "sheet.csv", quality_column="fine", **options
    )
    assert (~quality_marks(cohort, cohort.labelled.index).is_good).sum() == 20 + (
        sheet.fine[20:] == 0
    ).sum()
    without = replace(cohort, subgroups=cohort.subgroups[[]])
    marks = quality_marks(without, cohort.labelled.index).is_good
    assert (marks.sum(), len(marks)) == (len(sheet) - 20, len(sheet))


@pytest.mark.slow
def test_other_damage_than_the_gate_learned_is_never_passed_as_healthy(inputs, tmp_path):
    """On the pretrained backbone, since random weights would not carry over to other damage."""
    options = {"cache_dir": tmp_path, "preparation": {"size": 112}}
    train, test = deepreap.read_cohort(inputs.images, **options).split()
    model = deepreap.Classifier(patch_head={"size": None}, **options).fit(train)
    assert model.score(test).quality.usable.mean() > 0.9
    damages = [
        lambda image: image.filter(ImageFilter.BoxBlur(12)),
        lambda image: ImageEnhance.Brightness(image).enhance(0.1),
        lambda image: ImageEnhance.Contrast(image).enhance(0.15),
        lambda image: image.transform(image.size, Image.Transform.EXTENT, (0, 190, 384, 574)),
        lambda image: Image.effect_mandelbrot(image.size, (-2, -1.5, 1, 1.5), 30).convert("RGB"),
    ]
    paths = test.photographs.source[:4]
    damaged = [np.asarray(damage(Image.open(path))) for damage in damages for path in paths]
    assert model.score(damaged).quality.usable.sum() <= 1
    assert model.predict(damaged).query("label == 'normal'").predicted.eq(1).sum() <= 1
