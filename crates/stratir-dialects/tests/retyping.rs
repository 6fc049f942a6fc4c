//! `Conversion::retype_dialect`, where each `tuple` becomes its parts.
#![cfg(all(feature = "cf", feature = "func", feature = "scf"))]

use stratir::builtin::TupleType;
use stratir::convert::{Conversion, Mode};
use stratir::prelude::*;
use stratir_dialects::{arith, cf, func, scf};

fn flatten(text: &str) -> Result<String> {
    let mut context = Context::new();
    stratir_dialects::register_all(&mut context);
    let (mut ir, mut conversion) = (Ir::new(context), Conversion::new());
    let module = ir.parse(text)?;
    conversion
        .retype_dialect::<arith::Arith>()
        .retype_dialect::<cf::Cf>()
        .retype_dialect::<func::Func>()
        .retype_dialect::<scf::Scf>();
    conversion.types().add(|_, ty| Some(ty));
    conversion.types().add_to_many(|types, ty| types.convert_all(ty.cast::<TupleType>(&types)?.types(&types).to_vec()));
    conversion.run(&mut Rewriter::new(&mut ir), module, Mode::Full)?;
    module.verify(&ir)?;
    Ok(module.display(&ir).to_string())
}

#[test]
fn calls_loops_and_branches_pass_on_the_parts() {
    let flat = flatten(
        "!pair = tuple<i8, tuple<f32>>
        func.func private @next(!pair, tuple<>) -> !pair
        func.func @f(%pair: !pair, %nothing: tuple<>, %n: index, %flag: i32) -> !pair {
          %last = scf.for %i = %n to %n step %n iter_args(%old = %pair) -> !pair {
            %new = func.call @next(%old, %nothing) : (!pair, tuple<>) -> !pair
            scf.yield %new : !pair
          }
          cf.switch %flag : i32, [default: ^end(%pair : !pair), 1: ^skip(%nothing : tuple<>), 2: ^end(%last : !pair)]
        ^skip(%unused: tuple<>):
          cf.br ^end(%last : !pair)
        ^end(%result: !pair):
          return %result : !pair
        }",
    )
    .unwrap();
    for wanted in [
        "@next(i8, f32) -> (i8, f32)",
        "@f(%arg0: i8, %arg1: f32, %arg2: index, %arg3: i32) -> (i8, f32)",
        "iter_args(%arg5 = %arg0, %arg6 = %arg1) -> (i8, f32)",
        "default: ^bb2(%arg0, %arg1 : i8, f32)",
        "1: ^bb1,",
        "2: ^bb2(%0#0, %0#1 : i8, f32)",
    ] {
        assert!(flat.contains(wanted) && !flat.contains("tuple"), "{wanted}\n{flat}");
    }
}

#[test]
fn an_op_that_cannot_hold_the_parts_is_an_error() {
    let select = "func.func @f(%c: i1, %a: tuple<i8, i8>) { %0 = arith.select %c, %a, %a : tuple<i8, i8>  return }";
    assert!(flatten(select).unwrap_err().message().contains("would not stay one value"));
    let marked = "func.func private @f(tuple<i8, i8> {llvm.noundef})";
    assert!(flatten(marked).unwrap_err().message().contains("their number cannot change"));
}
