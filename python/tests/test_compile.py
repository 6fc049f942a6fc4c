"""What `stratir.compile` takes, and what it refuses."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import stratir
import stratir.ir
from programs import CHAIN, doubling

TEXT = doubling("tensor<2xf32>")
ONES = np.ones(2, np.float32)


@pytest.mark.parametrize("optimize", [False, True])
@pytest.mark.parametrize("source", [TEXT, TEXT.encode(), "\ufeff" + TEXT.replace("\n", "\r\n")])
def test_text(source: str | bytes, optimize: bool) -> None:
    assert stratir.compile(source, optimize=optimize)(ONES).tolist() == [2, 2]


def test_bytecode_and_paths(tmp_path: Path) -> None:
    command = [sys.executable, "-m", "stratir", "opt", "--emit-bytecode"]
    bytecode = subprocess.run(command, input=TEXT.encode(), capture_output=True, check=True).stdout
    assert stratir.compile(bytecode)(ONES).tolist() == [2, 2]
    path = tmp_path / "broken.mlir"
    path.write_text("func.func @f() { oops }")
    with pytest.raises(stratir.Error, match=r"broken\.mlir:1:18"):
        stratir.compile(path)


def test_modules_are_not_changed() -> None:
    module = stratir.ir.Module.parse(TEXT, stratir.ir.Context())
    before = str(module)
    assert stratir.compile(module)(ONES).tolist() == [2, 2]
    assert str(module) == before


def test_functions_outlive_the_context_that_they_share() -> None:
    padding = "\n// " + "x" * 400_000
    functions = [stratir.compile(TEXT + padding * (at % 4)) for at in range(8)]
    assert [function(ONES).tolist() for function in functions] == [[2, 2]] * 8


def test_entry() -> None:
    first = "func.func @first(%x: i32) -> i32 { return %x : i32 }\n"
    hidden = "func.func private @hidden() { return }\n"
    assert stratir.compile(first + hidden)(3) == 3
    assert stratir.compile(first + hidden, entry="hidden")() is None
    assert repr(stratir.compile(CHAIN, entry="other")) == "<stratir.Function other(i32) -> (i32)>"
    with pytest.raises(stratir.Error, match="did you mean `first`"):
        stratir.compile(first, entry="frist")
    with pytest.raises(stratir.Error, match="name one with `entry=`"):
        stratir.compile(first + first.replace("first", "second"))


def test_an_error_shows_its_line() -> None:
    with pytest.raises(stratir.Error, match=r"(?s)<source>:2:\d+: error: .*\n  return %y : i32\n +\^"):
        stratir.compile("func.func @f() -> i32 {\n  return %y : i32\n}")


def test_wrong_arguments() -> None:
    with pytest.raises(TypeError, match="not a `int`"):
        stratir.compile(3)  # type: ignore[arg-type]
    with pytest.raises(ValueError, match="`threads` is from 1"):
        stratir.compile(TEXT, threads=0)
    with pytest.raises(UnicodeDecodeError):
        stratir.compile(b"\xff\xff")
    with pytest.raises(stratir.Error, match="no array holds"):
        stratir.compile("llvm.func @main(%p: !llvm.ptr) { llvm.return }")


def test_threads_change_no_result() -> None:
    matrix = np.random.default_rng(0).random((256, 256), np.float32)
    assert np.array_equal(stratir.compile(CHAIN, threads=1)(matrix), stratir.compile(CHAIN, threads=3)(matrix))
