//! Computing affine expressions with `arith` ops.

use hashbrown::HashMap;
use stratir::affine::AffineBinaryOp::{self, Add, CeilDiv, FloorDiv, Mod, Mul};
use stratir::affine::{AffineBounds, AffineExpr, AffineExprKind, AffineMap};
use stratir::prelude::*;
use stratir::{OpKind, with_stack};
use stratir_dialect_std::arith::{self, CmpIPredicate};
use stratir_dialect_std::memref::Mixed;

use super::BoundMap;
use super::ranges::bounds_of;
use super::simplify::{Extreme, with_simpler_results};

/// Values in deeper regions than this are taken to be equally deep.
const MOST_LEVELS: usize = 32;
/// The range of a larger dividend is not worked out, which keeps a nest of divisions linear.
const LARGEST_MEASURED: u32 = 256;

/// Creates `arith` ops that compute each result of `map`, and returns their values. `operands` are its dimensions and
/// then its symbols, and may be any indices.
///
/// The terms of a sum that are defined further out are added first, so that their sum can leave the loops. Powers of
/// two divide by shifts and masks, and a dividend that cannot be negative needs no correction.
///
/// # Panics
/// Unless there is one operand for each dimension and symbol.
#[doc(alias = "expandAffineMap")]
#[track_caller]
pub fn expand_map(rewriter: &mut Rewriter<'_>, map: &AffineMap, operands: &[Value]) -> Vec<Value> {
    expand(rewriter, &BoundMap::new(map.clone(), operands.iter().copied()))
}

/// As [`expand_map`], for one expression.
#[doc(alias = "expandAffineExpr")]
#[track_caller]
pub fn expand_expr(rewriter: &mut Rewriter<'_>, expr: &AffineExpr, dims: &[Value], symbols: &[Value]) -> Value {
    let map = AffineMap::new(dims.len() as u32, symbols.len() as u32, [expr.clone()]);
    expand_map(rewriter, &map, &[dims, symbols].concat())[0]
}

pub(super) fn expand(rewriter: &mut Rewriter<'_>, map: &BoundMap) -> Vec<Value> {
    // Most subscripts are lone counters, of which nothing need be known.
    let is_trivial = map.results().iter().all(|result| result.size() == 1);
    let bounds = if is_trivial { AffineBounds::default() } else { bounds_of(rewriter, map) };
    let map = if is_trivial { map } else { &with_simpler_results(map, &bounds) };
    let mut expander = Expander { rewriter, map, bounds, done: HashMap::new() };
    let compute = |result: &AffineExpr| match result.kind() {
        AffineExprKind::Dim(position) => map.dims()[position as usize],
        AffineExprKind::Symbol(position) => map.symbols()[position as usize],
        _ => expander.expr(result).value,
    };
    map.results().iter().map(compute).collect()
}

/// Computes the least or greatest result of a map that has some.
pub(super) fn expand_extreme(rewriter: &mut Rewriter<'_>, map: &BoundMap, extreme: Extreme) -> Value {
    let results = expand(rewriter, map).into_iter().reduce(|lhs, rhs| match extreme {
        Extreme::Min => binary::<arith::MinSIOp>(rewriter, lhs, rhs),
        Extreme::Max => binary::<arith::MaxSIOp>(rewriter, lhs, rhs),
    });
    results.expect("a valid op has a bound")
}

/// Creates a `T` whose result has the type of its operands.
pub(super) fn binary<T: OpHandle>(rewriter: &mut Rewriter<'_>, lhs: Value, rhs: Value) -> Value {
    let state = OpState::new(rewriter, OpKind::of::<T>()).operands([lhs, rhs]).result_types([lhs.ty(rewriter)]);
    rewriter.create(state).result_at(rewriter, 0)
}

#[derive(Clone, Copy)]
struct Computed {
    value: Value,
    /// How many regions deep the innermost operand that it depends on is defined.
    level: usize,
}

struct Expander<'a, 'r> {
    rewriter: &'a mut Rewriter<'r>,
    map: &'a BoundMap,
    bounds: AffineBounds,
    done: HashMap<AffineExpr, Computed>,
}

impl Expander<'_, '_> {
    fn expr(&mut self, expr: &AffineExpr) -> Computed {
        if let Some(&known) = self.done.get(expr) {
            return known;
        }
        let computed = with_stack(|| match expr.kind() {
            AffineExprKind::Dim(position) => self.operand(self.map.dims()[position as usize]),
            AffineExprKind::Symbol(position) => self.operand(self.map.symbols()[position as usize]),
            AffineExprKind::Constant(number) => {
                Computed { value: Mixed::Static(number).value(self.rewriter), level: 0 }
            }
            AffineExprKind::Binary(Add, ..) => self.sum(expr),
            AffineExprKind::Binary(op, lhs, rhs) => {
                let left = self.expr(lhs);
                let level = if rhs.as_constant().is_some() { left.level } else { left.level.max(self.expr(rhs).level) };
                let value = match op {
                    Mul => self.with::<arith::MulIOp>(left.value, rhs),
                    _ => self.divide(op, lhs, left.value, rhs),
                };
                Computed { value, level }
            }
        });
        self.done.insert(expr.clone(), computed);
        computed
    }

    fn operand(&self, value: Value) -> Computed {
        let ir: &Ir = self.rewriter;
        let around = std::iter::successors(value.region(ir), |region| region.parent_op(ir).parent_region(ir));
        Computed { value, level: around.take(MOST_LEVELS).count() }
    }

    fn with<T: OpHandle>(&mut self, lhs: Value, rhs: impl Into<AffineExpr>) -> Value {
        let rhs = self.expr(&rhs.into()).value;
        binary::<T>(self.rewriter, lhs, rhs)
    }

    fn sum(&mut self, expr: &AffineExpr) -> Computed {
        // Each term, and whether it is subtracted.
        let (mut terms, mut pending) = (Vec::new(), vec![expr]);
        while let Some(expr) = pending.pop() {
            match expr.kind() {
                AffineExprKind::Binary(Add, lhs, rhs) => pending.extend([rhs, lhs]),
                AffineExprKind::Binary(Mul, term, factor) if factor.as_constant() == Some(-1) => {
                    terms.push((self.expr(term), true));
                }
                _ => terms.push((self.expr(expr), false)),
            }
        }
        terms.sort_by_key(|&(term, is_subtracted)| (term.level, is_subtracted));
        // A constant goes second, where folds look for it.
        if terms[0].0.level == 0 && !terms[1].1 {
            terms.swap(0, 1);
        }
        let level = terms.iter().map(|(term, _)| term.level).max().unwrap_or(0);
        let (mut value, mut is_negated) = (terms[0].0.value, terms[0].1);
        for &(term, is_subtracted) in &terms[1..] {
            value = match (is_negated, is_subtracted) {
                (false, true) => binary::<arith::SubIOp>(self.rewriter, value, term.value),
                (true, false) => binary::<arith::SubIOp>(self.rewriter, term.value, value),
                _ => binary::<arith::AddIOp>(self.rewriter, value, term.value),
            };
            is_negated &= is_subtracted;
        }
        Computed { value: if is_negated { self.with::<arith::MulIOp>(value, -1) } else { value }, level }
    }

    /// `value` is that of `dividend`.
    fn divide(&mut self, op: AffineBinaryOp, dividend: &AffineExpr, value: Value, divisor: &AffineExpr) -> Value {
        let least = |expr: &AffineExpr| (expr.size() <= LARGEST_MEASURED).then(|| *expr.range(&self.bounds).start());
        // A modulus must be positive.
        let is_unsigned = least(dividend) >= Some(0) && (op == Mod || least(divisor) >= Some(0));
        if let Some(power) = divisor.as_constant().filter(|&number| number > 0 && number.count_ones() == 1) {
            return self.divide_by_power_of_two(op, value, power);
        }
        match op {
            FloorDiv if is_unsigned => self.with::<arith::DivUIOp>(value, divisor),
            FloorDiv => self.with::<arith::FloorDivSIOp>(value, divisor),
            CeilDiv if is_unsigned => self.with::<arith::CeilDivUIOp>(value, divisor),
            CeilDiv => self.with::<arith::CeilDivSIOp>(value, divisor),
            _ if is_unsigned => self.with::<arith::RemUIOp>(value, divisor),
            _ => {
                let (remainder, zero) = (self.with::<arith::RemSIOp>(value, divisor), self.expr(&0.into()).value);
                let raised = self.with::<arith::AddIOp>(remainder, divisor);
                let rewriter = &mut *self.rewriter;
                let is_negative =
                    rewriter.create(arith::CmpIOp::build(CmpIPredicate::Slt, remainder, zero)).result(rewriter);
                rewriter.create(arith::SelectOp::build(is_negative, raised, remainder)).result(rewriter)
            }
        }
    }

    /// A shift rounds down and a mask is never negative, whatever the sign of the dividend.
    fn divide_by_power_of_two(&mut self, op: AffineBinaryOp, value: Value, power: i64) -> Value {
        let (mask, shift) = (power - 1, i64::from(power.trailing_zeros()));
        if op == Mod {
            return self.with::<arith::AndIOp>(value, mask);
        }
        let quotient = self.with::<arith::ShRSIOp>(value, shift);
        if op == FloorDiv {
            return quotient;
        }
        // Adding the mask to the dividend itself could overflow.
        let remainder = self.with::<arith::AndIOp>(value, mask);
        let raised = self.with::<arith::AddIOp>(remainder, mask);
        let carry = self.with::<arith::ShRSIOp>(raised, shift);
        binary::<arith::AddIOp>(self.rewriter, quotient, carry)
    }
}
