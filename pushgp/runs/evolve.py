"""`evolve` and `synthesize`."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pushgp.engines.autoconstruction import Autoconstruction
from pushgp.errors import InputError, check_flag, check_number, check_seed
from pushgp.evolution.loop import Budget, Evolution, Generation
from pushgp.evolution.population import Census, Indices
from pushgp.problems.base import BaseProblem
from pushgp.problems.cases import Problem
from pushgp.push.programs import Program
from pushgp.runs.case_files import read_cases
from pushgp.runs.examiner import Examiner
from pushgp.runs.lineage import Ancestor, lineage_of
from pushgp.runs.plan import Plan
from pushgp.runs.simplify import simplify

KEEP_BACK = 0.2
FEWEST_CASES = 5  # with fewer, a fifth of them is not a case


@dataclass(frozen=True)
class Best:
    """The best program, simplified, with its error and hits on all the problem's cases."""

    program: Program
    error: float
    hits: int
    cases: int
    moves: int | None = None  # in a world


@dataclass(frozen=True)
class Run:
    """`seconds` is the search's, less a last check. `seed` and `evaluations` repeat it."""

    solved: bool
    best: Best
    generation: int
    evaluations: int
    seconds: float
    stop_reason: str
    seed: int
    kept_back: int  # cases that the search never trained on
    lineage: list[Ancestor] = field(repr=False)  # from the founder to the best program
    census: Census | None  # of all births, if programs built their own children
    dependent_solution: Program | None  # right with its Pushpop population, but not alone


def evolve(
    problem: BaseProblem | str,
    engine: str | None = None,
    *,
    seed: int = 0,
    n_jobs: int | None = 1,
    max_time: float | None = None,
    max_evaluations: int | None = None,
    max_generations: int | None = None,
    population_size: int | None = None,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    without: str | Iterable[str] = (),
    keep_back: float = 0.0,
    listener: Callable[[Generation, Examiner], None] | None = None,
) -> Run:
    """Search for a program that solves a problem. Ctrl-C ends it, and keeps the best so far.

    With no budget, it takes five million evaluations, or ten for autoconstruction. `settings` are
    the engine's, a built-in problem's options, `patience` and `lineage`. `without` names primitives
    or instructions to leave out. `keep_back` is the share of cases that only test a solution.
    """
    plan = Plan(problem, engine, preset, settings, without)
    examiner = plan.examiner(*_split_cases(plan.problem, keep_back, check_seed(seed)))
    budget = Budget(
        plan.preset.get("max_generations") if max_generations is None else max_generations,
        plan.preset.get("max_evaluations") if max_evaluations is None else max_evaluations,
        max_time,
    )
    evolution = Evolution(
        examiner,
        examiner.engine,
        budget.or_evaluations(plan.evaluations),
        population_size=plan.population_size if population_size is None else population_size,
        patience=plan.patience,
        seed=seed,
        n_jobs=n_jobs,
        keep_ancestry=check_flag("lineage", plan.keeps_lineage),
    )

    last, best, census, threads = None, None, None, evolution.threads
    try:
        for last in evolution:
            if last.ancestry is not None and examiner.best_index is not None:
                last.ancestry.pin(last.population, examiner.best_index)
                examiner.best_index = None
            if last.census:
                census = (census or Census()) + last.census
            if listener:
                listener(last, examiner)
        best = _finished(examiner, seed, threads)
    except KeyboardInterrupt:
        pass
    if last is None:
        raise KeyboardInterrupt  # it came before there was anything to keep
    reason = str(last.stop_reason) if best else "interrupted"
    best = best or Best(examiner.best, *examiner.problem.score(examiner.best, threads))
    return Run(
        solved=best.error == 0,
        best=best,
        generation=last.number,
        evaluations=last.evaluations,
        seconds=last.seconds - examiner.check_seconds,
        stop_reason=reason,
        seed=seed,
        kept_back=len(examiner.kept_back),
        lineage=lineage_of(best.program, examiner, last.ancestry, threads) if last.ancestry else [],
        census=census,
        dependent_solution=None if best.error == 0 else examiner.dependent_solution,
    )


def _finished(examiner: Examiner, seed: int, threads: int) -> Best:
    problem = examiner.problem
    if isinstance(examiner.engine, Autoconstruction):  # simplifying would sterilise it
        return Best(examiner.best, *problem.score(examiner.best, threads))
    while True:
        # Cases kept back may guard a program that has passed them, but must not shape one.
        cases = problem.distinct if examiner.solved else examiner.training
        program = simplify(examiner.best, problem, cases, seed, threads)
        best = Best(program, *problem.score(program, threads))
        if best.error == 0 or not examiner.solved:
            return best
        # It has lost something that only a further case needs.
        if (harder := problem.refute(program, 0, threads)) is None:
            return best
        problem = harder


def synthesize(
    cases: Problem | Iterable[Any] | str | os.PathLike[str],
    *,
    keep_back: float = KEEP_BACK,
    **options: Any,
) -> Run:
    """Write a program from examples: a file of cases, a list of them, or a `Problem`.

    Some cases are kept back, and "solved" means that those pass too. Options are those of `evolve`.
    """
    if isinstance(cases, str | os.PathLike):
        rows, names = read_cases(cases)
        cases = Problem(rows, names=names)
    problem = cases if isinstance(cases, Problem) else Problem(cases)
    return evolve(problem, keep_back=keep_back, **options)


def _split_cases(problem: BaseProblem, share: float, seed: int) -> tuple[Indices, Indices]:
    cases = np.random.default_rng(seed).permutation(problem.distinct)
    if check_number("the share of cases kept back", share, 0, 0.9) == 0:
        return cases, cases[:0]
    if len(cases) < FEWEST_CASES:
        raise InputError(
            f"there are too few cases to keep any back: {len(cases)} distinct, and it takes "
            f"{FEWEST_CASES}; add some, or keep none back (--keep-back 0)"
        )
    count = min(max(round(share * len(cases)), 1), len(cases) - 1)
    return cases[count:], cases[:count]
