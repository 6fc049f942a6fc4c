"""The results of a jitted function. To make a `jax.Array` would take several times as long as a small call."""

from collections.abc import Callable
from typing import Any, Self

import jax
import jax.numpy as jnp
import numpy as np


class Array(np.ndarray[Any, np.dtype[Any]]):
    """A read-only NumPy array that also has the usual members of a `jax.Array`. JAX's functions take it as it is."""

    __slots__ = ()
    __module__ = "stratir.jax"

    @property
    def at(self) -> Any:
        """As `jax.Array.at`. Its updates give a `jax.Array`."""
        return jnp.asarray(self).at

    def block_until_ready(self) -> Self:
        """Return the array, which is ready as soon as the call has returned."""
        return self

    def is_ready(self) -> bool:
        """Return True."""
        return True

    def devices(self) -> set[Any]:
        """Return the first CPU device."""
        return {jax.devices("cpu")[0]}

    def sort(self, *args: Any, **kwargs: Any) -> Any:
        """Return a sorted copy, as `jax.Array.sort` does. NumPy's own functions sort a copy in place."""
        if self.flags.writeable:
            super().sort(*args, **kwargs)
            return self
        return jnp.sort(self, *args, **kwargs)

    def copy_to_host_async(self) -> None:
        """Do nothing, since the array is on the host."""

    def __round__(self, ndigits: int | None = None) -> Any:
        return round(jnp.asarray(self), ndigits)

    def __getitem__(self, index: Any) -> Any:
        # A function that JAX traces may have closed over the array, and NumPy cannot index with a tracer.
        parts = index if isinstance(index, tuple) else (index,)
        if any(isinstance(part, jax.core.Tracer) for part in parts):
            return jnp.asarray(self)[index]
        return super().__getitem__(index)


def _taking_tracers(name: str) -> Callable[..., Any]:
    """Return a method that is NumPy's, unless an argument is a tracer, which only JAX's takes."""

    def method(self: Array, *args: Any, **kwargs: Any) -> Any:
        if any(isinstance(each, jax.core.Tracer) for each in (*args, *kwargs.values())):
            return getattr(jnp.asarray(self), name)(*args, **kwargs)
        return getattr(np.ndarray, name)(self, *args, **kwargs)

    return method


for _name in ("clip", "dot", "searchsorted", "take"):
    setattr(Array, _name, _taking_tracers(_name))

# In JAX, `x += 1` binds the name to a new array.
for _name in (
    "add",
    "and",
    "floordiv",
    "lshift",
    "matmul",
    "mod",
    "mul",
    "or",
    "pow",
    "rshift",
    "sub",
    "truediv",
    "xor",
):
    setattr(Array, f"__i{_name}__", getattr(np.ndarray, f"__{_name}__"))


class WeakArray(Array):
    """A result whose type is weak, like that of a Python number. It stays so as an argument of a jitted function."""

    __slots__ = ()

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False, /) -> Any:
        # A reduction has no context, and its result is not weak.
        is_weak = context and all(type(operand) in (WeakArray, int, float, complex) for operand in context[1])
        return array.view(WeakArray if is_weak and array.dtype == self.dtype else Array)

    def astype(self, *args: Any, **kwargs: Any) -> Any:
        """As `ndarray.astype`. The new type is not weak."""
        return self.view(Array).astype(*args, **kwargs)
