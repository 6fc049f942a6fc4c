//! `lower_to_llvm`: its errors, and a user's dialect that joins it.
#![cfg(feature = "convert")]

use stratir::convert::Conversion;
use stratir::prelude::*;
use stratir_dialects::arith;
use stratir_dialects::convert::{ConvertToLlvm, lower_to_llvm};

/// Doubles a number.
#[op("toy.twice", traits(Pure, SameOperandsAndResultType), format = "$input attr-dict `:` type($result)")]
struct TwiceOp {
    input: Operand<Index>,
    result: OpResult<Index>,
}

struct Toy;

impl Dialect for Toy {
    const NAME: &str = "toy";

    fn register(registry: &mut Registry<'_>) {
        registry.add::<TwiceOp>();
        registry.context().attach::<ToyLowering>();
    }
}

#[model(dialect = Toy, implements(ConvertToLlvm))]
struct ToyLowering(stratir::DialectId);

impl ConvertToLlvm for ToyLowering {
    fn add_lowerings(self, _: &Context, conversion: &mut Conversion) {
        conversion.add(|op: TwiceOp, rw| {
            let sum = rw.create(arith::AddIOp::build(op.input(rw), op.input(rw)));
            rw.replace(op, [sum.result(rw)]);
            Ok(())
        });
    }
}

fn lower(text: &str) -> Result<String> {
    let mut context = Context::new();
    stratir_dialects::register_all(&mut context).register::<Toy>();
    let mut ir = Ir::new(context);
    let module = ir.parse(text)?;
    lower_to_llvm(&mut ir, module)?;
    Ok(module.display(&ir).to_string())
}

#[test]
fn a_dialect_joins_through_the_interface() {
    let text = lower("func.func @f(%x: index) -> index { %y = toy.twice %x : index  return %y : index }").unwrap();
    assert!(text.contains("llvm.add %arg0, %arg0 : i64"), "{text}");
}

#[test]
fn what_is_left_is_an_error() {
    let error = lower("func.func @f() {\n %t = arith.constant dense<1> : vector<[2]x[2]xi8>\n return }").unwrap_err();
    assert!(error.message().contains("'arith.constant'") && error.message().contains("no conversion"), "{error}");
    assert_eq!(error.place().map(|place| place.1), Some(2));
}

#[test]
fn invalid_ir_is_refused_before_it_is_optimised_or_lowered() {
    let mut context = Context::new();
    stratir_dialects::register_all(&mut context);
    let ir = &mut Ir::new(context);
    let text = r#"%a = arith.constant 1 : i32  %b = arith.constant 1 : i64  "arith.addi"(%a, %b) : (i32, i64) -> i32"#;
    let module = ir.parse_with(text, &stratir::text::ParseOptions::new("built").verify(false)).unwrap();
    let error = module.verify(ir).unwrap_err();
    assert_eq!(stratir::transforms::optimize(ir, module).as_ref(), Err(&error));
    assert_eq!(stratir_dialects::convert::lower_to_llvm(ir, module), Err(error));
}
