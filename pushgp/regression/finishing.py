"""From a search's champions, and formulas that the user gave, to finished models."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from pushgp.push.trees import Tree
from pushgp.regression.expressions import Expression, Mark, number, variable
from pushgp.regression.forms import Form, named_values
from pushgp.regression.front import Chooser, records
from pushgp.regression.judge import FINAL_ROWS, MEASURE, Effort, Judge
from pushgp.regression.losses import SQUARED
from pushgp.regression.model import Model
from pushgp.regression.neatness import spelt_out
from pushgp.regression.observations import Observations
from pushgp.regression.polishing import Fitted, Polisher, shortened
from pushgp.regression.rules import Rules
from pushgp.regression.samples import mean_of
from pushgp.regression.uncertainty import estimate, refined, unknowns_of
from pushgp.regression.units import Unit, Units, spell

CONTENDERS = 4  # formulas that get the full treatment
REFIT = Effort(3, 1e-6, True)
ROUNDS, GIVEN_ROUNDS = 10, 60  # of reweighting for a loss
GIVEN_DIGITS = 8


@dataclass(frozen=True)
class Entry:
    model: Model
    size: int
    error: float  # under the loss, as a share of the best constant's
    cost: float
    is_given: bool = False


@dataclass(frozen=True)
class Naming:
    """How the search's columns and the user's constants are called."""

    symbols: list[str]  # of the whole table
    columns: list[int]  # those that the search sees
    operators: Sequence[object] = ()


class Finisher:
    def __init__(
        self, judge: Judge, rules: Rules, data: Observations, naming: Naming, units: Units | None
    ) -> None:
        self.rules, self.data, self.naming, self.units = rules, data, naming, units
        self.polisher = Polisher(judge, rules, trusts_bars=data.has_error_bars)
        self.judge, self.chooser = self.polisher.judge, Chooser(judge, data.evidence)

    def front(self, champions: list[Expression]) -> list[Entry]:
        """By growing size and falling error."""
        quick, chooser = Polisher(self.judge.first(FINAL_ROWS), self.rules), self.chooser
        formulas = [] if self.rules.template else [quick.fit(self._constant(), MEASURE)]
        for champion in champions:
            if (formula := quick.simplified(champion)).expression.variables or self.rules.template:
                formulas += formula, *quick.pruned(formula)
        if len(quick.judge.rows) < len(self.judge.rows):
            shortlist = Chooser(quick.judge, self.data.evidence).shortlist(formulas)
            formulas = [self.polisher.fit(formula.expression, REFIT) for formula in shortlist]
        formulas = chooser.shortlist(formulas)
        for formula in sorted(formulas, key=chooser.cost)[:CONTENDERS]:
            if formula.expression.variables:
                neater = self.polisher.neatened(formula)
                is_smaller = len(neater.expression) < len(formula.expression)
                formulas = [neater, *(f for f in formulas if is_smaller or f is not formula)]
        mended = {id(pair[0]): pair for pair in map(self._with_units, formulas)}
        formulas = chooser.shortlist(formula for formula, _ in mended.values())
        names = self.rules.template.form.names if self.rules.template else []
        best = sorted(map(chooser.cost, formulas))[:CONTENDERS]
        others = 3 if len(self.judge.rows) <= FINAL_ROWS and self.judge.loss is not SQUARED else 1
        entries = [
            self._entry(*mended[id(f)], names, ROUNDS if chooser.cost(f) in best else others)
            for f in formulas
        ]
        return [entries[i] for i in records([e.error for e in entries], self.polisher.floor)]

    def given(self, form: Form, fits: list[Expression]) -> Entry:
        """From a fit of the form to each category."""
        formula, units = self._with_units(self.polisher.fit(fits[0]), is_given=True)
        whole = Form(formula.expression, form.names)
        starts = [formula.expression, *(whole.with_values(named_values(fit)) for fit in fits[1:])]
        return self._entry(formula, units, form.names, GIVEN_ROUNDS, starts)

    def _constant(self) -> Expression:
        rows = self.judge.rows
        is_mean = self.judge.loss is SQUARED
        return number(mean_of(rows.y, rows.weights) if is_mean else np.median(rows.y), Mark.FREE)

    def _with_units(
        self, formula: Fitted, is_given: bool = False
    ) -> tuple[Fitted, list[Unit | None]]:
        """A factor that units call for is fitted, unless it only repeats another's work."""
        if self.units is None:
            return formula, [None] * len(formula.expression.constants)
        sound, units = self.units.made_sound(formula.expression)
        new = [(point, value) for point, value, mark in sound.constants if mark == Mark.PLAIN]
        sound = sound.with_constants((point, value, Mark.PINNED) for point, value in new)
        judge = self.judge.first(FINAL_ROWS).by_category[0][1]
        for point, value in () if is_given else new:
            trial = sound.with_constants([(point, value, Mark.FREE)])
            if np.isfinite(estimate(trial, judge, floor=self.polisher.floor).errors).all():
                sound = trial
        return self.polisher.fit(sound) if new else formula, units

    def _entry(
        self,
        formula: Fitted,
        units: list[Unit | None],
        given_names: list[str],
        rounds: int,
        given: list[Expression] | None = None,
    ) -> Entry:
        is_given = given is not None
        whole, judges = formula.expression, [judge for _, judge in self.judge.by_category]
        is_settled = len(judges) == 1 and rounds == 1
        retune = len(judges) > 1  # each category has noise of its own size
        fitted = [whole] if is_settled else self.judge.settle(given or whole, rounds, retune)
        for place, judge in enumerate(judges if retune else ()):
            loss = judge.loss.tuned(judge.rows.y, judge.predicted([fitted[place]]))
            judges[place] = replace(judge, loss=loss)
        if is_given and self.judge.loss is SQUARED:
            fitted = list(map(refined, fitted, judges))
        digits = GIVEN_DIGITS if is_given else 3
        fitted = [shortened(own, judge, digits) for own, judge in zip(fitted, judges, strict=True)]
        error = self.judge.error_of(self.judge.predicted(fitted))
        if labels := self.data.labels:
            shown = sorted(range(len(labels)), key=lambda place: _natural(labels[place]))
            fitted, judges = [fitted[n] for n in shown], [judges[n] for n in shown]
        estimates = [
            estimate(own, judge, self.data.has_error_bars)
            for own, judge in zip(fitted, judges, strict=True)
        ]
        # Numbers that are held fixed are named too, if they have a unit to show.
        groups = unknowns_of(whole)
        unit_at = {point: unit for (point, *_), unit in zip(whole.constants, units, strict=True)}
        held = [
            [p] for p, _, mark in whole.constants if mark == Mark.PINNED and unit_at[p] is not None
        ]
        named = dict(self._named(whole, groups + held, given_names))
        order = [(groups + held).index(points) for points in named.values()]
        widths = (0, len(held))
        model = Model(
            self._text(whole, named),
            self.naming.symbols,
            list(named),
            np.array([own.nodes["value"][[p[0] for p in named.values()]] for own in fitted]),
            np.array([np.pad(found.errors, widths)[order] for found in estimates]),
            np.array([np.pad(found.roots, widths)[order] for found in estimates]),
            np.array([found.scatter for found in estimates]),
            np.array([found.freedom for found in estimates]),
            self.judge.loss.is_proportional,
            labels and sorted(labels, key=_natural),
            [spell(unit_at[points[0]]) for points in named.values()] if self.units else None,
            self.naming.operators,
        )
        formula = replace(formula, error=error) if is_given else formula
        return Entry(model, len(whole), error, self.chooser.cost(formula), is_given)

    def _named(
        self, whole: Expression, groups: list[list[int]], given: list[str]
    ) -> Iterator[tuple[str, list[int]]]:
        """The user's own constants first; then the others, from left to right."""
        marks, taken = whole.nodes["points"], {*given, *self.naming.symbols}
        fresh = (f"c{n}" for n in count(1) if f"c{n}" not in taken)
        ranks = np.where(marks >= Mark.NAMED, marks, marks.max() + 1 + np.arange(len(marks)))
        for points in sorted(groups, key=lambda points: ranks[points[0]]):
            mark = marks[points[0]]
            yield given[mark - Mark.NAMED] if mark >= Mark.NAMED else next(fresh), points

    def _text(self, whole: Expression, named: dict[str, list[int]]) -> str:
        symbols = [self.naming.symbols[column] for column in self.naming.columns]
        for index, points in enumerate(named.values(), len(symbols)):
            for point in points:
                whole = whole.spliced(point, point + 1, variable(index))
        return str(Tree(spelt_out(whole).tree.postfix, [*symbols, *named]))


def _natural(label: str) -> list[str]:
    """Sorts batch 2 before batch 10."""
    return [part.zfill(40) if part.isdigit() else part for part in re.split(r"(\d+)", label)]
