"""Building and changing IR."""

import pytest

import stratir
from stratir import ir
from stratir.dialects import arith, cf, func, memref, scf, stablehlo


def names(block: ir.Block) -> list[str]:
    return [op.name for op in block]


def constant(value: int, ip: ir.InsertionPoint | None = None) -> ir.Operation:
    attributes = {"value": ir.Attribute.parse(f"{value} : i32")}
    return ir.Operation.create("arith.constant", attributes=attributes, infer_type=True, ip=ip)


def test_builders(i32: ir.Type) -> None:
    module, index = ir.Module.create(), ir.IndexType.get()
    with ir.InsertionPoint(module.body):
        function = func.FuncOp("sum", ([index], [i32]))
    with ir.InsertionPoint(function.add_entry_block()):
        zero, one = (arith.constant(index, number) for number in (0, 1))
        buffer = memref.alloc(ir.Type.parse("memref<?xi32>"), function.arguments, alignment=16)
        loop = scf.ForOp([i32], zero, function.arguments[0], one, [arith.constant(i32, 0)])
        with ir.InsertionPoint(loop.region.blocks.append(index, i32)):
            counter, total = loop.arguments
            scf.yield_([arith.addi(total, memref.load(buffer, [counter]))])
        func.return_([arith.select(arith.cmpi(arith.CmpIPredicate.slt, zero, one), loop, func.call(function, [one]))])
    assert module.operation.verify()
    assert all(text in str(module) for text in ("arith.cmpi slt", "{alignment = 16 : i64}", "call @sum(%c1)"))
    assert (isinstance(loop, scf.ForOp), isinstance(loop, scf.IfOp), loop.upper_bound) == (
        True,
        False,
        function.arguments[0],
    )
    with pytest.raises(TypeError, match="needs its operand `rhs`"):
        arith.addi(zero)
    with pytest.raises(TypeError, match="needs a keyword: limit_indices or start_indices"):
        stablehlo.slice(i32, zero, [0], [1], [1])
    with pytest.raises(AttributeError, match="no op for `add`"):
        _ = arith.add


def test_what_mlir_has_beside_the_fields(module: ir.Module, twice: ir.Block) -> None:
    [product] = ir.get_ops_of_type(twice.owner, arith.MulIOp)
    function = ir.get_parent_of_type(product, func.FuncOp)
    assert function is not None
    function.sym_name, product.rhs = ir.StringAttr.get("square"), product.lhs
    assert (str(function.type), function.is_external) == ("(i32) -> i32", False)
    assert all(text in str(module) for text in ("@square(", "arith.muli %arg0, %arg0"))
    ones = stablehlo.constant(ir.Attribute.parse("dense<1.0> : tensor<2xf32>"))
    assert stablehlo.AddOp(ones, ones).verify()
    with pytest.raises(AttributeError, match="`name` cannot be assigned to"):
        product.name = "my.op"  # type: ignore[misc]


def test_blocks_and_branches(i32: ir.Type) -> None:
    function = func.FuncOp("f", ([i32], []))
    entry = function.add_entry_block()
    last = entry.create_after()
    middle = last.create_before(i32)
    branch = cf.br(list(entry.arguments), last, ip=ir.InsertionPoint(entry))
    cf.br([], last, ip=ir.InsertionPoint(middle))
    func.return_([], ip=ir.InsertionPoint(last))
    with pytest.raises(stratir.Error, match=r"cf\.br"):
        function.verify()
    branch.successors[0] = middle
    assert function.verify()
    assert (list(function.body), last.predecessors, entry.successors) == ([entry, middle, last], [middle], [middle])


def test_detached_ops_keep_their_identity_wherever_they_go(module: ir.Module, twice: ir.Block, i32: ir.Type) -> None:
    three, four = constant(3), constant(4)
    result = three.result
    known = {three, result}
    total = ir.Operation.create("arith.addi", [i32], [result, four.result])
    for op in (total, four, three):
        ir.InsertionPoint.at_block_begin(twice).insert(op)
    twice.operations[-1].operands[0] = total.result
    assert module.operation.verify()
    assert twice.operations[:3] == [three, four, total]
    assert {twice.operations[0], total.operands[0]} == known
    assert result.owner.block == twice


def test_a_detached_region_can_use_the_values_of_a_function(module: ir.Module, squares: ir.Block, i32: ir.Type) -> None:
    first, second, add, _ = squares
    wrapper = ir.Operation.create("scf.execute_region", [i32])
    body = ir.Block.create_at_start(wrapper.regions[0])
    body.append(second)
    scf.yield_([second.result], ip=ir.InsertionPoint(body))
    add.replace_uses_of_with(second.result, wrapper.result)
    wrapper.move_after(first)
    assert module.operation.verify()
    assert (names(squares)[1], second.parent) == ("scf.execute_region", wrapper)


def test_functions_move_between_modules(module: ir.Module, squares: ir.Block) -> None:
    function, text, other = squares.owner, str(module), ir.Module.create()
    for _ in range(3):
        other.body.append(function)
        assert (squares.owner.parent, len(module.body.operations)) == (other.operation, 1)
        function.move_before(module.body.operations[0])
    assert str(module) == text


def test_a_body_moves_to_another_function(module: ir.Module, squares: ir.Block) -> None:
    old = squares.owner
    new = func.FuncOp("renamed", old.function_type, ip=ir.InsertionPoint(old))
    squares.append_to(new.body)
    old.erase()
    assert module.operation.verify()
    assert (squares.owner, len(new.body.blocks), len(squares.operations)) == (new, 1, 4)


def test_detached_ops_outlive_their_function(module: ir.Module, squares: ir.Block, twice: ir.Block) -> None:
    first, second = (constant(7, ir.InsertionPoint(block)).detach_from_parent() for block in (squares, twice))
    other = ir.Module.create()
    squares.owner.erase()
    dangling = twice.operations[1].clone()
    with pytest.raises(ValueError, match="cannot leave its function"):
        other.body.append(twice.owner)
    dangling.erase()
    other.body.append(twice.owner)
    assert [op.value.value for op in (first, second)] == [7, 7]


def test_what_is_used_stays_in_its_function(module: ir.Module, squares: ir.Block, twice: ir.Block) -> None:
    text = str(module)
    with pytest.raises(ValueError, match="cannot leave its function"):
        twice.append(squares.operations[0])
    with pytest.raises(ValueError, match="another function or module"):
        twice.operations[1].operands[0] = squares.arguments[0]
    with pytest.raises(ValueError, match="into itself"):
        twice.append(twice.owner)
    assert str(module) == text


def test_cloning_with_a_mapping_inlines(module: ir.Module, squares: ir.Block, twice: ir.Block) -> None:
    mapping: dict[ir.Value, ir.Value] = dict.fromkeys(squares.arguments, twice.arguments[0])
    with ir.InsertionPoint.at_block_terminator(twice):
        for op in squares.operations[:-1]:
            op.clone(mapping=mapping)
    twice.operations[1].replace_with([mapping[squares.operations[-1].operands[0]]])
    assert module.operation.verify()
    assert names(twice) == ["arith.constant", "arith.muli", "arith.muli", "arith.addi", "func.return"]
    assert str(module.operation.clone()) == str(module)


def test_replacing_uses(squares: ir.Block) -> None:
    first, second, add, _ = squares
    a, b = squares.arguments
    b.replace_all_uses_except(a, second)
    assert list(second.operands) == [b, b]
    b.replace_all_uses_with(a)
    second.result.replace_all_uses_with(first.result)
    second.erase()
    squares.erase_argument(1)
    assert (list(add.operands), list(squares.arguments), second.is_live) == ([first.result] * 2, [a], False)


def test_loops_survive_edits(module: ir.Module, squares: ir.Block) -> None:
    seen = []
    for op in squares:
        seen.append(op.name)
        if len(seen) == 1:
            squares.operations[-1].erase()
            constant(0, ir.InsertionPoint.after(op))
        elif op.name == "arith.addi":
            op.erase()
    assert seen == ["arith.muli", "arith.muli", "arith.addi"]

    def erase_functions(op: ir.Operation) -> None:
        seen.append(op.name)
        for function in module.body if op.name == "func.func" else ():
            function.erase()

    module.operation.walk(erase_functions, ir.WalkOrder.PRE_ORDER)
    assert seen[3:] == ["builtin.module", "func.func"]
