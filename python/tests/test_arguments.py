"""What a compiled function takes and gives."""

import array
import gc
import resource
import sys
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pytest

import stratir
from programs import ADDRESS, doubling, identity, stablehlo

ELEMENTS: dict[str, Any] = {
    "i1": np.bool_,
    **{f"i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"ui{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
    **{f"f{bits}": f"float{bits}" for bits in (16, 32, 64)},
    "bf16": ml_dtypes.bfloat16,
    "complex<f32>": np.complex64,
    "complex<f64>": np.complex128,
}


class Exporter:
    """It has DLPack and nothing else."""

    def __init__(self, source: Any, device: int = 1) -> None:
        self.source, self.device = source, device

    def __dlpack__(self, **keywords: Any) -> Any:
        return self.source.__dlpack__(**keywords)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.device, 0


class OldExporter(Exporter):
    def __dlpack__(self, stream: None = None) -> Any:  # type: ignore[override]
        return self.source.__dlpack__()


@pytest.mark.parametrize("element", ELEMENTS)
@pytest.mark.parametrize("shape", [(), (0, 3), (2, 3), (40, 9)])
def test_elements_and_shapes(element: str, shape: tuple[int, ...]) -> None:
    function = stratir.compile(doubling(f"tensor<{''.join(f'{size}x' for size in shape)}{element}>"))
    given = np.arange(1, 1 + np.prod(shape, dtype=int)).reshape(shape).astype(ELEMENTS[element])
    with jax.enable_x64():
        on_device = jnp.asarray(given)
    for argument in (given, given[()], on_device, Exporter(on_device)):
        result = function(argument)
        assert type(result) is np.ndarray
        np.testing.assert_array_equal(result, np.asarray(given + given), strict=True)


def test_contiguous_inputs_are_not_copied() -> None:
    address_of = stratir.compile(ADDRESS)
    given = np.ones(100, np.float32)[1:]
    for argument in (given, Exporter(given), OldExporter(given), given.__dlpack__(), given.data):
        assert address_of(argument) == given.ctypes.data
    given.flags.writeable = False
    assert address_of(given) == address_of(Exporter(given)) == given.ctypes.data
    on_device = jnp.ones(100)
    assert address_of(on_device) == on_device.unsafe_buffer_pointer()


def test_other_layouts_are_copied() -> None:
    function = stratir.compile(identity("tensor<3x4xf64>"))
    given = np.arange(12.0).reshape(3, 4)
    misaligned = np.frombuffer(b"\0" + given.tobytes(), offset=1).reshape(3, 4)
    strided = [np.asfortranarray(given), given[::-1], given.repeat(2, 1)[:, ::2], np.broadcast_to(given[0], (3, 4))]
    for argument in (*strided, misaligned, given.astype(">f8")):
        assert function(argument).tolist() == function(argument.data).tolist() == argument.tolist()
    for argument in strided:
        assert function(Exporter(argument)).tolist() == argument.tolist()


def test_open_sizes() -> None:
    function = stratir.compile("""
        func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
          %y = linalg.add ins(%x, %x : tensor<?xf32>, tensor<?xf32>) outs(%x : tensor<?xf32>) -> tensor<?xf32>
          return %y : tensor<?xf32>
        }""")
    for size in (0, 1, 1000):
        given = array.array("f", range(size))
        assert function(given).tolist() == list(range(0, 2 * size, 2))
        assert given.tolist() == list(range(size))


@pytest.mark.parametrize(
    ("ty", "number"),
    [
        ("i1", True),
        ("i8", -128),
        ("index", 7),
        ("f32", 2),
        ("f64", 0.1),
        ("tensor<ui64>", 2**64 - 1),
        ("tensor<bf16>", 1.5),
        ("tensor<f16>", -2.25),
        ("tensor<complex<f32>>", 1 - 2j),
        ("tensor<complex<f64>>", 3),
    ],
)
def test_numbers(ty: str, number: complex) -> None:
    assert stratir.compile(identity(ty))(number) == number


@pytest.mark.parametrize(
    ("ty", "argument", "error", "text"),
    [
        ("tensor<2xf32>", np.ones(2), TypeError, r"argument 0 of `main`: tensor<2xf32> is needed, not .* float64"),
        ("tensor<2xf32>", np.ones(3, np.float32), ValueError, r"the shape \[3\]"),
        ("tensor<2xf32>", np.ones((2, 1), np.float32), ValueError, r"the shape \[2, 1\]"),
        ("tensor<2xf32>", 1.0, ValueError, r"the shape \[\]"),
        ("tensor<2xf32>", [1.0, 2.0], TypeError, "not a `list`"),
        ("tensor<2xf32>", np.array([None, None]), TypeError, "object"),
        ("tensor<2xf32>", Exporter(np.ones(2, np.float32), device=2), BufferError, "not on the CPU"),
        ("tensor<2xf64>", np.ones(2, "M8[s]"), TypeError, "datetime64"),
        ("tensor<2xui8>", np.ones(2, np.int8), TypeError, "int8"),
        ("f32", np.float64(1), TypeError, "float64"),
        ("f32", 1j, TypeError, "`complex`"),
        ("i32", 1.0, TypeError, "`float`"),
        ("i1", 1, TypeError, "`int`"),
        ("i8", 128, OverflowError, "does not fit"),
        ("tensor<ui8>", -1, OverflowError, "does not fit"),
    ],
)
def test_wrong_arguments(ty: str, argument: Any, error: type[Exception], text: str) -> None:
    with pytest.raises(error, match=text):
        stratir.compile(identity(ty))(argument)


def test_the_count_of_arguments() -> None:
    with pytest.raises(TypeError, match="`main` takes 1 argument, not 2"):
        stratir.compile(identity("i8"))(1, 2)


@pytest.mark.parametrize("optimize", [False, True])
def test_results_are_apart_and_outlive_the_function(optimize: bool) -> None:
    ty = "tensor<100xf32>"
    body = f"""%c = stablehlo.constant dense<3.0> : {ty}
        %y = stablehlo.add %x, %x : {ty}
        return %x, %c, %y, %y : {ty}, {ty}, {ty}, {ty}"""
    function = stratir.compile(stablehlo(f"%x: {ty}", ", ".join([ty] * 4), body), optimize=optimize)
    given = np.ones(100, np.float32)
    results = [*function(given), *function(given)]
    del function
    gc.collect()
    for result in results:
        result += 1
    assert [set(each.tolist()) for each in (given, *results)] == [{1}, *[{2}, {4}, {3}, {3}] * 2]


def test_a_memref_that_is_written_is_a_copy() -> None:
    function = stratir.compile("""
        func.func @main(%m: memref<2xi32>, %x: i32, %at: index) -> memref<2xi32> {
          memref.store %x, %m[%at] : memref<2xi32>
          return %m : memref<2xi32>
        }""")
    given = np.zeros(2, np.int32)
    assert (function(given, 5, 1).tolist(), given.tolist()) == ([0, 5], [0, 0])


@pytest.mark.parametrize("use", ["%view", "%other"])
def test_a_memref_is_a_copy_only_if_it_may_be_written(use: str, tmp_path: Path) -> None:
    view = "memref<?xf32, strided<[1]>>"
    function = stratir.compile(f"""
        func.func @main(%at: index, %m: memref<?xf32>) -> f32 {{
          %whole = memref.alloc(%at) : memref<?xf32>
          %other = memref.subview %whole[0] [%at] [1] : memref<?xf32> to {view}
          %view = memref.subview %m[0] [%at] [1] : memref<?xf32> to {view}
          %c0 = arith.constant 0 : index
          %x = memref.load %view[%c0] : {view}
          %y = arith.negf %x : f32
          memref.store %y, {use}[%c0] : {view}
          memref.dealloc %whole : memref<?xf32>
          return %y : f32
        }}""")
    # A copy of this would touch each of its pages.
    given = np.memmap(tmp_path / "sparse", np.float32, "w+", shape=2**25)
    given[0], before = 1, resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    assert (function(1, given), given[0]) == (-1, 1)
    assert (resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before > 50) == (use == "%view")


def test_many_arguments_and_results() -> None:
    ty, count = "tensor<2x2xi32>", 200
    names, types = [f"%x{at}" for at in range(count)], ", ".join([ty] * count)
    text = stablehlo(", ".join(f"{name}: {ty}" for name in names), types, f"return {', '.join(names)} : {types}")
    results = stratir.compile(text)(*(np.full((2, 2), at, np.int32) for at in range(count)))
    assert [result[1, 1] for result in results] == list(range(count))


def test_no_reference_is_kept() -> None:
    function, given = stratir.compile(identity("tensor<100xf32>")), np.ones(100, np.float32)
    before = sys.getrefcount(given), sys.getrefcount(given.dtype)
    for _ in range(10):
        for argument in (given, given.data, Exporter(given), OldExporter(given), given[::-1]):
            function(argument)
    del argument
    assert (sys.getrefcount(given), sys.getrefcount(given.dtype)) == before


def test_large_results_find_their_pages_mapped() -> None:
    function, given = stratir.compile(doubling("tensor<10000000xf32>")), np.ones(10_000_000, np.float32)
    function(given)
    before, calls = resource.getrusage(resource.RUSAGE_SELF).ru_minflt, 20
    for _ in range(calls):
        function(given)
    # Even in huge pages, each fresh result would take 20 faults.
    assert resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before < 5 * calls
