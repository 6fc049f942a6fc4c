"""A random JAX program, which is chosen while it is traced.

A seed gives the same program each time. With `noise`, each step that rounds also shakes its operands and results by a
few units in their last place. How far that moves an output is how far two right compilers may differ in it.
"""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

Shape = tuple[int, ...]
Step = Callable[["Program"], Array | Sequence[Array]]

FLOATS = ["float32"] * 4 + ["float64"] * 2
INTEGERS = ["int32", "int32", "int64", "uint32", "uint8", "int8", "int16", "uint16", "uint64"]
COMPLEX = ["complex64", "complex128"]
REALS = [*FLOATS, *FLOATS, "float16", "bfloat16", *INTEGERS]
DTYPES = [*REALS, *FLOATS, *COMPLEX, "bool", "bool"]
SIZES = [1, 1, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 9, 13, 16, 17, 32, 33, 64, 100, 257]
MOST_ELEMENTS = 40_000
MOST_DEPTH = 2
#: How many units in the last place the noise reaches.
AMPLITUDE = 4


def is_inexact(x: Array) -> bool:
    return bool(jnp.issubdtype(x.dtype, jnp.inexact))


def shaken(x: Array, noise: Array, salt: int, scale: Array | None) -> Array:
    """Equal numbers are moved alike, so ties stay. `noise` holds a seed, and a direction that may be 0."""
    if jnp.iscomplexobj(x):
        size = jnp.abs(x) if scale is None else scale
        return lax.complex(shaken(x.real, noise, salt, size), shaken(x.imag, noise, salt + 1, size))
    plain = lax.stop_gradient(x)
    bits = lax.bitcast_convert_type(plain.astype("float32"), "uint32") + noise[0].astype("uint32") + jnp.uint32(salt)
    for _ in range(2):
        bits = (bits ^ (bits >> 15)) * jnp.uint32(0x2C1B3C6D)
    units = jnp.where(bits >> 31, 1, -1) * (1 + (bits >> 20) % AMPLITUDE).astype("int32") * noise[1]
    change: Array = units.astype(x.dtype) * jnp.finfo(x.dtype).eps  # type: ignore[no-untyped-call]
    if scale is None:
        return x * (1 + change)
    step = change * lax.stop_gradient(jnp.where(jnp.isfinite(scale), scale, 0))
    return jnp.where(step == 0, x, x + step)


@dataclass
class Program:
    rng: random.Random
    steps: Sequence[Step]
    sizes: list[int]
    noise: Array | None = None
    values: list[Array] = field(default_factory=list)
    #: The names of the steps so far.
    log: list[str] = field(default_factory=list)
    depth: int = 0
    #: Whether only steps that have derivatives may be taken.
    is_smooth: bool = False

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def shape(self, rank: int | None = None, least: int = 0) -> Shape:
        rank = self.rng.choice([0, 1, 1, 2, 2, 2, 3, 3, 4]) if rank is None else rank
        shape = [max(least, self.rng.choice(self.sizes)) for _ in range(rank)]
        while math.prod(shape) > MOST_ELEMENTS:
            shape[shape.index(max(shape))] = max(least, 3)
        return tuple(shape)

    def data(self, shape: Shape, dtype: Any, has_specials: bool = False) -> np.ndarray[Any, Any]:
        rng, dtype = np.random.default_rng(self.rng.getrandbits(32)), jnp.dtype(dtype)
        if dtype.kind == "c":
            return np.asarray(rng.normal(size=shape) + 1j * rng.normal(size=shape), dtype)
        if dtype.kind in "biu":
            bound = self.rng.choice([4, 100, 2**62])
            integers = np.asarray(rng.integers(-bound, bound, shape))
            return np.asarray(integers > 0 if dtype.kind == "b" else integers).astype(dtype)
        numbers = rng.integers(-8, 9, shape) / 4 if self.chance(0.3) else rng.normal(size=shape)
        specials = rng.choice([np.nan, np.inf, -np.inf, -0.0], shape)
        return np.where(has_specials & (rng.random(shape) < 0.05), specials, numbers).astype(dtype)

    def recent(self, values: Sequence[Array]) -> Array:
        return values[-1 - min(int(self.rng.expovariate(0.6)), len(values) - 1)]

    def pick(self, dtypes: Sequence[str] = DTYPES, rank: int = 0, least: int = 0) -> Array:
        """A value of one of these types, with at least so many dimensions, each of at least that size."""
        fitting = [x for x in self.values if x.ndim >= rank and min(x.shape, default=least) >= least]
        x = self.recent(fitting) if fitting else self.take(self.shape(max(rank, 1), least), self.rng.choice(dtypes))
        return x if x.dtype.name in dtypes else converted(x, self.rng.choice(dtypes))

    def take(self, shape: Shape, dtype: Any) -> Array:
        """A value of just this type, made of an earlier one if there is any."""
        same = [x for x in self.values if x.shape == shape]
        filled = [x for x in self.values if x.size]
        if not filled or (self.chance(0.1) and math.prod(shape) < 100):
            return jnp.asarray(self.data(shape, dtype))
        x = converted(self.recent(same if same and self.chance(0.9) else filled), dtype)
        if x.shape == shape:
            return x
        if x.shape == shape[len(shape) - x.ndim :] and x.ndim <= len(shape):
            return jnp.broadcast_to(x, shape)
        return jnp.resize(x, shape)

    def beside(self, x: Array) -> Array:
        """A value that broadcasts to this one."""
        shape = tuple(1 if self.chance(0.15) else size for size in x.shape)
        return self.take(shape[self.rng.randint(0, x.ndim) if self.chance(0.2) else 0 :], x.dtype)

    def indices(self, shape: Shape, size: int) -> Array:
        """Some are negative, or past the size."""
        spread = jnp.arange(math.prod(shape), dtype="int32").reshape(shape) * self.rng.randint(0, 5)
        return ((self.take(shape, "int32") + spread) % (size + 3) - 1).astype(self.rng.choice(["int32", "int64"]))

    def blur(self, x: Array, is_normwise: bool = False) -> Array:
        salt = self.rng.getrandbits(31)
        if self.noise is None or not is_inexact(x) or x.size == 0:
            return x
        return shaken(x, self.noise, salt, jnp.max(jnp.abs(x)) if is_normwise else None)

    def rounded(self, function: Callable[..., Array], *operands: Array, is_normwise: bool = False) -> Array:
        return self.blur(function(*map(self.blur, operands)), is_normwise)

    def extend(self, count: int) -> None:
        for _ in range(count):
            step = self.rng.choice([each for each in self.steps if self.allows(each)])
            self.log.append("  " * self.depth + step.__name__)
            made = step(self)
            results = made if isinstance(made, Sequence) else [made]
            self.values += [jnp.asarray(x, x.dtype) for x in results if x.size <= 2 * MOST_ELEMENTS and x.ndim <= 5]

    def allows(self, step: Step) -> bool:
        return not (step in NESTING and self.depth >= MOST_DEPTH) and not (step in ROUGH and self.is_smooth)

    def body(self, results: Sequence[Array] | None, is_smooth: bool = False) -> Callable[..., list[Array]]:
        """A function whose results have the types of these, if any are given. It is the same at each call."""
        seed, count, outer = self.rng.getrandbits(32), self.rng.randint(1, 4), self.values[-3:]

        def function(*arguments: Array) -> list[Array]:
            inner = replace(self, rng=random.Random(seed), values=[*outer, *arguments], depth=self.depth + 1)
            inner.is_smooth |= is_smooth
            inner.extend(count)
            return inner.values[-1:] if results is None else [inner.take(x.shape, x.dtype) for x in results]

        return function


def converted(x: Array, dtype: Any) -> Array:
    if jnp.iscomplexobj(x) and not jnp.issubdtype(dtype, jnp.complexfloating):
        x = x.real
    if not is_inexact(x) and jnp.issubdtype(dtype, jnp.inexact) and x.dtype != bool:
        # Large numbers would soon make all results infinite.
        x = (x % 13).astype("int8") - 4
    return x.astype(dtype)


NESTING: set[Step] = set()
ROUGH: set[Step] = set()


def nesting(step: Step) -> Step:
    """Marks a step that holds a body."""
    NESTING.add(step)
    return step


def rough(step: Step) -> Step:
    """Marks a step that JAX cannot differentiate, or whose derivative has jumps that noise does not find."""
    ROUGH.add(step)
    return step
