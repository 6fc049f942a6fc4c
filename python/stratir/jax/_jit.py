"""`jit`, and all that its calls do rarely. `Dispatcher` does the rest."""

import functools
import inspect
import sys
import types
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self, overload

import jax
from jax._src.util import register_cache

from stratir._native import Dispatcher
from stratir.jax import _hooks
from stratir.jax._array import WeakArray
from stratir.jax._lowering import Executable, compile_traced

_MOST_KEYS = 2048
"""A function forgets its oldest code once it has been compiled for this many kinds of argument."""

_IGNORED_OPTIONS = ("donate_argnums", "donate_argnames", "keep_unused")
"""No argument is ever donated, and an unused one costs nothing."""


class Jitted(Dispatcher):
    """A function that `jit` has wrapped."""

    __module__ = "stratir.jax"

    __wrapped__: Callable[..., Any]
    _cache: dict[object, list[tuple[object, Executable]]]
    _in_jax: Any
    _options: dict[str, Any]

    def __new__(cls, function: Callable[..., Any], options: dict[str, Any]) -> Self:
        """Use `jit` instead."""
        for_jax = {
            name: value for name, value in options.items() if name not in ("threads", "custom_calls", *_IGNORED_OPTIONS)
        }
        in_jax = jax.jit(function, keep_unused=True, **for_jax)
        cache: dict[object, list[tuple[object, Executable]]] = {}
        numbers, names = _static_arguments(function, options["static_argnums"], options["static_argnames"])
        self = super().__new__(cls, numbers, names, cache, _hooks)
        # The function's own attributes come first, since it may be jitted already.
        functools.update_wrapper(self, function)
        self._cache, self._in_jax, self._options = cache, in_jax, options
        register_cache(self, "stratir.jax.jit")
        return self

    def __get__(self, instance: object, owner: type | None = None) -> Callable[..., Any]:
        return self if instance is None else types.MethodType(self, instance)

    def __reduce__(self) -> str | tuple[Any, ...]:
        # A decorator has taken the function's name, so that only this can be found by it.
        name: str = getattr(self, "__qualname__", "")
        found: object = sys.modules.get(self.__module__)
        for part in name.split("."):
            found = getattr(found, part, None)
        return name if found is self else (Jitted, (self.__wrapped__, self._options))

    def __repr__(self) -> str:
        return f"<stratir.jax.jit of {self.__wrapped__!r}>"

    def clear_cache(self) -> None:
        """Forget all traces and all compiled code."""
        self.cache_clear()
        self._in_jax.clear_cache()

    def cache_clear(self) -> None:
        """Forget all compiled code. `jax.clear_caches` calls this, and forgets the traces itself."""
        self._cache.clear()

    def trace(self, /, *args: Any, **kwargs: Any) -> Any:
        """Return JAX's `Traced` for these arguments."""
        args, kwargs = _with_weak_types(args, kwargs)
        return self._in_jax.trace(*args, **kwargs)

    def lower(self, /, *args: Any, **kwargs: Any) -> Any:
        """Return JAX's `Lowered` for these arguments. `stratir.compile` takes its `as_text()`."""
        return self.trace(*args, **kwargs).lower(lowering_platforms=("cpu",))

    def eval_shape(self, /, *args: Any, **kwargs: Any) -> Any:
        """Return the shapes and types of the results for these arguments."""
        return self.trace(*args, **kwargs).out_info

    def _call_in_jax(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._in_jax(*args, **kwargs)

    def _compile(
        self, key: object, settings: object, args: tuple[Any, ...], kwargs: dict[str, Any] | None
    ) -> Executable:
        # There is no lock, which a child of `fork` could find taken. At worst two threads compile the same.
        traced = self.trace(*args, **kwargs or {})
        executable = compile_traced(traced, self._options["threads"], self._options["custom_calls"])
        if len(self._cache) >= _MOST_KEYS:
            self._cache.pop(next(iter(self._cache.copy()), None), None)
        self._cache.setdefault(key, []).append((settings, executable))
        return executable


def _with_weak_types(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """Tell JAX of our weak arrays. An argument with none is left as it is, since it may be static."""

    def describe(leaf: Any) -> Any:
        return jax.ShapeDtypeStruct(leaf.shape, leaf.dtype, weak_type=True) if type(leaf) is WeakArray else leaf

    def convert(argument: Any) -> Any:
        has_weak = any(type(leaf) is WeakArray for leaf in jax.tree.leaves(argument))
        return jax.tree.map(describe, argument) if has_weak else argument

    return tuple(map(convert, args)), {name: convert(argument) for name, argument in kwargs.items()}


def _static_arguments(
    function: Callable[..., Any], numbers: tuple[int, ...] | None, names: tuple[str, ...] | None
) -> tuple[tuple[int, ...], tuple[str, ...]]:
    """If only one of the two is given, the other follows from the signature."""
    if (numbers is None) == (names is None):
        return numbers or (), names or ()
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return numbers or (), names or ()
    either = [(at, each.name) for at, each in enumerate(parameters) if each.kind is each.POSITIONAL_OR_KEYWORD]
    if numbers is not None:
        return numbers, tuple(name for at, name in either if at in numbers)
    return tuple(at for at, name in either if name in (names or ())), names or ()


def _as_tuple(given: Any) -> tuple[Any, ...] | None:
    if given is None:
        return None
    return tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)


@overload
def jit(
    function: Callable[..., Any],
    /,
    *,
    static_argnums: int | Iterable[int] | None = None,
    static_argnames: str | Iterable[str] | None = None,
    threads: int | None = None,
    custom_calls: Mapping[str, Callable[..., Any]] | None = None,
    **options: Any,
) -> Jitted: ...
@overload
def jit(
    *,
    static_argnums: int | Iterable[int] | None = None,
    static_argnames: str | Iterable[str] | None = None,
    threads: int | None = None,
    custom_calls: Mapping[str, Callable[..., Any]] | None = None,
    **options: Any,
) -> Callable[[Callable[..., Any]], Jitted]: ...
def jit(
    function: Callable[..., Any] | None = None,
    /,
    *,
    static_argnums: int | Iterable[int] | None = None,
    static_argnames: str | Iterable[str] | None = None,
    threads: int | None = None,
    custom_calls: Mapping[str, Callable[..., Any]] | None = None,
    **options: Any,
) -> Jitted | Callable[[Callable[..., Any]], Jitted]:
    """Wrap a function as `jax.jit` does, to be compiled by Stratir and run on the CPU.

    Its results are `stratir.jax.Array`s. Inside `jax.grad`, `jax.vmap` or another `jit`, it acts as `jax.jit`, and so
    becomes part of what they trace.

    Args:
        function: What to compile. With none, the result is a decorator.
        static_argnums: The positions of the arguments that are constants of the trace. They must be hashable.
        static_argnames: The same, by name.
        threads: The most threads that a call uses. By default there is one for each processor.
        custom_calls: A function for each target of `jax.ffi.ffi_call`, as for `stratir.compile`.
        options: The other keywords of `jax.jit`. No argument is ever donated.
    """
    options |= {
        "static_argnums": _as_tuple(static_argnums),
        "static_argnames": _as_tuple(static_argnames),
        "threads": threads,
        "custom_calls": dict(custom_calls or {}),
    }
    return functools.partial(Jitted, options=options) if function is None else Jitted(function, options)
