"""Join the rows of several sheets."""

from collections.abc import Sequence

import pandas as pd

from deepreap.cohort.reading.rows import FILLER, Rows
from deepreap.io.cells import plain


def _spelling_among(column: str, own: Sequence[str], earlier: Sequence[str]) -> str:
    """An earlier sheet's name for a column. One of two names may be cut short, if no other fits."""
    same = [name for name in earlier if plain(name) == plain(column)]
    unmatched = [name for name in earlier if plain(name) not in map(plain, own)]
    cut_short = [
        name
        for name in unmatched
        if len(own) == len(earlier)
        and len(unmatched) == 1
        and min(len(name.split()), len(column.split())) > 1
        and (plain(name).startswith(plain(column)) or plain(column).startswith(plain(name)))
    ]
    return [*same, *cut_short, column][0]


def joined(sheets: Sequence[Rows]) -> Rows:
    """All sheets as one. A column that a sheet lacks is unknown there, and never blank."""
    whole = sheets[0]
    for rows in sheets[1:]:
        own, earlier = ([c for c in each.cells if c not in each.roles] for each in (rows, whole))
        cells = rows.cells.rename(columns={c: _spelling_among(c, own, earlier) for c in own})
        columns = list(dict.fromkeys([*whole.cells, *cells]))
        whole = Rows(
            pd.concat(
                each.reindex(columns=columns, fill_value=FILLER) for each in (whole.cells, cells)
            ),
            pd.concat([whole.links, rows.links]),
            whole.roles | rows.roles,
            whole.paired | rows.paired,
            {
                key: value
                for key, value in whole.guessed.items()
                if rows.guessed.get(key, value) == value
            },
            whole.names_both_eyes or (rows.names_both_eyes and bool(own)),
            whole.problems + rows.problems,
        )
    return whole
