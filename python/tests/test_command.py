"""The `stratir` command that the package holds."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import stratir

COMMAND = [sys.executable, "-m", "stratir"]


def run(*arguments: str | Path, text: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run([*COMMAND, *arguments], input=text, capture_output=True, text=True, check=False)


def test_exit_statuses() -> None:
    assert run("--version").stdout == f"stratir {stratir.__version__}\n"
    failed = run("opt", text="oops")
    assert failed.returncode == 1
    assert "<stdin>:1:1: error" in failed.stderr
    assert run("run", text="func.func @main() -> i32 { %x = arith.constant 7 : i32 return %x : i32 }").returncode == 7


def test_a_name_that_is_not_utf8(tmp_path: Path) -> None:
    path = tmp_path / os.fsdecode(b"\xff.mlir")
    path.write_text("func.func private @f()")
    assert "@f" in run("opt", path).stdout


def test_reduce_starts_the_command_again(tmp_path: Path) -> None:
    path = tmp_path / "input.mlir"
    path.write_text("func.func private @spare()\nfunc.func @f(%x: i8) -> i8 { return %x : i8 }")
    # With no test, the fault is that the passes fail, which they do in a process of their own.
    reduced = run("reduce", path, "-p", "builtin.module(cse,apply-pdl)", "-o", "-")
    assert reduced.returncode == 0, reduced.stderr
    assert "@spare" not in reduced.stdout


def test_an_interrupt_ends_it() -> None:
    endless = """llvm.func @write(i32, !llvm.ptr, i64) -> i64
        llvm.mlir.global constant @mark("!")
        llvm.func @main() {
          %out = llvm.mlir.constant(1 : i32) : i32
          %mark = llvm.mlir.addressof @mark : !llvm.ptr
          %one = llvm.mlir.constant(1 : i64) : i64
          %written = llvm.call @write(%out, %mark, %one) : (i32, !llvm.ptr, i64) -> i64
          llvm.br ^again
        ^again:
          llvm.br ^again
        }"""
    with subprocess.Popen(
        [*COMMAND, "run"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        # A shell ignores the signal in a job in the background.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert process.stdin
            assert process.stdout
            process.stdin.write(endless.encode())
            process.stdin.close()
            assert process.stdout.read(1) == b"!"
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == -signal.SIGINT
        finally:
            process.kill()
