"""Environments for a classifier system: built in, Gymnasium's, or a user's own."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from pushgp.errors import InputError, UserCodeError, check_count, check_number, unknown
from pushgp.holland.kernels import Environment, Tabular
from pushgp.push.custom import describe
from pushgp.push.user_files import variables_of

MULTIPLEXERS = {"multiplexer-6": 2, "multiplexer-11": 3, "multiplexer-20": 4}  # address bits
BUILT_IN = [*MULTIPLEXERS, "chain"]
CHAIN = 8  # states
TEST_STEPS = 2000


class Task(NamedTuple):
    inputs: int  # bits
    actions: int
    make: Callable[[int, bool], Environment]  # from a key, and whether it is for a test
    test_steps: int
    has_accuracy: bool  # whether an episode pays 1 for success, and otherwise 0


def task_for(environment: Any) -> Task:
    if not isinstance(environment, str):
        return _adapted(environment)
    if environment in MULTIPLEXERS:
        return _multiplexer(MULTIPLEXERS[environment])
    if environment == "chain":
        return _chain()
    path, _, name = environment.rpartition(":")
    if path.endswith(".py"):
        if name not in (variables := variables_of(path)):
            raise unknown(f"environment in {path}:", name, variables)
        return _adapted(variables[name])
    try:
        import gymnasium
    except ModuleNotFoundError:
        refusal = unknown("environment", environment, BUILT_IN)
        raise InputError(f"{refusal} (for Gymnasium's, install pushgp[gymnasium])") from None
    if environment not in gymnasium.registry:
        raise unknown("environment", environment, [*BUILT_IN, *gymnasium.registry])
    try:
        return _adapted(gymnasium.make(environment))
    except (gymnasium.error.Error, ImportError) as error:
        raise InputError(f"Gymnasium cannot make {environment}: {error}") from None


def _tabular(payoffs: Any, following: Any, starts: int, patience: int) -> Task:
    tables = np.asarray(payoffs, np.float32), np.ascontiguousarray(following, np.int32)

    def make(key: int, is_test: bool) -> Environment:
        environment = Tabular(*tables, starts, patience, key)
        environment.in_order = is_test and starts <= 4096
        return environment

    bits = (len(payoffs) - 1).bit_length()
    return Task(bits, tables[0].shape[1], make, min(starts * patience, 4096), True)


def _multiplexer(address_bits: int) -> Task:
    """The first bits are an address, and the answer is the bit that stands there among the rest."""
    data_bits = 2**address_bits
    states = np.arange(2 ** (address_bits + data_bits))
    answers = states >> data_bits - 1 - (states >> data_bits) & 1
    payoffs = answers[:, None] == np.arange(2)
    return _tabular(payoffs, np.full(payoffs.shape, -1), len(states), 1)


def _chain() -> Task:
    """In each state, one action leads on and the other back. Only the last step is paid."""
    states = np.arange(CHAIN)[:, None]
    leads_on = np.arange(2) == np.bitwise_count(states) % 2
    following = np.where(leads_on, states + 1, np.maximum(states - 1, 0))
    is_last = following == CHAIN
    return _tabular(is_last, np.where(is_last, -1, following), 1, 8 * CHAIN)


def _sizes(space: Any, what: str) -> list[tuple[int, int]]:
    """The first value and the number of values, of each part of a discrete space."""
    if isinstance(parts := getattr(space, "spaces", None), tuple | list):
        return [size for part in parts for size in _sizes(part, what)]
    if hasattr(space, "nvec"):
        return list(zip(np.ravel(space.start).tolist(), np.ravel(space.nvec).tolist(), strict=True))
    if hasattr(space, "n") and getattr(space, "shape", None):
        return [(0, 2)] * int(np.prod(space.n))
    count = getattr(space, "n", space)
    if not isinstance(count, int | np.integer):
        raise InputError(f"the environment's {what} must be discrete, and is {space!r:.80}")
    return [
        (int(getattr(space, "start", 0)), check_count(f"the size of the {what}", count, 1, 2**62))
    ]


def _adapted(environment: Any) -> Task:
    for name in ("observation_space", "action_space", "reset", "step"):
        if isinstance(environment, type) or not hasattr(environment, name):
            raise InputError(f"an environment is an object with {name}, unlike {environment!r:.60}")
    sizes = _sizes(environment.observation_space, "observation_space")
    if len(choices := _sizes(environment.action_space, "action_space")) != 1:
        raise InputError("the environment's action_space must be one discrete choice")
    first, actions = choices[0]
    bits = max(sum((count - 1).bit_length() for _, count in sizes), 1)
    check_count("the number of actions", actions, 1, 2**16)
    return Task(
        bits, actions, lambda key, _: _Adapter(environment, sizes, first, key), TEST_STEPS, False
    )


class _Adapter(Environment):
    """Of Gymnasium's interface. An observation's parts are written in binary, one after another."""

    def __init__(self, world: Any, sizes: list[tuple[int, int]], first: int, key: int) -> None:
        super().__init__(key)
        self.world, self.sizes, self.first, self.seed = world, sizes, first, key % 2**32

    def reset(self) -> None:
        observation, _ = self._call("reset", 2, seed=self.seed)
        self.seed = None  # type: ignore[assignment]  # its own generator goes on from there
        self._see(observation)

    def step(self, action: int) -> float:
        observation, payoff, is_over, is_cut, _ = self._call("step", 5, self.first + action)
        self.ended = bool(is_over or is_cut)
        if not self.ended:
            self._see(observation)
        payoff = float(payoff) if isinstance(payoff, bool | np.bool_ | np.floating) else payoff
        return check_number("a reward", payoff, -1e100, 1e100)

    def _call(self, name: str, results: int, *arguments: Any, **keywords: Any) -> tuple[Any, ...]:
        try:
            given = getattr(self.world, name)(*arguments, **keywords)
        except Exception as error:
            raise UserCodeError(describe(error)) from error
        if not isinstance(given, tuple) or len(given) != results:
            raise InputError(
                f"{name} must give {results} things, as in Gymnasium, not {given!r:.60}"
            )
        return given

    def _see(self, observation: Any) -> None:
        parts, bits = _flat(observation), 0
        for part, (first, count) in zip(parts, self.sizes, strict=False):
            if not isinstance(part, int) or not 0 <= part - first < count:
                parts = []
                break
            bits = bits << (count - 1).bit_length() | part - first
        if len(parts) != len(self.sizes):
            raise InputError(f"the observation {observation!r:.60} is not in the observation_space")
        self.observation = bits


def _flat(observation: Any) -> list[Any]:
    if isinstance(observation, tuple | list):
        return [part for item in observation for part in _flat(item)]
    return [observation] if isinstance(observation, int) else np.ravel(observation).tolist()
