"""Time `stratir.ir` against MLIR's bindings in jaxlib. The arguments are more files of IR to parse."""

import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from jax.interpreters import mlir
from jaxlib.mlir import ir as their_ir

from stratir import ir as our_ir

ROUNDS = 7
SECONDS_PER_ROUND = 0.05
OPS_BUILT = 2000

Task = Callable[[], object]


def program(functions: int, steps: int) -> str:
    """StableHLO as JAX writes it, with four ops for each step."""
    tensor, lines = "tensor<8x16xf32>", []
    for function in range(functions):
        lines.append(f"func.func @f{function}(%v0: {tensor}) -> {tensor} {{")
        for step in range(steps):
            lines += [
                f"  %c{step} = stablehlo.constant dense<{function + step}.5> : tensor<f32>",
                f"  %b{step} = stablehlo.broadcast_in_dim %c{step}, dims = [] : (tensor<f32>) -> {tensor}",
                f"  %m{step} = stablehlo.multiply %v{step}, %b{step} : {tensor}",
                f"  %v{step + 1} = stablehlo.tanh %m{step} : {tensor}",
            ]
        lines += [f"  return %v{steps} : {tensor}", "}"]
    return "\n".join(lines)


def read_everything(op: Any) -> None:
    _ = op.name
    for operand in op.operands:
        _ = operand.type
    for result in op.results:
        _ = result.type
    attributes = op.attributes
    for name in attributes:
        _ = attributes[name]


def nested_loops(op: Any, visit: Callable[[Any], object]) -> None:
    visit(op)
    for region in op.regions:
        for block in region.blocks:
            for inner in block.operations:
                nested_loops(inner, visit)


def build(ir: Any, context: Any, is_detached_first: bool) -> None:
    with context, ir.Location.unknown():
        module, i32 = ir.Module.create(), ir.IntegerType.get_signless(32)
        signature = {
            "sym_name": ir.StringAttr.get("f"),
            "function_type": ir.TypeAttr.get(ir.FunctionType.get([i32], [])),
        }
        function = ir.Operation.create("func.func", attributes=signature, regions=1, ip=ir.InsertionPoint(module.body))
        block = ir.Block.create_at_start(function.regions[0], [i32])
        total, point = block.arguments[0], ir.InsertionPoint(block)
        with point:
            for number in range(OPS_BUILT // 2):
                value = {"value": ir.IntegerAttr.get(i32, number)}
                constant = ir.Operation.create(
                    "arith.constant", [i32], [], value, ip=False if is_detached_first else None
                )
                if is_detached_first:
                    point.insert(constant)
                total = ir.Operation.create("arith.addi", [i32], [total, constant.result]).result


def tasks(ir: Any, new_context: Callable[[], Any], texts: dict[str, str]) -> Iterator[tuple[str, Task]]:
    context = new_context()
    for name, text in texts.items():
        yield f"parse {name}", lambda text=text: ir.Module.parse(text, context)  # type: ignore[misc]
    yield "parse 6 ops, in a new context", lambda: ir.Module.parse(texts["6 ops"], new_context())

    module = ir.Module.parse(program(20, 50), context)
    root, advance = module.operation, ir.WalkResult.ADVANCE

    def read_and_advance(op: Any) -> Any:
        read_everything(op)
        return advance

    yield "walk", lambda: root.walk(lambda op: advance)
    yield "walk, reading everything", lambda: root.walk(read_and_advance)
    yield "nested loops, reading names", lambda: nested_loops(root, lambda op: op.name)
    yield "nested loops, reading everything", lambda: nested_loops(root, read_everything)
    yield f"build {OPS_BUILT} ops", lambda: build(ir, context, False)
    yield f"build {OPS_BUILT} ops, half detached first", lambda: build(ir, context, True)


def seconds_for(task: Task) -> float:
    start, count = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < SECONDS_PER_ROUND:
        task()
        count += 1
    return elapsed / count


def main() -> None:
    sizes = [(1, 1), (1, 25), (10, 25), (200, 125)]
    texts = {f"{functions * (4 * steps + 2)} ops": program(functions, steps) for functions, steps in sizes}
    texts |= {path: Path(path).read_text() for path in sys.argv[1:]}
    print(f"{'':42} {'Stratir':>12} {'jaxlib':>12} {'ratio':>7}")
    both = zip(tasks(our_ir, our_ir.Context, texts), tasks(their_ir, mlir.make_ir_context, texts), strict=True)
    for (name, our_task), (_, their_task) in both:
        # They take turns, so that a busy moment hits both.
        rounds = [(seconds_for(our_task), seconds_for(their_task)) for _ in range(ROUNDS)]
        ours, theirs = map(min, zip(*rounds, strict=True))
        print(f"{name:42} {ours * 1e6:9.1f} us {theirs * 1e6:9.1f} us {theirs / ours:7.2f}")


if __name__ == "__main__":
    main()
