//! What the public API costs on one thread: `library FUNCTIONS OPS_IN_EACH`.
//!
//! It does the work of `xtask/programs/mlir_api.cpp`, and prints the same lines. `cargo xtask bench` races the two.

use std::hint::black_box;
use std::time::Instant;

use stratir::builtin::{IntegerType, ModuleOp};
use stratir::convert::{Conversion, Mode};
use stratir::prelude::*;
use stratir::rewrite::Greedy;
use stratir::{Mapping, Order};
use stratir_dialects::arith::{AddIOp, Arith, MulIOp, RemUIOp};
use stratir_dialects::func::{Func, FuncOp, ReturnOp};

fn main() {
    // Cargo adds a flag of its own.
    let sizes: Vec<usize> = std::env::args().filter_map(|argument| argument.parse().ok()).collect();
    let [functions, ops] = sizes.try_into().unwrap_or([20_000, 35]);
    let timer = Timer { ops: functions * ops };
    let mut context = Context::new();
    context.register::<Arith>().register::<Func>().set_threading(false);
    let mut ir = Ir::new(context);
    let rewriter = &mut Rewriter::new(&mut ir);
    let module = ModuleOp::new(rewriter, Location::UNKNOWN, None);

    timer.time("build", || (0..functions).for_each(|index| build(rewriter, module, index, ops)));
    assert_eq!(timer.time("walk", || module.walk_of::<AddIOp>(rewriter).count()), timer.ops);
    timer.time("verify", || module.verify(rewriter)).expect("the module is valid");
    // With no insertion point, the copy goes into no block.
    let rewriter = &mut Rewriter::new(&mut ir);
    let copy = timer.time("clone", || rewriter.clone_op(module, &mut Mapping::new()));
    timer.time("erase", || rewriter.erase(copy));
    timer.time("replace in a walk", || {
        rewriter.walk_of(module, Order::Post, |rewriter, sum: AddIOp| {
            rewriter.replace_with(sum, MulIOp::build(sum.lhs(rewriter), sum.rhs(rewriter)));
        })
    });
    assert!(timer.time("replace by a pattern", || {
        Greedy::new().apply(rewriter, module, Patterns::new().add(product_to_remainder))
    }));
    timer.time("replace by a conversion", || remainders_to_sums(rewriter, module)).expect("each op has a pattern");
    assert_eq!(module.walk_of::<AddIOp>(rewriter).count(), timer.ops);
}

struct Timer {
    ops: usize,
}

impl Timer {
    fn time<R>(&self, name: &str, work: impl FnOnce() -> R) -> R {
        let start = Instant::now();
        let result = black_box(work());
        println!("{name}: {:.1} ns an op", start.elapsed().as_secs_f64() * 1e9 / self.ops as f64);
        result
    }
}

/// Adds a function in which each op adds two earlier values, chosen so that none folds.
fn build(rewriter: &mut Rewriter<'_>, module: ModuleOp, index: usize, ops: usize) {
    let i32 = IntegerType::signless(rewriter, 32).into();
    rewriter.set_insertion_point(InsertPoint::End(module.body(rewriter)));
    let arguments = FuncOp::define(rewriter, &format!("f{index}"), &[i32; 3], &[i32]).arguments(rewriter).to_vec();
    let (mut older, mut newer) = (arguments[2], arguments[0]);
    for _ in 0..ops {
        let sum = rewriter.create(AddIOp::build(older, newer)).result(rewriter);
        older = std::mem::replace(&mut newer, sum);
    }
    rewriter.create(ReturnOp::build([newer]));
}

fn product_to_remainder(product: MulIOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    rewriter.replace_with(product, RemUIOp::build(product.lhs(rewriter), product.rhs(rewriter)));
    Ok(())
}

fn remainders_to_sums(rewriter: &mut Rewriter<'_>, module: ModuleOp) -> Result<()> {
    let mut conversion = Conversion::new();
    conversion.target().legal_dialect::<Arith>().legal_dialect::<Func>().illegal::<RemUIOp>();
    conversion.types().add(|_, ty| Some(ty));
    conversion.add(|remainder: RemUIOp, converter| {
        let lhs = converter.value(remainder.lhs(converter))?;
        let rhs = converter.value(remainder.rhs(converter))?;
        converter.convert_to(remainder, AddIOp::build(lhs, rhs))
    });
    conversion.run(rewriter, module, Mode::Partial)
}
