"""A compiler for MLIR and JAX programs on the CPU, and bindings of its IR."""

from stratir._compile import compile
from stratir._native import Error, Function, __version__

__all__ = ["Error", "Function", "__version__", "compile"]


def __getattr__(name: str) -> object:
    # `stratir.jax` needs no import of its own, and JAX is not imported before it is used.
    if name == "jax":
        import stratir.jax

        return stratir.jax
    raise AttributeError(f"module 'stratir' has no attribute {name!r}")
