import json

import pytest

from pushgp.pictures import Bars, Curves, Graph, Raster, Timeline, Wires, picture_from

FULL = "█" * 40
DRAWINGS = [
    (Raster.of("t", [[0, 0.25], [0.5, 1]]), ["··░░", "▒▒██"]),
    (Raster("t", ["4400" * 25, "4040" * 25, "4"]), [("█▀▄ " * 25).rstrip(), "▀"]),
    (
        Curves("t", "x", "y", [0, 1, 2], {"up": [0, 3, 7], "b": [7, None, None]}),
        ["up ▁▄█ 7", "b  █", "x 0 to 2; y 0 to 7"],
    ),
    (Curves("t", "x", "y", [5], {"a": [2]}), ["a ▁ 2", "x 5 to 5; y 2 to 2"]),
    (
        Curves("t", "x", "y", [0, 1], {"a": [-1e308, 1e308]}),
        ["a ▁█ 1e+308", "x 0 to 1; y -1e+308 to 1e+308"],
    ),
    (Bars("t", ["a", "bb"], {"s": [4, -1]}), [f"a  {FULL} 4", f"bb {'░' * 10} -1"]),
    (Bars("t", ["a"], {"s": [0], "u": [2]}), ["a, s  0", f"a, u {FULL} 2"]),
    (Bars("t", ["a"], {"s": [0]}), ["a  0"]),
    (Timeline("t", {"a": [0, 1, 10], "bb": [9, 0, 0]}), ["a  ·1+", "bb 9··"]),
    (Graph.on_circle("t", ["a", "bb"], [(0, 1, "x"), (0, 0, "y")]), [" a ─x→ bb  ─y→ a"]),
    (Wires("t", 3, [(0, 2), (0, 1)]), [" 0 ─┬─┬─", " 1 ─│─┴─", " 2 ─┴───"]),
]


@pytest.mark.parametrize(("picture", "lines"), DRAWINGS)
def test_a_picture_as_text_before_and_after_json(picture, lines):
    again = picture_from(json.loads(json.dumps(picture.summary)))
    assert str(picture).split("\n") == str(again).split("\n") == ["t", *lines]
    assert len(set(map(len, picture.table().values()))) == 1


def test_a_long_curve_keeps_its_ends():
    line, axes = Curves("t", "x", "y", range(1000), {"a": list(range(1000))}).lines()
    assert len(line.split()[1]) == 60
    assert axes == "x 0 to 999; y 0 to 999"


def test_curves_that_are_left_out_are_counted():
    curves = Curves("t", "x", "y", [0], {str(n): [n] for n in range(15)})
    assert list(curves.lines())[12] == "and 3 more"


def test_a_series_may_have_the_name_of_the_axis():
    assert Curves("t", "step", "y", [0], {"step": [5]}).table() == {"step_": [0], "step": [5]}
    assert Bars("t", ["a"], {"label": [5]}).table() == {"label_": ["a"], "label": [5]}


def test_layers_are_centred():
    graph = Graph.in_layers("t", [["a", "b"], ["c"]], [(1, 2, "w")])
    assert graph.nodes == [("a", 0, 0.5), ("b", 0, -0.5), ("c", 1, 0)]
    assert graph.table() == {"from": ["b"], "to": ["c"], "label": ["w"]}


def test_comparators_share_a_column_unless_they_touch():
    assert Wires("t", 4, [(0, 1), (2, 3), (0, 2), (1, 3)]).columns() == [0, 0, 1, 2]
