"""A run's figures over time, in bounded memory."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pushgp.pictures import Curves

MOST_ROWS = 1024


@dataclass
class Chronicle:
    """It keeps every `stride`th row and the last one, and the sums of all."""

    times: list[int] = field(default_factory=list)
    rows: list[dict[str, float]] = field(default_factory=list)
    sums: dict[str, float] = field(default_factory=dict)
    count: int = 0
    stride: int = 1

    def add(self, time: int, row: dict[str, float]) -> None:
        for name, value in row.items():
            self.sums[name] = self.sums.get(name, 0) + value
        if (self.count - 1) % self.stride:
            del self.times[-1], self.rows[-1]
        self.times.append(time)
        self.rows.append(row)
        self.count += 1
        if len(self.rows) > MOST_ROWS and (self.count - 1) % self.stride == 0:
            self.times, self.rows, self.stride = self.times[::2], self.rows[::2], 2 * self.stride

    def mean(self, name: str) -> float:
        return self.sums[name] / self.count

    def curves(
        self, title: str, y_name: str, labels: Mapping[str, str], x_name: str = "generation"
    ) -> Curves:
        series: dict[str, list[Any]] = {
            label: [row[name] if math.isfinite(row[name]) else None for row in self.rows]
            for name, label in labels.items()
        }
        return Curves(title, x_name, y_name, list(self.times), series)
