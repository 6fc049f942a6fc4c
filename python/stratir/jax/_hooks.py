"""What `Dispatcher` asks of JAX at each call. JAX has no public names for most of it."""

from typing import Any, cast

import jax
import numpy as np
from jax._src import config, core
from jax._src.array import ArrayImpl as JaxArray
from jax._src.random.prng import PRNGKeyArray

from stratir.jax._array import Array, WeakArray

__all__ = ["Array", "JaxArray", "WeakArray", "flatten", "settings", "unwrap"]

flatten = jax.tree_util.default_registry.flatten


def settings() -> object:
    """All of JAX's settings that change a trace, or None if JAX has to make the call itself."""
    if core.trace_ctx.trace is not core.eval_trace or config.disable_jit.value:
        return None
    return config.trace_context()


def unwrap(leaf: Any) -> tuple[Any, object]:
    """The array that stands for an unusual leaf in the compiled code, and what else tells the leaf's type."""
    if type(leaf) is PRNGKeyArray:
        return unwrap(leaf._base_array)[0], leaf._impl
    if type(leaf) is JaxArray and leaf.is_fully_replicated:
        # It is of `bfloat16`, or on another device. `np.asarray` would take several times as long.
        return cast(Any, leaf)._single_device_array_to_np_array_did_copy()[0], leaf.weak_type
    aval = core.shaped_abstractify(leaf) if hasattr(leaf, "__jax_array__") else jax.typeof(leaf)
    if not isinstance(aval, core.ShapedArray):
        raise TypeError(f"stratir.jax.jit takes no argument of the type {aval}")
    if aval.dtype == jax.dtypes.float0:
        return np.zeros(aval.shape, bool), aval
    return np.asarray(leaf, aval.dtype), aval
