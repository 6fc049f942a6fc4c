from collections.abc import Iterator

import pytest

from stratir import ir

SQUARES = """
func.func @squares(%a: i32, %b: i32) -> i32 {
  %aa = arith.muli %a, %a : i32
  %bb = arith.muli %b, %b : i32
  %sum = arith.addi %aa, %bb : i32
  return %sum : i32
}
func.func @twice(%a: i32) -> i32 {
  %two = arith.constant 2 : i32
  %product = arith.muli %a, %two : i32
  return %product : i32
}
"""


@pytest.fixture(autouse=True)
def context(capfd: pytest.CaptureFixture[str]) -> Iterator[ir.Context]:
    """Each test runs in a context, and must leave standard error empty."""
    with ir.Context(allow_unregistered_dialects=True) as context:
        yield context
    assert capfd.readouterr().err == ""


@pytest.fixture
def module() -> ir.Module:
    return ir.Module.parse(SQUARES)


@pytest.fixture
def squares(module: ir.Module) -> ir.Block:
    """The body of the module's first function."""
    return module.body.operations[0].regions[0].blocks[0]


@pytest.fixture
def twice(module: ir.Module) -> ir.Block:
    """The body of its second."""
    return module.body.operations[1].regions[0].blocks[0]


@pytest.fixture
def i32() -> ir.Type:
    return ir.IntegerType.get_signless(32)
