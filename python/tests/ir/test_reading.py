"""Parsing, printing, walking and inspecting."""

import io
from pathlib import Path

import pytest

import stratir
from stratir import ir


def test_text_and_bytecode_round_trip(module: ir.Module, tmp_path: Path) -> None:
    file = io.BytesIO()
    module.operation.write_bytecode(file)
    (tmp_path / "saved.mlir").write_bytes(b"\xef\xbb\xbf" + str(module).replace("\n", "\r\n").encode())
    copies = [ir.Module.parse(source) for source in (str(module), file.getvalue(), bytearray(file.getvalue()))]
    copies.append(ir.Module.parseFile(tmp_path / "saved.mlir"))
    assert [str(copy) for copy in copies] == [str(module)] * 4


def test_an_op_in_a_block_is_written_alone(module: ir.Module, squares: ir.Block) -> None:
    file = io.BytesIO()
    module.body.operations[1].write_bytecode(file)
    assert str(ir.Operation.parse(file.getvalue())).strip() == str(module.body.operations[1])
    with pytest.raises(stratir.Error, match="from outside"):
        squares.operations[0].write_bytecode(file)


def test_errors_have_their_place(tmp_path: Path) -> None:
    with pytest.raises(ir.MLIRError, match=r"(?s)in\.mlir:1:\d+: error: .*%x = arith\.addi"):
        ir.Module.parse("%x = arith.addi %y", source_name="in.mlir")
    with pytest.raises(stratir.Error, match="neither bytecode nor UTF-8"):
        ir.Module.parse(b"\xff")
    with pytest.raises(FileNotFoundError, match=r"absent\.mlir"):
        ir.Module.parseFile(tmp_path / "absent.mlir")


def test_unregistered_dialects_can_be_allowed_later() -> None:
    context = ir.Context()
    kept = ir.Module.parse("", context)
    with pytest.raises(stratir.Error, match=r"Context\.allow_unregistered_dialects"):
        ir.Module.parse('"my.op"() : () -> ()', context)
    with pytest.raises(ValueError, match=r"unknown op `my\.op`"):
        ir.Operation.create("my.op", ip=ir.InsertionPoint(kept.body))
    context.allow_unregistered_dialects = True
    assert ir.Module.parse('"my.op"() : () -> ()', context).context is context


def test_print_options(module: ir.Module, capfd: pytest.CaptureFixture[str]) -> None:
    op = module.operation
    assert '"arith.addi"(' in op.get_asm(print_generic_op_form=True)
    assert 'loc("-":3:9)' in op.get_asm(enable_debug_info=True, use_local_scope=True)
    assert op.get_asm(binary=True, skip_regions=True) == b"module {...}\n"
    op.print()
    assert capfd.readouterr().out == str(module)
    with pytest.raises(TypeError, match="no option `colour`"):
        op.get_asm(colour=True)  # type: ignore[call-overload]


def test_sequences(squares: ir.Block, i32: ir.Type) -> None:
    ops = squares.operations
    assert (len(ops), ops[-1].name, ops[-4]) == (4, "func.return", ops[0])
    assert [op.name for op in ops[1::2]] == ["arith.muli", "func.return"]
    assert list(reversed(ops)) == list(ops)[::-1]
    assert ops[2].operands[-1] == ops[1].result
    assert ops[2].operands + ops[2].results == [op.result for op in ops[:3]]
    assert (squares.arguments.types, ops.index(ops[2]), ops[1] in ops) == ([i32, i32], 2, True)
    assert not ops[0].regions
    for index in (4, -5):
        with pytest.raises(IndexError):
            ops[index]


def test_values(squares: ir.Block) -> None:
    first, _, add, _ = squares
    argument, result = squares.arguments[1], add.operands[0]
    assert isinstance(result, ir.OpResult)
    assert (argument.owner, argument.arg_number, result.owner, result.result_number) == (squares, 1, first, 0)
    assert [(use.owner, use.operand_number) for use in result.uses] == [(add, 0)]
    assert (argument.get_name(), add.result.get_name()) == ("%arg1", "%2")
    assert len({result, first.result, ir.Value(result), argument}) == 2
    assert str(squares).startswith("^bb0(%arg0: i32, %arg1: i32):\n  %0 = arith.muli")
    with pytest.raises(ValueError, match="is an OpResult"):
        ir.BlockArgument(result)


def test_equal_modules_share_no_handles(module: ir.Module) -> None:
    other = ir.Module.parse(str(module))
    assert module.body.operations[0] != other.body.operations[0]
    assert module.body.operations[0].parent == module.operation
    assert module.operation.parent is None


def test_attributes_and_fields(module: ir.Module, squares: ir.Block) -> None:
    function, add = squares.owner, squares.operations[2]
    function.attributes["my.mark"] = ir.UnitAttr.get()
    assert list(function.attributes) == ["function_type", "my.mark", "sym_name"]
    assert (function.attributes[-1].name, function.sym_name.value, function.sym_visibility) == (
        "sym_name",
        "squares",
        None,
    )
    del function.attributes["my.mark"]
    assert ("my.mark" in function.attributes, len(function.attributes), function.attributes.get("x", 7)) == (
        False,
        2,
        7,
    )
    assert ([add.lhs, add.rhs], function.body.blocks[0]) == (list(add.operands), squares)
    with pytest.raises(KeyError):
        del function.attributes["my.mark"]
    with pytest.raises(AttributeError, match="has no field `left`"):
        _ = add.left


def test_walk(module: ir.Module) -> None:
    def walked(order: ir.WalkOrder, answers: dict[str, ir.WalkResult]) -> list[str]:
        names = []

        def visit(op: ir.Operation) -> ir.WalkResult | None:
            names.append(op.name.partition(".")[2])
            return answers.get(names[-1])

        module.operation.walk(visit, order)
        return names

    stop, skip = {"func": ir.WalkResult.INTERRUPT}, {"func": ir.WalkResult.SKIP}
    assert walked(ir.WalkOrder.POST_ORDER, stop) == ["muli", "muli", "addi", "return", "func"]
    assert walked(ir.WalkOrder.PRE_ORDER, skip) == ["module", "func", "func"]
    assert walked(ir.WalkOrder.PRE_ORDER, {})[:3] == ["module", "func", "muli"]


def test_symbols(module: ir.Module) -> None:
    table = ir.SymbolTable(module.operation)
    user = ir.Operation.parse('"my.use"() {of = [{f = @twice}]} : () -> ()')
    module.body.append(user)
    assert table.insert(table["twice"].clone()).value == "twice_0"
    table.replace_all_symbol_uses("twice", "twice_0", module.operation)
    del table["twice"]
    assert (list(table), str(user.attributes["of"])) == (["squares", "twice_0"], "[{f = @twice_0}]")
    assert module.operation.verify()


def test_locations() -> None:
    place = ir.Location.file("a.py", 3, 7)
    call = ir.Location.callsite(ir.Location.name("f", place), [place, ir.Location.unknown()])
    assert str(call) == 'loc(callsite("f"("a.py":3:7) at callsite("a.py":3:7 at unknown)))'
    child = ir.FileLineColLoc(ir.NameLoc(ir.CallSiteLoc(call).callee).child_loc)
    assert (child, child.filename, child.start_line, child.end_col) == (place, "a.py", 3, 7)
    assert ir.FusedLoc(ir.Location.fused([place, call])).locations == [place, call]
    assert ir.Location.from_attr(place.attr) == place
    with place:
        assert (ir.Location.current, ir.Operation.create("my.op").location) == (place, place)
    assert ir.Location.current is None
