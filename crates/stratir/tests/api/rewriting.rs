//! Listeners, patterns and the greedy driver.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use stratir::pass::{PassManager, PassRegistry};
use stratir::prelude::*;
use stratir::rewrite::{Greedy, Listener};
use stratir::transforms::Canonicalize;

use crate::toy::*;

const TWICE: &str = "%a = toy.twice %x\ntoy.return %a : i32";

#[derive(Default)]
struct Log(Vec<String>);

impl Listener for Log {
    fn op_inserted(&mut self, ir: &Ir, op: Op) {
        self.0.push(format!("+{}", op.name(ir)));
    }

    fn op_modified(&mut self, ir: &Ir, op: Op) {
        self.0.push(format!("~{}", op.name(ir)));
    }

    fn op_replacing(&mut self, ir: &Ir, op: Op, _: &[Value]) {
        self.0.push(format!("={}", op.name(ir)));
    }

    fn op_erasing(&mut self, ir: &Ir, op: Op) {
        self.0.push(format!("-{}", op.name(ir)));
    }

    fn block_inserted(&mut self, _: &Ir, _: Block) {
        self.0.push("+block".into());
    }

    fn block_erasing(&mut self, _: &Ir, _: Block) {
        self.0.push("-block".into());
    }
}

#[test]
fn a_listener_hears_each_edit() {
    let ((mut ir, module), mut log) = (function(&format!("toy.scope {{\n}}\n{TWICE}")), Log::default());
    let (scope, exit) = (first::<ScopeOp>(&ir, module), first::<ReturnOp>(&ir, module));
    let rewriter = &mut Rewriter::with_listener(&mut ir, &mut log);
    rewriter.erase(scope);
    assert!(Greedy::new().apply(rewriter, module, &Patterns::canonical(rewriter)));
    let tail = rewriter.split_block(InsertPoint::Before(*exit));
    rewriter.erase_blocks(&[tail]);
    assert_eq!(
        log.0.join(" ").replace("toy.", ""),
        "-yield -scope +add =twice ~return -twice +block +return -return -block"
    );
}

#[test]
fn a_chain_that_is_folded_from_its_end_moves_each_use_few_times() {
    const LENGTH: usize = 500;
    let link = |at| format!("%v{0} = toy.add %v{at}, %zero : i32\n%l{at} = toy.load %v{0}\n", at + 1);
    let (links, loads): (String, Vec<_>) = (0..LENGTH).map(|at| (link(at), format!("%l{at}"))).unzip();
    let exit = format!("toy.return {} : {}", loads.join(", "), ["i32"; LENGTH].join(", "));
    let (mut ir, module) = function(&format!("%zero = toy.const 0 : i32\n%v0 = toy.load %x\n{links}{exit}"));
    let mut log = Log::default();
    assert!(Greedy::new().top_down(false).apply(
        &mut Rewriter::with_listener(&mut ir, &mut log),
        module,
        &Patterns::new()
    ));
    assert_eq!(module.walk_of::<AddOp>(&ir).count(), 0);
    assert!(log.0.len() < 25 * LENGTH, "there were {} edits", log.0.len());
}

#[test]
fn patterns_are_tried_by_benefit_until_one_matches() {
    let constant = |value| {
        move |op: TwiceOp, rewriter: &mut Rewriter<'_>| {
            let value = int(rewriter, value);
            rewriter.replace_with(op, ConstOp::build(value));
            Ok(())
        }
    };
    let mut patterns = Patterns::new();
    patterns.add(constant(1)).add_with_benefit(5, constant(2)).add_with_benefit(5, constant(3));
    patterns.add_for_any_op(9, |_, _| NoMatch::because("never"));
    let (mut ir, module) = function(TWICE);
    assert!(Greedy::new().apply(&mut Rewriter::new(&mut ir), module, &patterns));
    assert_eq!(first::<ConstOp>(&ir, module).value(&ir), int(&ir, 2));
}

#[test]
fn patterns_that_undo_each_other_stop_at_the_bound() {
    let (mut ir, module) = function(TWICE);
    let (mut patterns, undone) = (Patterns::canonical(&ir), Arc::new(AtomicUsize::new(0)));
    let count = Arc::clone(&undone);
    patterns.add(move |op: AddOp, rewriter: &mut Rewriter<'_>| {
        count.fetch_add(1, Ordering::Relaxed);
        let input = op.lhs(rewriter);
        rewriter.replace_with(op, TwiceOp::build(input));
        Ok(())
    });
    assert!(!Greedy::new().max_rewrites(7).apply(&mut Rewriter::new(&mut ir), module, &patterns));
    assert_eq!((undone.load(Ordering::Relaxed), outline(&ir, module).as_str()), (3, "add return"));
    assert!(!Greedy::new().apply(&mut Rewriter::new(&mut ir), module, &patterns));
    module.verify(&ir).unwrap();
}

#[test]
fn a_pattern_that_edits_and_reports_no_match_is_named() {
    fn liar(op: TwiceOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
        rewriter.set_op_location(op, Location::UNKNOWN);
        NoMatch::because("on second thought")
    }
    let (mut ir, module) = function(TWICE);
    let panic = catch(|| Greedy::new().apply(&mut Rewriter::new(&mut ir), module, Patterns::new().add(liar)));
    assert_contains(panic.unwrap().message, "liar` changed the IR");
}

#[test]
fn create_or_fold() {
    let (mut ir, module) = function(TWICE);
    let (twice, zero, two) = (first::<TwiceOp>(&ir, module), int(&ir, 0), int(&ir, 2));
    let (x, rewriter) = (twice.input(&ir), &mut Rewriter::new(&mut ir));
    let [zero, two] = [zero, two].map(|value| rewriter.before(twice).create(ConstOp::build(value)).result(rewriter));
    assert_eq!(rewriter.create_or_fold(AddOp::build(zero, x)), [x]);
    assert_eq!(rewriter.create_or_fold(AddOp::build(two, two))[0].constant(rewriter), Some(int(rewriter, 4).into()));
    assert!(rewriter.create_or_fold(AddOp::build(x, two))[0].defined_by::<AddOp>(rewriter).is_some());
    assert_eq!(outline(rewriter, module), "const const const add twice return");
}

#[test]
fn blocks_move_to_another_region_in_order() {
    let (mut ir, module) = function(
        "\"t.two\"() ({ \"t.a\"() : () -> ()\n^b: \"t.b\"() : () -> () }, { \"t.c\"() : () -> () }) : () -> ()",
    );
    let holder = module.walk(&ir).find(|op| op.name(&ir) == "t.two").unwrap();
    let [from, to] = [0, 1].map(|index| holder.region_at(&ir, index));
    let before = to.entry(&ir);
    Rewriter::new(&mut ir).move_blocks(from, to, before);
    assert!(from.is_empty(&ir));
    assert_eq!(outline(&ir, module), "two a b c");
}

#[test]
fn a_registered_pass_keeps_the_settings_that_its_options_leave() {
    let mut registry = PassRegistry::new();
    registry.register(Canonicalize::with_settings(Greedy::new().max_rewrites(0)), "");
    for (options, wanted) in [("top-down=false", "twice return"), ("max-num-rewrites=9", "add return")] {
        let (mut ir, module) = function(TWICE);
        let pipeline = PassManager::parse(&format!("any(canonicalize{{{options}}})"), &registry).unwrap();
        pipeline.run(&mut ir, module).unwrap();
        assert_eq!(outline(&ir, module), wanted);
    }
}

/// With no listener, the new op takes over the old one's records. Nothing may tell the two ways apart.
#[test]
fn replacing_ends_alike_with_and_without_a_listener() {
    let replace = |rewriter: &mut Rewriter<'_>, module: stratir::builtin::ModuleOp| {
        let old = first::<TwiceOp>(rewriter, module);
        let (input, result, next) = (old.input(rewriter), old.result_at(rewriter, 0), old.next(rewriter).unwrap());
        let sum = rewriter.replace_with(old, AddOp::build(input, input));
        assert!(!old.is_live(rewriter) && !result.is_live(rewriter));
        assert_eq!((input.uses(rewriter).count(), sum.result_at(rewriter, 0).users(rewriter).next()), (2, Some(next)));
        assert_eq!(rewriter.insertion_point(), Some(InsertPoint::Before(next)));
        let constant = rewriter.replace_with(sum, ConstOp::build(int(rewriter, 7)));
        assert!(input.is_unused(rewriter) && next.operand(rewriter, 0) == constant.result_at(rewriter, 0));
        module.verify(rewriter).unwrap();
        module.display(rewriter).to_string()
    };
    let [(mut plain, first_module), (mut heard, second_module)] = [function(TWICE), function(TWICE)];
    assert_eq!(
        replace(&mut Rewriter::new(&mut plain), first_module),
        replace(&mut Rewriter::with_listener(&mut heard, &mut Log::default()), second_module)
    );
}
