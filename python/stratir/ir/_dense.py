"""Constant arrays, vectors and tensors of numbers. NumPy is imported when one is converted."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar, overload

from stratir._ir import Attribute, BufferAttribute, Context, Type, make_attribute, register_class
from stratir.ir._attributes import FloatAttr, IntegerAttr
from stratir.ir._kinds import kind
from stratir.ir._types import ComplexType, IndexType, IntegerType, RankedTensorType, ShapedType

if TYPE_CHECKING:
    import numpy as np
    import numpy.typing as npt

_Number = TypeVar("_Number", int, bool, float)

# NumPy's name for each element type but the integers.
_DTYPE_NAMES = {
    "i1": "bool",
    "f16": "float16",
    "f32": "float32",
    "f64": "float64",
    "complex<f32>": "complex64",
    "complex<f64>": "complex128",
    # NumPy knows these once `ml_dtypes` is imported.
    "bf16": "bfloat16",
    "f8E4M3FN": "float8_e4m3fn",
    "f8E5M2": "float8_e5m2",
}
_ELEMENT_TYPES = {name: text for text, name in _DTYPE_NAMES.items()}


def _dtype_of(element: Type) -> np.dtype[Any]:
    import numpy as np

    name = _DTYPE_NAMES.get(str(element))
    if isinstance(element, IndexType):
        name = "int64"
    elif isinstance(element, IntegerType) and element.width in (8, 16, 32, 64):
        name = f"{'uint' if element.is_unsigned else 'int'}{element.width}"
    if name not in np.sctypeDict:
        raise TypeError(f"NumPy has no type for {element}" + (", until `ml_dtypes` is imported" if name else ""))
    return np.dtype(name)


def _element_of(dtype: np.dtype[Any], signless: bool, context: Context | None) -> Type:
    if dtype.kind in "iu":
        prefix = "" if signless else "s" if dtype.kind == "i" else "u"
        return Type.parse(f"{prefix}i{dtype.itemsize * 8}", context)
    if dtype.name not in _ELEMENT_TYPES:
        raise TypeError(f"there is no element type for {dtype}")
    return Type.parse(_ELEMENT_TYPES[dtype.name], context)


def _check_bits_fit(dtype: np.dtype[Any], element: Type) -> None:
    """Integers of the element's size are taken as its bits. Any other mismatch would silently change the numbers."""
    if dtype.kind in "iu":
        part = element.element_type if isinstance(element, ComplexType) else element
        width = getattr(part, "width", 64) * (1 if part is element else 2)
        if dtype.itemsize == (width + 7) // 8:
            return
    elif _ELEMENT_TYPES.get(dtype.name) == str(element):
        return
    raise TypeError(f"an array of {dtype} cannot give elements of {element}; convert it with `astype`")


@kind("builtin.dense_elements")
class DenseElementsAttr(BufferAttribute):
    """`dense<[1, 2]> : tensor<2xi32>`. `numpy.array` and `memoryview` take it."""

    __slots__ = ()

    @classmethod
    def get(
        cls,
        array: npt.ArrayLike | Sequence[Attribute],
        signless: bool = True,
        type: Type | None = None,
        shape: Sequence[int] | None = None,
        context: Context | None = None,
    ) -> Self:
        """A copy of an array or a buffer, or the attribute with a list of integer or float attributes.

        Args:
            array: The elements. With just one, and a larger shape, it is a splat.
            signless: Whether the integers of an array become `i32`, and not `si32` or `ui32`.
            type: The element type or the whole type, in place of the array's. Integers of its size give its bits.
            shape: The sizes, in place of the array's.
            context: The context, if it is not that of `type` or the current one.
        """
        if isinstance(array, list | tuple) and all(isinstance(item, Attribute) for item in array):
            items: list[Any] = list(array)
            if type is None and not items:
                raise ValueError("an empty list needs a type")
            whole = _whole_type(type or items[0].type, [len(items)] if shape is None else shape)
            return make_attribute("dense_items", context, whole, items)

        import numpy as np

        numbers = np.asarray(memoryview(array) if isinstance(array, bytes) else array)
        whole = _whole_type(
            type or _element_of(numbers.dtype, signless, context), numbers.shape if shape is None else shape
        )
        _check_bits_fit(numbers.dtype, whole.element_type)
        if numbers.dtype.byteorder == ">":
            numbers = numbers.byteswap()
        return make_attribute("dense_bytes", context, whole, numbers.tobytes())

    @classmethod
    def get_splat(cls, shaped_type: Type, element_attr: Attribute) -> Self:
        """The attribute whose elements are all one integer or float."""
        return make_attribute("dense_splat", None, shaped_type, element_attr)

    @property
    def is_splat(self) -> bool:
        """Whether all its elements are the same."""
        return self._get("is splat")

    def get_splat_value(self) -> Attribute:
        """The integer or float that all its elements are."""
        if not self.is_splat:
            raise ValueError("the elements are not all the same")
        return self._item(0)

    def __len__(self) -> int:
        return self._get("length")

    def __array__(self, dtype: npt.DTypeLike | None = None, copy: bool | None = None) -> npt.NDArray[Any]:
        import numpy as np

        whole = ShapedType(self.type)
        data: bytes = self._get("bytes")
        stored = np.frombuffer(data, _dtype_of(whole.element_type))
        numbers = np.broadcast_to(stored.reshape(()), whole.shape) if self.is_splat else stored.reshape(whole.shape)
        return np.array(numbers, dtype, copy=copy)


def _whole_type(type: Type, shape: Sequence[int]) -> ShapedType:
    return ShapedType(type) if ShapedType.isinstance(type) else RankedTensorType.get(shape, type)


@kind("dense_integers")
class DenseIntElementsAttr(DenseElementsAttr):
    """Dense integers, as a flat sequence."""

    __slots__ = ()

    def __getitem__(self, index: int) -> int:
        item: IntegerAttr = self._item(index)
        return item.value

    def __iter__(self) -> Iterator[int]:
        return (self[index] for index in range(len(self)))


@kind("dense_floats")
class DenseFPElementsAttr(DenseElementsAttr):
    """Dense floats, as a flat sequence."""

    __slots__ = ()

    def __getitem__(self, index: int) -> float:
        item: FloatAttr = self._item(index)
        return item.value

    def __iter__(self) -> Iterator[float]:
        return (self[index] for index in range(len(self)))


class _DenseArray(Attribute, Generic[_Number]):
    __slots__ = ()
    _element: ClassVar[str]
    # That of the module `struct`.
    _code: ClassVar[str]

    def __init_subclass__(cls, element: str | None = None, code: str = "") -> None:
        super().__init_subclass__()
        if element:
            cls._element, cls._code = element, code
            register_class(cls, element)

    @classmethod
    def get(cls, values: Iterable[_Number], context: Context | None = None) -> Self:
        """The array of these numbers."""
        numbers = list(values)
        try:
            data = struct.pack(f"<{len(numbers)}{cls._code}", *numbers)
        except struct.error as error:
            raise ValueError(f"an array of {cls._element} cannot hold these: {error}") from None
        return make_attribute("dense_array", None, Type.parse(cls._element, context), data)

    @property
    def _numbers(self) -> list[_Number]:
        data: bytes = self._get("bytes")
        return [number for (number,) in struct.iter_unpack(f"<{self._code}", data)]

    def __len__(self) -> int:
        return self._get("length")

    def __iter__(self) -> Iterator[_Number]:
        return iter(self._numbers)

    @overload
    def __getitem__(self, index: int) -> _Number: ...
    @overload
    def __getitem__(self, index: slice) -> list[_Number]: ...
    def __getitem__(self, index: int | slice) -> _Number | list[_Number]:
        return self._numbers[index]

    def __add__(self, more: Iterable[_Number]) -> Self:
        return self.get(self._numbers + list(more), self.context)


class DenseBoolArrayAttr(_DenseArray[bool], element="i1", code="?"):
    """`array<i1: true, false>`"""

    __slots__ = ()


class DenseI8ArrayAttr(_DenseArray[int], element="i8", code="b"):
    """`array<i8: 1, 2>`"""

    __slots__ = ()


class DenseI16ArrayAttr(_DenseArray[int], element="i16", code="h"):
    """`array<i16: 1, 2>`"""

    __slots__ = ()


class DenseI32ArrayAttr(_DenseArray[int], element="i32", code="i"):
    """`array<i32: 1, 2>`"""

    __slots__ = ()


class DenseI64ArrayAttr(_DenseArray[int], element="i64", code="q"):
    """`array<i64: 1, 2>`"""

    __slots__ = ()


class DenseF32ArrayAttr(_DenseArray[float], element="f32", code="f"):
    """`array<f32: 1.0, 2.0>`"""

    __slots__ = ()


class DenseF64ArrayAttr(_DenseArray[float], element="f64", code="d"):
    """`array<f64: 1.0, 2.0>`"""

    __slots__ = ()
