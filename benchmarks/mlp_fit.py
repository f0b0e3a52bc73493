"""Networks drawn from the paper's ranges of units, epochs and batches, with Adam."""

import os
import tempfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from benchmarks.timing import Inputs, Row, timed

# One search as published makes about 1,300 such fits after compiling once.
COUNT = 100
SPACE = {
    "hidden_units": {"low": 10, "high": 800, "log": False},
    "epochs": {"low": 20, "high": 1000, "log": False},
    "batches": {"low": 1, "high": 14, "log": False},
}


def measure(inputs: Inputs) -> list[Row]:
    with tempfile.TemporaryDirectory() as empty:
        # With an empty cache, our time includes compiling.
        os.environ["NUMBA_CACHE_DIR"] = empty
        from benchmarks.peer_network import peer_trainer
        from benchmarks.samples import table
        from deepreap.tabular.fitness import own_trainer
        from deepreap.tabular.genetics import draw_genes
        from deepreap.tabular.scaling import fit_scaling

        x, y = table(inputs)
        held, rng = np.arange(len(x)) % 10 == 0, np.random.default_rng(0)
        x = fit_scaling("range", x[~held])(x)
        work = [
            (x[~held], y[~held], x[held], draw_genes(SPACE, rng), seed) for seed in range(COUNT)
        ]
        with threadpool_limits(1), ThreadPoolExecutor(inputs.cores) as threads:
            ours, our_answers = timed(
                lambda: list(threads.map(lambda each: own_trainer(*each), work))
            )
    theirs, their_answers = timed(
        lambda: Parallel(inputs.cores)(delayed(peer_trainer)(*each) for each in work)
    )
    accuracy = [
        np.mean((np.array(answers) >= 0.5) == y[held]) for answers in (our_answers, their_answers)
    ]
    note = f"{COUNT} fits, compiling included. "
    note += f"Held-out accuracy: ours {accuracy[0]:.3f}, the peer's {accuracy[1]:.3f}."
    return [Row("mlp_fit", ours, "MLPClassifier, float32, one process a core", theirs, note)]
