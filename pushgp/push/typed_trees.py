"""Trees of any primitives, with control, side effects and subroutines."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from pushgp.push.compiler import ARGUMENT, CALL, DEFINITION, FIRST_PRIMITIVE
from pushgp.push.diagrams import Drawable, Outline
from pushgp.push.programs import Node, Program

if TYPE_CHECKING:
    from pushgp.push.primitive_sets import PrimitiveSet


class TypedTree(Program, Drawable):
    """A tree, and the Push program that it compiles to. `PrimitiveSet.parse` reads `str` back."""

    def __init__(self, genes: Sequence[Node], primitives: "PrimitiveSet") -> None:
        super().__init__(primitives.symbols.compile(genes), is_tree=True)
        self.postfix, self.primitives = tuple(genes), primitives

    @property
    def subroutines(self) -> list[int]:
        """The arity of each."""
        return [int(value) for number, value in self.postfix if number == DEFINITION]

    def outline(self) -> Outline:
        outline, defined = [], 0
        for number, value in self.postfix:
            symbol = self.primitives.symbols.by_number[number]
            label = symbol.name
            if number == DEFINITION:
                label += f" ADF{defined} ({' '.join(f'ARG{i}' for i in range(int(value)))})"
                defined += 1
            elif number == ARGUMENT or CALL <= number < FIRST_PRIMITIVE:
                label += str(int(value))
            elif symbol.has_value:
                label = repr(int(value) if label == "integer" else float(value))
            outline.append((label, len(symbol.takes)))
        return outline

    def push(self) -> str:
        """The text of the Push program."""
        return super().__str__()

    def __str__(self) -> str:
        texts: list[str] = []
        for label, arity in self.outline():
            start = len(texts) - arity
            texts[start:] = [f"({label} {' '.join(texts[start:])})" if arity else label]
        return " ".join(texts)

    def __repr__(self) -> str:
        return f"<TypedTree {self}>"

    def __len__(self) -> int:
        return len(self.postfix)

    def __reduce__(self) -> tuple[Any, ...]:
        return TypedTree, (self.postfix, self.primitives)
