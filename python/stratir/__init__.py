"""A compiler for MLIR and JAX programs on the CPU, and bindings of its IR."""

from stratir._compile import compile
from stratir._native import Error, Function, __version__

__all__ = ["Error", "Function", "__version__", "compile"]


def __getattr__(name: str) -> object:
    # These need no import of their own, and cost nothing before they are used.
    if name in ("dialects", "ir", "jax", "passmanager", "rewrite"):
        import importlib

        return importlib.import_module(f"stratir.{name}")
    raise AttributeError(f"module 'stratir' has no attribute {name!r}")
