"""Save the searched networks as JSON and plain arrays, and score new rows with them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from deepreap.errors import UserError
from deepreap.io.arrays import read_arrays
from deepreap.io.tables import read_feature_table
from deepreap.models.model_format import opening, writing
from deepreap.tabular.dataset import encode
from deepreap.tabular.layers import Layers
from deepreap.tabular.scaling import Scaling


def save_table_model(
    folder: Path, networks: Sequence[tuple[Scaling, Layers]], about: dict[str, Any]
) -> None:
    kept = {
        key: about[key] for key in ("columns", "target", "classes", "encoding", "feature_names")
    }
    with writing(folder, "table", kept | {"networks": len(networks)}) as scratch:
        for number, (scaling, layers) in enumerate(networks):
            np.savez(scratch / f"network_{number}.npz", **scaling._asdict(), **layers._asdict())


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


class TableModel:
    """The networks that the table study saved."""

    def __init__(self, folder: Path) -> None:
        self._networks = []
        with opening(folder, "table") as self._description:
            self._encoding = self._description["encoding"]
            for number in range(self._description["networks"]):
                arrays = read_arrays(folder / f"network_{number}.npz")
                scaling = Scaling(*(arrays[name] for name in Scaling._fields))
                self._networks.append((scaling, Layers(*(arrays[name] for name in Layers._fields))))

    def predict(self, table: str | Path | pd.DataFrame) -> pd.DataFrame:
        """`row`, `probability` and `predicted`, for the rows of a file or a DataFrame."""
        if isinstance(table, pd.DataFrame):
            cells = table.astype(str).fillna("").rename(columns=str)
        else:
            cells = read_feature_table(Path(table))
        x = encode(_named(cells, self._description), self._encoding)
        probability = np.mean(
            [layers.probability(scaling(x)) for scaling, layers in self._networks], 0
        )
        predicted = (probability >= 0.5).astype(int)
        return pd.DataFrame(
            {"row": range(len(x)), "probability": probability, "predicted": predicted}
        )
