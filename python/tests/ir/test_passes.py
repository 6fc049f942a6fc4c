"""Pipelines, patterns, IRDL and PDL."""

import threading

import pytest

import stratir
from stratir import dialects, ir
from stratir.dialects import arith
from stratir.passmanager import ExternalPass, PassManager
from stratir.rewrite import (
    GreedyRewriteConfig,
    PatternRewriter,
    PDLModule,
    RewritePatternSet,
    apply_patterns_and_fold_greedily,
)


def double_by_adding(op: ir.Operation, rewriter: PatternRewriter) -> None:
    factor = op.rhs.owner
    if isinstance(factor, arith.ConstantOp) and factor.value.value == 2:
        rewriter.replace_op(op, arith.addi(op.lhs, op.lhs))


def patterns_of(root: str | None, pattern: stratir.rewrite.Pattern) -> RewritePatternSet:
    patterns = RewritePatternSet()
    patterns.add(root, pattern)
    return patterns


def test_a_pipeline_runs(module: ir.Module, squares: ir.Block) -> None:
    squares.operations[0].clone(ir.InsertionPoint.at_block_terminator(squares))
    manager = PassManager.parse("builtin.module( func.func(cse) )")
    manager.add("canonicalize{max-iterations=2}, symbol-dce")
    assert str(manager) == "builtin.module(func.func(cse),canonicalize{max-iterations=2},symbol-dce)"
    manager.run(module.operation)
    assert len(squares.operations) == 4
    with pytest.raises(ValueError, match="did you mean `cse`"):
        manager.add("csee")


def test_python_passes_take_their_turns(module: ir.Module) -> None:
    calls: list[tuple[str, int]] = []

    def note(op: ir.Operation) -> None:
        assert threading.current_thread() is threading.main_thread()
        calls.append((op.name, str(op).count("arith.")))

    def double(op: ir.Operation, _: ExternalPass) -> None:
        apply_patterns_and_fold_greedily(op, patterns_of("arith.muli", double_by_adding))

    manager = PassManager.parse("builtin.module(func.func(note, double, cse))", passes={"note": note, "double": double})
    manager.add(note, op_name="func.func")
    manager.add(note)
    manager.run(module)
    assert calls == [("func.func", 3), ("func.func", 2), ("func.func", 3), ("func.func", 1), ("builtin.module", 4)]


def test_failures_stop_a_pipeline(module: ir.Module) -> None:
    def run(function: stratir.passmanager.PassFunction) -> None:
        manager = PassManager("builtin.module")
        manager.nest("func.func").add(function, "mine")
        manager.run(module)

    raised: list[KeyboardInterrupt] = []

    def interrupt(op: ir.Operation) -> None:
        raised.append(KeyboardInterrupt())
        raise raised[-1]

    with pytest.raises(KeyboardInterrupt) as caught:
        run(interrupt)
    assert raised == [caught.value]
    with pytest.raises(stratir.Error, match="the pass `mine` failed"):
        run(lambda op, state: state.signal_pass_failure())
    with pytest.raises(RuntimeError, match="cannot be moved or erased"):
        run(lambda op: op.erase())
    with pytest.raises(RuntimeError, match=r"may change only the 'func\.func'"):
        run(lambda op: module.body.operations[1].erase())
    with pytest.raises(RuntimeError, match="cannot run a pipeline"):
        run(PassManager().run)
    assert module.operation.verify()
    with pytest.raises(stratir.Error, match="invalid after the stage `mine`"):
        run(lambda op: op.entry_block.operations[-1].erase())


def test_drivers_refuse_ir_that_is_invalid_or_dangles(module: ir.Module, squares: ir.Block) -> None:
    manager = PassManager.parse("any(canonicalize)")
    manager.enable_verifier(False)
    copy = squares.operations[0].clone()
    with pytest.raises(RuntimeError, match=r"a detached 'arith\.muli'"):
        manager.run(module)
    copy.erase()
    ir.Operation.create("arith.addi", ip=ir.InsertionPoint.at_block_begin(squares))
    with pytest.raises(stratir.Error, match=r"'arith\.addi' op"):
        manager.run(module)
    with pytest.raises(stratir.Error, match=r"'arith\.addi' op"):
        apply_patterns_and_fold_greedily(module, RewritePatternSet())


def test_other_threads_are_kept_out_while_a_pass_runs(module: ir.Module) -> None:
    errors = []

    def intrude() -> None:
        with pytest.raises(RuntimeError, match="another thread") as caught:
            str(module)
        errors.append(caught)

    def wait_for_intruder(op: ir.Operation) -> None:
        thread = threading.Thread(target=intrude)
        thread.start()
        thread.join()

    PassManager.parse("any(wait)", passes={"wait": wait_for_intruder}).run(module)
    assert len(errors) == 1


def test_patterns_go_by_benefit_and_see_new_ops(module: ir.Module, twice: ir.Block) -> None:
    def add_by_shifting(op: ir.Operation, rewriter: PatternRewriter) -> None:
        if op.lhs == op.rhs:
            rewriter.replace_op(op, arith.shli(op.lhs, arith.constant(op.lhs.type, 1)))

    patterns = patterns_of(None, lambda op, rewriter: None)
    patterns.add(arith.MulIOp, lambda op, rewriter: rewriter.replace_op(op, op.lhs))
    patterns.add(arith.MulIOp, double_by_adding, benefit=2)
    patterns.add(arith.AddIOp, add_by_shifting)
    location = twice.operations[1].location
    apply_patterns_and_fold_greedily(module, patterns.freeze())
    assert [op.name for op in twice] == ["arith.constant", "arith.shli", "func.return"]
    assert twice.operations[1].location == location


def test_patterns_that_misbehave(module: ir.Module) -> None:
    def apply(pattern: stratir.rewrite.Pattern) -> None:
        apply_patterns_and_fold_greedily(
            module, patterns_of("arith.addi", pattern), GreedyRewriteConfig(max_num_rewrites=50)
        )

    kept: list[PatternRewriter] = []
    apply(lambda op, rewriter: kept.append(rewriter))
    with pytest.raises(RuntimeError, match="after its pattern has returned"):
        kept[0].erase_op(module.operation)
    with pytest.raises(ZeroDivisionError):
        apply(lambda op, rewriter: 1 / 0)
    with pytest.raises(RuntimeError, match="cannot apply patterns"):
        apply(lambda op, rewriter: apply(double_by_adding))
    with pytest.raises(stratir.Error, match="do not converge"):
        apply(lambda op, rewriter: rewriter.replace_op(op, op.clone()))
    with pytest.raises(stratir.Error, match=r"'arith\.subi' op"):
        apply(lambda op, rewriter: rewriter.replace_op(op, ir.Operation.create("arith.subi", op.results.types)))


def test_irdl_and_pdl(context: ir.Context, twice: ir.Block, module: ir.Module) -> None:
    context.load_irdl("""irdl.dialect @my {
      irdl.operation @copy attributes {stratir.traits = ["Pure"]} {
        %t = irdl.any
        irdl.operands(input: %t)
        irdl.results(output: %t)
      }
    }""")
    text, product = str(module), twice.operations[1]
    product.operands[0] = dialects.my.copy(product.lhs, ip=ir.InsertionPoint(product))
    assert (module.operation.verify(), product.lhs.owner.input) == (True, twice.arguments[0])
    skip_copy = ir.Module.parse("""pdl.pattern : benefit(1) {
      %x = operand
      %type = type
      %copy = operation "my.copy"(%x : !pdl.value) -> (%type : !pdl.type)
      rewrite %copy { replace %copy with (%x : !pdl.value) }
    }""")
    apply_patterns_and_fold_greedily(module, PDLModule(skip_copy).freeze())
    assert str(module) == text
    with pytest.raises(stratir.Error, match=r"<irdl>:1:"):
        context.load_irdl("irdl.dialect @arith {}")
