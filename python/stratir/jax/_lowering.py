"""From what JAX has traced to code that `Dispatcher` can run."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import numpy as np

import stratir
from stratir.jax._array import Array, WeakArray


class Executable(NamedTuple):
    """A function, compiled for one set of argument types."""

    function: stratir.Function
    leading: tuple[Any, ...]
    """The arguments that come before the leaves."""
    classes: tuple[type[Array], ...]
    """That of each result."""
    finish: Callable[[list[Any]], Any] | None
    """Makes the pytree of the results, unless that is one array."""


def compile_traced(traced: Any, threads: int | None) -> Executable:
    """Compile a `jax.stages.Traced`."""
    lowered = traced.lower(lowering_platforms=("cpu",))
    # The module does not say all that a call needs, and JAX has no public names for the rest.
    details = lowered._lowering.compile_args
    if details["mut"] is not None:
        raise TypeError("stratir.jax.jit takes no function that closes over a mutable array")
    function = _compile(lowered, threads)
    avals = details["global_out_avals"]
    classes = tuple(WeakArray if aval.weak_type else Array for aval in avals)
    return Executable(function, tuple(lowered._lowering.const_args), classes, _finisher(lowered.out_tree, avals))


def _compile(lowered: Any, threads: int | None) -> stratir.Function:
    try:
        return stratir.compile(lowered.as_text(), threads=threads)
    except stratir.Error:
        pass
    # Locations take time to write and to read, so only the error has them. They name the lines of Python.
    return stratir.compile(lowered.as_text(debug_info=True), threads=threads)


def _finisher(tree: Any, avals: list[Any]) -> Callable[[list[Any]], Any] | None:
    wrappers = {index: wrapper for index, aval in enumerate(avals) if (wrapper := _wrapper(aval))}
    if not wrappers:
        return None if tree == jax.tree.structure(0) else tree.unflatten

    def finish(results: list[Any]) -> Any:
        for index, wrapper in wrappers.items():
            results[index] = wrapper(results[index])
        return tree.unflatten(results)

    return finish


def _wrapper(aval: Any) -> Callable[[Array], Any] | None:
    """What makes a result of a type that compiled code does not have."""
    if jax.dtypes.issubdtype(aval.dtype, jax.dtypes.prng_key):
        return partial(jax.random.wrap_key_data, impl=aval.dtype._impl)
    if aval.dtype == jax.dtypes.float0:
        return lambda result: np.zeros(result.shape, jax.dtypes.float0)
    return None
