//! Misused handles, and edits that would break the IR's links, panic at the line that made the mistake.

use stratir::analysis::{Dominance, DominatorTree, PostDominance};
use stratir::builtin::{
    ArrayAttr, IntegerAttr, IntegerType, NameLoc, StringAttr, TypeAttr, UnrealizedConversionCastOp,
};
use stratir::pass::PassManager;
use stratir::prelude::*;
use stratir::rewrite::{Greedy, Listener};
use stratir::{Locations, Mapping, OpKind, Order};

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

/// Counts the edits that it hears of.
struct Edits(usize);

impl Listener for Edits {
    fn op_inserted(&mut self, _: &Ir, _: Op) {
        self.0 += 1;
    }

    fn op_modified(&mut self, _: &Ir, _: Op) {
        self.0 += 1;
    }

    fn op_erasing(&mut self, _: &Ir, _: Op) {
        self.0 += 1;
    }

    fn block_inserted(&mut self, _: &Ir, _: Block) {
        self.0 += 1;
    }

    fn block_erasing(&mut self, _: &Ir, _: Block) {
        self.0 += 1;
    }
}

#[test]
fn edits_of_several_steps_panic_before_the_first() {
    let (mut ir, module) = parse(
        r#"toy.func @f {
        ^entry(%x: i32):
          %c = toy.const 1 : i32
          %p:2 = "demo.pair"() ({ %a = toy.add %x, %c : i32 }) : () -> (i32, i32)
          "demo.go"(%p#0, %p#1)[^next] : (i32, i32) -> ()
        ^next(%y: i32):
          %t = toy.twice %y
          toy.return
        ^spare(%z: i32):
          toy.return %t, %z : i32, i32
        }
        toy.func @g { toy.return }"#,
    );
    let [f, g] = module.body(&ir).ops_of::<FuncOp>(&ir).collect::<Vec<_>>()[..] else { panic!() };
    let [entry, next, spare] = f.body(&ir).blocks(&ir).collect::<Vec<_>>()[..] else { panic!() };
    let (constant, add, twice): (ConstOp, AddOp, TwiceOp) = (first(&ir, f), first(&ir, f), first(&ir, f));
    let (pair, x, z) = (constant.next(&ir).unwrap(), entry.argument(&ir, 0), spare.argument(&ir, 0));
    let (sum, second, inner) = (add.sum(&ir), pair.result_at(&ir, 1), pair.region_at(&ir, 0));
    let (jump, other_body, other_return) = (pair.next(&ir).unwrap(), g.body(&ir), first::<ReturnOp>(&ir, g));
    let elsewhere = InsertPoint::Before(*other_return);
    let (before, mut edits) = (module.display(&ir).to_string(), Edits(0));
    let rewriter = &mut Rewriter::with_listener(&mut ir, &mut edits);
    assert_panic_here!("still had uses":
        rewriter.erase_all(&[jump, *twice]), rewriter.erase_all(&[jump, *constant]), rewriter.erase_blocks(&[entry, next]),
        rewriter.replace(pair, [x, second]), rewriter.replace(pair, [x, sum]), rewriter.replace_with(pair, OpState::of(rewriter, pair).operands([sum])),
        rewriter.inline_block(spare, InsertPoint::Start(next), &[z]),
    );
    assert_panic_here!("a branch still led to it":
        rewriter.erase_blocks(&[spare, next]), rewriter.inline_block(next, InsertPoint::Start(spare), &[x]),
    );
    assert_panic_here!("twice": rewriter.erase_blocks(&[spare, spare]), rewriter.edit_in_parallel(&[*f, *g, *f], |_, _| ()));
    assert_panic_here!("inside another": rewriter.erase_all(&[jump, pair, *add]));
    assert_panic_here!("needs 2, not 1": rewriter.replace(pair, [x]), rewriter.replace_with(pair, TwiceOp::build(x)));
    assert_panic_here!("itself": rewriter.move_blocks(f.body(rewriter), inner, None));
    assert_panic_here!("another function":
        rewriter.transfer(add, elsewhere, &mut Mapping::new()), rewriter.transfer(jump, elsewhere, &mut Mapping::new()),
        rewriter.clone_blocks(inner, other_body, None, &mut Mapping::new()),
        rewriter.set_insertion_point(elsewhere).clone_op(pair, &mut Mapping::new()),
    );
    assert_eq!(module.display(rewriter).to_string(), before);
    assert_eq!((x.uses(rewriter).count(), edits.0), (1, 0));
    module.verify(&ir).unwrap();
}

#[test]
fn handles_of_another_context_panic() {
    // The two contexts hold the same things in the same order.
    let ((other, other_module), (mut ir, module)) = (function(BODY), function(BODY));
    let (ty, one, name) = (i32_type(&other), int(&other, 1), StringAttr::new(&other, "f"));
    let place = first::<AddOp>(&other, other_module).location(&other);
    let (named, dialect) = (Location::from(NameLoc::new(&other, name, place)), other.dialect("toy").unwrap());
    let (kind, state) = (OpKind::named(&other, "demo.op"), ConstOp::build(one).into_state(&other));
    let (add, constant): (AddOp, ConstOp) = (first(&ir, module), first(&ir, module));
    let (sum, block, before) = (add.sum(&ir), add.block(&ir).unwrap(), module.display(&ir).to_string());
    assert!(ty != i32_type(&ir) && one != int(&ir, 1) && Some(dialect) != ir.dialect("toy"));
    assert_panic_here!("another `Context`":
        ty.display(&ir), ty.is::<IntegerType>(&ir), ty.kind_name(&ir), one.value(&ir), one.display(&ir),
        ArrayAttr::new(&ir, [one.into()]), TypeAttr::new(&ir, ty), dialect.name(&ir), kind.name(&ir),
        place.display(&ir), named.find_place(&ir), Location::place(&ir, name, 1, 1), Diagnostic::error(&ir, place, ""),
    );
    let rewriter = &mut Rewriter::new(&mut ir);
    rewriter.before(add);
    assert_panic_here!("another `Context`":
        rewriter.set_type(sum, ty), rewriter.set_attribute(add, "a", one), constant.set_value(rewriter, one),
        rewriter.set_location(place), rewriter.set_op_location(add, named), rewriter.add_argument(block, ty, Location::UNKNOWN),
        rewriter.create_block(block.region(rewriter), [ty]), rewriter.create(state), rewriter.create(OpState::new(rewriter, kind)),
        rewriter.create(UnrealizedConversionCastOp::build([], [ty])),
    );
    assert_eq!(module.display(rewriter).to_string(), before);
}

#[test]
fn no_context_takes_the_handles_of_the_thousand_before_it() {
    let types: Vec<_> = (0..1000).map(|_| i32_type(&Context::new())).collect();
    let context = Context::new();
    (1..1000).for_each(|width| _ = IntegerType::signless(&context, width));
    let own: Vec<Type> = (1..1000).map(|width| IntegerType::signless(&context, width).into()).collect();
    assert!(types.iter().all(|ty| !own.contains(ty)));
}

#[op("slip.fold", implements(Fold))]
struct FaultyFoldOp {
    inputs: Vec<Operand>,
    constant: Option<Property<IntegerAttr>>,
    outputs: Vec<OpResult>,
}

impl Fold for FaultyFoldOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        self.constant(ir).map_or_else(|| Folded::to_all(self.inputs(ir)), Folded::to)
    }
}

struct Slip;

impl Dialect for Slip {
    const NAME: &str = "slip";

    fn register(registry: &mut Registry<'_>) {
        registry.add::<FaultyFoldOp>();
    }
}

#[test]
fn faulty_folds_panic() {
    let mut context = context();
    context.register::<Slip>();
    let mut ir = Ir::new(context);
    let text = r#"%x = toy.const 1 : i32
        %a = "slip.fold"(%x) : (i32) -> i64
        %b = "slip.fold"() <{constant = 1 : i32}> : () -> i64
        %c = "slip.fold"(%x, %x) : (i32, i32) -> i32"#;
    let module = ir.parse(text).unwrap();
    let [value, constant, count] = module.walk_of::<FaultyFoldOp>(&ir).collect::<Vec<_>>()[..] else { panic!() };
    let rewriter = &mut Rewriter::new(&mut ir);
    assert_panic_here!("'slip.fold' gave the wrong type for result #0: i32, not i64": rewriter.fold(value), rewriter.fold(constant));
    assert_panic_here!("'slip.fold' gave the wrong number of results: 2, not 1": rewriter.fold(count));
}
