"""What no recorded case covers: names, printing, random draws, and the limits on sequences."""

import random
import string
import struct
import sys

import pytest
from comparisons import printed

from pushgp import InputError, Interpreter, execute, parse

HUGE = sys.float_info.max


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        (":x :y name_swap", {"name": [":y", ":x"]}),
        (":x :X name_eq", {"boolean": [True]}),
        ("x 3 INTEGER.DEFINE x x INTEGER.*", {"integer": [9]}),
        ("twice EXEC.DEFINE (2 INTEGER.*) 5 twice twice", {"integer": [20]}),
        (":x 1 integer_define name_quote :x 2 integer_define :x", {"integer": [2]}),
        (":x 1 integer_define name_quote :x :x", {"name": [":x"], "integer": [1]}),
        (':x "a" string_define :x :x string_concat', {"string": ["aa"]}),
        (":x code_quote (1 2) code_define name_quote :x code_definition", {"code": ["(1 2)"]}),
        (":x code_definition", {"name": [":x"]}),
        (":x code_fromname", {"code": [":x"]}),
        ("1 integer_define", {"integer": [1]}),
        (
            r'-1 print_integer \space print_char 2.5 print_float print_newline "é" print_string',
            {"output": ["-1 2.5\né"]},
        ),
        ("true print_boolean false print_boolean print_integer", {"output": ["truefalse"]}),
        ("code_quote (1 2) code_dup code_discrepancy", {"integer": [0]}),
        ("code_quote 1 code_quote 1.0 code_discrepancy", {"integer": [2]}),
        ("code_quote (1 2) code_quote (2 1) code_discrepancy", {"integer": [2]}),
        ("code_quote (1 1 (2)) code_quote (1 (2) 3) code_discrepancy", {"integer": [4]}),
        ("[1 2 3] exec_do*vector_integer code_quote", {"integer": [1], "code": ["[2 3]"]}),
        ('"-1.5e2" float_fromstring "1e" float_fromstring', {"float": [-150.0], "string": ["1e"]}),
        ('"99999999999999" integer_fromstring', {"integer": [10**12]}),
        ("[0.5] 1.0 0.0 formula_div vector_float_conj", {"vector_float": [[0.5, HUGE]]}),
        ("[0.5] -1.0 formula_sqrt vector_float_conj", {"vector_float": [[0.5, 0.0]]}),
    ],
)
def test_stacks(program, expected):
    assert printed(execute(program), ()) == expected


def test_empty_vectors_are_one_item_of_code():
    text = "[] :x vector_float_define name_quote :x code_definition code_quote [] code_eq"
    assert execute(text)["boolean"] == [True]


def test_floats_are_spelt_as_python_does():
    rng = random.Random(0)
    values = [0.0, 0.1, 1e-4, 1e-5, 100.0, 1e15, 1e16, 1e15 + 0.5, 2.0**54 + 4, 5e-324, -HUGE]
    values += [rng.uniform(-1, 1) * 10 ** rng.randint(-6, 18) for _ in range(1000)]
    values += [struct.unpack("d", struct.pack("Q", rng.getrandbits(62)))[0] for _ in range(500)]
    out = Interpreter().execute_many(["in1 string_fromfloat"], [[v] for v in values], "string")
    assert out.values[0].tolist() == list(map(repr, values))


def draws(name, stack, **options):
    return execute(f"(1500 exec_do*times {name})", **options)[stack]


def test_draws_cover_their_ranges():
    assert set(draws("integer_rand", "integer")) == set(range(-10, 11))
    assert 650 < sum(draws("boolean_rand", "boolean")) < 850
    assert set(draws("char_rand", "char")) == set(string.printable[:95])
    assert set(map(len, draws("string_rand", "string"))) == set(range(1, 11))
    floats = draws("float_rand", "float")
    assert -1 <= min(floats) < -0.98 < 0.98 < max(floats) <= 1


def test_draws_depend_on_the_seed_and_the_inputs():
    options = [{}, {}, {"seed": 1}, {"inputs": ["a"]}, {"inputs": ["b"]}]
    first, again, *others = (tuple(draws("float_rand", "float", **each)) for each in options)
    assert first == again
    assert len({first, *others}) == 4


def test_random_code_is_made_of_the_atoms():
    made = Interpreter(atoms='(7 "a")').execute("(300 exec_do*times (-105 code_rand))")["code"]
    assert set(map(len, made)) == {1, 2, 3, 4, 5}
    assert set("".join(map(str, made))) == set('(7 "a")')


@pytest.mark.parametrize(("odds", "expected"), [(1, "(7 (7) ())"), (10**12, "(1 (2) ())")])
def test_perturbing_keeps_the_shape(odds, expected):
    state = Interpreter(atoms="(7)").execute(f"(code_quote (1 (2) ()) {odds} code_perturb)")
    assert state["code"] == [parse(expected)]


@pytest.mark.parametrize("atoms", ["7", "()", "(1 (2))"])
def test_bad_atoms(atoms):
    with pytest.raises(InputError, match="atoms must be a list"):
        Interpreter(atoms=atoms)


@pytest.mark.parametrize(("name", "depth"), [("dup_times", 100), ("dup_items", 2)])
def test_a_huge_count_is_bounded(name, depth):
    assert execute(f"(7 1000000000000 integer_{name})")["integer"] == [7] * depth


def test_a_string_that_doubles_stops_growing():
    state = execute('("a" exec_y (string_dup string_concat))')
    assert (max(map(len, state["string"])), state.limit) == (4096, "step_limit")


def test_copies_of_a_string_share_their_memory():
    state = execute('(["ab"] vector_string_dup vector_string_concat vector_string_dup)')
    first, second = state["vector_string"]
    assert first is not second
    assert first[0] is first[1] is second[0]


def test_each_case_has_a_heap_of_its_own():
    # A copy of n chars takes 8n + 16 bytes, so two fit in 96 bytes for n up to 4.
    program = "(in1 string_reverse string_reverse 1)"
    vm = Interpreter(heap_limit=96)
    out = vm.execute_many([program], [["a" * n] for n in range(13)])
    assert out.finished[0].tolist() == [True] * 5 + [False] * 8
    assert out.steps[0].tolist() == [5] * 5 + [4] * 6 + [3] * 2
    assert vm.execute(program, ["aaaaa"]).limit == "heap_limit"
