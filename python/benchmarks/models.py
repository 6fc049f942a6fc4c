"""Programs on large arrays: training steps, clustering, grids and ensembles."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax


def attention(query: Array, key: Array, value: Array) -> Array:
    scores = jnp.einsum("bhqd,bhkd->bhqk", query, key) / 8
    return jax.nn.softmax(jnp.where(jnp.tri(scores.shape[-1], dtype=bool), scores, -1e9)) @ value


def recurrent_slope(weights: Array, sequence: Array) -> Array:
    def loss(weights: Array) -> Array:
        return lax.scan(lambda h, x: (jnp.tanh(h @ weights + x), h.sum()), sequence[0], sequence)[1].sum()

    slope: Array = jax.grad(loss)(weights)
    return slope


def convolution_slopes(images: Array, *kernels: Array) -> Any:
    def loss(kernels: tuple[Array, ...]) -> Array:
        x = images
        for kernel in kernels:
            x = lax.conv_general_dilated(x, kernel, (1, 1), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC"))
            x = lax.reduce_window(jax.nn.relu(x), -np.inf, lax.max, (1, 2, 2, 1), (1, 2, 2, 1), "VALID")
        return (x**2).mean()

    return jax.grad(loss)(kernels)


def clipped_slopes(x: Array, y: Array, *weights: Array) -> list[Array]:
    def loss(weights: tuple[Array, ...], x: Array, y: Array) -> Array:
        return ((jnp.tanh(x @ weights[0]) @ weights[1] - y) ** 2).sum()

    slopes = jax.vmap(jax.grad(loss), (None, 0, 0))(weights, x, y)
    norms = jnp.sqrt(sum((slope**2).sum((1, 2), keepdims=True) for slope in slopes))
    return [(slope / jnp.maximum(1, norms)).mean(0) for slope in slopes]


def clusters(points: Array, centres: Array) -> Array:
    def step(_: int, centres: Array) -> Array:
        shares = jax.nn.softmax(-((points[:, None] - centres[None]) ** 2).sum(-1))
        return shares.T @ points / shares.sum(0)[:, None]

    return jnp.asarray(lax.fori_loop(0, 3, step, centres))


def transport(costs: Array) -> Array:
    """Sinkhorn's iteration."""

    def step(_: int, prices: Array) -> Array:
        return -jax.nn.logsumexp(-jax.nn.logsumexp(prices - costs, 1, keepdims=True) - costs, 0)

    return jnp.asarray(lax.fori_loop(0, 10, step, jnp.zeros_like(costs[0])))


def life(board: Array) -> Array:
    def step(_: int, board: Array) -> Array:
        near = sum(jnp.roll(board, (down, right), (0, 1)) for down in (-1, 0, 1) for right in (-1, 0, 1)) - board
        return ((near == 3) | (board == 1) & (near == 2)).astype(board.dtype)

    return jnp.asarray(lax.fori_loop(0, 20, step, board))


def ensemble(starts: Array) -> Array:
    def slope(y: Array) -> Array:
        return jnp.array([10 * (y[1] - y[0]), y[0] * (28 - y[2]) - y[1], y[0] * y[1] - 8 / 3 * y[2]])

    return jnp.asarray(jax.vmap(lambda y: lax.fori_loop(0, 100, lambda _, y: y + 1e-3 * slope(y), y))(starts))


def messages(features: Array, weights: Array, senders: Array, receivers: Array) -> Array:
    return jax.nn.relu(jax.ops.segment_sum((features @ weights)[senders], receivers, len(features)))


def spectral(field: Array) -> Array:
    def step(_: int, u: Array) -> Array:
        return jnp.fft.irfft2(0.9 * jnp.fft.rfft2(u), u.shape) + 0.01 * u * u

    return jnp.asarray(lax.fori_loop(0, 5, step, field))


RANDOM = np.random.default_rng(1)


def normal(*shape: int, scale: float = 1.0) -> Any:
    return (scale * RANDOM.standard_normal(shape)).astype(np.float32)


PROGRAMS: list[tuple[Callable[..., Any], tuple[Any, ...]]] = [
    (attention, tuple(normal(2, 4, 256, 64) for _ in range(3))),
    (recurrent_slope, (normal(128, 128, scale=0.05), normal(50, 32, 128))),
    (convolution_slopes, (normal(32, 28, 28, 1), normal(3, 3, 1, 32, scale=0.3), normal(3, 3, 32, 64, scale=0.05))),
    (clipped_slopes, (normal(128, 200), normal(128, 10), normal(200, 128, scale=0.1), normal(128, 10))),
    (clusters, (normal(10_000, 32, scale=0.3), normal(16, 32, scale=0.3))),
    (transport, (normal(512, 512),)),
    (life, (RANDOM.integers(2, size=(512, 512), dtype=np.int32),)),
    (ensemble, (normal(20_000, 3),)),
    (messages, (normal(5000, 64), normal(64, 64), *RANDOM.integers(5000, size=(2, 50_000)))),
    (spectral, (normal(256, 256),)),
]
