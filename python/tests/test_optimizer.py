"""Random simulations give the same with and without the optimiser.

They are made of what its passes look for: tables with short rows, rotations, ops that share their loops, and small
tensors that pass through loops and choices. All numbers are integers, so every order of a sum gives the same.
`STRATIR_SEEDS=A:B` runs other seeds.
"""

import os
import random
from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import Array, lax

import stratir

SEEDS = range(*map(int, os.environ.get("STRATIR_SEEDS", "0:40").split(":")))
ROWS = [(), (2,), (8,), (9,), (19,), (40,), (9, 17), (3, 16), (300, 230)]
COLUMNS = [(2,), (3,), (3,), (4,), (1,), (2, 2), (3, 1), (7,), (16,), (21,)]

State = tuple[Array, ...]


def mix(choose: random.Random, x: Array, y: Array) -> Array:
    rules: list[Callable[[], Array]] = [
        lambda: x + y,
        lambda: x - 3 * y,
        lambda: x * y + 1,
        lambda: jnp.maximum(x, y),
        lambda: jnp.where(x % 3 > y % 5, x, y + 2),
        lambda: x // 7 ^ y,
    ]
    return choose.choice(rules)()


def move(choose: random.Random, x: Array, y: Array, step: Array) -> Array:
    """Some array of the shape of both, whose elements come from other places."""
    axis = choose.choice([x.ndim - 1, choose.randrange(x.ndim)])
    size = x.shape[axis]
    cut, place = choose.randrange(size), step % size
    pick = partial(lax.index_in_dim, axis=axis, keepdims=False)
    part = partial(lax.slice_in_dim, axis=axis)
    before = (slice(None),) * axis
    padding = [(cut if at == axis else 0, 0) for at in range(x.ndim)]
    rules: list[Callable[[], Array]] = [
        lambda: jnp.roll(x, choose.randint(-5, 5), axis),
        lambda: jnp.roll(x, (1, -2), (0, axis)),
        lambda: jnp.flip(x, axis),
        lambda: jnp.concatenate([part(x, cut, size), part(y, 0, cut) * 2], axis),
        lambda: jnp.pad(part(x, cut, size), padding, constant_values=4),
        lambda: x - y.sum(axis, keepdims=True),
        lambda: x * y.max(axis, keepdims=True) + y.argmax(axis, keepdims=True).astype(x.dtype),
        lambda: x + (x * y).sum() + y.argmin().astype(x.dtype),
        lambda: x + jnp.expand_dims(pick(y, cut), axis),
        lambda: x + lax.broadcasted_iota(x.dtype, x.shape, axis),
        lambda: x.at[(*before, place)].set(pick(y, cut)),
        lambda: x.at[(*before, place - 1)].add(pick(y, cut)),
        lambda: x.at[(*before, slice(cut, None))].add(part(y, 0, size - cut)),
        lambda: x + lax.dynamic_index_in_dim(y, place, axis),
    ]
    if size <= 7:
        sources = [(choose.choice([x, y]), choose.randrange(size)) for _ in range(size)]
        rules += 4 * [lambda: jnp.stack([mix(choose, pick(z, at), pick(x, cut)) for z, at in sources], axis)]
    if x.shape[0] <= 40:
        rules.append(lambda: ((x[:, None] - x[None]) * (y[:, None] + y[None]).sum(-1, keepdims=True)).sum(1))
    return choose.choice(rules)()


def advance(seed: int, depth: int, state: State, step: Array) -> State:
    """JAX may trace a body twice, so each has a seed of its own."""
    choose, values = random.Random(seed), list(state)
    for _ in range(choose.randint(1, 6)):
        x, y = choose.choice(values[-3:]), choose.choice(values)
        inner, other = (partial(advance, choose.getrandbits(32), depth - 1) for _ in range(2))
        kind = choose.randrange(10 if depth else 6)
        if kind < 2:
            values.append(mix(choose, x, y))
        elif kind < 6:
            values.append(move(choose, x, y, step))
        else:
            values.extend(control(kind - 6, inner, other, (x, y), step))
    return tuple(choose.choice(values[-4:]) for _ in state)


Body = Callable[[State, Array], State]


def control(kind: int, inner: Body, other: Body, state: State, step: Array) -> State:
    result: State
    if kind == 0:
        result = lax.cond(state[0].ravel()[0] % 2 == 0, inner, other, state, step)
    elif kind == 1:
        result = lax.cond(step % 2 == 0, inner, lambda state, _: state, state, step)
    elif kind == 2:
        last, all_first = lax.scan(lambda state, step: (inner(state, step), state[0]), state, jnp.arange(3, dtype="i4"))
        result = (last[0] + all_first[1], last[1])
    else:
        count = state[1].ravel()[0] % 4
        result = lax.while_loop(lambda s: s[0] > 0, lambda s: (s[0] - 1, inner(s[1], s[0])), (count, state))[1]
    return result


@pytest.mark.parametrize("seed", SEEDS)
def test_random_simulation(seed: int) -> None:
    choose = random.Random(seed)
    shape = choose.choice(ROWS) + choose.choice(COLUMNS)
    state = tuple(np.random.default_rng(seed).integers(-9, 9, (3, *shape), np.int32))
    step = np.int32(choose.randrange(5))
    with jax.enable_x64(False):
        text = jax.jit(partial(advance, seed, 2), keep_unused=True).lower(state, step).as_text()
    plain, fast = (stratir.compile(text, optimize=optimize)(*state, step) for optimize in (False, True))
    np.testing.assert_array_equal(fast, plain)


@pytest.mark.parametrize("dtype", [jnp.float16, jnp.bfloat16])
def test_vectors_of_halves_round_as_numpy_does(dtype: type) -> None:
    """Each half, and the floats beside each point between two halves."""
    halves: np.ndarray = np.arange(1 << 16, dtype=np.uint16).view(dtype)
    with np.errstate(all="ignore"):
        wide = halves.astype(np.float32)
        middle = wide / 2 + np.roll(wide, 1) / 2
        floats = np.concatenate([middle, np.nextafter(middle, np.inf), np.nextafter(middle, -np.inf), wide * 1.5])
        expected = (wide, floats.astype(dtype).astype(np.float32))
    text = jax.jit(lambda x, y: (x.astype(np.float32), y.astype(dtype))).lower(halves, floats).as_text()
    for got, wanted in zip(stratir.compile(text)(halves, floats), expected, strict=True):
        np.testing.assert_array_equal(got.astype(np.float32), wanted)


@pytest.mark.parametrize("dtype", [np.int32, np.uint32])
@pytest.mark.parametrize("divisor", [1, 2, 3, 7, 10, 641, 65537, 2**30 + 1, 2**31 - 1])
def test_vectors_divide_by_constants(dtype: type, divisor: int) -> None:
    multiples = np.random.default_rng(divisor).integers(-(2**31), 2**31, 500) // divisor * divisor
    numbers: np.ndarray = np.concatenate([multiples - 1, multiples, [0, -1, 2**31 - 1, -(2**31)]]).astype(dtype)
    text = jax.jit(lambda x: lax.rem(x, dtype(divisor))).lower(numbers).as_text()
    np.testing.assert_array_equal(stratir.compile(text)(numbers), np.fmod(numbers, dtype(divisor)))
