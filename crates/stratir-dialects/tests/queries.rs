//! Loops, dominators and aliasing, as a user's pass asks about them.
#![cfg(all(feature = "cf", feature = "func", feature = "memref"))]

use std::rc::Rc;

use stratir::analysis::{AliasAnalysis, DominatorTree, NaturalLoops};
use stratir::prelude::*;
use stratir_dialects::func::FuncOp;

fn parse(text: &str) -> (Ir, FuncOp) {
    let mut context = Context::new();
    stratir_dialects::register_all(&mut context);
    let mut ir = Ir::new(context);
    let function = ir.parse(text).unwrap().walk_of(&ir).next().unwrap();
    (ir, function)
}

const NESTED_LOOPS: &str = "
    func.func @f(%c: i1) {
      cf.br ^outer
    ^outer:
      cf.cond_br %c, ^inner, ^end
    ^inner:
      cf.cond_br %c, ^inner, ^latch
    ^latch:
      cf.br ^outer
    ^end:
      return
    }";

fn blocks<const N: usize>(ir: &Ir, region: Region) -> [Block; N] {
    region.blocks(ir).collect::<Vec<_>>().try_into().unwrap()
}

#[test]
fn nested_loops_have_headers_latches_and_exits() {
    let (ref ir, function) = parse(NESTED_LOOPS);
    let body = function.region_at(ir, 0);
    let [entry, outer, inner, latch, end] = blocks(ir, body);
    let loops = NaturalLoops::new(ir, Rc::new(DominatorTree::new(ir, body)));
    let (big, small) = (loops.innermost(latch).unwrap(), loops.innermost(inner).unwrap());

    assert!(loops.loops().eq([big, small]));
    assert_eq!(loops.innermost(end), None);
    assert_eq!([big, small].map(|of| loops.header(of)), [outer, inner]);
    assert_eq!([big, small].map(|of| (loops.parent(of), loops.depth(of))), [(None, 1), (Some(big), 2)]);
    assert_eq!((loops.blocks(big).len(), loops.blocks(small)), (3, &[inner][..]));
    assert!(loops.contains(big, inner) && !loops.contains(small, latch));
    assert!(loops.latches(ir, big).eq([latch]));
    assert!(loops.exits(ir, big).eq([(outer, end)]));
    assert_eq!([big, small].map(|of| loops.entering_block(ir, of)), [Some(entry), Some(outer)]);
}

#[test]
fn the_common_dominator_is_the_nearest() {
    let (ref ir, function) = parse(NESTED_LOOPS);
    let body = function.region_at(ir, 0);
    let [_, outer, inner, latch, end] = blocks(ir, body);
    let tree = DominatorTree::new(ir, body);
    assert_eq!(tree.common_dominator(latch, end), Some(outer));
    assert_eq!(tree.common_dominator(latch, inner), Some(inner));
}

#[test]
fn a_call_reaches_only_the_memory_that_escaped() {
    let (ref ir, function) = parse(
        "func.func @f(%x: i32) {
           %kept = memref.alloca() : memref<i32>
           %lent = memref.alloca() : memref<i32>
           memref.store %x, %kept[] : memref<i32>
           call @g(%lent) : (memref<i32>) -> ()
           %y = memref.load %kept[] : memref<i32>
           return
         }
         func.func private @g(memref<i32>)",
    );
    let ops: Vec<Op> = function.region_at(ir, 0).ops(ir).collect();
    let analysis = AliasAnalysis::new(ir, function);
    let [kept, lent] = [0, 1].map(|index| analysis.variable_of(ir, ops[index].result_at(ir, 0)));
    let reads_and_writes =
        |place| [2, 3, 4].map(|at| (analysis.may_read(ir, ops[at], place), analysis.may_write(ir, ops[at], place)));
    assert_eq!(reads_and_writes(&kept), [(false, true), (false, false), (true, false)]);
    assert_eq!(reads_and_writes(&lent), [(false, false), (true, true), (false, false)]);
}
