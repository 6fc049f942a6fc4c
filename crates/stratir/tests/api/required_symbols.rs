//! Asking for a symbol from a pass on a function.

use stratir::builtin::{ModuleOp, StringAttr, SymbolRefAttr};
use stratir::pass::{Pass, PassContext, PassManager};
use stratir::prelude::*;

use crate::toy::*;

/// Makes each function whose number is odd call `PREFIX0`, `PREFIX1` or `PREFIX2`, and asks for that.
struct CallHelper(&'static str);

impl Pass for CallHelper {
    fn name(&self) -> &'static str {
        "call-helper"
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        let function = context.op().expect_cast::<FuncOp>(context);
        let own_name = function.sym_name(context).as_str(context);
        let number: usize = own_name.strip_prefix('f').expect("a helper is given no pass").parse().unwrap();
        let calls: Vec<CallOp> = function.walk_of(context).collect();
        assert!(calls.iter().all(|call| call.resolve_symbol(context, call.callee(context)).is_some()));
        if number.is_multiple_of(2) {
            return Ok(());
        }
        let name = StringAttr::new(context, format!("{}{}", self.0, number % 3));
        let (end, callee) = (first::<ReturnOp>(context, function), SymbolRefAttr::new(context, name, []));
        let call = context.before(end).create(CallOp::build(callee));
        context.require_symbol(call, name, move |rewriter| _ = rewriter.create(FuncOp::build(name)));
        Ok(())
    }
}

/// Runs a pass on each function from a pass on the module.
struct OnEachFunction(CallHelper);

impl Pass for OnEachFunction {
    fn name(&self) -> &'static str {
        "on-each-function"
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        context.for_each_function(|function| function.run_pass(&self.0))
    }
}

fn functions(count: usize) -> String {
    (0..count).map(|number| format!("toy.func @f{number} {{ toy.return }}\n")).collect()
}

fn symbols(ir: &Ir, module: ModuleOp) -> Vec<&str> {
    module.body(ir).ops(ir).filter_map(|op| Some(op.symbol_name(ir)?.as_str(ir))).collect()
}

#[test]
fn symbols_exist_before_the_next_pass_in_one_order_on_any_threads() {
    let outputs = [false, true, true].map(|is_threaded| {
        let mut context = context();
        context.set_threading(is_threaded);
        let mut ir = Ir::new(context);
        let module = ir.parse(&functions(300)).unwrap();
        let mut pipeline = PassManager::new(ModuleOp::NAME);
        pipeline.nest(FuncOp::NAME).add(CallHelper("a")).add(CallHelper("b")).add(CallHelper("a"));
        pipeline.run(&mut ir, module).unwrap();
        module.verify(&ir).unwrap();
        assert_eq!(symbols(&ir, module)[..7], ["b1", "b0", "b2", "a1", "a0", "a2", "f0"]);
        assert_eq!(module.walk_of::<CallOp>(&ir).count(), 450);
        module.display(&ir).to_string()
    });
    assert!(outputs.iter().all(|output| *output == outputs[0]));
}

#[test]
fn a_symbol_goes_to_the_nearest_table() {
    let (mut ir, module) =
        parse(&format!("module @inner {{ {} }}  module @other {{ {} }}", functions(2), functions(1)));
    let mut pipeline = PassManager::new(ModuleOp::NAME);
    pipeline.nest(ModuleOp::NAME).nest(FuncOp::NAME).add(CallHelper("a"));
    pipeline.run(&mut ir, module).unwrap();
    let tables: Vec<_> = module.walk_of::<ModuleOp>(&ir).map(|table| symbols(&ir, table).join(" ")).collect();
    assert_eq!(tables, ["inner other", "a1 f0 f1", "f0"]);
}

#[test]
fn a_request_passes_through_an_outer_function() {
    let (mut ir, module) = parse(&format!("toy.func @f7 {{ {} toy.return }}", functions(2)));
    let mut pipeline = PassManager::new(ModuleOp::NAME);
    let outer = pipeline.nest(FuncOp::NAME);
    outer.nest(FuncOp::NAME).add(CallHelper("a")).add(CallHelper("b"));
    outer.add(CallHelper("c"));
    pipeline.run(&mut ir, module).unwrap();
    assert_eq!(symbols(&ir, module), ["c1", "b1", "a1", "f7"]);
}

#[test]
fn a_pass_on_the_module_collects_from_its_functions() {
    let (mut ir, module) = parse(&functions(4));
    PassManager::new(ModuleOp::NAME).add(OnEachFunction(CallHelper("a"))).run(&mut ir, module).unwrap();
    assert_eq!(symbols(&ir, module)[..3], ["a1", "a0", "f0"]);
}

#[test]
fn a_pipeline_on_one_function_cannot_add_to_its_module() {
    let (mut ir, module) = parse("toy.func @f1 { toy.return }");
    let function = first::<FuncOp>(&ir, module);
    let error = PassManager::new(FuncOp::NAME).add(CallHelper("a")).run(&mut ir, function).unwrap_err();
    assert_contains(error, "needs the symbol `a1`, so run the pipeline on its module instead");
}
