"""The steps that hold bodies: branches, loops and JAX's transformations."""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
from jax import Array, lax
from program import FLOATS, Program, Step, nesting, rough


def some(p: Program) -> list[Array]:
    return [p.pick() for _ in range(p.rng.randint(1, 3))]


@nesting
def branch(p: Program) -> Sequence[Array]:
    values = some(p)
    if p.chance(0.5):
        other = p.body(values) if p.chance(0.7) else lambda *same: list(same)
        return list(lax.cond(p.take((), "bool"), p.body(values), other, *values))
    return list(lax.switch(p.indices((), 3), [p.body(values) for _ in range(3)], *values))


@nesting
def counted_loop(p: Program) -> Sequence[Array]:
    values = some(p)
    body = p.body(values)
    end = p.rng.randint(0, 5) if p.is_smooth or p.chance(0.6) else p.indices((), 3).astype("int64")
    return list(lax.fori_loop(0, end, lambda at, carried: body(at, *carried), values))


@nesting
@rough
def open_loop(p: Program) -> Sequence[Array]:
    values = some(p)
    body, test, most = p.body(values), p.body([jnp.asarray(True)]), p.rng.randint(1, 6)
    _, last = lax.while_loop(
        lambda state: (state[0] < most) & (test(*state[1])[0] | (state[0] < 1)),
        lambda state: (state[0] + 1, body(*state[1])),
        (jnp.int32(0), values),
    )
    return list(last)


@nesting
def scan(p: Program) -> Sequence[Array]:
    values, rows = some(p), p.pick(rank=1, least=1)[: p.rng.randint(1, 9)]
    body = p.body([*values, p.rng.choice([rows[0], values[0]])])

    def step(carried: list[Array], row: Array) -> tuple[list[Array], Array]:
        *carried, stacked = body(row, *carried)
        return carried, stacked

    last, stacked = lax.scan(step, values, rows, reverse=p.chance(0.3), unroll=p.rng.choice([1, 1, 2]))
    return [*last, stacked]


@nesting
def vectorised(p: Program) -> Sequence[Array]:
    x = p.pick(rank=1, least=1)
    axis = p.rng.randrange(x.ndim)
    return jax.vmap(p.body(None), axis)(lax.slice_in_dim(x, 0, min(x.shape[axis], 9), axis=axis))


@nesting
def call(p: Program) -> Sequence[Array]:
    values = some(p)
    function = jax.jit(p.body(values))
    return list(function(*function(*values)) if p.chance(0.5) else function(*values))


@nesting
@rough
def gradient(p: Program) -> Array:
    x = p.pick(FLOATS)
    body = p.body([x], is_smooth=True)
    return p.blur(jax.grad(lambda a: jnp.sum(jnp.sin(body(a)[0]) * a))(x), is_normwise=True)


STEPS: list[Step] = [branch, counted_loop, open_loop, scan, scan, vectorised, call, gradient, gradient]
