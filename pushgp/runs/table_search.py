"""A search for a formula in a table, with rows kept back, and its result."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from pushgp.engines.tree import TreeEngine
from pushgp.evolution.population import Genomes, Population
from pushgp.regression.columns import Dataset
from pushgp.regression.estimator import SymbolicRegressor
from pushgp.regression.holdout import held_out, r_squared
from pushgp.runs.searches import BUDGET, Search

TEST_SHARE = 0.2


@dataclass(frozen=True)
class Fit:
    """A fitted model, with the table that it came from."""

    model: SymbolicRegressor
    dataset: Dataset
    is_test: np.ndarray
    index: int | None = None  # a row of the front, in place of the default choice

    @property
    def summary(self) -> dict[str, Any]:
        count = len(self.model.formulas_)  # a wrong index must not lose the search
        return self.summary_of(self.index if self.index in range(-count, count) else None)

    def summary_of(self, index: int | None) -> dict[str, Any]:
        model, data, is_test = self.model, self.dataset, self.is_test
        tree = model.tree(index)
        index = model.formulas_.index(tree)
        r2_test = None
        if is_test.any():
            wanted = np.asarray(data.target[is_test], np.float64)
            r2_test = r_squared(wanted, model.predict(data.inputs[is_test], index))
        return {
            "target": data.target.name,
            "formula": str(tree),
            "latex": model.latex(index),
            "symbols": model.symbols_,
            "size": len(tree),
            "r2_train": model.front_["r2"][index],
            "r2_test": r2_test,
            "test_rows": int(is_test.sum()),
            "index": index,
            "front": model.front_.to_dict("records"),
            "columns": data.roles,
            "dropped_rows": data.dropped_rows,
            "stop_reason": model.stop_reason_,
            "seed": model.seed_,
            "evaluations": model.evaluations_,
        }

    def _repr_html_(self) -> str:
        return self.model._repr_html_()


class TableSearch(Search):
    """Parameters are `SymbolicRegressor`'s."""

    def __init__(
        self,
        dataset: Dataset,
        *,
        seed: int = 0,
        test_share: float = TEST_SHARE,
        index: int | None = None,
        **parameters: Any,
    ) -> None:
        is_test = held_out(dataset.inputs, test_share, seed)
        model = SymbolicRegressor(random_state=seed, **parameters)
        self.fit = Fit(model, dataset, is_test, index)
        self.observed = model.begin_search(dataset.inputs[~is_test], dataset.target[~is_test])
        self.evolution = self.observed.evolution
        self._budget = asdict(model.budget())
        kept = {key: parameters[key] for key in parameters.keys() - {"n_jobs", *BUDGET.values()}}
        self._parameters = {**kept, "seed": seed, "test_share": test_share, "index": index}

    @property
    def recipe(self) -> dict[str, Any]:
        return {"command": "regress", "parameters": self._parameters, "budget": self._budget}

    @property
    def data(self) -> dict[str, Any]:
        dataset = self.fit.dataset
        return {
            "inputs": dataset.inputs.to_numpy(np.float64),
            "target": dataset.target.to_numpy(np.float64),
            "is_test": self.fit.is_test,
            "names": [*dataset.inputs.columns, dataset.target.name],
            "roles": list(dataset.roles.items()),
            "dropped_rows": dataset.dropped_rows,
        }

    def new_champion(self, population: Population) -> int | None:
        if population.errors.min() >= self.best_error:
            return None
        self.best_error = float(population.errors.min())
        return population.best

    def texts(self, genomes: Genomes) -> list[str]:
        engine, symbols = self.evolution.engine, self.observed.symbols
        assert isinstance(engine, TreeEngine)
        return engine.texts(genomes, [symbols[column] for column in self.observed.problem.columns])

    @property
    def standing(self) -> tuple[float, ...]:
        return not (self.last and self.last.stop_reason == "solved"), self.best_error

    def finish(self, interrupted: bool) -> Fit:
        assert self.last is not None
        reason = "interrupted" if interrupted else self.evolution.stop_reason_after(self.last)
        self.fit.model.end_search(self.observed, self.last.evaluations, reason)
        return self.fit


def dataset_of(data: dict[str, Any]) -> Dataset:
    *names, target = data["names"]
    inputs = pd.DataFrame(data["inputs"], columns=names)
    return Dataset(
        inputs, pd.Series(data["target"], name=target), dict(data["roles"]), data["dropped_rows"]
    )
