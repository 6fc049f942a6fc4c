"""A compiler for MLIR and JAX programs on the CPU, and bindings of its IR."""

from stratir._native import Error, __version__

__all__ = ["Error", "__version__"]
