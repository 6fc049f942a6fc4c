"""Nothing crashes, hangs or leaks."""

import contextlib
import gc
import io
import os
import random
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pytest

import stratir
from stratir import ir
from stratir.passmanager import PassManager
from stratir.rewrite import RewritePatternSet, apply_patterns_and_fold_greedily

BRANCHES = """
func.func @f(%flag: i1, %a: i32) -> i32 {
  %b = scf.if %flag -> i32 {
    %c = arith.addi %a, %a : i32
    scf.yield %c : i32
  } else {
    %d = func.call @f(%flag, %a) : (i1, i32) -> i32
    scf.yield %d : i32
  }
  cf.cond_br %flag, ^end(%a : i32), ^end(%b : i32)
^end(%e: i32):
  return %e : i32
}
module @inner { %x = "my.source"() : () -> i32  "my.sink"(%x) ({ "my.leaf"(%x) : (i32) -> () }) : (i32) -> () }
"""
MANY_FUNCTIONS = "".join(f"func.func @f{number}() {{ return }}\n" for number in range(5000))
OP_NAMES = [
    "my.op",
    "arith.addi",
    "arith.constant",
    "func.func",
    "func.return",
    "scf.if",
    "cf.br",
    "builtin.module",
    "",
]
ORDINARY = (stratir.Error, RuntimeError, ValueError, TypeError, LookupError, AttributeError, OverflowError)


def test_stale_handles_raise(squares: ir.Block) -> None:
    function, op, region = squares.owner, squares.operations[0], squares.region
    value, operands, point = op.result, op.operands, ir.InsertionPoint(op)
    with pytest.raises(RuntimeError, match=r"cannot be erased while 'arith\.addi' uses"):
        op.erase()
    function.erase()
    uses: list[Callable[[], object]] = [
        lambda: op.name,
        lambda: value.type,
        lambda: len(operands),
        lambda: list(squares),
        lambda: region.owner,
        lambda: ir.Operation.create("my.op", ip=point),
        lambda: ir.Operation.create("my.op", operands=[value]),
        function.erase,
    ]
    for use in uses:
        with pytest.raises(RuntimeError, match="has been erased"):
            use()


def test_contexts_do_not_mix(squares: ir.Block) -> None:
    with ir.Context(allow_unregistered_dialects=True):
        foreign = ir.Operation.create("my.op", [ir.IndexType.get()])
        unit = ir.UnitAttr.get()
    uses: list[Callable[[], object]] = [
        lambda: squares.append(foreign),
        lambda: squares.add_argument(foreign.result.type),
        lambda: squares.arguments[0].replace_all_uses_with(foreign.result),
        lambda: squares.owner.attributes.__setitem__("x", unit),
        lambda: ir.ArrayAttr.get([ir.UnitAttr.get(), unit]),
    ]
    for use in uses:
        with pytest.raises(ValueError, match="another Context"):
            use()
    assert unit != ir.UnitAttr.get()


def test_a_module_lives_as_long_as_its_handles() -> None:
    context = ir.Context()
    alive = weakref.ref(context)
    op = ir.Module.parse(MANY_FUNCTIONS, context).body.operations[-1]
    del context
    assert op.sym_name.value == "f4999"
    del op
    assert alive() is None


def test_modules_that_have_traded_ops_are_collected() -> None:
    with ir.Context() as context:
        first, second = ir.Module.parse("module {}  module {}"), ir.Module.create()
    second.body.append(first.body.operations[0])
    first.body.append(second.body.operations[0])
    alive = weakref.ref(context)
    del context, first, second
    gc.collect()
    assert alive() is None


def test_depth_needs_no_stack() -> None:
    def work() -> None:
        with ir.Context(allow_unregistered_dialects=True):
            module, tuples = ir.Module.create(), ir.TupleType.get_tuple([])
            block = module.body
            # This handle holds a chain of all the modules that its op passes through.
            first_handle = last_handle = ir.Operation.create("my.op")
            for _ in range(depth):
                block = ir.Operation.create("my.op", regions=1, ip=ir.InsertionPoint(block)).regions[0].blocks.append()
                tuples = ir.TupleType.get_tuple([tuples])
                next_body = ir.Module.create().body
                next_body.append(last_handle)
                last_handle = next_body.operations[0]
            del first_handle
            module.operation.clone().walk(lambda op: seen.append(op))
            PassManager.parse("any(canonicalize,cse)").run(module)
            texts.extend([str(tuples), str(module)])

    depth, seen, texts = 3000, list[ir.Operation](), list[str]()
    previous = threading.stack_size(256 << 10)
    thread = threading.Thread(target=work)
    thread.start()
    threading.stack_size(previous)
    thread.join()
    assert (len(seen), texts[0].count("<"), texts[1].count("my.op")) == (depth + 1, depth + 1, depth)


def test_threads_share_a_context_and_a_module(context: ir.Context, module: ir.Module) -> None:
    def work(_: int) -> str:
        own = ir.Module.parse(str(module), context)
        PassManager.parse("any(func.func(canonicalize,cse))").run(own)
        return str(own)

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(work, range(64)))) == 1
        with pytest.raises(RuntimeError, match="needs a Context"):
            pool.submit(ir.IndexType.get).result()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
def test_a_child_of_fork_works_without_the_threads() -> None:
    script = """if True:
        import os, signal, sys
        from stratir import ir, passmanager
        text, context = sys.stdin.read(), ir.Context()
        module = ir.Module.parse(text, context)
        if os.fork() == 0:
            signal.alarm(60)
            passmanager.PassManager.parse("any(func.func(cse))").run(module)
            os._exit(str(module) != str(ir.Module.parse(text, context)))
        sys.exit(os.wait()[1] != 0)
    """
    subprocess.run([sys.executable, "-c", script], input=MANY_FUNCTIONS, text=True, check=True)


class Abuser:
    """Does random things to handles of several modules and contexts, live or not."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.contexts = [ir.Context(allow_unregistered_dialects=True) for _ in range(2)]
        self.modules = [ir.Module.parse(BRANCHES, self.contexts[index]) for index in (0, 0, 0, 1)]
        self.pools: dict[type, list[Any]] = {kind: [] for kind in (ir.Operation, ir.Block, ir.Region, ir.Value)}
        self.hashes: list[tuple[object, int]] = []
        self.messages: set[str] = set()
        self.depth = self.successes = 0
        for module in self.modules:
            module.operation.walk(self.keep)

    def keep(self, op: ir.Operation) -> None:
        blocks = [block for region in op.regions for block in region]
        values = [*op.results, *(argument for block in blocks for argument in block.arguments)]
        parts: list[list[Any]] = [[op], blocks, list(op.regions), values]
        for pool, found in zip(self.pools.values(), parts, strict=True):
            pool += found
            self.hashes += [(handle, hash(handle)) for handle in found]

    def any(self, kind: type) -> Any:
        if self.random.random() < 0.02:
            return self.random.choice(
                [None, -1, "text", [], *self.modules, *map(self.random.choice, self.pools.values())]
            )
        return self.random.choice(self.pools[kind])

    def some(self, kind: type) -> list[Any]:
        return [self.any(kind) for _ in range(self.random.choice([0, 0, 1, 2]))]

    def step(self, *_: object) -> None:
        choice = self.random.choice
        op, block, value, index = self.any(ir.Operation), self.any(ir.Block), self.any(ir.Value), choice([-1, 0, 1, 5])

        def point() -> Any:
            return choice([False, ir.InsertionPoint(block), ir.InsertionPoint.at_block_begin(block)])

        def create() -> None:
            types, operands = [each.type for each in self.some(ir.Value)], self.some(ir.Value)
            successors, regions = self.some(ir.Block)[1:], choice([None, 0, 2])
            self.keep(ir.Operation.create(choice(OP_NAMES), types, operands, {}, successors, regions, ip=point()))

        def apply_patterns() -> None:
            patterns = RewritePatternSet()
            patterns.add(None, self.step)
            apply_patterns_and_fold_greedily(op, patterns, stratir.rewrite.GreedyRewriteConfig(max_num_rewrites=20))

        pipeline = choice(["step,canonicalize", "any(step,cse),inline", "optimize", "func.func(step)"])
        actions: list[Callable[[], object]] = [
            create,
            create,
            apply_patterns,
            lambda: PassManager.parse(f"any({pipeline})", passes={"step": self.step}).run(op),
            lambda: op.walk(lambda _: self.step(), choice([ir.WalkOrder.PRE_ORDER, ir.WalkOrder.POST_ORDER])),
            lambda: op.erase(),
            lambda: op.detach_from_parent(),
            lambda: op.move_after(self.any(ir.Operation)),
            lambda: self.keep(op.clone(point(), {value: self.any(ir.Value)})),
            lambda: op.replace_with(self.some(ir.Value)),
            lambda: op.operands.__setitem__(index, value),
            lambda: op.successors.__setitem__(index, block),
            lambda: op.attributes.__delitem__(op.attributes[index].name),
            lambda: op.attributes.__setitem__(op.attributes[index].name, self.any(ir.Operation).attributes[0].attr),
            lambda: (op.verify(), op.write_bytecode(io.BytesIO())),
            lambda: (op.get_asm(assume_verified=True), str(block), str(value), value.get_name(), op.lhs),
            lambda: block.append(op),
            lambda: block.append_to(self.any(ir.Region)),
            lambda: self.pools[ir.Block].append(block.create_after(value.type)),
            lambda: choice([block.erase, lambda: block.erase_argument(index)])(),
            lambda: value.replace_all_uses_with(self.any(ir.Value)),
            lambda: value.set_type(self.any(ir.Value).type),
            lambda: list(map(self.step, block)),
        ]
        if self.depth < 2:
            self.depth += 1
            try:
                with self.contexts[0]:
                    choice(actions)()
                self.successes += 1
            except ORDINARY as error:
                self.messages.add(str(error))
            self.depth -= 1


def check_links(op: ir.Operation) -> None:
    for index, operand in enumerate(op.operands):
        assert (op, index) in [(use.owner, use.operand_number) for use in operand.uses]
    for region in op.regions:
        for block in region:
            assert all(inner.parent == op and inner.block == block for inner in block)


@pytest.mark.parametrize("seed", range(int(os.environ.get("STRATIR_ABUSE_SEEDS", "30"))))
def test_random_abuse_leaves_the_ir_usable(seed: int) -> None:
    abuser = Abuser(seed)
    for _ in range(200):
        abuser.step()
    assert abuser.successes > 10
    # Advice in Rust would mean that the core had stopped a move halfway.
    assert not any("Rewriter::" in message for message in abuser.messages)
    assert all(hash(handle) == old for handle, old in abuser.hashes)
    for op in abuser.pools[ir.Operation]:
        if op.is_live and op.parent is None:
            op.walk(check_links)
            assert op.name.partition(".")[2] in str(op)
            with contextlib.suppress(stratir.Error):
                op.verify()
