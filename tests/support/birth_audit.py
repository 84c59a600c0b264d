"""AutoPush's constraints on birth (Spector 2010, section 3), in plain Python on nested tuples."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import pushgp

PENALTY = 1e13
DRAWS = re.compile(r"_rand|code_perturb|code_instructions")


def nested(program):
    lists = [[]]
    for word in re.findall(r'"[^"]*"|\[[^\]]*\]|[()]|[^\s()]+', str(program)):
        if word == "(":
            lists.append([])
        else:
            item = tuple(lists.pop()) if word == ")" else word
            lists[-1].append(item)
    return lists[0][0]


def parts(code):
    yield code
    for item in code if isinstance(code, tuple) else ():
        yield from parts(item)


def discrepancy(a, b):
    a, b = Counter(parts(a)), Counter(parts(b))
    return sum(abs(a[part] - b[part]) for part in {*a, *b})


def improvement(errors, decay=0.1):
    changes = [(new < old) - (new > old) for old, new in pairwise(errors)][::-1]
    weights = [(1 - decay) ** age for age in range(len(changes))]
    return sum(c * w for c, w in zip(changes, weights, strict=True)) / (sum(weights) or 1)


@dataclass(eq=False)
class Member:
    text: str
    case_errors: list[float]
    error: float
    parent: "Member | None"

    def __post_init__(self):
        self.code = nested(self.text)
        self.step = self.parent and discrepancy(self.parent.code, self.code)

    @property
    def line(self):
        """From the founder down."""
        return [*(self.parent.line if self.parent else []), self]


def breaches(child):
    """The rules that this birth broke. A parent that draws nothing can only repeat itself."""
    line = child.parent.line
    ancestors = len(line) - 1
    broken = {
        "improvement": ancestors >= 4 and improvement([m.error for m in line]) < 0.1 - 1e-12,
        "discrepancy": ancestors >= 3 and len({m.step for m in line[1:]}) == 1,
        "penalty": max(child.parent.case_errors) >= PENALTY,
        "size": not 10 <= len(list(parts(child.code))) <= 100,
        "ancestor": any(child.code == member.code for member in line),
        "sibling": not DRAWS.search(child.parent.text),
    }
    return [rule for rule, is_broken in broken.items() if is_broken]


class Register:
    """A listener that notes everyone's program, errors and parent."""

    def __init__(self):
        self.generations, self.censuses = [], []

    def __call__(self, generation, examiner):
        population, self.engine = generation.population, examiner.engine
        mothers = getattr(population.genomes, "mothers", [-1] * len(population))
        members = [
            Member(
                str(self.engine.program(population.genomes, row)),
                population.case_errors[row].tolist(),
                float(population.errors[row]),
                self.generations[-1][mother] if mother >= 0 else None,
            )
            for row, mother in enumerate(mothers)
        ]
        self.generations.append(members)
        self.censuses.append(generation.census)

    @property
    def births(self):
        return [member for members in self.generations for member in members if member.parent]


def registered(problem, engine, population, generations, **options):
    register = Register()
    sizes = {"population_size": population, "max_generations": generations}
    register.run = pushgp.evolve(problem, engine, listener=register, **sizes, **options)
    return register
