//! Watching passes: printing, statistics, traces and panics.

use std::sync::{Arc, Mutex};

use stratir::builtin::ModuleOp;
use stratir::pass::{IrPrinting, Pass, PassContext, PassManager, Statistics};
use stratir::prelude::*;
use stratir::transforms::{Canonicalize, Optimize};

use crate::toy::*;

/// What running the pipeline on `count` functions returns, and what it logs.
fn run(pipeline: &PassManager, count: usize, set_up: impl FnOnce(&mut Context)) -> (Result<()>, String) {
    let (mut context, log) = (context(), Arc::new(Mutex::new(String::new())));
    let sink = Arc::clone(&log);
    set_up(context.set_log_handler(move |text| sink.lock().unwrap().push_str(text)));
    let function = |index| format!("toy.func @f{index} {{\n%a = toy.const 1 : i32\ntoy.return\n}}\n");
    let mut ir = Ir::new(context);
    let module = ir.parse(&(0..count).map(function).collect::<String>()).unwrap();
    let result = pipeline.run(&mut ir, module);
    (result, std::mem::take(&mut log.lock().unwrap()))
}

struct Doing(fn(&mut PassContext<'_>) -> Result<()>);

impl Pass for Doing {
    fn name(&self) -> &'static str {
        "doing"
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        self.0(context)
    }
}

#[test]
fn the_log_is_in_source_order_on_any_number_of_threads() {
    let mut pipeline = PassManager::new(ModuleOp::NAME);
    pipeline.add(Optimize::new()).instrument(IrPrinting::new().before_all(true).after_all(true));
    let log = |threaded| run(&pipeline, 60, |context| _ = context.set_threading(threaded).trace_patterns(true)).1;
    let threaded = log(true);
    assert_eq!(threaded, log(false));
    assert_contains(&threaded, "<input>:2:6: toy.const: erased, since it is dead\n");
    assert_contains(
        &threaded,
        "IR Dump After Canonicalizer (canonicalize) //----- //\ntoy.func @f59 {\n  toy.return\n}\n",
    );
}

#[test]
fn counts_go_to_the_pass_that_made_them() {
    let (mut pipeline, statistics) = (PassManager::new(ModuleOp::NAME), Statistics::new());
    pipeline.count_into(&statistics).add(Doing(|context| {
        context.for_each_function(|function| {
            function.run_pass(&Canonicalize::new())?;
            function.count("functions", 1);
            Ok(())
        })
    }));
    run(&pipeline, 5, |_| {}).0.unwrap();
    let counts = [("doing", "functions"), ("doing", "runs"), ("doing", "ops-removed"), ("canonicalize", "ops-removed")];
    assert_eq!(counts.map(|(pass, what)| statistics.get(pass, what)), [5, 1, 0, 5]);
}

#[test]
fn a_caught_panic_names_the_pass_and_shows_the_ir() {
    let mut pipeline = PassManager::new(ModuleOp::NAME);
    pipeline.catch_panics(true).instrument(IrPrinting::new().after_all(true).only_failures(true));
    pipeline.nest(FuncOp::NAME).add(Canonicalize::new()).add(Doing(|_| panic!("out of ideas")));
    let (result, log) = run(&pipeline, 2, |_| {});
    assert_eq!(result.unwrap_err().to_string(), "<input>:1:1: error: the pass `doing` panicked: out of ideas");
    assert!(log.starts_with("// -----// IR Dump After Doing Failed (doing) //----- //\ntoy.func @f0 {"), "{log}");
}

#[test]
fn invalid_ir_after_a_pass_is_a_failure_of_that_pass() {
    let mut pipeline = PassManager::new(ModuleOp::NAME);
    pipeline.instrument(IrPrinting::new().after_all(true).only_failures(true)).add(Doing(|context| {
        let end = first::<ReturnOp>(context, context.op());
        context.erase(end);
        Ok(())
    }));
    let (result, log) = run(&pipeline, 1, |_| {});
    assert_contains(result.unwrap_err(), "invalid after the stage `doing`");
    assert_contains(log, "Failed (doing) //----- //\n\"builtin.module\"() ({");
}
