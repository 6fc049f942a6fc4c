//! Float arithmetic that rounds as it is written.
//!
//! A shader compiler may treat floats as real numbers: it drops `x + 0` and `x * 0`, cancels `(a + b) - a`, and merges
//! constants. No shader that naga writes can forbid that. So what such rules would match is *hidden* behind a choice
//! whose outcome the compiler cannot know.

use naga::{BinaryOperator, BuiltIn, Expression, MathFunction, Scalar, ScalarKind};
use stratir::prelude::*;
use stratir_dialects::arith::{FastMathFlags, FastMathFlagsAttr};
use stratir_dialects::{arith, math, vector};

use super::{Lowered, Purpose, Rules, Translator, Val, one, ops};
use crate::code::Expr;
use crate::number::float;

pub(super) fn add<'t>(rules: &mut Rules<'t>) {
    rules.add(ops![arith::AddFOp], |this, op| {
        // A common factor could be taken out of two products.
        this.each_float(op, |this, x| x[0] + if is_product(x[0]) && is_product(x[1]) { this.hide(x[1]) } else { x[1] })
    });
    rules.add(ops![arith::SubFOp], |this, op| {
        let flags = op.attribute_as::<FastMathFlagsAttr>(this.ir, "fastmath");
        if flags.is_some_and(|flags| flags.value(this.ir).contains(FastMathFlags::FAST)) {
            return this.each_float(op, |_, x| x[0] - x[1]);
        }
        this.each_float(op, |this, x| {
            // Each side is hidden in its own way, or two equal ones would still cancel.
            let difference = this.hide(x[0]) - this.hide_behind(2, x[1]);
            this.hide(difference)
        })
    });
    rules.add(ops![arith::DivFOp], |this, op| this.each_float(op, |this, x| x[0] / this.hide(x[1])));
    rules.add(ops![math::FmaOp, vector::FmaOp], |this, op| this.each_float(op, Translator::fused));
}

fn is_product(x: Expr<'_>) -> bool {
    x.known().is_none() && {
        let handle = x.handle();
        matches!(
            x.code().function.borrow().expressions[handle],
            Expression::Binary { op: BinaryOperator::Multiply, .. }
        )
    }
}

impl<'t> Translator<'t> {
    fn each_float(&mut self, op: Op, compute: fn(&mut Self, &[Expr<'t>]) -> Expr<'t>) -> Lowered<Vec<Val<'t>>> {
        self.kind(op.result_at(self.ir, 0))?;
        let operands = self.operands(op);
        let lane = |index| compute(self, &operands.iter().map(|operand| operand.lanes[index]).collect::<Vec<_>>());
        one((0..operands[0].lanes.len()).map(lane).collect::<Vec<_>>())
    }

    /// Gives `x` by a choice between it and the size of the grid along `dim`. A constant would not do in that place:
    /// Mesa takes a choice between 1.0 and -0.0 for the conversion of a boolean, which loses the sign.
    fn hide_behind(&mut self, dim: usize, x: Expr<'t>) -> Expr<'t> {
        let code = self.code;
        let grid = self.grid.unwrap_or_else(|| {
            code.at_start(|| [0, 1, 2].map(|dim| self.coordinate(BuiltIn::NumWorkGroups, dim).bitcast(Scalar::I32)))
        });
        self.grid = Some(grid);
        let (never, decoy) = *self.decoys.entry((dim, x.scalar())).or_insert_with(|| {
            // No thread runs in an empty grid.
            code.at_start(|| (grid[0].eq(0), grid[dim].convert(x.scalar())))
        });
        never.select(decoy, x)
    }

    /// The same number, of which a shader compiler knows nothing.
    pub(super) fn hide(&mut self, x: Expr<'t>) -> Expr<'t> {
        self.hide_behind(1, x)
    }

    /// Hides a float that is made of bits, since those may be constant. An integer needs no hiding.
    pub(super) fn hide_if_float(&mut self, x: Expr<'t>) -> Expr<'t> {
        if x.scalar().kind == ScalarKind::Float { self.hide(x) } else { x }
    }

    /// `a * b + c`, where the product is not rounded.
    fn fused(&mut self, operands: &[Expr<'t>]) -> Expr<'t> {
        let (code, scalar) = (self.code, operands[0].scalar());
        let wide = if scalar == Scalar::F16 { Scalar::F32 } else { scalar };
        let [a, b, c] = [0, 1, 2].map(|index| operands[index].convert(wide));
        let native = a.math(MathFunction::Fma, &[b, c]);
        // The product of two halves is exact anyway.
        if scalar == Scalar::F16 || self.plan.is_none_or(|plan| plan.purpose == Purpose::Shader) {
            return native.convert(scalar);
        }
        let is_split = code.opaque(Scalar::BOOL, self.interface.splits_fma);
        is_split.select(float::fused_in_parts([a, b, c], |x| self.hide(x)), native)
    }
}
