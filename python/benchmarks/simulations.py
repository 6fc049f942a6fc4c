"""Programs on small arrays: solvers from public libraries, and loops with `grad`, `vmap` and `cond`."""

from collections.abc import Callable
from typing import Any

import diffrax
import jax
import jax.numpy as jnp
import numpy as np
import optax
import optimistix
from jax import Array, lax

Field = Callable[[Any, Array, Any], Array]


def solve(field: Field, solver: Any, end: float, start: Array, rates: Array | None = None) -> Array:
    controller = diffrax.PIDController(rtol=1e-8, atol=1e-8)
    term = diffrax.ODETerm(field)
    solution = diffrax.diffeqsolve(
        term, solver, 0, end, 1e-3, start, rates, stepsize_controller=controller, throw=False
    )
    return jnp.asarray(solution.ys)


def predators(start: Array, rates: Array) -> Array:
    def field(_: Array, y: Array, rates: Array) -> Array:
        return jnp.array([y[0] * (rates[0] - rates[1] * y[1]), y[1] * (rates[3] * y[0] - rates[2])])

    return solve(field, diffrax.Tsit5(), 10, start, rates)


def many_predators(starts: Array, rates: Array) -> Array:
    return jax.vmap(predators, (0, None))(starts, rates)


def sensitivity(start: Array, rates: Array) -> Array:
    slope: Array = jax.grad(lambda rates: predators(start, rates).sum())(rates)
    return slope


def reactions(start: Array) -> Array:
    """Robertson's stiff problem."""

    def field(_: Array, y: Array, __: None) -> Array:
        first, second = 1e4 * y[1] * y[2] - 0.04 * y[0], 3e7 * y[1] ** 2
        return jnp.array([first, -first - second, second])

    return solve(field, diffrax.Kvaerno5(), 100, start)


def valley(x: Array, _: None = None) -> Array:
    """Rosenbrock's function."""
    return jnp.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2)


def adam(start: Array) -> Array:
    optimizer = optax.adam(1e-3)

    def step(_: int, state: tuple[Array, Any]) -> tuple[Array, Any]:
        change, moments = optimizer.update(jax.grad(valley)(state[0]), state[1])
        return state[0] + change, moments

    return jnp.asarray(lax.fori_loop(0, 2000, step, (start, optimizer.init(start)))[0])


def bfgs(start: Array) -> Array:
    solver = optimistix.BFGS(1e-10, 1e-10)
    return jnp.asarray(optimistix.minimise(valley, solver, start, max_steps=2000, throw=False).value)


def curve_fit(start: Array, times: Array) -> Array:
    def residuals(p: Array, _: None) -> Array:
        return p[0] * jnp.exp(-p[1] * times) + p[2] - 1 / (1 + times)

    solver = optimistix.LevenbergMarquardt(1e-10, 1e-10)
    return jnp.asarray(optimistix.least_squares(residuals, solver, start, throw=False).value)


def bounce(start: Array) -> Array:
    def step(state: Array, _: None) -> tuple[Array, Array]:
        state += 1e-3 * jnp.array([state[1], -9.8])
        state = lax.cond(state[0] < 0, lambda state: state * jnp.array([-1, -0.9]), lambda state: state, state)
        return state, state[0]

    return lax.scan(step, start, length=10_000)[1]


def cart_pole(gains: Array, start: Array) -> Array:
    def cost(gains: Array) -> Array:
        def step(state: Array, _: None) -> tuple[Array, Array]:
            push, sine, cosine = jnp.tanh(gains @ state), jnp.sin(state[2]), jnp.cos(state[2])
            tilt = (9.8 * sine - cosine * push) / (1.3 - 0.1 * cosine**2)
            state += 0.005 * jnp.array([state[1], push - 0.05 * tilt * cosine, state[3], tilt])
            return state, state @ state

        return lax.scan(step, start, length=500)[1].sum()

    slope: Array = jax.grad(cost)(gains)
    return slope


def kepler(anomalies: Array) -> Array:
    def root(mean: Array) -> Array:
        def error(x: Array) -> Array:
            return x - 0.9 * jnp.sin(x) - mean

        start = jnp.full_like(mean, jnp.pi)
        return lax.while_loop(lambda x: abs(error(x)) > 1e-13, lambda x: x - error(x) / jax.grad(error)(x), start)

    return jax.vmap(root)(anomalies)


def molecules(position: Array, velocity: Array) -> Array:
    def energy(x: Array) -> Array:
        square = ((x[:, None] - x[None]) ** 2).sum(-1) + 0.5
        return (square**-6 - square**-3).sum()

    def step(_: int, state: tuple[Array, Array]) -> tuple[Array, Array]:
        velocity = state[1] - 1e-4 * jax.grad(energy)(state[0])
        return state[0] + 1e-3 * velocity, velocity

    return jnp.asarray(lax.fori_loop(0, 200, step, (position, velocity))[0])


def weather(start: Array) -> Array:
    """Lorenz's model of 1996."""

    def slope(x: Array) -> Array:
        return (jnp.roll(x, -1) - jnp.roll(x, 2)) * jnp.roll(x, 1) - x + 8

    return jnp.asarray(lax.fori_loop(0, 3000, lambda _, x: x + 1e-4 * slope(x + 5e-5 * slope(x)), start))


normal = np.random.default_rng(1).standard_normal
RATES = np.array([1.5, 1.0, 3.0, 1.0])
PROGRAMS: list[tuple[Callable[..., Any], tuple[Any, ...]]] = [
    (predators, (np.ones(2), RATES)),
    (many_predators, (1 + abs(normal((32, 2))), RATES)),
    (sensitivity, (np.ones(2), RATES)),
    (reactions, (np.array([1.0, 0, 0]),)),
    (adam, (0.3 * normal(10),)),
    (bfgs, (np.zeros(10),)),
    (curve_fit, (np.ones(3), np.linspace(0, 4, 40))),
    (bounce, (np.ones(2),)),
    (cart_pole, (normal(4), 0.1 * normal(4))),
    (kepler, (np.linspace(0.1, 6, 200),)),
    (molecules, (2 * normal((20, 3)), normal((20, 3)))),
    (weather, (normal(40),)),
]
