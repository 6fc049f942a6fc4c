"""Code that fails raises, and can be called again."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import stratir


def test_an_assertion() -> None:
    function = stratir.compile("""func.func @main(%x: tensor<64x64xf32>, %ok: i1) -> tensor<64x64xf32> {
        %y = linalg.matmul ins(%x, %x : tensor<64x64xf32>, tensor<64x64xf32>) outs(%x : tensor<64x64xf32>)
            -> tensor<64x64xf32>
        cf.assert %ok, "not this time"
        %z = linalg.matmul ins(%y, %y : tensor<64x64xf32>, tensor<64x64xf32>) outs(%x : tensor<64x64xf32>)
            -> tensor<64x64xf32>
        return %z : tensor<64x64xf32>
    }""")
    ones = np.ones((64, 64), np.float32)
    for _ in range(3):
        with pytest.raises(stratir.Error, match=r"<source>:4:9: error: an assertion failed: not this time"):
            function(ones, False)
        assert function(ones, True)[3, 5] == 65 * 65 * 64 + 1


def test_a_trap() -> None:
    with pytest.raises(stratir.Error, match="a trap was reached"):
        stratir.compile('llvm.func @main() { "llvm.intr.trap"() : () -> ()\n llvm.return }')()


def test_no_memory() -> None:
    function = stratir.compile("""func.func @main(%n: index, %x: f32) -> tensor<?xf32> {
        %y = tensor.splat %x[%n] : tensor<?xf32>
        return %y : tensor<?xf32>
    }""")
    with pytest.raises(stratir.Error, match="no memory"):
        function(2**58, 1)
    assert function(2, 1).tolist() == [1, 1]


@pytest.mark.parametrize("sizes", [(2**31, 2**31), (2**62, 4), (-1, -1)])
def test_a_size_that_would_wrap(sizes: tuple[int, int]) -> None:
    function = stratir.compile("""func.func @main(%m: index, %n: index, %x: f32) -> tensor<?x?xf32> {
        %y = tensor.splat %x[%m, %n] : tensor<?x?xf32>
        return %y : tensor<?x?xf32>
    }""")
    with pytest.raises(stratir.Error, match="no memory"):
        function(*sizes, 1)
    assert function(2, 0, 1).shape == (2, 0)


@pytest.mark.parametrize("optimize", [False, True])
@pytest.mark.parametrize(
    ("op", "right"),
    [
        ("arith.addf %a, %b : !t", (3, 3)),
        ("linalg.add ins(%a, %b : !t, !t) outs(%a : !t) -> !t", (3, 3)),
        ("linalg.conv_1d ins(%a, %b : !t, !t) outs(%b : !t) -> !t", (5, 3)),
    ],
)
def test_sizes_that_disagree(op: str, right: tuple[int, int], optimize: bool) -> None:
    text = f"!t = tensor<?xf32> func.func @main(%a: !t, %b: !t) -> !t {{ %y = {op} return %y : !t }}"
    function = stratir.compile(text, optimize=optimize)
    with pytest.raises(stratir.Error, match="do not fit each other"):
        function(np.ones(4, np.float32), np.ones(3, np.float32))
    assert function(*(np.ones(size, np.float32) for size in right)).shape == (3,)


def test_deep_recursion() -> None:
    function = stratir.compile(
        """func.func @depth(%n: i64) -> i64 {
          %zero = arith.constant 0 : i64
          %one = arith.constant 1 : i64
          %is_done = arith.cmpi eq, %n, %zero : i64
          %depth = scf.if %is_done -> i64 { scf.yield %zero : i64 } else {
            %rest = arith.subi %n, %one : i64
            %below = func.call @depth(%rest) : (i64) -> i64
            %here = arith.addi %below, %one : i64
            scf.yield %here : i64
          }
          return %depth : i64
        }""",
        optimize=False,
    )
    with pytest.raises(stratir.Error, match="too deep"):
        function(10**12)
    with pytest.raises(stratir.Error, match="too deep"), ThreadPoolExecutor() as pool:
        pool.submit(function, 10**12).result()
    assert function(10_000) == 10_000


def on_the_stack(ty: str, sizes: str) -> stratir.Function:
    text = f"""func.func @main(%n: index, %x: f32) -> f32 {{
        %c0 = arith.constant 0 : index
        %m = memref.alloca({sizes}) : {ty}
        linalg.fill ins(%x : f32) outs(%m : {ty})
        %y = memref.load %m[%c0] : {ty}
        return %y : f32
    }}"""
    return stratir.compile(text, optimize=False)


def test_a_frame_larger_than_the_stack() -> None:
    assert on_the_stack("memref<20000000xf32>", "")(0, 2.5) == 2.5


def test_a_varying_alloca() -> None:
    function = on_the_stack("memref<?xf32>", "%n")
    with pytest.raises(stratir.Error, match="the stack has no room"):
        function(10**12, 2.5)
    assert function(1000, 2.5) == 2.5
