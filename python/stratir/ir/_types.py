"""The builtin types, but for the floats."""

import enum
from collections.abc import Iterable, Sequence
from typing import Self

from stratir._ir import Attribute, Context, Location, Type, make_type
from stratir.ir._affine import AffineMap, AffineMapAttr
from stratir.ir._attributes import DYNAMIC, StridedLayoutAttr
from stratir.ir._kinds import kind


def _context_of(loc: Location | None) -> Context | None:
    return loc.context if loc else None


@kind("builtin.integer")
class IntegerType(Type):
    """`i32`, `si32` or `ui32`, of any width."""

    __slots__ = ()

    class Signedness(enum.IntEnum):
        """Whether the type says how its top bit is read."""

        SIGNLESS = 0
        SIGNED = 1
        UNSIGNED = 2

    SIGNLESS, SIGNED, UNSIGNED = Signedness.SIGNLESS, Signedness.SIGNED, Signedness.UNSIGNED

    @classmethod
    def get(cls, width: int, signedness: Signedness = SIGNLESS, context: Context | None = None) -> Self:
        """The type of this width and signedness."""
        return make_type("integer", context, width, cls.Signedness(signedness))

    @classmethod
    def get_signless(cls, width: int, context: Context | None = None) -> Self:
        """`iN`"""
        return make_type("integer", context, width, cls.SIGNLESS)

    @classmethod
    def get_signed(cls, width: int, context: Context | None = None) -> Self:
        """`siN`"""
        return make_type("integer", context, width, cls.SIGNED)

    @classmethod
    def get_unsigned(cls, width: int, context: Context | None = None) -> Self:
        """`uiN`"""
        return make_type("integer", context, width, cls.UNSIGNED)

    @property
    def width(self) -> int:
        """The number of bits."""
        return self._get("width")

    @property
    def signedness(self) -> Signedness:
        """Whether it is signed, unsigned or neither."""
        return self.Signedness(self._get("signedness"))

    @property
    def is_signless(self) -> bool:
        """Whether it is `iN`."""
        return self.signedness is self.SIGNLESS

    @property
    def is_signed(self) -> bool:
        """Whether it is `siN`."""
        return self.signedness is self.SIGNED

    @property
    def is_unsigned(self) -> bool:
        """Whether it is `uiN`."""
        return self.signedness is self.UNSIGNED


@kind("builtin.index")
class IndexType(Type):
    """`index`"""

    __slots__ = ()

    @classmethod
    def get(cls, context: Context | None = None) -> Self:
        """The type."""
        return make_type("index", context)


@kind("builtin.none")
class NoneType(Type):
    """`none`"""

    __slots__ = ()

    @classmethod
    def get(cls, context: Context | None = None) -> Self:
        """The type."""
        return make_type("none", context)


@kind("builtin.complex")
class ComplexType(Type):
    """`complex<f32>`"""

    __slots__ = ()

    @classmethod
    def get(cls, element_type: Type) -> Self:
        """The type whose two parts are of `element_type`."""
        return make_type("complex", None, element_type)

    @property
    def element_type(self) -> Type:
        """The type of each part."""
        return self._get("element type")


@kind("builtin.function")
class FunctionType(Type):
    """`(i32, i32) -> f32`"""

    __slots__ = ()

    @classmethod
    def get(cls, inputs: Iterable[Type], results: Iterable[Type], context: Context | None = None) -> Self:
        """The type with these inputs and results."""
        return make_type("function", context, list(inputs), list(results))

    @property
    def inputs(self) -> list[Type]:
        """What it takes."""
        return self._get("inputs")

    @property
    def results(self) -> list[Type]:
        """What it returns."""
        return self._get("results")


@kind("builtin.tuple")
class TupleType(Type):
    """`tuple<i32, f32>`"""

    __slots__ = ()

    @classmethod
    def get_tuple(cls, elements: Iterable[Type], context: Context | None = None) -> Self:
        """The type with these members."""
        return make_type("tuple", context, list(elements))

    @property
    def num_types(self) -> int:
        """The number of members."""
        return len(self._members)

    def get_type(self, pos: int) -> Type:
        """The member at a position."""
        return self._members[pos]

    @property
    def _members(self) -> list[Type]:
        return self._get("members")


@kind("builtin.opaque")
class OpaqueType(Type):
    """A type of a dialect that is not registered."""

    __slots__ = ()

    @property
    def dialect_namespace(self) -> str:
        """The dialect's prefix."""
        return self._get("namespace")

    @property
    def data(self) -> str:
        """The rest of its text."""
        return self._get("body")


class ShapedType(Type):
    """A vector, a tensor or a memref."""

    __slots__ = ()

    @property
    def element_type(self) -> Type:
        """The type of each element."""
        return self._get("element type")

    @property
    def has_rank(self) -> bool:
        """Whether the number of its dimensions is known."""
        return not (UnrankedTensorType.isinstance(self) or UnrankedMemRefType.isinstance(self))

    @property
    def shape(self) -> list[int]:
        """The size of each dimension. One that is not known is `get_dynamic_size()`."""
        return self._get("shape")

    @property
    def rank(self) -> int:
        """The number of dimensions."""
        return len(self.shape)

    @property
    def has_static_shape(self) -> bool:
        """Whether all its sizes are known."""
        return self.has_rank and DYNAMIC not in self.shape

    def get_dim_size(self, dim: int) -> int:
        """The size of a dimension."""
        return self.shape[dim]

    def is_dynamic_dim(self, dim: int) -> bool:
        """Whether the size of a dimension is known only at run time."""
        return self.shape[dim] == DYNAMIC

    def is_static_dim(self, dim: int) -> bool:
        """Whether the size of a dimension is known."""
        return self.shape[dim] != DYNAMIC

    @staticmethod
    def get_dynamic_size() -> int:
        """The number that stands for `?`."""
        return DYNAMIC

    @staticmethod
    def is_dynamic_size(dim_size: int) -> bool:
        """Whether a number stands for `?`."""
        return dim_size == DYNAMIC

    @staticmethod
    def is_static_size(dim_size: int) -> bool:
        """Whether a number stands for itself."""
        return dim_size != DYNAMIC

    get_dynamic_stride_or_offset = get_dynamic_size
    is_dynamic_stride_or_offset = is_dynamic_size
    is_static_stride_or_offset = is_static_size


@kind("builtin.vector")
class VectorType(ShapedType):
    """`vector<4x[8]xf32>`"""

    __slots__ = ()

    @classmethod
    def get(
        cls,
        shape: Sequence[int],
        element_type: Type,
        *,
        scalable: Sequence[bool] | None = None,
        scalable_dims: Sequence[int] | None = None,
        loc: Location | None = None,
    ) -> Self:
        """The type. `scalable` has a flag for each dimension, or else `scalable_dims` lists the scalable ones."""
        if scalable is None:
            scalable = [False] * len(shape)
            for dimension in scalable_dims or ():
                scalable[dimension] = True
        elif scalable_dims is not None:
            raise ValueError("give `scalable` or `scalable_dims`, and not both")
        return make_type("vector", _context_of(loc), shape, element_type, scalable)

    @property
    def scalable_dims(self) -> list[bool]:
        """For each dimension, whether it is scalable."""
        return self._get("scalable")

    @property
    def scalable(self) -> bool:
        """Whether any dimension is scalable."""
        return any(self.scalable_dims)


@kind("builtin.tensor")
class RankedTensorType(ShapedType):
    """`tensor<4x?xf32>`"""

    __slots__ = ()

    @classmethod
    def get(
        cls, shape: Sequence[int], element_type: Type, encoding: Attribute | None = None, loc: Location | None = None
    ) -> Self:
        """The type."""
        return make_type("tensor", _context_of(loc), shape, element_type, encoding)

    @property
    def encoding(self) -> Attribute | None:
        """Whatever a dialect adds."""
        return self._get("encoding")


@kind("builtin.unranked_tensor")
class UnrankedTensorType(ShapedType):
    """`tensor<*xf32>`"""

    __slots__ = ()

    @classmethod
    def get(cls, element_type: Type, loc: Location | None = None) -> Self:
        """The type."""
        return make_type("unranked_tensor", _context_of(loc), element_type)


class _Buffer(ShapedType):
    __slots__ = ()

    @property
    def memory_space(self) -> Attribute | None:
        """Where the buffer is, unless that is the default."""
        return self._get("memory space")


@kind("builtin.memref")
class MemRefType(_Buffer):
    """`memref<4x?xf32, strided<[?, 1]>, 3>`"""

    __slots__ = ()

    @classmethod
    def get(
        cls,
        shape: Sequence[int],
        element_type: Type,
        layout: Attribute | None = None,
        memory_space: Attribute | None = None,
        loc: Location | None = None,
    ) -> Self:
        """The type."""
        return make_type("memref", _context_of(loc), shape, element_type, layout, memory_space)

    @property
    def layout(self) -> AffineMapAttr | StridedLayoutAttr:
        """Its strides or its map, which by default is the identity."""
        own: AffineMapAttr | StridedLayoutAttr | None = self._get("layout")
        return own or AffineMapAttr.get(AffineMap.get_identity(self.rank, self.context))


@kind("builtin.unranked_memref")
class UnrankedMemRefType(_Buffer):
    """`memref<*xf32>`"""

    __slots__ = ()

    @classmethod
    def get(cls, element_type: Type, memory_space: Attribute | None = None, loc: Location | None = None) -> Self:
        """The type."""
        return make_type("unranked_memref", _context_of(loc), element_type, memory_space)
