"""A search for a program, and its result."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any

import numpy as np

from pushgp.engines.autoconstruction import Autoconstruction
from pushgp.errors import InputError, check_flag, check_number, check_seed
from pushgp.evolution.loop import Budget, Evolution
from pushgp.evolution.population import Census, Genomes, Indices, Population
from pushgp.problems.base import BaseProblem
from pushgp.problems.cases import Problem
from pushgp.problems.replays import replay
from pushgp.problems.worlds import WorldProblem
from pushgp.push.diagrams import MOST_DRAWN, Drawable
from pushgp.push.programs import Program
from pushgp.push.user_files import find_function
from pushgp.push.values import listed
from pushgp.runs.lineage import Ancestor, lineage_of
from pushgp.runs.own_code import OwnCode, Rule, describe_problem, signature
from pushgp.runs.plan import Plan
from pushgp.runs.searches import Search
from pushgp.runs.simplify import simplify

FEWEST_CASES = 5  # with fewer, a fifth of them is not a case
MOST_FRAMES = 1000  # of the replay in a run file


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

    @property
    def summary(self) -> dict[str, Any]:
        return vars(self) | {
            "best": vars(self.best) | {"program": str(self.best.program)},
            "lineage": [step.summary for step in self.lineage],
            "census": self.census and vars(self.census),
            "dependent_solution": self.dependent_solution and str(self.dependent_solution),
        }


class ProgramSearch(Search):
    def __init__(
        self,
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
    ) -> None:
        if not isinstance(settings, Mapping | None):
            raise InputError(f"settings must map names to values, not {settings!r:.40}")
        settings = dict(settings or {})
        self._problem, self._rules = problem, _listed_rules(settings.pop("extra_rules", []))
        rules = [find_function(rule) if isinstance(rule, str) else rule for rule in self._rules]
        plan = Plan(
            problem, engine, preset, settings | ({"extra_rules": rules} if rules else {}), without
        )
        self.examiner = self.observed = plan.examiner(
            *_split_cases(plan.problem, keep_back, check_seed(seed))
        )
        budget = Budget(
            plan.preset.get("max_generations") if max_generations is None else max_generations,
            plan.preset.get("max_evaluations") if max_evaluations is None else max_evaluations,
            max_time,
        )
        self.evolution = Evolution(
            self.examiner,
            self.examiner.engine,
            budget.or_evaluations(plan.evaluations),
            population_size=plan.population_size if population_size is None else population_size,
            patience=plan.patience,
            seed=seed,
            n_jobs=n_jobs,
            keep_ancestry=check_flag("lineage", plan.keeps_lineage),
        )
        self._parameters = {
            **{"engine": plan.engine_name, "seed": self.evolution.seed, "preset": preset},
            **{"population_size": self.evolution.population_size, "keep_back": keep_back},
            **{"settings": settings, "without": plan.without},
        }

    @property
    def recipe(self) -> dict[str, Any]:
        engine = self.examiner.engine
        names = {f.name for f in fields(engine)} - {"atoms", "primitives", "surroundings"}  # type: ignore[arg-type]
        in_force = {name: getattr(engine, name) for name in sorted(names)}
        if isinstance(engine, Autoconstruction):
            in_force["rules"] = [rule.name for rule in engine.rules]
        return {
            "command": "evolve",
            "problem": describe_problem(self._problem),
            "rules": [signature(rule) for rule in self._rules],
            "parameters": self._parameters,
            "budget": asdict(self.evolution.budget),
            "engine_settings": in_force,
        }

    @property
    def code(self) -> OwnCode:
        is_own = "code" in describe_problem(self._problem)
        return OwnCode(self._problem if is_own else None, self._rules)

    def new_champion(self, population: Population) -> int | None:
        index, self.examiner.best_index = self.examiner.best_index, None
        self.best_error = self.examiner.best_error
        return index

    def texts(self, genomes: Genomes) -> list[str]:
        return self.examiner.engine.texts(genomes)

    @property
    def standing(self) -> tuple[float, ...]:
        return not self.examiner.solved, *self.examiner.record

    def finish(self, interrupted: bool) -> Run:
        examiner, last, threads = self.examiner, self.last, self.evolution.threads
        assert last is not None
        if interrupted and last.ancestry and last.ancestry.pinned is not None:
            # A best of the unfinished generation would have no lineage.
            examiner.best = examiner.engine.program(last.ancestry.pinned_genome(), 0)
        if interrupted or isinstance(examiner.engine, Autoconstruction):  # it must stay fertile
            best = Best(examiner.best, *examiner.problem.score(examiner.best, threads))
        else:
            best = self._simplified()
        return Run(
            solved=best.error == 0,
            best=best,
            generation=last.number,
            evaluations=last.evaluations,
            seconds=last.seconds - examiner.check_seconds,
            stop_reason="interrupted"
            if interrupted
            else str(self.evolution.stop_reason_after(last)),
            seed=self.evolution.seed,
            kept_back=len(examiner.kept_back),
            lineage=lineage_of(best.program, examiner, last.ancestry, threads)
            if last.ancestry
            else [],
            census=self.census,
            dependent_solution=None if best.error == 0 else examiner.dependent_solution,
        )

    def _simplified(self) -> Best:
        examiner, problem, threads = self.examiner, self.examiner.problem, self.evolution.threads
        while True:
            # Cases kept back may guard a program that has passed them, but must not shape one.
            cases = problem.distinct if examiner.solved else examiner.training
            program = simplify(examiner.best, problem, cases, self.evolution.seed, threads)
            best = Best(program, *problem.score(program, threads))
            if best.error == 0 or not examiner.solved:
                return best
            # It has lost something that only a further case needs.
            if (harder := problem.refute(program, 0, threads)) is None:
                return best
            problem = harder

    def exhibits(self, result: Run) -> dict[str, Any]:
        problem, program = self.examiner.problem, result.best.program
        builds = isinstance(self.examiner.engine, Autoconstruction)
        exhibits: dict[str, Any] = {"push": Program.__str__(program)}
        if isinstance(program, Drawable) and len(program) <= MOST_DRAWN:
            exhibits["outline"] = program.outline()
        if isinstance(problem, WorldProblem):
            frames = replay(problem, program, push_code=builds)
            exhibits["frames"] = [frame._asdict() for frame in frames[:MOST_FRAMES]]
        if isinstance(problem, Problem):
            exhibits |= {"inputs": problem.input_stacks, "outputs": problem.output_stacks}
            exhibits |= {"input_names": problem.input_names, "builds_children": builds}
        return exhibits


def _listed_rules(rules: Any) -> list[Rule]:
    return listed(rules, "extra_rules") if isinstance(rules, list | tuple) else [rules]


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
