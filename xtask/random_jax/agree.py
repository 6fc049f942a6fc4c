#!/usr/bin/env python3
"""Compare XLA with `stratir run`, with and without -O, on random JAX programs.

A program that differs is cut down to its first steps that do, and is saved with its arrays.
"""

import argparse
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import arrays
import control
import jax
import jax.numpy as jnp
import matrices
import numpy as np
from jax import Array
from program import DTYPES, SIZES, Program, Step

Numbers = np.ndarray[Any, Any]
FAMILIES: dict[str, Sequence[Step]] = {
    "arrays": arrays.STEPS,
    "control": arrays.STEPS + control.STEPS * 2,
    "matrices": matrices.STEPS,
    "all": (arrays.STEPS + control.STEPS) * 2 + matrices.STEPS,
}
#: Each seed of the noise is tried in both directions, so a number that is just at a jump crosses it in one.
NOISES = [(seed, direction) for seed in (1, 77777, 123456789, 987654321) for direction in (1, -1)]
#: How many times as far as the noise has moved it an element may be from XLA's.
SLACK = 4
#: An element whose tolerance is above this part of its size says little.
LOOSE = 0.01
TIME_LIMIT = 120


@dataclass
class Case:
    seed: int
    family: str
    steps: int

    def start(self) -> tuple[Program, list[Numbers]]:
        rng = random.Random(self.seed)
        sizes = rng.sample(SIZES[: rng.choice([12, len(SIZES)])], 3) + [0] * (rng.random() < 0.08)
        program, has_specials = Program(rng, FAMILIES[self.family], sizes), rng.random() < 0.1
        dtypes = [rng.choice(DTYPES).replace("bfloat", "float") for _ in range(rng.randint(2, 4))]
        return program, [program.data(program.shape(), dtype, has_specials) for dtype in dtypes]

    def trace(self, noise: Array | None, inputs: Sequence[Array], log: list[str]) -> list[Array]:
        program, _ = self.start()
        program.noise, program.values, program.log = noise, list(inputs), log
        program.extend(self.steps)
        # Most values are not returned, so that they can be fused.
        made = program.values[len(inputs) :] or program.values
        kept = [
            x for at, x in enumerate(reversed(made)) if at < 2 or self.family == "matrices" or (at + self.seed) % 4 == 0
        ]
        return [x.astype("float32") if x.dtype == jnp.bfloat16 else x for x in kept]


def tolerance(wanted: Numbers, shaken: Sequence[Numbers]) -> Numbers:
    """It is infinite where the noise decides whether an element is finite."""
    spread = np.max([distance(each, wanted) for each in shaken], axis=0)
    # XLA takes subnormal numbers for zeros.
    return np.asarray(SLACK * spread + (np.finfo(wanted.dtype).tiny * 2**4 if wanted.dtype.kind in "fc" else 0))


def distance(got: Numbers, wanted: Numbers) -> Numbers:
    is_same = (got == wanted) | (np.isnan(got) & np.isnan(wanted))
    if wanted.dtype.kind == "c":
        is_same |= ~np.isfinite(got) & ~np.isfinite(wanted)
    gap = np.nan_to_num(np.abs(got.astype(complex) - wanted.astype(complex)), nan=np.inf, posinf=np.inf)
    return np.where(is_same, 0, gap if wanted.dtype.kind in "fc" else np.maximum(gap, 1))


@dataclass
class Checker:
    tool: Path
    folder: Path
    elements: int = 0
    loose_elements: int = 0

    def fault(self, case: Case) -> str | None:
        log: list[str] = []
        inputs = case.start()[1]
        text = jax.jit(lambda *given: case.trace(None, given, log), keep_unused=True).lower(*inputs).as_text()
        reference = jax.jit(lambda noise, *given: case.trace(noise, given, []))
        wanted, *shaken = (
            [np.asarray(x) for x in reference(np.array(noise, "int32"), *inputs)] for noise in [(0, 0), *NOISES]
        )
        bounds = [tolerance(each, [run[at] for run in shaken]) for at, each in enumerate(wanted)]
        self.elements += sum(each.size for each in wanted)
        self.loose_elements += sum(
            int((bound > LOOSE * (1 + np.abs(each))).sum()) for each, bound in zip(wanted, bounds, strict=True)
        )

        (self.folder / "program.mlir").write_text(text)
        for name, all_of_them in [("input", inputs), ("wanted", wanted)]:
            for at, each in enumerate(all_of_them):
                np.save(self.folder / f"{name}{at}.npy", each)
        for flags in (["-O"], []):
            if problem := self.compare(flags, len(inputs), wanted, bounds):
                return "\n".join([f"`{' '.join(['run', *flags])}` {problem}", *log])
        return None

    def compare(self, flags: list[str], inputs: int, wanted: list[Numbers], bounds: list[Numbers]) -> str | None:
        command = [str(self.tool), "run", *flags, "program.mlir", *(f"--input=input{at}.npy" for at in range(inputs))]
        command += [f"--output=got{at}.npy" for at in range(len(wanted))]
        try:
            done = subprocess.run(
                command, cwd=self.folder, capture_output=True, text=True, timeout=TIME_LIMIT, check=False
            )
        except subprocess.TimeoutExpired:
            return f"takes over {TIME_LIMIT} s"
        if done.returncode:
            return f"ends with {done.returncode}: {done.stderr[:500]}"
        for at, (each, bound) in enumerate(zip(wanted, bounds, strict=True)):
            got = np.load(self.folder / f"got{at}.npy")
            if (got.shape, got.dtype) != (each.shape, each.dtype):
                return f"gives {got.dtype}{got.shape} as result {at}, not {each.dtype}{each.shape}"
            wrong = np.argwhere(np.atleast_1d(distance(got, each) > bound))
            if len(wrong):
                found, right, most = (np.atleast_1d(x)[tuple(wrong[0])] for x in (got, each, bound))
                first = f"at {wrong[0]}, {found} is not {right} ± {most:.2g}"
                return f"differs in {len(wrong)} of result {at}, {each.dtype}{each.shape}: {first}"
        return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", type=Path, default=Path("target/release/stratir"))
    parser.add_argument("--count", type=int, default=100, help="how many programs")
    parser.add_argument("--first", type=int, default=0, help="the seed of the first")
    parser.add_argument("--family", choices=FAMILIES, help="the steps to draw from; by default each in turn")
    parser.add_argument("--faults", type=Path, default=Path("target/random-jax"), help="where faults are saved")
    options = parser.parse_args()
    jax.config.update("jax_enable_x64", True)
    np.seterr(all="ignore")
    faults = 0
    with tempfile.TemporaryDirectory() as scratch:
        checker = Checker(options.tool.resolve(), Path(scratch))
        for seed in range(options.first, options.first + options.count):
            family = options.family or ["arrays", "control", "all", "control", "matrices"][seed % 5]
            steps = random.Random(~seed).randint(*((1, 3) if family == "matrices" else (4, 14)))
            if checker.fault(Case(seed, family, steps)):
                shorter = (checker.fault(Case(seed, family, count)) for count in range(1, steps + 1))
                print(f"seed {seed} of {family}: {next(filter(None, shorter), 'it differed only once')}", flush=True)
                shutil.copytree(scratch, options.faults / f"{family}-{seed}", dirs_exist_ok=True)
                faults += 1
            jax.clear_caches()
    loose = checker.loose_elements / max(checker.elements, 1)
    print(f"{faults} of {options.count} differ; {loose:.1%} of {checker.elements} elements had a loose tolerance")
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
