"""Race the cost of a call of a trivial function against `jax.jit`. It exits with 1 if `stratir.jax.jit` loses."""

import sys
import timeit
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

import stratir
import stratir.jax

CALLS, ROUNDS = 2000, 15


def microseconds(function: Callable[..., Any], argument: Any) -> float:
    """The best of some rounds. JAX's calls are not waited for, which favours them."""
    function(argument)
    timer = timeit.Timer("function(argument)", globals={"function": function, "argument": argument})
    return min(timer.repeat(ROUNDS, CALLS)) / CALLS * 1e6


def successors(tree: Any) -> Any:
    return jax.tree.map(lambda x: x + 1, tree)


def main() -> int:
    vector = np.ones(4, np.float32)
    cases: dict[str, tuple[Callable[..., Any], Any]] = {
        "A NumPy array": (successors, vector),
        "A `jax.Array`": (successors, jnp.asarray(vector)),
        "A `jax.Array` of `bfloat16`": (successors, jnp.asarray(vector, jnp.bfloat16)),
        "A Python float": (successors, 1.0),
        "A dict of 10 NumPy arrays": (successors, dict.fromkeys(range(10), vector)),
        "A dict of 10 `jax.Array`s": (successors, dict.fromkeys(range(10), jnp.asarray(vector))),
        "A random key": (lambda key: jax.random.fold_in(key, 1), jax.random.key(0)),
    }
    print("| Argument and result | `stratir.compile` µs | `stratir.jax.jit` µs | `jax.jit` µs |\n|---|--:|--:|--:|")
    has_lost = False
    for name, (function, argument) in cases.items():
        jitted, plain = stratir.jax.jit(function), ""
        if function is successors and not isinstance(argument, dict):
            plain = f"{microseconds(stratir.compile(jitted.lower(argument).as_text()), argument):.2f}"
        ours, theirs = microseconds(jitted, argument), microseconds(jax.jit(function), argument)
        print(f"| {name} | {plain} | {ours:.2f} | {theirs:.2f} |")
        has_lost |= ours >= theirs
    return int(has_lost)


if __name__ == "__main__":
    sys.exit(main())
