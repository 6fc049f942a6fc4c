//! What the library's public API costs for a million ops on one thread, as a Markdown table.

use std::hint::black_box;
use std::time::Instant;

use stratir::builtin::{IntegerType, ModuleOp};
use stratir::prelude::*;
use stratir::rewrite::Greedy;
use stratir::{Mapping, Walk};
use stratir_dialects::arith::{AddIOp, Arith, MulIOp, XOrIOp};
use stratir_dialects::func::{Func, FuncOp, ReturnOp};

const OPS: usize = 1_000_000;
const RUNS: usize = 3;

fn main() {
    let runs: Vec<_> = (0..RUNS).map(|_| run()).collect();
    println!("| A million ops | Best of {RUNS} |\n|---|--:|");
    for (index, (name, _)) in runs[0].times.iter().enumerate() {
        let seconds = runs.iter().map(|run| run.times[index].1).fold(f64::INFINITY, f64::min);
        println!("| {name} | {:.0} ms |", seconds * 1e3);
    }
    // Later runs reuse the memory of the first.
    if let Some(bytes) = runs[0].bytes {
        println!("| Memory for each op, with two operands and a result | {} bytes |", bytes / OPS);
    }
}

#[derive(Default)]
struct Costs {
    times: Vec<(&'static str, f64)>,
    bytes: Option<usize>,
}

impl Costs {
    fn time<R>(&mut self, name: &'static str, work: impl FnOnce() -> R) -> R {
        let start = Instant::now();
        let result = black_box(work());
        self.times.push((name, start.elapsed().as_secs_f64()));
        result
    }
}

fn run() -> Costs {
    let mut context = Context::new();
    context.register::<Arith>().register::<Func>().set_threading(false);
    let (mut ir, mut costs, before) = (Ir::new(context), Costs::default(), resident_bytes());
    let rewriter = &mut Rewriter::new(&mut ir);
    let module = ModuleOp::new(rewriter, Location::UNKNOWN, None);
    rewriter.set_insertion_point(InsertPoint::End(module.body(rewriter)));

    let function = costs.time("Build", || build(rewriter));
    costs.bytes = resident_bytes().zip(before).map(|(after, before)| after.saturating_sub(before));
    costs.time("Walk", || function.walk_of::<AddIOp>(rewriter).count());
    costs.time("Walk, and follow each operand to its op", || {
        let ir: &Ir = rewriter;
        function.walk(ir).flat_map(|op| op.operands(ir)).filter_map(|operand| operand.defining_op(ir)).count()
    });
    costs.time("Verify", || module.verify(rewriter)).expect("the function is valid");

    let copy = costs.time("Clone the function", || rewriter.before(function).clone_op(function, &mut Mapping::new()));
    costs.time("Erase the function", || rewriter.erase(copy));
    let (body, mut mapping) = (function.body(rewriter), Mapping::new());
    let copy = costs.time("Clone its block, op by op", || rewriter.clone_blocks(body, body, None, &mut mapping));
    rewriter.erase_blocks(&copy);

    costs.time("Replace each op in a walk", || {
        rewriter.walk_of(function, stratir::Order::Pre, |rewriter, add: AddIOp| {
            rewriter.replace_with(add, MulIOp::build(add.lhs(rewriter), add.rhs(rewriter)));
            Walk::Advance
        })
    });
    let mut patterns = Patterns::new();
    patterns.add(|product: MulIOp, rewriter: &mut Rewriter<'_>| {
        rewriter.replace_with(product, XOrIOp::build(product.lhs(rewriter), product.rhs(rewriter)));
        Ok(())
    });
    costs.time("Replace each op by a pattern, with folding", || Greedy::new().apply(rewriter, function, &patterns));
    assert_eq!(function.walk_of::<XOrIOp>(rewriter).count(), OPS);
    costs
}

/// A function in which each op adds two earlier values, chosen so that none folds.
fn build(rewriter: &mut Rewriter<'_>) -> FuncOp {
    let i32 = IntegerType::signless(rewriter, 32).into();
    let function = FuncOp::define(rewriter, "sums", &[i32; 3], &[i32]);
    let mut recent: [Value; 3] = function.arguments(rewriter).to_vec().try_into().expect("there are three");
    for _ in 0..OPS {
        recent = [recent[1], recent[2], recent[0]];
        recent[2] = rewriter.create(AddIOp::build(recent[1], recent[2])).result(rewriter);
    }
    rewriter.create(ReturnOp::build([recent[2]]));
    function
}

/// Only Linux tells.
fn resident_bytes() -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    Some(status.split_once("VmRSS:")?.1.split_whitespace().next()?.parse::<usize>().ok()? << 10)
}
