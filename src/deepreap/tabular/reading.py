"""From a table's file to the arrays that the study runs on."""

from pathlib import Path
from typing import Any

import numpy as np

from deepreap.cache import file_digest
from deepreap.io.cells import plain
from deepreap.io.tables import read_feature_table
from deepreap.progress import announce
from deepreap.seeds import integer_seed
from deepreap.settings import DEMO, Settings
from deepreap.tabular.dataset import build_table
from deepreap.tabular.folds import outer_folds, row_groups


def read_for_study(
    path: Path, settings: Settings, has_images: bool = False
) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """The inputs `x`, targets `y`, `rows`, `groups` and outer `folds`; and how the table was treated.

    With `has_images`, `group_column` also serves the images' sheet, and the table may lack it.
    """
    cells = read_feature_table(path, settings.table_header, settings.worksheet)
    if has_images and plain(settings.group_column) not in map(plain, cells):
        settings = settings.model_copy(update={"group_column": None})
    table = build_table(cells, settings)
    announce("\n".join(table.about["notes"]))
    groups, seed = row_groups(table.x, table.patients), integer_seed(settings.seed, "folds")
    folds = outer_folds(table.y, groups, settings.table_study.folds, seed)
    data = {"x": table.x, "y": table.y, "rows": table.rows, "groups": groups, "folds": folds}
    return data, table.about | {"sha256": file_digest(path), "is_demo": settings.table == DEMO}
