"""The steps that compute on whole arrays, or move their elements."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.scipy import special
from program import COMPLEX, DTYPES, FLOATS, INTEGERS, MOST_ELEMENTS, REALS, Program, Step, converted, rough

Function = Callable[..., Array]
NUMBERS = [*REALS, *COMPLEX]
SMOOTH: list[Function] = [
    *(jnp.tanh, jnp.sin, jnp.cos, jnp.arctan, jnp.square, jnp.arcsinh, special.erf, jax.nn.softplus, jax.nn.sigmoid),
    lambda x: jnp.exp(jnp.minimum(x, 4)),
    lambda x: jnp.expm1(-jnp.abs(x)),
    lambda x: jnp.log(jnp.abs(x) + 0.5),
    lambda x: jnp.log1p(x * x),
    lambda x: jnp.sqrt(x * x + 1),
    lambda x: lax.rsqrt(jnp.abs(x) + 1),
    lambda x: (jnp.abs(x) + 0.5) ** 1.5,
    lambda x: x**3,
]
EXACT: list[Function] = [jnp.negative, jnp.abs, jnp.sign, jnp.floor, jnp.ceil, jnp.round, jax.nn.relu]
ON_BITS: list[Function] = [
    *(jnp.bitwise_and, jnp.bitwise_or, jnp.bitwise_xor, jnp.left_shift, jnp.right_shift, jnp.floor_divide, jnp.mod),
    lambda x, y: x << 3 | y >> 2,
    lambda x, y: lax.population_count(x) + lax.clz(~y),
    lambda x, y: x // 7 + y % 5,
]


def one_of(p: Program, *functions: Function) -> Function:
    return p.rng.choice(functions)


def function(p: Program) -> Array:
    return p.rounded(p.rng.choice(SMOOTH), p.pick([*FLOATS, "float16", "bfloat16"]))


def exact_function(p: Program) -> Array:
    return p.rng.choice(EXACT)(p.pick(REALS))


def arithmetic(p: Program) -> Array:
    x = p.pick(NUMBERS)
    y = p.beside(x) if p.chance(0.75) else jnp.asarray(p.rng.choice([0, 1, 2, 3]), x.dtype)
    operators: list[Function] = [jnp.add, jnp.add, jnp.subtract, jnp.multiply, jnp.multiply]
    return p.rounded(p.rng.choice(operators), *((x, y) if p.chance(0.5) else (y, x)))


def quotient(p: Program) -> Array:
    x = p.pick([*FLOATS, *COMPLEX])
    return p.rounded(lambda a, b: a / (jnp.abs(b) + 0.5), x, p.beside(x))


def bits(p: Program) -> Array:
    x = p.pick(INTEGERS)
    return p.rng.choice(ON_BITS)(x, p.beside(x))


def choice(p: Program) -> list[Array]:
    x = p.pick(REALS)
    relations: list[Function] = [jnp.less, jnp.less_equal, jnp.equal, jnp.not_equal, jnp.greater]
    y = p.beside(x)
    holds = p.rng.choice(relations)(x, y)
    return [holds, p.rng.choice([jnp.where(holds, x, p.beside(x)), jnp.maximum(x, y), jnp.clip(x, 0, y)])]


def conversion(p: Program) -> Array:
    x, dtype = p.pick(), p.rng.choice(DTYPES)
    return p.blur(converted(x, dtype)) if x.dtype.itemsize > 2 else converted(x, dtype)


def reduction(p: Program) -> Array:
    x = p.pick([*FLOATS, *INTEGERS, *COMPLEX], rank=1)
    axes = tuple(p.rng.sample(range(x.ndim), p.rng.randint(1, x.ndim)))
    keeps = p.chance(0.3)
    if x.size and x.dtype.kind != "c" and p.chance(0.4):
        return one_of(p, jnp.max, jnp.min, jnp.any, jnp.all)(x, axes, keepdims=keeps)
    if x.size and x.dtype.kind == "f" and p.chance(0.3):
        return p.rounded(lambda a: one_of(p, jnp.var, jax.nn.logsumexp)(a, axes, keepdims=keeps), x)
    return p.rounded(lambda a: jnp.sum(a, axes, keepdims=keeps), x) + drift(p, x, axes, keeps)


def drift(p: Program, x: Array, axes: tuple[int, ...], keeps: bool) -> Array | int:
    """Zero, but for the noise of a long sum in any order."""
    if x.dtype.kind not in "fc":
        return 0
    size = lax.stop_gradient(jnp.sum(jnp.abs(x), axes, keepdims=keeps)) * math.log2(2 + x.size) / 4
    moved = p.blur(size)
    return 0 if p.noise is None else jnp.nan_to_num(moved - size)


def position(p: Program) -> Array:
    x = p.pick(REALS, rank=1, least=1)
    return one_of(p, jnp.argmax, jnp.argmin)(x, p.rng.randrange(x.ndim))


def cumulative(p: Program) -> Array:
    x = p.pick([*FLOATS, *INTEGERS], rank=1, least=1)
    axis, reverse = p.rng.randrange(x.ndim), p.chance(0.3)
    if not p.is_smooth and p.chance(0.4):
        return p.rng.choice([lax.cummax, lax.cummin])(x, axis, reverse)
    return lax.cumsum(p.blur(x), axis, reverse) + drift(p, x, (axis,), keeps=True)


def window(p: Program) -> Array:
    x = p.pick([*FLOATS, "int32"], rank=1, least=1)
    sizes, strides = ([p.rng.choice([1, 1, 2, 3]) for _ in x.shape] for _ in range(2))
    padding = [
        (p.rng.randint(0, size - 1), size - 1) if p.chance(0.5) or size > length else (0, 0)
        for size, length in zip(sizes, x.shape, strict=True)
    ]
    if x.dtype.kind == "f" and p.depth == 0 and p.chance(0.5):

        def pooled(a: Array) -> Array:
            return jnp.asarray(lax.reduce_window(a, -jnp.inf, lax.max, sizes, strides, padding))

        return pooled(x) if p.chance(0.5) else jax.grad(lambda a: pooled(a).sum())(x)
    return p.rounded(lambda a: lax.reduce_window(a, x.dtype.type(0), lax.add, sizes, strides, padding), x)


def gather(p: Program) -> Array:
    x = p.pick(rank=1, least=1)
    axis, mode = p.rng.randrange(x.ndim), p.rng.choice(["clip", "wrap"])
    if p.chance(0.3):
        return jnp.take_along_axis(x, p.indices(x.shape, x.shape[axis]), axis, mode="fill", fill_value=1)
    if x.ndim > 1 and p.chance(0.3):
        count = (p.rng.randint(1, 9),)
        return x[p.indices(count, x.shape[0]), ..., p.indices(count, x.shape[-1])]
    return jnp.take(x, p.indices(tuple(min(size, 5) for size in p.shape()[:2]), x.shape[axis]), axis, mode=mode)


def scatter(p: Program) -> Array:
    x = p.pick([*FLOATS, *INTEGERS], rank=1, least=1)
    axis = p.rng.randrange(x.ndim)
    size, kind = x.shape[axis], p.rng.choice(["set", "add", "add"] + ([] if p.is_smooth else ["max", "min"]))
    index: Any = p.indices(p.rng.choice([(), (p.rng.randint(1, 9),)]), size)
    if kind == "set" and index.ndim:
        # Which of two updates of one element stays is left open.
        index = (index[0] % size + jnp.arange(p.rng.randint(1, size))) % size
    elif p.chance(0.3):
        index = slice(p.rng.randrange(size), None, p.rng.randint(1, 2))
    place = (*[slice(None)] * axis, index)
    update = p.take(jax.eval_shape(lambda: x[place]).shape, x.dtype)
    if kind == "add":
        return p.rounded(lambda a, b: a.at[place].add(b), x, update)
    return jnp.asarray(getattr(x.at[place], kind)(update))


def dynamic_slice(p: Program) -> Array:
    x = p.pick(rank=1)
    sizes = tuple(p.rng.choice([size, min(size, 1), p.rng.randint(0, size)]) for size in x.shape)
    starts = [p.indices((), size).astype("int32") for size in x.shape]
    return (
        lax.dynamic_slice(x, starts, sizes)
        if p.chance(0.5)
        else lax.dynamic_update_slice(x, p.take(sizes, x.dtype), starts)
    )


@rough
def sort(p: Program) -> Sequence[Array]:
    x = p.pick(REALS, rank=1, least=1)
    if p.chance(0.3):
        return lax.top_k(x, p.rng.randint(1, x.shape[-1]))
    axis = p.rng.randrange(x.ndim)
    return [jnp.sort(x, axis) if p.chance(0.5) else jnp.argsort(x, axis, descending=p.chance(0.5))]


def product(p: Program) -> Array:
    x = p.pick([*FLOATS, *FLOATS, "int32", "complex64"], rank=1)
    sizes = dict(zip("abcde", x.shape, strict=False))
    first, shared = "".join(sizes), p.rng.sample(list(sizes), p.rng.randint(1, min(x.ndim, 3)))
    new = p.rng.sample("yz", p.rng.choice([0, 1, 1, 1, 2]))
    sizes |= {name: p.rng.choice(p.sizes) if x.size < 2000 and len(new) == 1 else p.rng.randint(1, 5) for name in new}
    second = p.rng.sample(shared + new, len(shared + new))
    kept = [name for name in [*first, *new] if name not in shared or p.chance(0.25)]
    formula = f"{first},{''.join(second)}->{''.join(p.rng.sample(kept, len(kept)))}"
    y = p.take(tuple(sizes[name] for name in second), x.dtype)
    return p.rounded(lambda a, b: jnp.einsum(formula, a, b), x, y, is_normwise=True)


def convolution(p: Program) -> Array:
    rank, dtype, groups = p.rng.randint(1, 2), p.rng.choice(FLOATS), p.rng.choice([1, 1, 2, 3])
    features, filters = p.rng.choice([1, 2, 5, 8]), groups * p.rng.choice([1, 3, 8])
    image = p.take((p.rng.randint(1, 3), *(p.rng.randint(5, 12) for _ in range(rank)), groups * features), dtype)
    kernel = p.take((*(p.rng.randint(1, 3) for _ in range(rank)), features, filters), dtype)
    strides, spread, dilation = ([p.rng.choice([1, 1, 2]) for _ in range(rank)] for _ in range(3))
    padding = [(p.rng.randint(0, 2), p.rng.randint(0, 2)) for _ in range(rank)]
    letters = "HW"[:rank]
    layouts = (f"N{letters}C", f"{letters}IO", p.rng.choice([f"N{letters}C", f"NC{letters}"]))
    return p.rounded(
        lambda a, b: lax.conv_general_dilated(a, b, strides, padding, spread, dilation, layouts, groups),
        image,
        kernel,
        is_normwise=True,
    )


def fourier(p: Program) -> Array:
    x = p.pick([*FLOATS, *COMPLEX], rank=1, least=2)
    transforms: list[Function] = [jnp.fft.fft, jnp.fft.ifft, jnp.fft.irfft] if x.dtype.kind == "c" else [jnp.fft.rfft]
    transform, axis = p.rng.choice(transforms), p.rng.randrange(x.ndim)
    return p.rounded(lambda a: transform(a, axis=axis), jnp.nan_to_num(x, posinf=1, neginf=1), is_normwise=True)


def rearrangement(p: Program) -> Array:
    x = p.pick(rank=1)
    order, axis = p.rng.sample(range(x.ndim), x.ndim), p.rng.randrange(x.ndim)
    merged = (*x.shape[:axis], math.prod(x.shape[axis : axis + 2]), *x.shape[axis + 2 :])
    return p.rng.choice([
        x.transpose(order), x.transpose(order), x.reshape([x.shape[at] for at in order]), x.reshape(merged),
        jnp.flip(x, axis), jnp.roll(x, p.rng.randint(-2, 2), axis), jnp.expand_dims(x, axis),
        jnp.repeat(x, 2, axis), jnp.tril(x) if x.ndim > 1 else x[:, None] == x[None, :5],
    ])  # fmt: skip


def section(p: Program) -> Array:
    x = p.pick(rank=1, least=1)

    def part(size: int) -> slice | int:
        start = p.rng.randrange(size)
        strided = slice(start, None, p.rng.choice([1, 2, -1]))
        parts: list[slice | int] = [slice(None), start, strided, slice(None, start + 1)]
        return p.rng.choice(parts)

    return x[tuple(map(part, x.shape))]


def padding(p: Program) -> Array:
    x = p.pick(rank=1, least=2)
    amounts = [
        (p.rng.randint(-1, 2), p.rng.randint(0, 2), int(p.chance(0.2))) if p.chance(0.6) else (0, 0, 0) for _ in x.shape
    ]
    return lax.pad(x, p.take((), x.dtype), amounts)


def concatenation(p: Program) -> Array:
    x = p.pick(rank=1)
    axis = p.rng.randrange(x.ndim)
    if p.chance(0.3) or x.size > MOST_ELEMENTS // 4:
        return jnp.stack([x, p.take(x.shape, x.dtype)], axis)
    shapes = [(*x.shape[:axis], p.rng.randint(0, 3), *x.shape[axis + 1 :]) for _ in range(p.rng.randint(1, 3))]
    parts = [x, *(p.take(shape, x.dtype) for shape in shapes)]
    return jnp.concatenate(p.rng.sample(parts, len(parts)), axis)


def random_numbers(p: Program) -> Array:
    key, shape = jax.random.fold_in(jax.random.key(p.rng.randrange(99)), p.take((), "uint32")), p.shape()
    if p.chance(0.5):
        return jax.random.randint(jax.random.split(key)[1], shape, -5, 50, "int32")
    return p.blur(p.rng.choice([jax.random.uniform, jax.random.normal])(key, shape, dtype="float32"), is_normwise=True)


STEPS: list[Step] = [
    *[arithmetic] * 6, *[function, reduction, product, rearrangement] * 3,
    choice, choice, *[section, concatenation, dynamic_slice, gather, scatter] * 2,
    exact_function, quotient, bits, conversion, position, cumulative, window, sort, convolution, fourier, padding,
    random_numbers,
]  # fmt: skip
