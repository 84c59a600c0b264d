"""The best formula of each size that a search has met."""

import math
from collections.abc import Iterable

import numpy as np

from pushgp.regression.expressions import Expression, as_genomes
from pushgp.regression.judge import FINAL_ROWS, THOROUGH, Effort, Judge


class Champions:
    def __init__(self, entries: Iterable[tuple[float, Expression]] = ()) -> None:
        self.by_size = {len(expression): (error, expression) for error, expression in entries}

    def is_record(self, size: int, error: float) -> bool:
        return error < self.by_size.get(size, (math.inf,))[0]

    def crown(self, error: float, expression: Expression) -> None:
        self.by_size[len(expression)] = error, expression

    @property
    def front(self) -> list[tuple[float, Expression]]:
        """Each that beats all smaller ones."""
        front, record = [], math.inf
        for _, (error, expression) in sorted(self.by_size.items()):
            if error < record:
                front.append((error, expression))
                record = error
        return front

    def leader(self, price: float) -> Expression:
        """The best, if each node must cut the error by about this share."""
        return min(self.front, key=lambda entry: math.log(entry[0]) + price * len(entry[1]))[1]

    def refitted(self, judge: Judge) -> "Champions":
        genomes = as_genomes([expression for _, expression in self.by_size.values()])
        errors = judge.fit(genomes, FINAL_ROWS, Effort(10, 1e-3, True)).penalised.tolist()
        return Champions((error, Expression.at(genomes, i)) for i, error in enumerate(errors))


def in_full(expressions: list[Expression], judge: Judge) -> list[Expression]:
    """Fitted, with any scale and offset written in."""
    genomes = as_genomes(expressions)
    fits = judge.fit(genomes, FINAL_ROWS, THOROUGH)
    return [
        fits.scales[i] * Expression.at(genomes, i) + fits.offsets[i]
        if judge.scaled
        else Expression.at(genomes, i)
        for i in np.flatnonzero(np.isfinite(fits.scales) & np.isfinite(fits.offsets)).tolist()
    ]
