"""Affine maps. An expression is kept as its text, and is simplified when it becomes part of a map."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from stratir._ir import Attribute, Context
from stratir.ir._kinds import kind


@dataclass(frozen=True)
class AffineExpr:
    """An expression of dimensions, symbols and constants. `+`, `-`, `*`, `//` and `%` make larger ones."""

    _text: str

    @staticmethod
    def get_dim(position: int, context: Context | None = None) -> AffineExpr:
        """`d0`, `d1` and so on."""
        return AffineExpr(f"d{operator.index(position)}")

    @staticmethod
    def get_symbol(position: int, context: Context | None = None) -> AffineExpr:
        """`s0`, `s1` and so on."""
        return AffineExpr(f"s{operator.index(position)}")

    @staticmethod
    def get_constant(value: int, context: Context | None = None) -> AffineExpr:
        """A number."""
        return AffineExpr(str(operator.index(value)))

    def _binary(self, symbol: str, other: AffineExpr | int) -> AffineExpr:
        right = other if isinstance(other, AffineExpr) else self.get_constant(other)
        return AffineExpr(f"{self._operand} {symbol} {right._operand}")

    @property
    def _operand(self) -> str:
        return f"({self._text})" if " " in self._text else self._text

    def __add__(self, other: AffineExpr | int) -> AffineExpr:
        return self._binary("+", other)

    def __sub__(self, other: AffineExpr | int) -> AffineExpr:
        return self._binary("-", other)

    def __rsub__(self, other: int) -> AffineExpr:
        return self.get_constant(other) - self

    def __mul__(self, other: AffineExpr | int) -> AffineExpr:
        return self._binary("*", other)

    def __floordiv__(self, other: AffineExpr | int) -> AffineExpr:
        return self._binary("floordiv", other)

    def __mod__(self, other: AffineExpr | int) -> AffineExpr:
        return self._binary("mod", other)

    def get_ceil_div(self, other: AffineExpr | int) -> AffineExpr:
        """The quotient, rounded up."""
        return self._binary("ceildiv", other)

    # MLIR's are static, and are called in the same way.
    get_add = __radd__ = __add__
    get_mul = __rmul__ = __mul__
    get_floor_div = __floordiv__
    get_mod = __mod__

    def __str__(self) -> str:
        return self._text


class AffineDimExpr:
    """The maker of dimensions."""

    get = staticmethod(AffineExpr.get_dim)


class AffineSymbolExpr:
    """The maker of symbols."""

    get = staticmethod(AffineExpr.get_symbol)


class AffineConstantExpr:
    """The maker of constants."""

    get = staticmethod(AffineExpr.get_constant)


@dataclass(frozen=True)
class AffineMap:
    """A function from dimensions and symbols to a list of results: `(d0)[s0] -> (d0 + s0)`."""

    _attribute: AffineMapAttr

    @staticmethod
    def parse(text: str, context: Context | None = None) -> AffineMap:
        """Read a map as `str` writes it."""
        return AffineMapAttr(Attribute.parse(f"affine_map<{text}>", context)).value

    @staticmethod
    def get(
        dim_count: int, symbol_count: int, exprs: Iterable[AffineExpr], context: Context | None = None
    ) -> AffineMap:
        """The map with these results."""
        dimensions = ", ".join(f"d{position}" for position in range(dim_count))
        symbols = ", ".join(f"s{position}" for position in range(symbol_count))
        return AffineMap.parse(f"({dimensions})[{symbols}] -> ({', '.join(map(str, exprs))})", context)

    @staticmethod
    def get_empty(context: Context | None = None) -> AffineMap:
        """`() -> ()`"""
        return AffineMap.get(0, 0, [], context)

    @staticmethod
    def get_constant(value: int, context: Context | None = None) -> AffineMap:
        """`() -> (value)`"""
        return AffineMap.get(0, 0, [AffineExpr.get_constant(value)], context)

    @staticmethod
    def get_identity(n_dims: int, context: Context | None = None) -> AffineMap:
        """The map that returns its dimensions in order."""
        return AffineMap.get_permutation(range(n_dims), context)

    @staticmethod
    def get_permutation(permutation: Sequence[int], context: Context | None = None) -> AffineMap:
        """The map that returns its dimensions in this order."""
        if sorted(permutation) != list(range(len(permutation))):
            raise ValueError(f"{permutation} is no permutation")
        return AffineMap.get(len(permutation), 0, map(AffineExpr.get_dim, permutation), context)

    @property
    def context(self) -> Context:
        """Its context."""
        return self._attribute.context

    @property
    def n_dims(self) -> int:
        """The number of dimensions."""
        return self._attribute._get("dimensions")

    @property
    def n_symbols(self) -> int:
        """The number of symbols."""
        return self._attribute._get("symbols")

    @property
    def n_inputs(self) -> int:
        """The number of dimensions and symbols."""
        return self.n_dims + self.n_symbols

    @property
    def results(self) -> list[AffineExpr]:
        """What it returns."""
        texts: list[str] = self._attribute._get("results")
        return [AffineExpr(text) for text in texts]

    @property
    def is_projected_permutation(self) -> bool:
        """Whether the results are distinct dimensions, and there are no symbols."""
        return self._attribute._get("is projection")

    @property
    def is_permutation(self) -> bool:
        """Whether the results are all the dimensions in some order, and there are no symbols."""
        return self.is_projected_permutation and len(self.results) == self.n_dims

    def __str__(self) -> str:
        return str(self._attribute).removeprefix("affine_map<").removesuffix(">")

    def __repr__(self) -> str:
        return f"AffineMap({self})"


@kind("builtin.affine_map")
class AffineMapAttr(Attribute):
    """`affine_map<(d0)[s0] -> (d0 + s0)>`"""

    __slots__ = ()

    @classmethod
    def get(cls, affine_map: AffineMap) -> Self:
        """The attribute."""
        return cls(affine_map._attribute)

    @property
    def value(self) -> AffineMap:
        """The map."""
        return AffineMap(self)


@kind("builtin.integer_set")
class IntegerSetAttr(Attribute):
    """`affine_set<(d0) : (d0 >= 0)>`. `Attribute.parse` makes one."""

    __slots__ = ()
