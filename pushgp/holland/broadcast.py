"""Stepping a collection of broadcast devices (Holland 1975, chapter 8)."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property, partial
from pathlib import PurePath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pushgp.documents import read_text
from pushgp.errors import InputError, check_count, check_seed
from pushgp.evolution.chronicle import Chronicle
from pushgp.evolution.stage import Stage
from pushgp.holland.broadcast_units import Unit, checked_string, units_of
from pushgp.holland.simulation import Findings, Simulation
from pushgp.pictures import Timeline
from pushgp.push.values import listed

MOST_SIGNALS = 100_000  # in a state, with copies
MOST_SYMBOLS = 10_000  # of one string
MOST_WORK = 20_000_000  # in a step: one for each string that is looked at, or drawn among
MOST_TOTAL = 1_000_000  # symbols in the distinct strings of a state
SHOWN_STEPS, SHOWN_SIGNALS = 60, 24

# Section 8.4's operon: after any metabolite that starts 00, the product 111 is made for ever.
OPERON = ["*00?:010", "*01?:111", "*111:011", "2: 0010"]

State = Counter[str]
Matches = tuple[list[re.Match[str]], NDArray[np.float64]]  # and the chance of each


class LimitReached(InputError):
    """The devices have outgrown a stated limit."""


class Broadcast:
    """`state` is a multiset of strings. Those with a unit, or that begin with p, persist."""

    def __init__(self, strings: str | Iterable[str], seed: int = 0) -> None:
        texts = strings.split() if isinstance(strings, str) else listed(strings, "the strings")
        self._coming = _signals(texts)
        self.state: State = Counter()
        self.seed, self.time = check_seed(seed), -1

    def step(self, *inputs: str) -> State:
        """Gives the next state, from time 0, with these signals from the environment in it."""
        vars(self).pop("_generator", None)
        state = _checked(self._coming + _signals(inputs), self.time + 1)
        self.time += 1
        self._work = 0
        units: Counter[Unit] = Counter()
        for string, copies in state.items():
            for unit in units_of(string):
                units[unit] += copies
        find = cache(partial(self._matches, state=state))
        waiting = [pair for pair in units.items() if pair[0].is_instant]
        while waiting:  # each fires at most once, so this ends
            fired = [list(self._broadcasts(*pair, find)) for pair in waiting]
            if not any(fired):
                break
            for signal, copies in (pair for pairs in fired for pair in pairs if pair[0]):
                state[signal] += copies
            find.cache_clear()
            waiting = [p for p, f in zip(waiting, fired, strict=True) if not f]
        self.state = _checked(state, self.time)

        lasting = Counter({s: n for s, n in state.items() if s[0] == "p" or units_of(s)})
        coming: State = Counter()
        symbols = 0
        for unit, copies in units.items():
            for output, count in () if unit.is_instant else self._broadcasts(unit, copies, find):
                if unit.kind == 3:
                    self._delete(re.compile(output), count, lasting)
                elif output:
                    symbols += len(output) * (output not in coming)
                    coming[output] += count
                    _check(symbols, MOST_TOTAL, "symbols in all", self.time + 1)
        self._coming = lasting + coming
        return self.state

    @cached_property
    def _generator(self) -> np.random.Generator:
        return Stage(self.seed, self.time, "broadcast").generator()

    def _spend(self, work: int) -> None:
        self._work += work
        _check(self._work, MOST_WORK, "comparisons in a step", self.time)

    def _matches(self, pattern: re.Pattern[str], state: State) -> Matches:
        self._spend(len(state))
        matches = list(filter(None, map(pattern.fullmatch, state)))
        copies = np.array([state[match.string] for match in matches])
        return matches, copies / max(copies.sum(), 1)

    def _broadcasts(
        self, unit: Unit, copies: int, find: Callable[[re.Pattern[str]], Matches]
    ) -> Iterator[tuple[str, int]]:
        """Each copy of a unit picks among the signals that satisfy an argument, at random."""
        found = list(map(find, unit.arguments))
        if all(matches for matches, _ in found) == (unit.kind == 2):
            return
        if "{" not in unit.output:
            yield unit.output, copies
            return
        for chosen, count in self._picks(found, copies):
            bound = {name: text for match in chosen for name, text in match.groupdict().items()}
            size = sum(len(text) * unit.output.count(f"{{{name}}}") for name, text in bound.items())
            _check(size, MOST_SYMBOLS, "symbols in a string", self.time + 1)
            quoted = {name: re.escape(text) for name, text in bound.items()}
            yield unit.output.format_map(quoted if unit.kind == 3 else bound), count

    def _picks(self, found: list[Matches], count: int) -> Iterator[tuple[list[re.Match[str]], int]]:
        """A match for each argument, and how many of the copies chose those."""
        (matches, chances), *others = found
        self._spend(len(matches))
        counts = self._generator.multinomial(count, chances) if len(matches) > 1 else [count]
        for n in np.flatnonzero(counts):
            for rest, times in self._picks(others, counts[n]) if others else [([], counts[n])]:
                yield [matches[n], *rest], int(times)

    def _delete(self, pattern: re.Pattern[str], count: int, lasting: State) -> None:
        strings = [match.string for match in self._matches(pattern, lasting)[0]]
        copies = [lasting[string] for string in strings]
        if sum(copies) > count:
            copies = self._generator.multivariate_hypergeometric(copies, count).tolist()
        lasting.subtract(dict(zip(strings, copies, strict=True)))


def _signals(texts: Iterable[Any]) -> State:
    strings = (checked_string(text, f"string {n}, ") for n, text in enumerate(texts, 1))
    return Counter(filter(None, strings))


def _check(amount: int, most: int, what: str, time: int) -> None:
    if amount > most:
        raise LimitReached(f"at time {time}, the devices pass the limit of {most:,} {what}")


def _checked(state: State, time: int) -> State:
    _check(state.total(), MOST_SIGNALS, "signals", time)
    _check(max(map(len, state), default=0), MOST_SYMBOLS, "symbols in a string", time)
    _check(sum(map(len, state)), MOST_TOTAL, "symbols in all", time)
    return state


class Broadcasting(Simulation):
    """`devices` is a file or its lines: strings, and inputs such as `2: 0010`, for time 2.

    It stops early if the devices reach a limit.
    """

    def __init__(self, seed: int = 0, steps: int = 12, devices: Any = "operon") -> None:
        super().__init__(seed, steps)
        lines = devices
        if isinstance(devices, str | PurePath):
            is_inline = isinstance(devices, str) and "*" in devices
            lines = OPERON if devices == "operon" else [devices] if is_inline else None
            lines = lines or read_text(devices).split("\n")
        self.contents = {"devices": (lines := listed(lines, "devices"))}
        strings, self.inputs = _read_devices(lines)
        self.broadcast = Broadcast(strings, seed)
        self.limit: str | None = None
        self.states: list[Mapping[str, int]] = []
        self.chronicle = Chronicle()

    def advance(self) -> None:
        try:
            state = self.broadcast.step(*self.inputs.get(self.done, ()))
        except LimitReached as error:
            if not self.done:
                raise
            self.limit, self.steps = str(error), self.done
            return
        self.states += [state] * (self.done < SHOWN_STEPS)
        self.chronicle.add(self.done, {"signals": state.total(), "distinct": len(state)})
        self.done += 1

    def findings(self) -> Findings:
        strings = list(dict.fromkeys(s for state in self.states for s in state))[:SHOWN_SIGNALS]
        series = {string: [state.get(string, 0) for state in self.states] for string in strings}
        labels = {"signals": "with copies", "distinct": "distinct"}
        pictures = [
            Timeline("The strings that are present, from time 0", series),
            self.chronicle.curves("Strings in the state", "count", labels, "time"),
        ]
        last = self.broadcast.state
        figures = {"signals": last.total(), "last_state": dict(last.most_common(SHOWN_SIGNALS))}
        return Findings(figures | {"limit": self.limit}, pictures[not series :])


def _read_devices(lines: list[Any]) -> tuple[list[str], dict[int, list[str]]]:
    strings: list[str] = []
    inputs: dict[int, list[str]] = {}
    for number, line in enumerate(lines, 1):
        text = str(line).split(";")[0]
        timed = re.match(r"\s*([0-9]{1,12}):\s", text)
        text = " " * timed.end() + text[timed.end() :] if timed else text
        checked_string(text, f"line {number}, ")
        into = inputs.setdefault(int(timed[1]), []) if timed else strings
        into += text.split()
    if not strings:
        raise InputError("there is no device; write one such as *1100:11")
    check_count("the number of strings", len(strings), 1, MOST_SIGNALS)
    return strings, inputs
