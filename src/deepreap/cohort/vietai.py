"""Recognise the paper's own data, and write the competition's submission."""

import pandas as pd

from deepreap.cache import fingerprint

_LABELS_FINGERPRINT = "8ea85404a58e5aa9"


def is_vietai(labels: pd.DataFrame) -> bool:
    """Whether these are the competition's images and labels, all of them and unchanged."""
    return (
        fingerprint(labels.dropna().astype(int).sort_index().to_csv(lineterminator="\n"))
        == _LABELS_FINGERPRINT
    )


def submission(predictions: pd.DataFrame) -> pd.DataFrame:
    """Each image's predicted labels as column numbers between spaces; at least the likeliest one."""
    by_image = predictions.groupby("image", sort=False)
    numbered = predictions.assign(number=by_image.cumcount().astype(str))
    called = numbered[
        (numbered.predicted == 1) | numbered.index.isin(by_image.probability.idxmax())
    ]
    return (
        called.groupby("image")
        .number.agg(" ".join)
        .rename_axis("filename")
        .reset_index(name="predicted")
    )
