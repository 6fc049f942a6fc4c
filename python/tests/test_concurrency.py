"""Calls and compilations on several threads, and after a fork."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest

import stratir
from programs import CHAIN

pytestmark = pytest.mark.filterwarnings("ignore:.*fork")

ROOTS = """func.func @main(%n: index) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = arith.constant 2.0 : f64
  %end = scf.for %i = %c0 to %n step %c1 iter_args(%x = %start) -> f64 {
    %y = math.sqrt %x : f64
    scf.yield %y : f64
  }
  return %end : f64
}"""


def check_cube(cube: stratir.Function, number: int) -> None:
    assert np.all(cube(np.full((256, 256), number, np.float32)) == number**3 * 256 * 256)


@contextmanager
def meanwhile(work: Callable[[], object]) -> Iterator[None]:
    is_over = threading.Event()

    def repeat() -> None:
        while not is_over.is_set():
            work()

    with ThreadPoolExecutor() as pool:
        repeating = pool.submit(repeat)
        try:
            yield
        finally:
            is_over.set()
        repeating.result()


def test_calls_on_several_threads() -> None:
    cube = stratir.compile(CHAIN)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: check_cube(cube, number % 6), range(24)))


def test_the_gil_is_released() -> None:
    function, ticks = stratir.compile(ROOTS), []
    with meanwhile(lambda: ticks.append(time.perf_counter())):
        start = time.perf_counter()
        function(50_000_000)
        third = (time.perf_counter() - start) / 3
    assert any(start + third < tick < start + 2 * third for tick in ticks)


@pytest.mark.parametrize("other", ["waits", "calls", "compiles"])
def test_a_child_calls_and_compiles(other: str) -> None:
    cube = stratir.compile(CHAIN)
    check_cube(cube, 1)
    work: dict[str, Callable[[], object]] = {
        "waits": lambda: time.sleep(0.01),
        "calls": lambda: check_cube(cube, 3),
        "compiles": lambda: stratir.compile(CHAIN),
    }
    with meanwhile(work[other]):
        for _ in range(3):
            if (child := os.fork()) == 0:
                try:
                    signal.alarm(60)
                    check_cube(cube, 2)
                    check_cube(stratir.compile(CHAIN), 2)
                    os._exit(0)
                finally:
                    os._exit(1)
            assert os.waitpid(child, 0)[1] == 0
