"""`stratir.compile`."""

from __future__ import annotations

import os

from stratir import _native

# The command starts sooner without `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any, Protocol

    class _Module(Protocol):
        @property
        def operation(self) -> Any: ...


_UNNAMED = "<source>"
_MOST_THREADS = 65535


def compile(
    source: str | bytes | os.PathLike[str] | _Module,
    *,
    entry: str | None = None,
    optimize: bool = True,
    threads: int | None = None,
    custom_calls: Mapping[str, Callable[..., Any]] | None = None,
) -> _native.Function:
    """Compile IR of any level to machine code for this processor.

    Like C, IR can have undefined behaviour, such as a `memref.load` out of bounds. StableHLO has none.

    Args:
        source: MLIR text, bytecode, the path of a file of either, or a module, which is not changed.
        entry: The function to call. By default it is the only public one, or else `main`.
        optimize: Whether to do what `stratir run -O` does.
        threads: The most threads that a call uses. By default there is one for each processor.
        custom_calls: A function for each target of `stablehlo.custom_call`. It gets the operands as NumPy arrays and
            the entries of `backend_config` as keywords, and returns the results. What it raises comes out of the call.

    Raises:
        stratir.Error: If the IR is not valid or cannot be compiled.
    """
    if threads is not None and not 1 <= threads <= _MOST_THREADS:
        raise ValueError(f"`threads` is from 1 to {_MOST_THREADS}, not {threads}")
    name = os.fsencode(source).decode(errors="replace") if isinstance(source, os.PathLike) else _UNNAMED
    return _native.compile(_contents(source), name, entry, optimize, threads or 0, dict(custom_calls or {}))


def _contents(source: object) -> bytes:
    if isinstance(source, str):
        return source.encode()
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    if isinstance(source, os.PathLike):
        with open(source, "rb") as file:
            return file.read()
    # MLIR's own bindings have the same names, so their modules are taken too.
    if hasattr(source, "operation"):
        return _contents(source.operation.get_asm(enable_debug_info=True))
    raise TypeError(f"text, bytecode, a path or a module is needed, not a `{type(source).__name__}`")
