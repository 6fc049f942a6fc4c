"""`stratir.jax.jit`, against `jax.jit`."""

import dataclasses
import enum
import gc
import pickle
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.interpreters import mlir

import stratir
import stratir.ir
from stratir.jax import jit

X = np.arange(6, dtype=np.float32).reshape(2, 3)


@jax.tree_util.register_dataclass
@dataclasses.dataclass
class Layer:
    weights: Any
    power: int = dataclasses.field(metadata={"static": True})


class Level(enum.IntEnum):
    HIGH = 3


@jit
def successor(x: Any) -> Any:
    return x + 1


def assert_same(got: Any, wanted: Any) -> None:
    assert str(jax.tree.structure(got)) == str(jax.tree.structure(wanted))
    for ours, theirs in zip(jax.tree.leaves(got), jax.tree.leaves(wanted), strict=True):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
        if jnp.issubdtype(ours.dtype, jax.dtypes.prng_key):
            assert_same(jax.random.key_data(ours), jax.random.key_data(theirs))
        elif ours.dtype != jax.dtypes.float0:
            np.testing.assert_allclose(np.asarray(ours, complex), np.asarray(theirs, complex), rtol=1e-5)


class Pair:
    """A function under both, which must give the same, also from the cache."""

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        self.ours, self.theirs = jit(function, **options), jax.jit(function, **options)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        wanted = self.theirs(*args, **kwargs)
        self.ours(*args, **kwargs)
        assert_same(got := self.ours(*args, **kwargs), wanted)
        return got


def test_pytrees_and_keywords() -> None:
    pair = Pair(lambda layer, extra=None, **rest: {"y": layer.weights**layer.power, "all": (extra, rest, [], 1)})
    pair(Layer(X, 2))
    pair(Layer(X, 3))
    pair(Layer(X, 3), [X, 2.5])
    pair(Layer(X, 3), (X, 2.5))
    pair(extra=X, layer=Layer(jnp.ones(2), 1), b=1, a=2)
    pair(extra=X, layer=Layer(jnp.ones(2), 1), a=1, b=2)
    for result in (None, (), (X,), [X, X]):
        Pair(lambda result=result: result)()


@pytest.mark.parametrize("options", [{"static_argnums": 1}, {"static_argnames": "n"}, {"static_argnums": [1]}])
def test_static_arguments(options: dict[str, Any]) -> None:
    pair = Pair(lambda x, n=0: x + len(repr(n)), **options)
    for n in (1, 1.0, True, None, "text", (1, 2)):
        pair(X, n)
        pair(X, n=n)
    pair(X)
    with pytest.raises(ValueError, match="must be hashable"):
        pair.ours(X, [1])


def test_a_static_argument_from_the_end() -> None:
    pair = Pair(lambda *all: sum(all[:-1]) * len(all[-1]), static_argnums=-1)
    pair(X, "ab")
    pair(X, X, "abc")


@pytest.mark.parametrize("x64", [False, True])
def test_types(x64: bool) -> None:
    pair = Pair(lambda x: (x, x * jnp.ones((), jnp.bfloat16), x + np.int8(1)))
    with jax.enable_x64(x64):
        numbers = [2, 2.5, True, 1j, Level.HIGH, np.float64(2), np.float32(2), np.int64(2), np.array(2, np.float32)]
        arrays = [X, X.T, X.astype(float), X.astype(int), X > 2, X.astype(jnp.bfloat16)]
        for argument in (*numbers, *arrays, *map(jnp.asarray, (2, 2.5, *arrays)), np.zeros((0, 2))):
            pair(argument)


def test_weak_results_stay_weak() -> None:
    scale = jit(lambda x: x * jnp.ones((), jnp.float16))
    weak = successor(1.0)
    assert scale(weak).dtype == scale(weak * 2).dtype == np.float16
    assert scale(weak.astype(np.float32)).dtype == scale(weak * X).dtype == np.float32


def test_settings_are_part_of_the_key() -> None:
    assert successor(1.0).dtype == np.float32
    with jax.enable_x64():
        assert successor(1.0).dtype == np.float64
    assert successor(1.0).dtype == np.float32


def test_code_is_compiled_once(monkeypatch: pytest.MonkeyPatch) -> None:
    compiled, original = [], stratir.compile

    def counting(text: str, **options: Any) -> stratir.Function:
        compiled.append(text)
        return original(text, **options)

    monkeypatch.setattr(stratir, "compile", counting)
    function = jit(lambda tree: tree["x"] * 2)
    for argument in (X, X + 1, jnp.asarray(X), function({"x": X})):
        function({"x": argument})
    assert len(compiled) == 1
    function.clear_cache()
    function({"x": X})
    assert len(compiled) == 2


def test_keys() -> None:
    pair = Pair(lambda key: (jax.random.split(key), jax.random.uniform(key, (3,))))
    keys, _ = pair(jax.random.key(1))
    pair(keys[1])
    pair(jax.random.key(1, impl="rbg"))
    pair(jax.random.PRNGKey(1))


def test_unused_arguments_and_constants() -> None:
    table, on_device = np.random.default_rng(0).random((300, 300), np.float32), jnp.arange(300.0)
    Pair(lambda unused, at, other: jnp.asarray(table)[at] + on_device)(X, 7, 1.5)


def test_gradients_of_integers() -> None:
    gradients = Pair(jax.grad(lambda x, n: (x * n).sum(), argnums=(0, 1), allow_int=True))(X, np.arange(3))
    Pair(lambda both: both[0])(gradients)


def test_methods_and_decorators() -> None:
    class Model:
        factor = 3

        @partial(jit, static_argnums=0)
        def scale(self, x: Any) -> Any:
            """Scales."""
            return self.factor * x

        @jit(static_argnames="self", donate_argnums=1)
        def shift(self, x: Any) -> Any:
            return self.factor + x

    assert (Model().scale(2), Model().shift(2)) == (6, 5)
    assert Model.scale.__doc__ == "Scales."
    assert pickle.loads(pickle.dumps(successor)) is successor
    assert pickle.loads(pickle.dumps(jit(abs)))(-2) == 2
    assert jit(successor)(1) == 2
    assert successor.eval_shape(X).shape == X.shape
    assert stratir.compile(successor.lower(X).as_text())(X)[0, 0] == 1


def test_inside_transformations() -> None:
    cube = jit(lambda x: x**3)
    assert jax.grad(cube)(2.0) == 12
    assert_same(jax.vmap(cube)(X), X**3)
    assert_same(jit(jax.vmap(jax.grad(cube)))(X[0]), 3 * X[0] ** 2)
    assert jax.grad(lambda x: jit(lambda: x * x)())(3.0) == 6
    with jax.disable_jit():
        assert jit(lambda x: 1 if x > 0 else 2)(1.0) == 1


def test_results_act_like_those_of_jax() -> None:
    y = same = successor(X).block_until_ready()
    assert isinstance(y, stratir.jax.Array)
    assert y.at[0, 0].set(9)[0, 0] == 9
    y += 1
    assert (y[0, 0], same[0, 0]) == (2, 1)
    with pytest.raises(ValueError, match="read-only"):
        same[0] = 1
    assert jax.jit(lambda at: same[at, 1])(1) == 5
    assert_same(jax.block_until_ready(jnp.sin(same)), np.sin(X + 1))
    assert_same(successor(-X).sort(), np.sort(successor(-X)))
    assert f"{successor(1.5):.2f}" == "2.50"
    assert round(successor(1.5625), 1) == round(jnp.float32(2.5625), 1)
    assert_same(jax.jit(lambda v: same.dot(v))(X[0]), (X + 1) @ X[0])


@pytest.mark.parametrize("is_generic", [False, True])
def test_jax_reads_what_we_print(is_generic: bool) -> None:
    def function(x: Any) -> Any:
        solved = jnp.linalg.solve(x @ x.T, jnp.sort(x)[:, jnp.array([1, 0])])
        return jax.lax.scan(lambda total, row: (total + jnp.cumsum(row), jnp.argmax(row)), solved[0], solved)

    def as_jax_sees(text: str) -> object:
        return mlir.ir.Module.parse(text, mlir.make_ir_context()).operation.get_asm(print_generic_op_form=True)

    text = jax.jit(function).lower(X).as_text()
    ours = stratir.ir.Module.parse(text, stratir.ir.Context()).operation.get_asm(print_generic_op_form=is_generic)
    assert as_jax_sees(ours) == as_jax_sees(text)


def test_jax_clears_our_cache() -> None:
    factor = [2]
    scale = jit(lambda x: x * factor[0])
    assert scale(1) == 2
    factor[0] = 3
    jax.clear_caches()
    assert scale(1) == 3


def test_singular_values_that_repeat() -> None:
    blocks = np.kron(np.eye(2), np.ones((100, 100)))
    periodic = (np.outer(np.arange(130), np.arange(130)) % 7).astype(np.float64)
    for matrix in (blocks, periodic):
        with jax.enable_x64(True):
            u, s, vt = map(np.asarray, jit(jnp.linalg.svd)(matrix))
        np.testing.assert_allclose(s, np.linalg.svdvals(matrix), atol=1e-10)
        np.testing.assert_allclose(u * s @ vt, matrix, atol=1e-10)
        np.testing.assert_allclose(u.T @ u, np.eye(len(u)), atol=1e-12)


def test_wrong_arguments() -> None:
    for argument in ("text", object(), np.array(["a"])):
        with pytest.raises(TypeError):
            successor(argument)
    with pytest.raises(OverflowError):
        successor(2**40)
    with pytest.raises(TypeError, match="positional argument"):
        successor(1, 2)


def test_a_refusal_names_the_line_of_python() -> None:
    def unknown(x: Any) -> Any:
        return jax.ffi.ffi_call("nobody_knows", jax.ShapeDtypeStruct(x.shape, x.dtype))(x)

    line = unknown.__code__.co_firstlineno + 1
    with pytest.raises(stratir.Error, match=rf"test_jax\.py:{line}:.*nobody_knows"):
        jit(unknown)(X)


def test_several_threads() -> None:
    function = jit(lambda x: (x * 2).sum())
    with ThreadPoolExecutor(4) as pool:
        sums = pool.map(lambda at: function(np.full(at % 5, at)), range(200))
    assert list(sums) == [2 * at * (at % 5) for at in range(200)]


def test_a_function_is_freed() -> None:
    function = jit(lambda x: x + 1)
    function(X)
    reference = weakref.ref(function)
    del function
    gc.collect()
    assert reference() is None
