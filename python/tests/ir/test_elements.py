"""Types and attributes."""

from typing import Any

import numpy as np
import pytest

import stratir
from stratir import ir


def test_types_are_what_their_text_says(i32: ir.Type) -> None:
    f32, dynamic = ir.F32Type.get(), ir.ShapedType.get_dynamic_size()
    made = {
        "ui7": ir.IntegerType.get_unsigned(7),
        "index": ir.IndexType.get(),
        "none": ir.NoneType.get(),
        "bf16": ir.BF16Type.get(),
        "f8E4M3FN": ir.Float8E4M3FNType.get(),
        "complex<f32>": ir.ComplexType.get(f32),
        "(i32) -> f32": ir.FunctionType.get([i32], [f32]),
        "tuple<i32>": ir.TupleType.get_tuple([i32]),
        "vector<2x[4]xf32>": ir.VectorType.get([2, 4], f32, scalable_dims=[1]),
        "tensor<?x3xf32>": ir.RankedTensorType.get([dynamic, 3], f32),
        "tensor<*xf32>": ir.UnrankedTensorType.get(f32),
        "memref<2xi32, strided<[3], offset: 1>>": ir.MemRefType.get([2], i32, ir.StridedLayoutAttr.get(1, [3])),
        "memref<*xi32>": ir.UnrankedMemRefType.get(i32),
    }
    for text, expected in made.items():
        parsed = ir.Type.parse(text)
        assert (parsed, type(parsed), hash(parsed), str(expected)) == (expected, type(expected), hash(expected), text)


def test_casts_and_accessors(i32: ir.Type) -> None:
    tensor = ir.ShapedType(ir.Type.parse("tensor<?x3xi32>"))
    assert (tensor.rank, tensor.element_type, tensor.has_static_shape, tensor.get_dim_size(1)) == (2, i32, False, 3)
    assert (ir.IntegerType(i32).width, ir.IntegerType(i32).is_signless, ir.F32Type.isinstance(i32)) == (32, True, False)
    assert str(ir.MemRefType.get([2], i32).layout) == "affine_map<(d0) -> (d0)>"
    assert type(ir.Type.parse("!llvm.ptr")) is ir.Type
    with pytest.raises(ValueError, match="cannot cast the type i32 to FloatType"):
        ir.FloatType(i32)
    with pytest.raises(stratir.Error, match="cannot be negative"):
        ir.RankedTensorType.get([-1], i32)


def test_attributes_are_what_their_text_says(i32: ir.Type) -> None:
    unit, d0 = ir.UnitAttr.get(), ir.AffineDimExpr.get(0)
    affine = ir.AffineMap.get(1, 1, [(d0 + ir.AffineSymbolExpr.get(0)) * 2, d0 % 3])
    made: dict[str, tuple[Any, object]] = {
        "-7 : i32": (ir.IntegerAttr.get(i32, -7), -7),
        "true": (ir.BoolAttr.get(True), True),
        "1.5 : f32": (ir.FloatAttr.get_f32(1.5), 1.5),
        '"\\22\\C3\\A9"': (ir.StringAttr.get('"é'), '"é'),
        "i32": (ir.TypeAttr.get(i32), i32),
        "@f": (ir.FlatSymbolRefAttr.get("f"), "f"),
        "@m::@f": (ir.SymbolRefAttr.get(["m", "f"]), ["m", "f"]),
        "affine_map<(d0)[s0] -> ((d0 + s0) * 2, d0 mod 3)>": (ir.AffineMapAttr.get(affine), affine),
        "[unit]": (ir.ArrayAttr.get([unit]), [unit]),
        "array<i16: 1, -2>": (ir.DenseI16ArrayAttr.get([1, -2]), [1, -2]),
        "array<i1: true, false>": (ir.DenseBoolArrayAttr.get([True, False]), [True, False]),
        "array<f64: 0.5>": (ir.DenseF64ArrayAttr.get([0.5]), [0.5]),
        "dense<1.5> : tensor<1xf32>": (ir.DenseElementsAttr.get([ir.FloatAttr.get_f32(1.5)]), [1.5]),
    }
    for text, (expected, value) in made.items():
        parsed: Any = ir.Attribute.parse(text)
        assert (parsed, type(parsed)) == (expected, type(expected))
        assert (parsed.value if hasattr(parsed, "value") else list(parsed)) == value
    entries = ir.DictAttr.get({"b": unit, "a": unit})
    assert ([entry.name for entry in entries], entries["b"], "c" in entries) == (["a", "b"], unit, False)


@pytest.mark.parametrize(
    ("type", "fitting", "beyond"),
    [
        ("i8", [-128, 127], [-129, 256]),
        ("si8", [-128, 127], [128]),
        ("ui64", [0, 2**64 - 1], [-1, 2**64]),
        ("i201", [-(2**200), 2**200 - 1], [2**201]),
    ],
)
def test_integers_are_exact(type: str, fitting: list[int], beyond: list[int]) -> None:
    integer = ir.Type.parse(type)
    for number in fitting:
        attribute = ir.IntegerAttr.get(integer, number)
        assert (attribute.value, int(attribute), str(attribute)) == (number, number, f"{number} : {type}")
    for number in beyond:
        with pytest.raises(OverflowError):
            ir.IntegerAttr.get(integer, number)


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", ">i4", "int64", "float16", ">f4", "float64", "complex64"])
@pytest.mark.parametrize("shape", [(), (0, 2), (3, 4)])
def test_arrays_round_trip(dtype: str, shape: tuple[int, ...]) -> None:
    array = (np.arange(np.prod(shape, dtype=int)) % 3).astype(dtype).reshape(shape).T
    dense = ir.Attribute.parse(str(ir.DenseElementsAttr.get(array, signless=False)))
    np.testing.assert_array_equal(np.array(dense), array.astype(array.dtype.newbyteorder("=")), strict=True)


def test_dense_elements(i32: ir.Type) -> None:
    splat = ir.DenseElementsAttr.get_splat(ir.RankedTensorType.get([2**20, 2**20], i32), ir.IntegerAttr.get(i32, 5))
    assert (np.asarray(splat)[-1, -1], str(splat.get_splat_value()), len(splat)) == (5, "5 : i32", 2**40)
    numbers = ir.DenseElementsAttr.get(np.array([[1, 2], [3, 4]], np.int32))
    assert (memoryview(numbers).tolist(), ir.DenseIntElementsAttr(numbers)[-1]) == ([[1, 2], [3, 4]], 4)  # type: ignore[comparison-overlap]
    bits = ir.DenseElementsAttr.get(np.array([0x3FC0], np.uint16), type=ir.BF16Type.get())
    assert list(ir.DenseFPElementsAttr(bits)) == [1.5]
    with pytest.raises(TypeError, match="cannot give elements of i32"):
        ir.DenseElementsAttr.get(np.ones(2, np.float32), type=i32)
    with pytest.raises(TypeError, match="no type for i7"):
        np.array(ir.Attribute.parse("dense<[1, 2]> : tensor<2xi7>"))
