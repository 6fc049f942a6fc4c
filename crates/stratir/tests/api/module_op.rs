//! `builtin.module`, and the trait for other ops with one block.

use stratir::builtin::{ModuleOp, StringAttr, SymbolRefAttr};
use stratir::prelude::*;

use crate::toy::*;

#[test]
fn created_detached_with_a_location_and_a_name() {
    let mut ir = Ir::new(context());
    let place = Location::place(&ir, StringAttr::new(&ir, "a.toy"), 3, 4);
    let [named, unnamed] = [Some("m"), None].map(|name| ModuleOp::new(&mut Rewriter::new(&mut ir), place, name));
    assert_eq!((named.block(&ir), named.location(&ir)), (None, place));
    assert_eq!((named.sym_name(&ir).unwrap().as_str(&ir), unnamed.sym_name(&ir)), ("m", None));
    assert_eq!(named.region(&ir).single_block(&ir), Some(named.body(&ir)));
    assert_eq!(named.display(&ir).to_string(), "module @m {\n}\n");
}

#[test]
fn isolated_graph_region_without_terminator() {
    let (mut ir, module) = parse("%b = toy.twice %a\n%a = toy.twice %b");
    assert!(module.operands(&ir).is_empty() && module.results(&ir).is_empty());
    assert!(module.has_trait::<NoTerminator>(&ir) && module.has_trait::<SingleBlock>(&ir));
    assert!(module.has_trait::<IsolatedFromAbove>(&ir) && !module.region(&ir).has_ssa_dominance(&ir));
    assert!(ir.parse("%a = toy.const 1 : i32\nmodule {\n%b = toy.twice %a\n}").is_err());
    assert!(ir.parse("module {\n^a:\n^b:\n}").is_err());
    let in_function = ir.parse("toy.func @f {\n%b = toy.twice %a\n%a = toy.twice %b\ntoy.return\n}");
    assert_contains(in_function.unwrap_err(), "dominate");
}

#[test]
fn body_front_iteration_append_and_insert() {
    let (mut ir, module) = parse("%a = toy.const 1 : i32\n%b = toy.twice %a");
    let (body, rewriter) = (module.body(&ir), &mut Rewriter::new(&mut ir));
    let [front, back] = [0, 2].map(|value| {
        let value = int(rewriter, value);
        rewriter.create_detached(ConstOp::build(value))
    });
    module.push_back(rewriter, back);
    rewriter.move_op(front, InsertPoint::Before(body.first_op(rewriter).unwrap()));
    assert_eq!((body.first_op(rewriter), body.ops(rewriter).count()), (Some(*front), 4));
    assert!(body.ops_of::<ConstOp>(rewriter).map(|op| op.value(rewriter)).eq((0..3).map(|value| int(rewriter, value))));
}

#[test]
fn symbol_and_symbol_table() {
    let (mut ir, top) = parse("module @inner {\ntoy.func @f {\ntoy.call @f\ntoy.return\n}\n}\ntoy.call @inner::@f");
    let [inner_name, f, g, outer] = ["inner", "f", "g", "outer"].map(|name| StringAttr::new(&ir, name));
    let inner = top.symbols(&ir).lookup(&ir, inner_name).unwrap().cast::<ModuleOp>(&ir).unwrap();
    let (function, rewriter) = (first::<FuncOp>(&ir, top), &mut Rewriter::new(&mut ir));
    let (top_table, table) = (top.symbols(rewriter), inner.symbols(rewriter));
    assert_eq!(top_table.lookup(rewriter, f), None);
    assert_eq!(top_table.resolve(rewriter, SymbolRefAttr::new(rewriter, inner_name, [f])), Some(*function));
    assert_eq!((top_table.uses(rewriter).len(), table.uses(rewriter).len()), (1, 1));

    table.rename(rewriter, function, g).unwrap();
    top_table.rename(rewriter, inner, outer).unwrap();
    assert_eq!((table.lookup(rewriter, f), table.lookup(rewriter, g)), (None, Some(*function)));
    assert_contains(top.display(rewriter), "toy.call @outer::@g");
    assert_contains(top.display(rewriter), "toy.call @g");

    let twin = rewriter.create_detached(FuncOp::build(g));
    assert_contains(table.insert(rewriter, twin).unwrap_err(), "redefines the symbol `@g`");
    inner.push_back(rewriter, twin);
    assert_contains(top.verify(rewriter).unwrap_err(), "redefines the symbol `@g`");
}

#[test]
fn single_block_implicit_terminator() {
    let (mut ir, module) = function("toy.scope {\n}\ntoy.scope {\ntoy.yield %x : i32\n}\ntoy.return");
    assert_eq!(outline(&ir, module), "scope yield scope yield return");
    assert_eq!(module.display(&ir).to_string().matches("toy.yield").count(), 1);
    assert!(first::<ScopeOp>(&ir, module).has_trait::<SingleBlockImplicitTerminator<YieldOp>>(&ir));
    assert_contains(ir.parse(r#""toy.scope"() ({ toy.return }) : () -> ()"#).unwrap_err(), "with 'toy.yield'");
    assert_contains(ir.parse("toy.scope {\ntoy.yield\n^b:\ntoy.yield\n}").unwrap_err(), "one block");
}
