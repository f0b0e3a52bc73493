"""Save the searched networks as JSON and plain arrays, and score new rows with them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from deepreap.errors import UserError
from deepreap.io.tables import read_feature_table
from deepreap.models.model_format import read_description, write_description
from deepreap.tabular.dataset import encode
from deepreap.tabular.layers import Layers
from deepreap.tabular.scaling import Scaling


def save_table_model(
    folder: Path, networks: Sequence[tuple[Scaling, Layers]], about: dict[str, Any]
) -> None:
    kept = {
        key: about[key] for key in ("columns", "target", "classes", "encoding", "feature_names")
    }
    write_description(folder, "table", kept | {"networks": len(networks)})
    for number, (scaling, layers) in enumerate(networks):
        np.savez(folder / f"network_{number}.npz", **scaling._asdict(), **layers._asdict())


def _named(cells: pd.DataFrame, description: dict[str, Any]) -> pd.DataFrame:
    """Columns without names are taken in the training table's order, with or without its target."""
    columns = description["columns"]
    if list(cells) != [str(n + 1) for n in range(cells.shape[1])]:
        readable = zip(description["feature_names"], description["encoding"], strict=True)
        return cells.rename(columns=dict(readable))
    for names in (columns, [name for name in columns if name != description["target"]]):
        if len(names) == cells.shape[1]:
            return cells.set_axis(names, axis=1)
    raise UserError(
        f"The table has no header and {cells.shape[1]} columns; the model's had {columns}."
    )


def score_table(folder: Path, table: Path) -> pd.DataFrame:
    description = read_description(folder)
    x = encode(_named(read_feature_table(table), description), description["encoding"])
    probability = np.zeros(len(x))
    for number in range(description["networks"]):
        with np.load(folder / f"network_{number}.npz") as arrays:
            scaling = Scaling(*(arrays[name] for name in Scaling._fields))
            layers = Layers(*(arrays[name] for name in Layers._fields))
        probability += layers.probability(scaling(x)) / description["networks"]
    predicted = (probability >= 0.5).astype(int)
    return pd.DataFrame({"row": range(len(x)), "probability": probability, "predicted": predicted})
