"""The scikit-learn estimator."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from html import escape
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from pushgp.errors import check_count
from pushgp.evolution.loop import Budget, Generation
from pushgp.push.batches import evaluate_formulas
from pushgp.push.trees import Tree
from pushgp.regression.samples import Floats
from pushgp.regression.search import FormulaSearch
from pushgp.regression.symbols import safe_symbols, to_latex, to_sympy

OPERATORS = ("+", "-", "*", "/", "pow", "sqrt", "exp", "log", "sin", "cos", "tanh", "abs")
DEFAULT_EVALUATIONS = 1_000_000


class SymbolicRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Finds a formula for y in the columns of X.

    Parameters
    ----------
    max_time, max_evaluations, max_generations
        The search ends at the first of these that is set, or on an exact fit. With none set, it
        takes a million evaluations. Without `max_time`, one seed always gives one result.
    operators
        What formulas may be built from.
    max_size
        The most nodes in a tree, before its scale and offset are added.
    population_size
        Trees in each generation.
    settings
        Other settings of `TreeEngine` by name, and `patience`.
    n_jobs
        Threads; -1 is one for each core. It does not change the result.
    random_state
        The seed.

    Attributes
    ----------
    front_
        A DataFrame of formulas, by growing `size` and falling `rmse`.
    formulas_
        The same formulas, as trees.
    best_index_
        The row of `front_` that methods use when they get no `index`.
    symbols_
        Each symbol in the formulas, with its column's name.
    stop_reason_
        "solved", "time", "evaluations", "generations" or "interrupted".
    seed_, evaluations_
        As `random_state` and `max_evaluations`, these repeat the fit.
    """

    def __init__(
        self,
        *,
        max_time: float | None = None,
        max_evaluations: int | None = None,
        max_generations: int | None = None,
        operators: str | Iterable[str] = OPERATORS,
        max_size: int = 40,
        population_size: int = 1000,
        settings: Mapping[str, Any] | None = None,
        n_jobs: int | None = 1,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.max_time = max_time
        self.max_evaluations = max_evaluations
        self.max_generations = max_generations
        self.operators = operators
        self.max_size = max_size
        self.population_size = population_size
        self.settings = settings
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        listener: Callable[[Generation, FormulaSearch], None] | None = None,
    ) -> Self:
        """Search, and call `listener` after each generation. Ctrl-C keeps the best so far."""
        search, evaluations, reason = self.begin_search(X, y), 0, None
        try:
            for generation in search:
                evaluations, reason = generation.evaluations, generation.stop_reason
                if listener:
                    listener(generation, search)
            self.end_search(search, evaluations, reason)
        except KeyboardInterrupt:
            self.end_search(search, evaluations, "interrupted")
            warnings.warn("the search was interrupted; this is the best so far", stacklevel=2)
        return self

    def begin_search(self, X: ArrayLike, y: ArrayLike) -> FormulaSearch:
        """The first part of `fit`, for those who drive the search themselves."""
        self.__dict__.pop("formulas_", None)  # a failed fit must not leave old formulas in use
        table, target = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        target = check_array(target, ensure_2d=False, dtype=np.float64, input_name="y")
        columns = getattr(self, "feature_names_in_", [f"x{i}" for i in range(table.shape[1])])
        self.symbols_ = dict(zip(safe_symbols(list(columns)), columns, strict=True))
        self.seed_ = self._seed()
        return FormulaSearch(
            table,
            target,
            list(self.symbols_),
            operators=self.operators,
            max_size=self.max_size,
            settings=self.settings or {},
            budget=self.budget(),
            population_size=self.population_size,
            seed=self.seed_,
            n_jobs=self.n_jobs,
        )

    def end_search(self, search: FormulaSearch, evaluations: int, stop_reason: str | None) -> None:
        """Take the search's front."""
        front = search.front()
        self.evaluations_, self.stop_reason_ = evaluations, stop_reason
        self.formulas_ = [entry.tree for entry in front]
        self.best_index_ = int(np.argmin([entry.cost for entry in front]))
        errors = np.array([entry.error for entry in front])
        self.front_ = pd.DataFrame(
            {
                "size": [len(tree) for tree in self.formulas_],
                "rmse": np.sqrt(errors) * search.problem.spread,
                "r2": 1 - errors,
                "formula": [str(tree) for tree in self.formulas_],
            }
        )

    def predict(self, X: ArrayLike, index: int | None = None) -> Floats:
        """A formula's values. A DataFrame's columns are matched by name."""
        formula = self.tree(index)
        names = getattr(self, "feature_names_in_", None)
        if names is not None and isinstance(X, pd.DataFrame) and set(names) <= set(X.columns):
            X = X[names]
        table = validate_data(self, X, dtype=np.float64, reset=False)
        values: Floats = evaluate_formulas([formula], table, self.n_jobs)[0]
        return values

    def tree(self, index: int | None = None) -> Tree:
        """A formula of the front. `str` of it is text in SymPy's syntax."""
        check_is_fitted(self, "formulas_")
        count = len(self.formulas_)
        if index is None:
            index = self.best_index_
        return self.formulas_[check_count("the index into the front", index, -count, count - 1)]

    def sympy(self, index: int | None = None) -> Any:
        return to_sympy(self.tree(index))

    def latex(self, index: int | None = None) -> str:
        return to_latex(self.tree(index), list(self.symbols_.values()))

    @property
    def _repr_html_(self) -> Callable[[], str]:
        """In a notebook, the front; before fitting, scikit-learn's own display."""
        if not hasattr(self, "formulas_"):
            return super()._repr_html_  # type: ignore[no-any-return]
        return lambda: f"<p><code>{escape(str(self.tree()))}</code></p>{self.front_.to_html()}"

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        if not hasattr(self, "formulas_"):
            return dict(super()._repr_mimebundle_(**options))
        return {"text/plain": repr(self), "text/html": self._repr_html_()}

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def budget(self) -> Budget:
        budget = Budget(self.max_generations, self.max_evaluations, self.max_time)
        return budget.or_evaluations(DEFAULT_EVALUATIONS)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.non_deterministic = self.max_time is not None
        return tags
