import pickle
import re
from xml.etree import ElementTree

import pytest

from pushgp import InputError, Primitive, PrimitiveSet, execute, find_problem, parse_tree

NUMBERS = PrimitiveSet("integer", "+ - IF LT", inputs={"n": "integer"})
SVG = "{http://www.w3.org/2000/svg}"


def labels(tree):
    return [text.text for text in ElementTree.fromstring(tree.svg()).iter(f"{SVG}text")]


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("(if (lt N 0) (n) 1) ; a remark", "(IF (LT n 0) n 1)"),
        ("(+ n [a remark (] 2) [another]", "(+ n 2)"),
        ("(defun f (a b) (- b a)) (f n 1)", "(DEFUN ADF0 (ARG0 ARG1) (- ARG1 ARG0)) (ADF0 n 1)"),
        ("(PROGN (DEFUN ADF0 () (VALUES 1)) (VALUES (ADF0)))", "(DEFUN ADF0 () 1) ADF0"),
    ],
)
def test_reading(text, printed):
    assert str(NUMBERS.parse(text)) == printed


@pytest.mark.parametrize(
    ("text", "line", "column", "cause"),
    [
        ("(+ n)", 1, 2, "takes 2 arguments, not 1"),
        ("(+ n\n  (n 1))", 2, 4, "takes 0 arguments, not 1"),
        ("(+ n (IFF n n n))", 1, 7, "did you mean 'IF'"),
        ("(IF n 1 2)", 1, 5, "gives integer, but boolean is needed"),
        ("(+ 1 2.5)", 1, 6, "not of the type integer"),
        ("(+ 1 ())", 1, 6, "name must follow"),
        ("n n", 1, 3, "already ended"),
        ("(DEFUN ADF0 (ARG0) ARG0) ARG0", 1, 26, "ARG0"),
        ("(DEFUN ADF0 () ADF0) 1", 1, 16, "ADF0"),
        ("(DEFUN ADF0 (a a) a) 1", 1, 8, "have one name"),
        ("(DEFUN ADF0 (ARG0) ARG0) (ADF0 1 2)", 1, 27, "takes 1 argument, not 2"),
        ("(DEFUN ADF0 () 1)", 1, 1, "main tree must follow"),
    ],
)
def test_errors_have_places(text, line, column, cause):
    with pytest.raises(InputError, match=f"line {line}, column {column}: .*{re.escape(cause)}"):
        NUMBERS.parse(text)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (("flaot", "+"), {}, "did you mean 'float'"),
        (("boolean", "+"), {}, "unknown primitive"),
        (("float", "+ +"), {}, "two primitives"),
        (("float", "+"), {"inputs": {"ARG0": "float"}}, "cannot name"),
        (("float", "+"), {"constants": {"float": (1, 0)}}, "a bound"),
        (("boolean", "OR"), {"constants": {"boolean": (0, 1)}}, "integers or floats"),
        (("float", [Primitive("F", "float -- float", "_ _")]), {}, "takes 1 arguments"),
        (("float", [Primitive("F", "float -- float", "float_sine")]), {}, "in the primitive F"),
    ],
)
def test_bad_sets(arguments, options, message):
    with pytest.raises(InputError, match=message):
        PrimitiveSet(*arguments, **options)


def test_a_tree_300_deep():
    text = "(+ 1 " * 300 + "n" + ")" * 300
    tree = NUMBERS.parse(text)
    assert (str(tree), len(tree)) == (text, 601)
    assert execute(tree, inputs=[5])["integer"] == [305]
    assert len(tree.diagram().splitlines()) == len(labels(tree)) == 601
    assert pickle.loads(pickle.dumps(tree)) == tree


def test_lazy_code_300_deep():
    tree = find_problem("santa-fe").read("(IF-FOOD-AHEAD " * 300 + "MOVE" + " LEFT)" * 300)
    assert tree.push().count("exec_if") == 300
    assert execute(NUMBERS.parse("(IF (LT 0 n) " * 300 + "7" + " 0)" * 300), [1])["integer"] == [7]


def test_a_diagram():
    lines = NUMBERS.parse("(+ (- n 1) 2)").diagram().splitlines()
    assert lines == ["+", "├── -", "│   ├── n", "│   └── 1", "└── 2"]
    assert labels(parse_tree("(+ x0 2)")) == ["x0", "2", "+"]


def test_labels_stay_text():
    names = ["<b>&amp", ":smile:", "</svg>"]
    join = Primitive(names[0], "float float -- float", "float_add")
    primitives = PrimitiveSet("float", [join], inputs=dict.fromkeys(names[1:], "float"))
    tree = primitives.parse(f"({' '.join(names)})")
    assert sorted(labels(tree)) == sorted(names)
    assert [line.split()[-1] for line in tree.diagram().splitlines()] == names


def test_boxes_lie_within_the_image_and_apart():
    tree = NUMBERS.parse("(DEFUN ADF0 (ARG0 ARG1) ARG0) (IF (LT n 100000) (ADF0 n n) (+ 1 2))")
    image = ElementTree.fromstring(tree.svg())
    rectangles = list(image.iter(f"{SVG}rect"))[1:]
    boxes = sorted([float(box.get(key)) for key in ("y", "x", "width")] for box in rectangles)
    assert len(boxes) == len(tree)
    for (y, x, width), after in zip(boxes, [*boxes[1:], [-1, 0]], strict=True):
        assert 0 <= x < x + width <= (after[1] if after[0] == y else float(image.get("width")))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(MS \\(NN))))", "column"),
        ("(MS NN) [a remark )] )", "column 22: this '\\)' closes nothing"),
    ],
)
def test_brackets_are_counted_as_the_grammar_reads_them(text, message):
    with pytest.raises(InputError, match=message):
        find_problem("blocks").read(text, "tree")
