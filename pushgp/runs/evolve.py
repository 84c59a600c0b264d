"""`evolve` and `synthesize`."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from pushgp.engines.push import PushEngine
from pushgp.engines.tree import TreeEngine
from pushgp.errors import InputError, check_number, check_seed, unknown
from pushgp.evolution.loop import Budget, Evolution, Generation
from pushgp.evolution.population import Indices
from pushgp.evolution.problem import Engine
from pushgp.problems.cases import Problem
from pushgp.problems.catalog import find_problem
from pushgp.push.programs import Program
from pushgp.push.trees import Tree
from pushgp.runs.case_files import read_cases
from pushgp.runs.examiner import Examiner, Sampling
from pushgp.runs.simplify import simplify

ENGINES = {"push": PushEngine, "tree": TreeEngine}
DEFAULT_EVALUATIONS = 5_000_000
PATIENCE = 300
KEEP_BACK = 0.2
FEWEST_CASES = 5  # with fewer, a fifth of them is not a case


@dataclass(frozen=True)
class Best:
    """The best program, simplified, with its error and hits on all the problem's cases."""

    program: Program
    error: float
    hits: int
    cases: int


@dataclass(frozen=True)
class Run:
    """`seconds` is the time of the search. `seed` and `evaluations` repeat it."""

    solved: bool
    best: Best
    generation: int
    evaluations: int
    seconds: float
    stop_reason: str
    seed: int
    kept_back: int  # cases that the search never trained on


def evolve(
    problem: Problem | str,
    engine: str = "push",
    *,
    seed: int = 0,
    n_jobs: int | None = 1,
    max_time: float | None = None,
    max_evaluations: int | None = None,
    max_generations: int | None = None,
    population_size: int = 1000,
    settings: Mapping[str, Any] | None = None,
    keep_back: float = 0.0,
    listener: Callable[[Generation, Examiner], None] | None = None,
) -> Run:
    """Search for a program that solves a problem. Ctrl-C ends it, and keeps the best so far.

    With no budget, it takes five million evaluations. `settings` are the engine's, `sampling`,
    `sample_share` and `patience`. `keep_back` is the share of cases that only test a solution.
    """
    problem = find_problem(problem)
    training, kept_back = _split_cases(problem, keep_back, check_seed(seed))
    settings = dict(settings or {})
    patience = settings.pop("patience", PATIENCE)
    sampling = Sampling(
        **{f.name: settings.pop(f.name) for f in fields(Sampling) if f.name in settings}
    )
    breeder = _engine_for(problem, engine, training, settings)
    examiner = Examiner(problem, breeder, sampling, training, kept_back)
    budget = Budget(max_generations, max_evaluations, max_time)
    evolution = Evolution(
        examiner,
        breeder,
        budget.or_evaluations(DEFAULT_EVALUATIONS),
        population_size=population_size,
        patience=patience,
        seed=seed,
        n_jobs=n_jobs,
    )

    last, interrupted = None, True
    try:
        for last in evolution:
            if listener:
                listener(last, examiner)
        if engine == "push":
            # Cases kept back may guard a program that has passed them, but must not shape one.
            cases = problem.distinct if examiner.solved else examiner.training
            examiner.best = simplify(examiner.best, problem, cases, seed, evolution.threads)
        interrupted = False
    except KeyboardInterrupt:
        pass
    if last is None:
        raise KeyboardInterrupt  # it came before there was anything to keep
    reason = "interrupted" if interrupted else str(last.stop_reason)
    program = Tree(examiner.best.to_nodes()[1:]) if engine == "tree" else examiner.best
    best = Best(program, *problem.score(program))
    kept = len(examiner.kept_back)
    return Run(
        best.error == 0, best, last.number, last.evaluations, last.seconds, reason, seed, kept
    )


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


def _split_cases(problem: Problem, share: float, seed: int) -> tuple[Indices, Indices]:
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


def _engine_for(problem: Problem, name: str, training: Indices, settings: dict[str, Any]) -> Engine:
    if name not in ENGINES:
        raise unknown("engine", name, ENGINES)
    problem.check_engine(name)
    tunable = {field.name for field in fields(ENGINES[name])} - {"atoms", "variables"}
    for key in settings.keys() - tunable:
        raise unknown("setting", key, sorted({*tunable, "patience", "sampling", "sample_share"}))
    has_floats = "float" in problem.output_stacks
    settings = {"selection": "epsilon-lexicase" if has_floats else "lexicase", **settings}
    if name == "tree":
        return TreeEngine(variables=len(problem.input_stacks), **settings)
    return PushEngine(atoms=problem.atoms(training), **settings)
