"""The steps of linear algebra. Where a result is not unique, as an eigenvector's sign is not, they give what is."""

from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.scipy import linalg
from program import COMPLEX, FLOATS, Program, Step, rough

#: Around where straight-line code gives way to loops, and those to kernels.
ORDERS = [1, 2, 2, 3, 3, 4, 5, 6, 7, 8, 11, 12, 17, 24, 31, 50, 101]


def matrices(p: Program, is_square: bool = True, most: int = max(ORDERS)) -> Array:
    orders = [order for order in ORDERS if order <= (most if p.depth == 0 else 8)]
    rows, dtype = p.rng.choice(orders), p.rng.choice([*FLOATS, *COMPLEX])
    shape = (*p.rng.choice([(), (), (), (2,), (1, 3)]), rows, rows if is_square else p.rng.choice(orders))
    # The constant keeps a matrix that is made of a few numbers from being singular.
    return jnp.asarray(p.data(shape, dtype) + jnp.tanh(jnp.nan_to_num(p.take(shape, dtype).real)))


def adjoint(a: Array) -> Array:
    return jnp.conj(a.mT)


def blurred(p: Program, function: Callable[..., Any], *operands: Array) -> list[Array]:
    results = jax.tree.leaves(function(*(p.blur(operand, is_normwise=True) for operand in operands)))
    return [p.blur(result, is_normwise=True) for result in results]


def sides(p: Program, a: Array) -> Array:
    return p.take((*a.shape[:-1], p.rng.choice([1, 1, 2, 6, 30])), a.dtype)


def solve(p: Program) -> Sequence[Array]:
    a = matrices(p)
    functions: list[Callable[..., Any]] = [
        jnp.linalg.solve,
        lambda a, _: jnp.linalg.inv(a),
        lambda a, _: jnp.linalg.slogdet(a),
        lambda a, _: linalg.expm(a / a.shape[-1]),
    ]
    return blurred(p, p.rng.choice(functions), a, jnp.nan_to_num(sides(p, a), posinf=1, neginf=1))


@rough
def lu(p: Program) -> Sequence[Array]:
    a = matrices(p, is_square=False)
    kept = jnp.arange(a.shape[-1]) != (p.rng.randrange(a.shape[-1]) if p.chance(0.3) else -1)
    return blurred(p, lambda a: lax.linalg.lu(a * kept), a)


def cholesky(p: Program) -> Sequence[Array]:
    a = matrices(p)
    shift, is_upper = p.rng.choice([1, 1, 1, -1]) * a.shape[-1], p.chance(0.5)
    square = a @ adjoint(a) + shift * jnp.eye(a.shape[-1], dtype=a.dtype)
    return blurred(p, lambda a: jnp.linalg.cholesky(a, upper=is_upper), square)


def triangular(p: Program) -> Sequence[Array]:
    a = matrices(p)
    flags = {name: p.chance(0.5) for name in ["left_side", "lower", "transpose_a", "conjugate_a", "unit_diagonal"]}
    b = jnp.nan_to_num(sides(p, a), posinf=1, neginf=1)
    a = a / a.shape[-1] + 3 * jnp.eye(a.shape[-1], dtype=a.dtype)
    return blurred(p, lambda a, b: lax.linalg.triangular_solve(a, b, **flags), a, b if flags["left_side"] else b.mT)


@rough
def qr(p: Program) -> Sequence[Array]:
    a, is_full, pivots = matrices(p, is_square=False), p.chance(0.5), p.chance(0.3)
    return blurred(p, lambda a: linalg.qr(a, mode="full" if is_full else "economic", pivoting=pivots), a)


@rough
def reflections(p: Program) -> Sequence[Array]:
    a, is_left, flag = matrices(p, most=17), p.chance(0.5), p.chance(0.5)

    def applied(a: Array) -> Array:
        vectors, taus = jnp.linalg.qr(a, mode="raw")
        return lax.linalg.ormqr(vectors.mT, taus, a, left=is_left, transpose=flag)

    functions: list[Callable[..., Any]] = [
        applied,
        lax.linalg.hessenberg,
        lambda a: lax.linalg.tridiagonal(a, lower=flag),
        lambda a: lax.linalg.tridiagonal_solve(a[..., 0, :], a[..., -1, :] + 1, a[..., :, 0], a),
    ]
    return blurred(p, p.rng.choice(functions), a)


def symmetric_eigen(p: Program) -> Sequence[Array]:
    is_lower = p.chance(0.5)

    def function(a: Array) -> list[Array]:
        vectors, values = lax.linalg.eigh(a, lower=is_lower, symmetrize_input=p.is_smooth)
        return [values, (vectors * jnp.tanh(values)[..., None, :]) @ adjoint(vectors)]

    return blurred(p, function, matrices(p, most=50))


def singular(p: Program) -> Sequence[Array]:
    a, is_full = matrices(p, is_square=False, most=50), p.chance(0.5) and not p.is_smooth
    if not p.is_smooth and p.chance(0.3):
        a = a[..., :1] * a[..., :1, :]

    def rebuilt(a: Array) -> list[Array]:
        u, values, vt = jnp.linalg.svd(a, full_matrices=is_full)
        count = values.shape[-1]
        return [values, (u[..., :count] * values[..., None, :]) @ vt[..., :count, :], adjoint(u) @ u, vt @ adjoint(vt)]

    functions: list[Callable[..., Any]] = [rebuilt, rebuilt, jnp.linalg.svdvals, lambda a: jnp.linalg.pinv(a, 1e-3)]
    return blurred(p, p.rng.choice(functions), a)


@rough
def eigen(p: Program) -> Sequence[Array]:
    def invariants(a: Array) -> list[Array]:
        values, left, right = lax.linalg.eig(a)
        residuals = [a @ right - right * values[..., None, :], adjoint(left) @ a - values[..., None] * adjoint(left)]
        return [
            jnp.sort(values.real),
            jnp.sort(values.imag),
            *(a + each for each in residuals),
            jnp.abs(right * right).sum(-2),
        ]

    def schur(a: Array) -> list[Array]:
        triangle, basis = linalg.schur(a, output="complex")
        return [basis @ jnp.triu(triangle) @ adjoint(basis)]

    return blurred(p, p.rng.choice([invariants, invariants, schur]), matrices(p, most=17))


STEPS: list[Step] = [solve, solve, lu, cholesky, triangular, qr, reflections, symmetric_eigen, singular, eigen]
