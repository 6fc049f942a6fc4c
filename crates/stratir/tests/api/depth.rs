//! IR that is built through the library may be deeper than any reader would accept.

use stratir::builtin::{ArrayAttr, CallSiteLoc, TupleType};
use stratir::limits::MAX_NESTING;
use stratir::prelude::*;
use stratir::text::PrintOptions;
use stratir::{Locations, Mapping};

use crate::toy::*;

const DEPTH: usize = 2 * MAX_NESTING;

#[test]
fn regions() {
    let (mut ir, module) = function("toy.return");
    let (exit, rewriter) = (first::<ReturnOp>(&ir, module), &mut Rewriter::new(&mut ir));
    rewriter.before(exit);
    for level in 0..DEPTH {
        rewriter.create(ConstOp::build(int(rewriter, level as i64)));
        let scope = rewriter.create(ScopeOp::build());
        rewriter.create_block(scope.body(rewriter), []);
        let end = rewriter.create(YieldOp::build([]));
        rewriter.before(end);
    }
    module.verify(rewriter).unwrap();
    let scope = first::<ScopeOp>(rewriter, module);
    let copy = rewriter.before(scope).clone_op(scope, &mut Mapping::new());
    assert!(copy.is_equivalent(rewriter, scope, Locations::Compare));
    rewriter.erase(copy);
    module.write(rewriter, PrintOptions::new(), &mut std::io::sink()).unwrap();
    stratir::transforms::optimize(&mut ir, module).unwrap();
}

#[test]
fn types_attributes_and_locations() {
    let (mut ir, module) = function("toy.return");
    let ty = (0..DEPTH).fold(i32_type(&ir), |inner, _| TupleType::new(&ir, vec![inner]).into());
    let array = (0..DEPTH).fold(Attribute::from(int(&ir, 1)), |inner, _| ArrayAttr::new(&ir, vec![inner]).into());
    let location =
        (0..DEPTH).fold(Location::UNKNOWN, |inner, _| CallSiteLoc::new(&ir, inner, Location::UNKNOWN).into());
    assert_eq!(ty.display(&ir).to_string().matches("tuple").count(), DEPTH);

    let (exit, rewriter) = (first::<ReturnOp>(&ir, module), &mut Rewriter::new(&mut ir));
    rewriter.add_argument(exit.block(rewriter).unwrap(), ty, location);
    rewriter.set_attribute(exit, "deep", array);
    rewriter.set_op_location(exit, location);
    module.verify(&ir).unwrap();
    let text = module.display_with(&ir, PrintOptions::new().debug_info(true)).to_string();
    // The location of an argument is spelled out once more.
    assert_eq!(text.matches("callsite").count(), DEPTH + 1);
    assert_contains(exit.error(&ir, "is deep"), "is deep");
    assert_contains(Ir::new(context()).parse(&text).unwrap_err(), "deeper than the limit");
}
