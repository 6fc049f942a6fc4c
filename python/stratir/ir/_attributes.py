"""The builtin attributes for scalars, strings, lists, types and symbols."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Self, SupportsFloat, SupportsIndex, overload

from stratir._ir import Attribute, Context, Location, NamedAttribute, Type, make_attribute, make_type
from stratir.ir._floats import F32Type, F64Type
from stratir.ir._kinds import kind

DYNAMIC = -(2**63)
"""A size, stride or offset that is known only at run time."""


def _encoded(text: str | bytes) -> bytes:
    return text.encode() if isinstance(text, str) else text


@kind("builtin.unit")
class UnitAttr(Attribute):
    """`unit`: an attribute that says something by being there."""

    __slots__ = ()

    @classmethod
    def get(cls, context: Context | None = None) -> Self:
        """The attribute."""
        return make_attribute("unit", context)


@kind("builtin.integer")
class IntegerAttr(Attribute):
    """`7 : i32` or `3 : index`."""

    __slots__ = ()

    @classmethod
    def get(cls, type: Type, value: SupportsIndex) -> Self:
        """The attribute. A number that the type cannot hold raises `OverflowError`."""
        return make_attribute("integer", None, type, value)

    @property
    def value(self) -> int:
        """The number. It is signed, unless the type is unsigned or `i1`."""
        return self._get("integer")

    def __index__(self) -> int:
        return self._get("integer")


@kind("bool")
class BoolAttr(IntegerAttr):
    """`true` or `false`."""

    __slots__ = ()

    @classmethod
    def get(cls, value: bool, context: Context | None = None) -> Self:  # type: ignore[override]
        """The attribute."""
        return make_attribute("integer", None, make_type("integer", context, 1, 0), value)

    @property
    def value(self) -> bool:
        """The truth value."""
        return bool(int(self))

    def __bool__(self) -> bool:
        return self.value


@kind("builtin.float")
class FloatAttr(Attribute):
    """`1.5 : f32`"""

    __slots__ = ()

    @classmethod
    def get(cls, type: Type, value: SupportsFloat, loc: Location | None = None) -> Self:
        """The nearest number of a float type."""
        return make_attribute("float", loc.context if loc else None, type, value)

    @classmethod
    def get_f32(cls, value: SupportsFloat, context: Context | None = None) -> Self:
        """The nearest `f32`."""
        return cls.get(F32Type.get(context), value)

    @classmethod
    def get_f64(cls, value: SupportsFloat, context: Context | None = None) -> Self:
        """The `f64`."""
        return cls.get(F64Type.get(context), value)

    @property
    def value(self) -> float:
        """The number."""
        return self._get("float")

    def __float__(self) -> float:
        return self.value


@kind("builtin.string")
class StringAttr(Attribute):
    """`"text"`, of any bytes."""

    __slots__ = ()

    @classmethod
    def get(cls, value: str | bytes, context: Context | None = None) -> Self:
        """The attribute."""
        return make_attribute("string", context, _encoded(value))

    @classmethod
    def get_typed(cls, type: Type, value: str | bytes) -> Self:
        """A string with a type."""
        return make_attribute("typed_string", None, type, _encoded(value))

    @property
    def value_bytes(self) -> bytes:
        """Its bytes."""
        return self._get("string")

    @property
    def value(self) -> str:
        """Its text, which must be UTF-8."""
        return self.value_bytes.decode()


@kind("builtin.type")
class TypeAttr(Attribute):
    """A type, where an attribute is expected."""

    __slots__ = ()

    @classmethod
    def get(cls, value: Type, context: Context | None = None) -> Self:
        """The attribute."""
        return make_attribute("type", context, value)

    @property
    def value(self) -> Type:
        """The type."""
        return self._get("held type")


@kind("builtin.symbol_ref")
class SymbolRefAttr(Attribute):
    """`@table::@name`"""

    __slots__ = ()

    @classmethod
    def get(cls, symbols: Sequence[str], context: Context | None = None) -> Self:
        """The reference through these names, of which the outermost is first."""
        return make_attribute("symbol_ref", context, symbols)

    @property
    def value(self) -> list[str]:
        """The names."""
        return self._get("names")


@kind("flat_symbol_ref")
class FlatSymbolRefAttr(SymbolRefAttr):
    """`@name`"""

    __slots__ = ()

    @classmethod
    def get(cls, value: str, context: Context | None = None) -> Self:  # type: ignore[override]
        """The reference to this name."""
        return make_attribute("symbol_ref", context, [value])

    @property
    def value(self) -> str:  # type: ignore[override]
        """The name."""
        return super().value[0]


@kind("builtin.array")
class ArrayAttr(Attribute):
    """`[1, "two", 3.0]`, as a sequence of attributes."""

    __slots__ = ()

    @classmethod
    def get(cls, attributes: Iterable[Attribute], context: Context | None = None) -> Self:
        """The attribute."""
        return make_attribute("array", context, list(attributes))

    def __len__(self) -> int:
        return self._get("length")

    def __iter__(self) -> Iterator[Attribute]:
        items: list[Attribute] = self._get("items")
        return iter(items)

    @overload
    def __getitem__(self, index: int) -> Attribute: ...
    @overload
    def __getitem__(self, index: slice) -> list[Attribute]: ...
    def __getitem__(self, index: int | slice) -> Attribute | list[Attribute]:
        return list(self)[index] if isinstance(index, slice) else self._item(index)

    def __add__(self, more: Iterable[Attribute]) -> Self:
        return self.get([*self, *more], self.context)


@kind("builtin.dictionary")
class DictAttr(Attribute):
    """`{a = 1, b}`. A name gives its attribute. An `int`, and iterating, give `NamedAttribute`s."""

    __slots__ = ()

    @classmethod
    def get(cls, value: Mapping[str, Attribute] | None = None, context: Context | None = None) -> Self:
        """The attribute."""
        return make_attribute("dictionary", context, dict(value or {}))

    def __len__(self) -> int:
        return self._get("length")

    def __contains__(self, name: str) -> bool:
        return self._entry(name) is not None

    def __iter__(self) -> Iterator[NamedAttribute]:
        return (self[index] for index in range(len(self)))

    @overload
    def __getitem__(self, key: str) -> Attribute: ...
    @overload
    def __getitem__(self, key: int) -> NamedAttribute: ...
    def __getitem__(self, key: str | int) -> Attribute | NamedAttribute:
        found = self._entry(key) if isinstance(key, str) else self._item(key)
        if found is None:
            raise KeyError(key)
        return found


@kind("builtin.strided")
class StridedLayoutAttr(Attribute):
    """`strided<[4, 1], offset: ?>`"""

    __slots__ = ()

    @classmethod
    def get(cls, offset: int, strides: Sequence[int], context: Context | None = None) -> Self:
        """The attribute."""
        return make_attribute("strided", context, strides, offset)

    @classmethod
    def get_fully_dynamic(cls, rank: int, context: Context | None = None) -> Self:
        """The layout of which nothing is known."""
        return cls.get(DYNAMIC, [DYNAMIC] * rank, context)

    @property
    def strides(self) -> list[int]:
        """The distance between neighbours in each dimension, in elements."""
        return self._get("strides")

    @property
    def offset(self) -> int:
        """Where the first element is."""
        return self._get("offset")


@kind("builtin.opaque")
class OpaqueAttr(Attribute):
    """An attribute of a dialect that is not registered."""

    __slots__ = ()

    @property
    def dialect_namespace(self) -> str:
        """The dialect's prefix."""
        return self._get("namespace")

    @property
    def data(self) -> bytes:
        """The rest of its text."""
        return _encoded(self._get("body"))
