"""Who an image is of, and labels that are known only by patient."""

from dataclasses import replace

import cv2
import numpy as np
import pandas as pd
import pytest
from conftest import default_config, shown
from sklearn.kernel_ridge import KernelRidge as ReferenceRidge
from sklearn.metrics import roc_auc_score
from sklearn.metrics.pairwise import rbf_kernel

from deepreap.cohort.dataset import Dataset
from deepreap.cohort.grouping import with_groups
from deepreap.cohort.keypoints import find_keypoints
from deepreap.cohort.same_eye import find_matches
from deepreap.cohort.synthetic import draw_eye, photograph
from deepreap.cohort.targets import Finding, Grade, Targets
from deepreap.evaluation.clinical import with_truth
from deepreap.models.frozen import FrozenLearner
from deepreap.models.interface import predict
from deepreap.models.ridge import KernelRidge

CLINICS = ["north/1_left.jpg", "north/1_right.jpg", "south/1_left.jpg", "south/1_right.jpg"]


def numbered(values):
    return pd.factorize(values)[0].tolist()


def grouped(cohort, matches=()):
    files = pd.DataFrame({"digest": cohort.photographs.file.to_numpy()})
    checked = replace(cohort, photographs=cohort.photographs.assign(digest=files.digest.to_numpy()))
    return with_groups(checked, files, np.reshape(matches, (-1, 3)).astype(int)).photographs


def test_folders_that_reuse_ids_have_their_own_patients(read):
    assert numbered(read(files=CLINICS).cohort.photographs.patient) == [0, 0, 1, 1]
    text = "image,patient,DR\nnorth/1_left.jpg,A,1\nsouth/1_right.jpg,B,0\n"
    assert shown(read(text, CLINICS).cohort.photographs.patient) == "A A B B"
    assert shown(read(text, CLINICS[::3]).cohort.photographs.patient) == "A B"


def test_one_patients_eyes_may_lie_in_two_classes_folders(read):
    files = ["dr/1_left.jpg", "dr/2_left.jpg", "normal/01_right.jpg"]
    assert numbered(read(files=files, labels="folders").cohort.photographs.patient) == [0, 1, 0]


def test_folders_whose_eyes_match_are_visits_of_the_same_patients(read):
    cohort = read(files=[f"{year}/{n}_left.jpg" for year in (2020, 2021) for n in (1, 2, 3)]).cohort
    assert grouped(cohort).group.nunique() == 6
    assert numbered(grouped(cohort, [[0, 3, 0]]).group) == [0, 1, 2, 0, 1, 2]


def test_dust_joins_neither_two_patients_nor_two_sides(read):
    cohort = read(files=["1_left.jpg", "1_right.jpg", "2_left.jpg", "3_left.jpg", "x.jpg"]).cohort
    table = grouped(cohort, [[0, 1, 1], [0, 2, 1], [2, 3, 0], [1, 4, 1]])
    assert (numbered(table.eye), numbered(table.group)) == ([0, 1, 2, 2, 3], [0, 0, 1, 1, 0])


def test_a_match_that_rests_on_dust_is_marked():
    rng = np.random.default_rng(0)
    pictures = [photograph(draw_eye(rng)[0], rng)[0] for _ in range(2)]
    specks = rng.integers(90, 290, (3, 2))
    for top, left in specks:
        speck = cv2.resize(rng.integers(60, 200, (7, 7, 3), np.uint8), (56, 56))
        for pixels in pictures:
            pixels[top - 28 : top + 28, left - 28 : left + 28] = speck
    assert find_matches(list(map(find_keypoints, pictures))).tolist() == [[0, 1, 1]]


@pytest.mark.parametrize("exact_rows", [1000, 10])
def test_a_fit_to_patients_means_matches_ridge_on_their_mean_kernel(exact_rows):
    rng = np.random.default_rng(0)
    points, bags, rows = rng.normal(size=(60, 4)) / 2, np.arange(60) // 3, np.arange(60)
    targets, averaging = rng.normal(size=(20, 2)), np.eye(20)[bags].T / 3
    kernel = rbf_kernel(points, gamma=0.5)

    def reference(used):
        ridge = ReferenceRidge(alpha=0.2, kernel="precomputed")
        return ridge.fit(averaging[used] @ kernel @ averaging[used].T, targets[used]).predict(
            kernel @ averaging[used].T
        )

    weights, left_out = KernelRidge(points, 0.5, exact_rows).solve_for_means(
        rows, targets[bags], bags, bags, 0.2
    )
    np.testing.assert_allclose(kernel @ weights, reference(np.arange(20)), atol=0.01)
    np.testing.assert_allclose(left_out[:3], reference(np.arange(20) % 10 > 0)[:3], atol=0.01)


def test_a_patients_label_is_learned_for_the_eye_that_has_it_and_scored_once():
    rng, groups = np.random.default_rng(0), np.arange(800) // 2
    is_sick = rng.random(800) < 0.2
    features = rng.normal(size=(800, 6)) + 2.5 * is_sick[:, None] * [1, 1, 0, 0, 0, 0]
    labels = pd.Series(is_sick).groupby(groups).transform("max").to_numpy(float)[:, None]
    targets = Targets([Finding("sick", by_patient=True)])
    images = Dataset(
        np.arange(800), features.astype(np.float32), labels, groups, np.arange(800), targets
    )
    test = images[600:]
    predictions = predict(FrozenLearner(default_config()).fit(images[:600]), test)
    is_healthy_fellow = (test.labels[:, 0] == 1) & ~is_sick[600:]
    assert predictions.probability[is_healthy_fellow].mean() < 0.2
    scored = with_truth(
        predictions, test.label_table(), pd.Series(test.groups, test.names), targets
    )
    assert len(scored) == scored.group.nunique() == 100
    assert roc_auc_score(scored.truth, scored.probability) > 0.95


def test_the_worst_photograph_answers_for_the_patient():
    targets = Targets(
        [Finding("normal", by_patient=True), Grade("dr", ("0", "1", "2"), True), Finding("scar")]
    )
    probabilities = np.array([[0.9, 0.1, 0.1, 0.8, 0.5], [0.2, 0.6, 0.4, 0.0, 0.5]])
    scored = targets.scored_labels(np.array([[0.0, 0, 0, 1, 1]] * 2), probabilities, np.zeros(2))
    assert (~np.isnan(scored)).astype(int).tolist() == [[0, 1, 1, 1, 1], [1, 0, 0, 0, 1]]
