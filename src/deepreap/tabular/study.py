"""The paper's experiments on one outer fold. Every model is scored on rows that it never saw."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from deepreap.errors import UserError
from deepreap.seeds import integer_seed
from deepreap.settings.table import TableStudy
from deepreap.tabular.baselines import baselines
from deepreap.tabular.layers import Diverged
from deepreap.tabular.network import Network
from deepreap.tabular.search import GeneticSearch


def fit_search(
    x: np.ndarray, y: np.ndarray, groups: np.ndarray, settings: TableStudy, seed: int, threads: int
) -> GeneticSearch:
    search = GeneticSearch(
        **settings.search.model_dump(),
        stop_after=settings.stop_after,
        pruning=(settings.pruning[0], settings.pruning[1]),
        n_jobs=threads,
        random_state=seed,
    )
    try:
        return search.fit(x, y, groups)
    except Diverged as error:
        raise UserError(str(error)) from None


def _fixed_networks(settings: TableStudy, seed: int) -> dict[str, Network]:
    """Table 1's network, with one thing changed at a time."""
    units, longest = settings.pruned_units, max(settings.epoch_counts)
    changes: dict[str, dict[str, Any]] = {
        "mini_batch": {},
        "full_batch": {"batches": 1},
        "before_pruning": {"hidden_units": units},
        "after_pruning": {"hidden_units": units, "pruning": tuple(settings.pruning)},
        "early_stopping": {"epochs": longest, "stop_after": settings.stop_after},
    }
    changes |= {f"epochs_{count}": {"epochs": count} for count in settings.epoch_counts}
    return {name: Network(random_state=seed, **change) for name, change in changes.items()}


def describe_search(search: GeneticSearch) -> dict[str, Any]:
    genes = [network.genes()._asdict() for network in search.networks_]
    return {"genes": genes, "history": search.history_.to_dict("records")}


def run_fold(
    x: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray,
    held_out: np.ndarray,
    settings: TableStudy,
    seed: int,
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Train on `x` and `y`. Return each model's probabilities for `held_out`, and what was found."""
    search = fit_search(x, y, groups, settings, seed, threads=1)
    models = _fixed_networks(settings, seed) | baselines(y, groups, seed)
    fitted = {"genetic": search} | {name: model.fit(x, y) for name, model in models.items()}
    with suppress(Diverged):
        fitted["genetic_5_epochs"] = clone(search.networks_[0]).set_params(epochs=5).fit(x, y)
    found = describe_search(search) | {
        "pruned": fitted["after_pruning"].pruned_._asdict(),
        "epochs_allowed": fitted["early_stopping"].epochs,
        "epochs_run": len(fitted["early_stopping"].losses_),
    }
    return pd.DataFrame(
        {name: m.predict_proba(held_out)[:, 1] for name, m in fitted.items()}
    ), found


def outer_fold(
    data: Mapping[str, np.ndarray], fold: int, settings: TableStudy, seed: int
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """`data` comes from `read_for_study`. The predictions have a row for each model and held-out row."""
    held = data["folds"] == fold
    x, y, groups = (data[name][~held] for name in ("x", "y", "groups"))
    wide, found = run_fold(
        x, y, groups, data["x"][held], settings, integer_seed(seed, "search", fold)
    )
    long = wide.assign(fold=fold, row=data["rows"][held]).melt(
        ["fold", "row"], var_name="model", value_name="probability"
    )
    long["predicted"] = (long.probability >= 0.5).astype(int)
    return long[["model", "fold", "row", "probability", "predicted"]], found


def final_search(
    data: Mapping[str, np.ndarray], settings: TableStudy, seed: int, threads: int
) -> GeneticSearch:
    own_seed = integer_seed(seed, "final search")
    return fit_search(data["x"], data["y"], data["groups"], settings, own_seed, threads)
