"""`stratir.jax.jit`, which stands in for `jax.jit`. Only this package imports JAX."""

try:
    import jax as _jax  # noqa: F401
except ModuleNotFoundError as error:
    error.add_note("`pip install 'stratir[jax]'` installs what `stratir.jax` needs.")
    raise

from stratir.jax._array import Array
from stratir.jax._jit import Jitted, jit

__all__ = ["Array", "Jitted", "jit"]
