//! Misused handles, and edits that would break the IR's links, panic at the line that made the mistake.

use stratir::analysis::{Dominance, DominatorTree, PostDominance};
use stratir::pass::PassManager;
use stratir::prelude::*;
use stratir::rewrite::Greedy;
use stratir::{Locations, Mapping, Order};

use crate::toy::*;

/// Checks that each expression panics on a line of this invocation, with `message`.
macro_rules! assert_panic_here {
    ($message:literal: $($call:expr),+ $(,)?) => {{
        let mut wrong = Vec::new();
        let lines = line!()..=line!() + [$(stringify!($call)),+].len() as u32;
        $(match catch(|| _ = $call) {
            Some(panic) if panic.file == file!() && lines.contains(&panic.line) && panic.message.contains($message) => {}
            other => wrong.push(format!("{}: {other:?}", stringify!($call))),
        })+
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    }};
}

const BODY: &str = "toy.scope {\n%a = toy.add %x, %y : i32\n%b = toy.twice %a\n%c = toy.const 1 : i32\n}\ntoy.return";

/// Uses the handles inside `scope`, which `spoil` makes unusable in the `Ir` that it leaves.
fn use_bad_handles(spoil: impl FnOnce(&mut Ir, ScopeOp) -> ScopeOp) {
    let (mut ir, module) = function(BODY);
    let (scope, add, constant): (ScopeOp, AddOp, ConstOp) =
        (first(&ir, module), first(&ir, module), first(&ir, module));
    let (value, block, region) = (add.sum(&ir), add.block(&ir).unwrap(), scope.body(&ir));
    let live = spoil(&mut ir, scope);
    let (live_add, live_region, one) = (first::<AddOp>(&ir, live), live.body(&ir), int(&ir, 1));
    let (live_value, live_block) = (live_add.sum(&ir), live_add.block(&ir).unwrap());
    assert!(!add.is_live(&ir) && !value.is_live(&ir) && !block.is_live(&ir) && !region.is_live(&ir));
    assert_panic_here!("stale handle":
        add.name(&ir), add.operands(&ir), add.parent_op(&ir), add.attributes(&ir), add.cast::<AddOp>(&ir),
        add.walk(&ir), add.post_order(&ir), add.visit(&ir, |_| ()), add.verify(&ir), add.display(&ir), add.dump(&ir),
        add.effects(&ir), add.is_speculatable(&ir), add.is_trivially_dead(&ir), add.error(&ir, ""),
        add.contains(&ir, *live), live.contains(&ir, *add), live.is_equivalent(&ir, add, Locations::Ignore),
        add.lhs(&ir), add.sum(&ir), constant.value(&ir), scope.body(&ir),
        value.ty(&ir), value.uses(&ir), value.defining_op(&ir), value.constant(&ir), value.region(&ir),
        block.ops(&ir), block.arguments(&ir), block.predecessors(&ir), block.terminator(&ir),
        region.blocks(&ir), region.walk(&ir), region.contains(&ir, live_region), live_region.contains(&ir, region),
        DominatorTree::new(&ir, region), Dominance::new().tree(&ir, region),
        Dominance::new().value_dominates(&ir, live_value, *add), Dominance::new().block_dominates(&ir, live_block, block),
        PostDominance::new().op_post_dominates(&ir, *live, *add), PassManager::new("any").run(&mut ir, scope),
    );
    let (rewriter, ty) = (&mut Rewriter::new(&mut ir), live_value);
    rewriter.before(live_add);
    assert_panic_here!("stale handle":
        rewriter.erase(add), rewriter.detach(add), rewriter.before(add), rewriter.fold(add),
        rewriter.replace(live_add, [value]), rewriter.replace_all_uses(value, ty),
        rewriter.create(AddOp::build(value, value)), rewriter.create(TwiceOp::build(value)),
        add.set_lhs(rewriter, live_value), live_add.set_lhs(rewriter, value), constant.set_value(rewriter, one),
        rewriter.set_operand(live_add, 0, value), rewriter.set_attribute(add, "a", one),
        rewriter.move_op(add, InsertPoint::End(live_block)), rewriter.move_op(live_add, InsertPoint::End(block)),
        rewriter.clone_op(add, &mut Mapping::new()), rewriter.clone_blocks(region, live_region, None, &mut Mapping::new()),
        rewriter.create_block(region, []), rewriter.erase_blocks(&[block]), rewriter.swap_regions(live, scope),
        rewriter.move_block(live_block, live_region, Some(block)), rewriter.split_block(InsertPoint::Start(block)),
        rewriter.walk(scope, Order::Pre, |_, _| ()), Greedy::new().apply(rewriter, scope, &Patterns::new()),
    );
    live.verify(rewriter).unwrap();
}

#[test]
fn stale_handles_panic_even_when_their_slots_are_reused() {
    use_bad_handles(|ir, scope| {
        let rewriter = &mut Rewriter::new(ir);
        let spare = rewriter.before(scope).clone_op(scope, &mut Mapping::new());
        rewriter.erase(scope);
        rewriter.clone_op(spare, &mut Mapping::new()).cast(rewriter).unwrap()
    });
}

#[test]
fn foreign_handles_panic() {
    use_bad_handles(|ir, scope| {
        // Generations start at random, so one `Ir` in 2^15 cannot tell.
        let (other, module) = (0..8).map(|_| function(BODY)).find(|(other, _)| !scope.is_live(other)).unwrap();
        *ir = other;
        first(ir, module)
    });
}

#[test]
fn handles_into_an_erased_copy_of_a_function_stay_stale() {
    let (mut ir, module) = function(BODY);
    let (function, rewriter) = (first::<FuncOp>(&ir, module), &mut Rewriter::new(&mut ir));
    let copy = rewriter.clone_op(function, &mut Mapping::new());
    let add = first::<AddOp>(rewriter, copy);
    rewriter.erase(copy);
    rewriter.clone_op(function, &mut Mapping::new());
    assert_panic_here!("stale handle": add.lhs(rewriter));
}

#[test]
fn edits_that_would_break_links_panic_and_change_nothing() {
    let (mut ir, module) = function(BODY);
    let (function, scope, add): (FuncOp, ScopeOp, AddOp) = (first(&ir, module), first(&ir, module), first(&ir, module));
    let (outer, inner, x) = (function.body(&ir), scope.body(&ir), add.lhs(&ir));
    let (entry, top, before) = (outer.entry(&ir).unwrap(), module.body(&ir), module.display(&ir).to_string());
    let rewriter = &mut Rewriter::new(&mut ir);
    assert_panic_here!("still had uses":
        rewriter.erase(add), rewriter.erase_arguments(entry, |_| true), rewriter.transfer(add, InsertPoint::End(top), &mut Mapping::new()),
    );
    assert_panic_here!("itself":
        rewriter.move_op(scope, InsertPoint::Before(*add)),
        rewriter.move_block(entry, inner, None),
        rewriter.inline_block(entry, InsertPoint::Before(*add), &[x, x]),
    );
    assert_panic_here!("inside them": rewriter.clone_blocks(outer, inner, None, &mut Mapping::new()));
    assert_panic_here!("another function":
        rewriter.move_op(add, InsertPoint::End(top)),
        rewriter.before(function).create(TwiceOp::build(x)),
    );
    assert_eq!(module.display(rewriter).to_string(), before);
}

#[test]
fn erasing_an_op_twice_at_once_panics() {
    let (mut ir, module) = function(BODY);
    let op = *first::<ConstOp>(&ir, module);
    assert_panic_here!("twice": Rewriter::new(&mut ir).erase_all(&[op, op]));
}
