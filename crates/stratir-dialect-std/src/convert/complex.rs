//! `complex` to `llvm`. A number is a struct of its two parts.

use stratir::convert::Conversion;
use stratir::prelude::*;

use super::emit::{Emit, rule};
use super::options::Settings;
use crate::complex;

pub(super) fn add(_: &Context, conversion: &mut Conversion, settings: Settings) {
    rule(conversion, |rw, _: complex::CreateOp, operands, types| Ok(vec![rw.aggregate(types[0], operands)]));
    rule(conversion, |rw, _: complex::ReOp, operands, types| Ok(vec![rw.extract(operands[0], &[0], types[0])]));
    rule(conversion, |rw, _: complex::ImOp, operands, types| Ok(vec![rw.extract(operands[0], &[1], types[0])]));
    rule(conversion, |rw, op: complex::ConstantOp, _, types| {
        let mut parts = Vec::new();
        for part in op.value(rw).items(rw).to_vec() {
            let ty = rw.convert_type(part.ty(rw).ok_or("a part has no type")?)?;
            parts.push(super::arith::constant(rw, part, ty)?);
        }
        Ok(vec![rw.aggregate(types[0], &parts)])
    });
    // The ops of a formula are lowered in turn.
    for kind in complex::expanded_kinds() {
        conversion.add_for_kind(kind, "complex::expand", move |op, rw| {
            let value = complex::expand(rw, op, settings.complex_range).ok_or("its parts are not floats")?;
            rw.replace(op, [value]);
            Ok(())
        });
    }
}
