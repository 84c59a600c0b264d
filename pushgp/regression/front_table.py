"""A search's outcome as the DataFrame that users see: a row for each formula."""

from typing import Any

import numpy as np
import pandas as pd

from pushgp.regression.holdout import r_squared
from pushgp.regression.search import FormulaSearch, Outcome


def front_table(outcome: Outcome, search: FormulaSearch) -> pd.DataFrame:
    entries, tested = outcome.entries, search.tested
    columns: dict[str, Any] = {
        "size": [entry.size for entry in entries],
        "rmse": np.sqrt(outcome.errors) * search.table.spread,
        "r2": 1 - outcome.errors,
    }
    if tested.is_test.any():
        predictions = (e.model.predict(tested.X, tested.labels, search.n_jobs) for e in entries)
        scores = [r_squared(tested.y, predicted, tested.counts) for predicted in predictions]
        columns["r2_test"] = np.array(scores, np.float64)
    columns["loss"] = [entry.error ** (outcome.loss.order / 2) for entry in entries]
    if search.data.has_error_bars:
        columns["reduced_chi2"] = outcome.reduced_chi2
    if any(entry.is_given for entry in entries):
        columns["given"] = [entry.is_given for entry in entries]
        columns["description_length"] = [entry.cost for entry in entries]
    columns["formula"] = [str(entry.model.tree) for entry in entries]
    return pd.DataFrame(columns)
