"""From what JAX has traced to code that `Dispatcher` can run."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax._src.random.prng import PRNGKeyArray
from jaxlib import xla_client

import stratir
from stratir.jax._array import Array, WeakArray

_CALLBACK_TARGETS = ("xla_ffi_python_cpu_callback", "xla_ffi_partitioned_python_cpu_callback")
_TOKEN = np.zeros(0, bool)


class Executable(NamedTuple):
    """A function, compiled for one set of argument types."""

    function: stratir.Function
    leading: tuple[Any, ...]
    """The arguments that come before the leaves."""
    classes: tuple[type[Array], ...]
    """That of each result."""
    finish: Callable[[list[Any]], Any] | None
    """Makes the pytree of the results, unless that is one array."""


def compile_traced(traced: Any, threads: int | None, custom_calls: Mapping[str, Callable[..., Any]]) -> Executable:
    """Compile a `jax.stages.Traced`."""
    lowered = traced.lower(lowering_platforms=("cpu",))
    # The module does not say all that a call needs, and JAX has no public names for the rest.
    details = lowered._lowering.compile_args
    if details["mut"] is not None:
        raise TypeError("stratir.jax.jit takes no function that closes over a mutable array")
    if callbacks := details["host_callbacks"]:
        custom_calls = {**custom_calls, **dict.fromkeys(_CALLBACK_TARGETS, partial(_call_back, callbacks))}
    function = _compile(lowered, threads=threads, custom_calls=custom_calls)
    # Each ordered effect has a token as a first argument and a first result.
    tokens, avals = len(details["ordered_effects"]), details["global_out_avals"]
    leading = (*[_TOKEN] * tokens, *lowered._lowering.const_args)
    classes = (*[Array] * tokens, *(WeakArray if aval.weak_type else Array for aval in avals))
    return Executable(function, leading, classes, _finisher(lowered.out_tree, avals, tokens))


def _call_back(callbacks: list[Callable[..., Any]], *operands: Any, index: int) -> Any:
    return callbacks[index](*operands)


def _compile(lowered: Any, **options: Any) -> stratir.Function:
    try:
        return stratir.compile(lowered.as_text(), **options)
    except stratir.Error:
        pass
    # Locations take time to write and to read, so only the error has them. They name the lines of Python.
    return stratir.compile(lowered.as_text(debug_info=True), **options)


def _finisher(tree: Any, avals: list[Any], tokens: int) -> Callable[[list[Any]], Any] | None:
    wrappers = {index: wrapper for index, aval in enumerate(avals) if (wrapper := _wrapper(aval))}
    if not wrappers and not tokens:
        return None if tree == jax.tree.structure(0) else tree.unflatten

    def finish(results: list[Any]) -> Any:
        del results[:tokens]
        for index, wrapper in wrappers.items():
            results[index] = wrapper(results[index])
        return tree.unflatten(results)

    return finish


def _wrapper(aval: Any) -> Callable[[Array], Any] | None:
    """What makes a result of a type that compiled code does not have."""
    if jnp.issubdtype(aval.dtype, jax.dtypes.prng_key):
        return _key_wrapper(aval.dtype._impl, aval.shape)
    if aval.dtype == jax.dtypes.float0:
        return lambda result: np.zeros(result.shape, jax.dtypes.float0)
    return None


def _key_wrapper(impl: Any, shape: tuple[int, ...]) -> Callable[[Array], Any]:
    """`jax.random.wrap_key_data`, in a fifth of the time."""
    like = jax.device_put(np.zeros((*shape, *impl.key_shape), np.uint32))
    aval, sharding, devices = like.aval, like.sharding, list(like.devices())
    return lambda data: PRNGKeyArray(
        impl, xla_client.batched_device_put(aval, sharding, [np.asarray(data)], devices, False)
    )
