"""A search for formulas: the evolution loop on a table, then the front of what it found."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, replace
from itertools import islice
from typing import Any

from pushgp.engines.tree import TreeEngine
from pushgp.errors import InputError, unknown
from pushgp.evolution.loop import Budget, Evolution, Generation
from pushgp.interpreter import Op
from pushgp.push.operators import operators_named
from pushgp.push.trees import Tree
from pushgp.regression.front import Entry, build_front, description_length, shortlist
from pushgp.regression.polishing import Fitted, Polisher
from pushgp.regression.problem import FINAL_ROWS, REFIT_ROWS, Regression, typical_sizes
from pushgp.regression.samples import Floats, Sample

PATIENCE = 30
# How often each operator is drawn, where that is not once.
DRAWS = {"add": 2, "sub": 2, "mult": 4, "div": 3}
TUNABLE = {field.name for field in fields(TreeEngine)} - {
    "variables",
    "operators",
    "max_size",
    "primitives",
}


class FormulaSearch:
    """Iterate over it to search. `front` can be asked for at any time."""

    def __init__(
        self,
        X: Floats,
        y: Floats,
        symbols: list[str],
        *,
        operators: str | Iterable[str],
        max_size: int,
        settings: Mapping[str, Any],
        budget: Budget,
        population_size: int,
        seed: int,
        n_jobs: int | None,
    ) -> None:
        self.X, self.y, self.symbols, self.n_jobs = X, y, symbols, n_jobs
        self.problem = problem = Regression(X, y, seed)
        draws = _draws(operators)
        self.with_exp = "exp" in draws
        if not isinstance(settings, Mapping):
            raise InputError(f"settings must map names to values, not {settings!r:.40}")
        for name in settings.keys() - TUNABLE - {"patience"}:
            raise unknown("setting", name, sorted({*TUNABLE, "patience"}))
        settings = {"constant_scales": _constant_scales(problem.X), **settings}
        patience = settings.pop("patience", PATIENCE)
        engine = TreeEngine(
            variables=len(problem.columns),
            operators=draws,
            max_size=max_size,
            **settings,
        )
        if budget.seconds is not None:
            seconds = max(budget.seconds - _finishing_seconds(X), budget.seconds / 2)
            budget = replace(budget, seconds=seconds)
        self.evolution = Evolution(
            problem,
            engine,
            budget,
            population_size=population_size,
            patience=patience,
            seed=seed,
            n_jobs=n_jobs,
        )

    def __iter__(self) -> Iterator[Generation]:
        return iter(self.evolution)

    @property
    def progress(self) -> str:
        tree, error = self.leader()
        return f"Best so far, with R² {1 - error:z.6f}:\n{tree}"

    def leader(self) -> tuple[Tree, float]:
        """A quick guess at the default choice, with its error on the search's rows."""

        def cost(formula: Fitted) -> float:
            return description_length(formula, formula.error, len(self.y), self.problem.tolerance)

        polisher = self._polisher(FINAL_ROWS)
        formula = self._constant(polisher)
        if champions := self.problem.scaled_champions():
            best = min(polisher.fit(champions, steps=0), key=cost)
            formula = min([formula, *islice(polisher.variants(best.tree), 4)], key=cost)
        rounded = formula.tree.with_constants([float(f"{c:.3g}") for c in formula.tree.constants])
        return self._named(rounded), formula.error

    def front(self) -> list[Entry]:
        floor, rows = self.problem.tolerance, len(self.y)
        polisher = self._polisher(FINAL_ROWS)
        formulas = [self._constant(polisher)]
        for champion in self.problem.scaled_champions():
            formulas.extend(polisher.variants(champion))
        formulas = shortlist(formulas, rows, floor)

        polisher = self._polisher(REFIT_ROWS)
        refitted = polisher.fit([formula.tree for formula in formulas], steps=8)
        formulas = [
            polisher.shortened(
                new if new.bounded >= old.bounded else polisher.fit([old.tree], 0)[0]
            )
            for old, new in zip(formulas, refitted, strict=True)
        ]
        errors = self.problem.errors_on_every_row([f.tree for f in formulas], self.n_jobs)
        formulas = [replace(formula, tree=self._named(formula.tree)) for formula in formulas]
        return build_front(formulas, errors, rows, floor)

    def _polisher(self, rows: int) -> Polisher:
        problem = self.problem
        chosen = problem.shuffled_rows[:rows]
        X, y = self.X[chosen][:, problem.columns], self.y[chosen]
        return Polisher(
            Sample.of(X, y, problem.ranges, problem.spread, False), problem.tolerance, self.with_exp
        )

    def _constant(self, polisher: Polisher) -> Fitted:
        return polisher.fit([Tree([(Op.FLOAT_LITERAL, self.problem.mean)])], steps=0)[0]

    def _named(self, tree: Tree) -> Tree:
        return Tree(self.problem.on_table(tree).postfix, self.symbols)


def _draws(operators: str | Iterable[str]) -> list[str]:
    names = {operator.name for operator in operators_named(operators)}
    if "pow" in names:
        names.add("square")  # the commonest power needs no fitted constant
    return [name for name in sorted(names) for _ in range(DRAWS.get(name, 1))]


def _constant_scales(X: Floats) -> list[float]:
    """Half of new constants are near 1. The rest can meet a column of another magnitude."""
    unusual = [
        size for size in typical_sizes(X).tolist() if 1e-300 < size < 0.1 or 10 < size < 1e300
    ]
    return [1.0, *(scale for size in unusual for scale in (1.0, 1.0, size, 1 / size))]


def _finishing_seconds(X: Floats) -> float:
    """Roughly what the work before and after the loop takes, to keep it inside the time limit."""
    return 0.08 + 3e-6 * min(len(X), REFIT_ROWS) + 1e-7 * len(X) + 4e-9 * X.size
