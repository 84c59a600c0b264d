"""Pictures of a result, as plain data. Each shows itself as text; reports draw them as charts."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

WIDTH = 60  # of a curve or a bar, in characters
MOST_LISTED = 12  # curves, in text
_LEVELS, _SHADES = "▁▂▃▄▅▆▇█", " ░▒▓█"


@dataclass(frozen=True)
class Picture(ABC):
    title: str

    @abstractmethod
    def lines(self) -> Iterable[str]: ...

    @abstractmethod
    def table(self) -> Mapping[str, Sequence[Any]]:
        """Its data, by column."""

    def __str__(self) -> str:
        return "\n".join([self.title, *(line.rstrip() for line in self.lines())])

    @property
    def summary(self) -> dict[str, Any]:
        return {"kind": type(self).__name__, **vars(self)}


@dataclass(frozen=True)
class Raster(Picture):
    """Each cell is a digit, from 0 for blank to 4 for solid."""

    rows: list[str]

    @classmethod
    def of(cls, title: str, shades: Iterable[Iterable[Any]]) -> "Raster":
        """From shades between 0 and 1."""
        return cls(title, ["".join(str(round(4 * float(s))) for s in row) for row in shades])

    def lines(self) -> Iterable[str]:
        width = max(map(len, self.rows))
        if set("".join(self.rows)) - {"0", "4"} or len(self.rows) * width <= 256:
            across = 2 if width <= WIDTH * 2 // 3 else 1
            return (
                "".join((_SHADES[int(s)].strip() or "·") * across for s in r) for r in self.rows
            )
        rows = [row.ljust(width, "0") for row in (*self.rows, "")]
        return (
            "".join(" ▀▄█"[(high > "0") + 2 * (low > "0")] for high, low in zip(a, b, strict=True))
            for a, b in zip(rows[::2], rows[1::2], strict=False)
        )

    def table(self) -> Mapping[str, Sequence[Any]]:
        return {"shades": self.rows}


@dataclass(frozen=True)
class Curves(Picture):
    """None is a gap in a curve."""

    x_name: str
    y_name: str
    x: Sequence[float]
    series: dict[str, list[Any]]

    def lines(self) -> Iterable[str]:
        count = min(len(self.x), WIDTH)
        places = [round(n * (len(self.x) - 1) / max(count - 1, 1)) for n in range(count)]
        shown = {name: [ys[p] for p in places] for name, ys in self.series.items()}
        known = [y for ys in shown.values() for y in ys if y is not None] or [0]
        low, high, margin = min(known), max(known), max(map(len, shown), default=0)
        span = high / 2 - low / 2 or 1  # halves cannot overflow
        for name, ys in list(shown.items())[:MOST_LISTED]:
            marks = (" " if y is None else _LEVELS[round((y / 2 - low / 2) / span * 7)] for y in ys)
            yield f"{name:<{margin}} {''.join(marks)} {'' if ys[-1] is None else f'{ys[-1]:.4g}'}"
        if len(shown) > MOST_LISTED:
            yield f"and {len(shown) - MOST_LISTED:,} more"
        across = f"{self.x_name} {self.x[0]:g} to {self.x[-1]:g}"
        yield f"{across}; {self.y_name} {low:.4g} to {high:.4g}"

    def table(self) -> Mapping[str, Sequence[Any]]:
        return _beside(self.x_name, self.x, self.series)


@dataclass(frozen=True)
class Bars(Picture):
    labels: list[str]
    series: dict[str, list[float]]

    def lines(self) -> Iterable[str]:
        bars = [
            (label if len(self.series) == 1 else f"{label}, {name}", values[place])
            for place, label in enumerate(self.labels)
            for name, values in self.series.items()
        ]
        margin = max((len(label) for label, _ in bars), default=0)
        longest = max((abs(value) for _, value in bars), default=0) or 1
        for label, value in bars:
            bar = ("█" if value > 0 else "░") * round(abs(value) / longest * WIDTH * 2 / 3)
            yield f"{label:<{margin}} {bar} {value:.4g}"

    def table(self) -> Mapping[str, Sequence[Any]]:
        return _beside("label", self.labels, self.series)


@dataclass(frozen=True)
class Timeline(Picture):
    """How many of each thing there are, at each time."""

    series: dict[str, list[int]]

    def lines(self) -> Iterable[str]:
        margin = min(max(map(len, self.series)), WIDTH // 2)
        for name, counts in self.series.items():
            marks = ("·" if not count else str(count) if count < 10 else "+" for count in counts)
            yield f"{name:<{margin}.{margin}} {''.join(marks)}"

    def table(self) -> Mapping[str, Sequence[Any]]:
        return self.series


@dataclass(frozen=True)
class Graph(Picture):
    """A node is a label and a place. An edge is two nodes' numbers and a label."""

    nodes: list[tuple[str, float, float]]
    edges: list[tuple[int, int, str]]

    @classmethod
    def on_circle(cls, title: str, labels: list[str], edges: list[tuple[int, int, str]]) -> "Graph":
        turns = [math.tau * place / len(labels) for place in range(len(labels))]
        places = zip(labels, map(math.sin, turns), map(math.cos, turns), strict=True)
        return cls(title, list(places), edges)

    @classmethod
    def in_layers(
        cls, title: str, layers: list[list[str]], edges: list[tuple[int, int, str]]
    ) -> "Graph":
        nodes = [
            (label, float(depth), (len(layer) - 1) / 2 - place)
            for depth, layer in enumerate(layers)
            for place, label in enumerate(layer)
        ]
        return cls(title, nodes, edges)

    def lines(self) -> Iterable[str]:
        margin = max(len(label) for label, *_ in self.nodes)
        for node, (label, *_) in enumerate(self.nodes):
            arrows = [f"─{text}→ {self.nodes[b][0]}" for a, b, text in self.edges if a == node]
            if arrows:
                yield f"{label:>{margin}} {'  '.join(arrows)}"

    def table(self) -> Mapping[str, Sequence[Any]]:
        names = [label for label, *_ in self.nodes]
        return {
            "from": [names[a] for a, _, _ in self.edges],
            "to": [names[b] for _, b, _ in self.edges],
            "label": [text for _, _, text in self.edges],
        }


@dataclass(frozen=True)
class Wires(Picture):
    """A sorting network, as Knuth draws them."""

    inputs: int
    comparators: list[tuple[int, int]]

    def columns(self) -> list[int]:
        """Each comparator stands as far left as it can without touching another."""
        free, columns = [0] * self.inputs, []
        for low, high in self.comparators:
            columns.append(max(free[low : high + 1]))
            free[low : high + 1] = [columns[-1] + 1] * (high + 1 - low)
        return columns

    def lines(self) -> Iterable[str]:
        columns = self.columns()
        rows = [["─"] * (max(columns, default=0) + 1) for _ in range(self.inputs)]
        for column, (low, high) in zip(columns, self.comparators, strict=True):
            for wire in range(low, high + 1):
                rows[wire][column] = {low: "┬", high: "┴"}.get(wire, "│")
        return (f"{wire:>2} ─{'─'.join(row)}─" for wire, row in enumerate(rows))

    def table(self) -> Mapping[str, Sequence[Any]]:
        return {
            end: [pair[n] for pair in self.comparators] for n, end in enumerate(("low", "high"))
        }


def _beside(name: str, column: Sequence[Any], series: Mapping[str, Any]) -> dict[str, Any]:
    """A user may have given a series the first column's name."""
    while name in series:
        name += "_"
    return {name: column, **series}


def picture_from(summary: Mapping[str, Any]) -> Picture:
    kinds: dict[str, Any] = {kind.__name__: kind for kind in Picture.__subclasses__()}
    picture: Picture = kinds[summary["kind"]](**{k: v for k, v in summary.items() if k != "kind"})
    return picture
