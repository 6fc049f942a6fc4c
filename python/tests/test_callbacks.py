"""Python's functions as custom calls, and JAX's own callbacks."""

import gc
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import jax
import numpy as np
import pytest
from jax.experimental import io_callback

import stratir
from stratir.jax import jit

X = np.arange(3, dtype=np.float32)
TEXT = """func.func @main(%x: tensor<3xf32>) -> (tensor<3xf32>, tensor<i32>) {
  %y:2 = stablehlo.custom_call @mine(%x) {mhlo.backend_config = {factor = 2.0 : f32, label = "twice"}}
      : (tensor<3xf32>) -> (tensor<3xf32>, tensor<i32>)
  %z = stablehlo.add %y#0, %x : tensor<3xf32>
  return %z, %y#1 : tensor<3xf32>, tensor<i32>
}"""


def with_callback(callback: Callable[..., Any]) -> stratir.Function:
    return stratir.compile(TEXT, custom_calls={"mine": callback})


def test_operands_settings_and_results() -> None:
    kept = []

    def mine(x: Any, factor: float, label: str) -> Any:
        kept.append(x)
        x *= factor
        return x, len(label)

    function = with_callback(mine)
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(function, [X] * 9))
    assert [(z.tolist(), count) for z, count in results] == [([0, 3, 6], 5)] * 9
    assert [x.tolist() for x in kept] == [[0, 2, 4]] * 9


def test_an_exception_comes_out() -> None:
    def mine(x: Any, **_: Any) -> Any:
        return x, 1 // int(x[0])

    function = with_callback(mine)
    with pytest.raises(ZeroDivisionError, match=r"<source>:2:\d+: error: the custom call `mine` failed"):
        function(X)
    assert function(X + 1)[1] == 1


@pytest.mark.parametrize(
    ("returned", "text"),
    [
        (X, "has 2 results, but 1 were"),
        ((X[:2], 1), r"must return an array of float32 with the shape \[3\], not .* \[2\]"),
        ((X.astype(float), 1), "not an array of float64"),
        ((X, "one"), "not a `str`"),
    ],
)
def test_wrong_results(returned: Any, text: str) -> None:
    with pytest.raises((TypeError, ValueError), match=text):
        with_callback(lambda *_, **__: returned)(X)


def test_a_callback_that_is_missing() -> None:
    with pytest.raises(stratir.Error, match="mine"):
        stratir.compile(TEXT, custom_calls={"other": print})
    with pytest.raises(TypeError, match="not callable"):
        with_callback(3)  # type: ignore[arg-type]


def test_a_callback_calls_its_own_function() -> None:
    def depth(x: Any, **_: Any) -> Any:
        return x, 0 if x[0] > 3 else nested(x + 1)[1] + np.int32(1)

    nested = with_callback(depth)
    assert nested(X)[1] == 4


def test_a_cycle_is_collected() -> None:
    functions: list[stratir.Function] = []
    functions.append(with_callback(functions.append))
    reference = weakref.ref(functions[0])
    del functions
    gc.collect()
    assert reference() is None


def test_the_callbacks_of_jax(capsys: pytest.CaptureFixture[str]) -> None:
    seen: list[int] = []

    @jit
    def function(x: Any) -> Any:
        def step(at: Any, x: Any) -> Any:
            jax.debug.print("step {}", at, ordered=True)
            io_callback(lambda at: seen.append(int(at)), None, at, ordered=True)
            return jax.pure_callback(lambda x: np.cumsum(x), x, x)

        jax.debug.print("unordered")
        return {"x": jax.lax.fori_loop(0, 2, step, x)}

    assert function(X)["x"].tolist() == function(X)["x"].tolist() == [0, 1, 4]
    assert seen == [0, 1, 0, 1]
    assert capsys.readouterr().out == "unordered\nstep 0\nstep 1\n" * 2


def test_an_exception_in_a_callback_of_jax() -> None:
    def refuse(x: Any) -> Any:
        raise KeyError("negative")

    function = jit(lambda x: jax.lax.cond(x < 0, lambda: jax.pure_callback(refuse, x, x), lambda: x))
    with pytest.raises(KeyError, match="negative"):
        function(np.float32(-1))
    assert function(np.float32(1)) == 1


def test_a_foreign_function_of_jax() -> None:
    call = jax.ffi.ffi_call("shift", jax.ShapeDtypeStruct(X.shape, X.dtype))
    function = jit(lambda x: call(x, by=np.float32(2)), custom_calls={"shift": lambda x, by: x + by})
    assert function(X).tolist() == [2, 3, 4]
