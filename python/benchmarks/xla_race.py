"""Race `stratir.compile` against XLA, from the same StableHLO. It also needs diffrax, optax and optimistix."""

import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import models
import numpy as np
import simulations

import stratir

SECONDS_OF_CALLS = 0.3
# The largest difference, as a part of the largest result. A solver's result is only as exact as its own tolerance.
TOLERANCE = 1e-4


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def median_time(call: Callable[[], Any]) -> float:
    count = max(5, int(SECONDS_OF_CALLS / timed(call)[0]))
    return statistics.median(timed(call)[0] for _ in range(count))


def race(function: Callable[..., Any], inputs: tuple[Any, ...]) -> tuple[float, float]:
    """Gives the speed-ups of compiling and of calling."""
    lowered = jax.jit(function, keep_unused=True).lower(*inputs)
    their_compile, theirs = timed(lowered.compile)
    placed = jax.device_put(inputs)
    their_call = median_time(lambda: jax.block_until_ready(theirs(*placed)))
    our_compile, ours = timed(partial(stratir.compile, lowered.as_text()))
    our_call = median_time(partial(ours, *inputs))
    for got, wanted in zip(jax.tree.leaves(ours(*inputs)), jax.tree.leaves(theirs(*placed)), strict=True):
        np.testing.assert_allclose(got, wanted, rtol=0, atol=TOLERANCE * float(abs(wanted).max()))
    ratios = their_compile / our_compile, their_call / our_call
    times = f"{1e3 * our_compile:.1f}", f"{1e3 * our_call:.3f}"
    print(f"| {function.__name__} | {times[0]} | {ratios[0]:.1f}x | {times[1]} | {ratios[1]:.2f}x |")
    return ratios


def main() -> None:
    jax.config.update("jax_enable_x64", True)
    # Neither side's start-up is counted.
    stratir.compile(jax.jit(abs).lower(1.0).as_text())
    jax.jit(abs)(1.0)
    print("| Program | Compile ms | Speed-up | Call ms | Speed-up |\n|---|--:|--:|--:|--:|")
    for group in (simulations, models):
        columns = zip(*(race(*program) for program in group.PROGRAMS), strict=True)
        compiling, calling = (f"{statistics.geometric_mean(each):.2f}x, least {min(each):.2f}x" for each in columns)
        print(f"| All {group.__name__} | | {compiling} | | {calling} |")


if __name__ == "__main__":
    main()
