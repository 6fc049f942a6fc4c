//! Combining elements, or their products, into an accumulator at each point of an iteration space.
//!
//! Rows run along one dimension of the space, and the sweep over the others. If the accumulator has that dimension, each
//! step combines two rows. If not, it reduces a row into one element.

use stratir::elementwise::splat;
use stratir::num::{Float, Int};
use stratir::prelude::*;

use super::guard::{GUARDED_COST, Guard};
use super::sweep::{Cells, Expander, Sweep};
use super::{Expanded, broadcast, inverse, value};
use crate::arith;
use crate::memref::Mixed;
use crate::vector::{self, CombiningKind, ReductionOp};

const NO_ARITHMETIC: &str = "`arith` cannot combine its elements in that way";

/// A scalar or vector, and the dimension of the space that each of its own runs along.
pub(super) struct Indexed {
    pub(super) value: Value,
    pub(super) dims: Vec<usize>,
}

pub(super) struct Combination {
    pub(super) space: Vec<i64>,
    /// The dimension along which rows run.
    pub(super) lane_dim: usize,
    /// One or two, with the accumulator's element type.
    pub(super) factors: Vec<Indexed>,
    pub(super) acc: Indexed,
    /// Without one, the products replace the accumulator.
    pub(super) kind: Option<CombiningKind>,
    /// It has the dimensions of the space.
    pub(super) mask: Option<Value>,
}

pub(super) fn check_kind(context: &Context, kind: CombiningKind, ty: Type) -> Rewrite {
    NoMatch::unless(kind.has_op_for(context, ty.element_or_self(context)), NO_ARITHMETIC)
}

/// An operand as the sweep sees it: with the lanes' dimension last, if it has that.
struct Swept {
    cells: Cells,
    /// The operand's own dimensions, in the order of the cells.
    order: Vec<usize>,
    /// For each index of a row or element, the index of the sweep's position that it is.
    picks: Vec<usize>,
    has_rows: bool,
}

impl Swept {
    fn new(rw: &mut Rewriter<'_>, expander: &mut Expander, sweep: Sweep, operand: &Indexed, lane_dim: usize) -> Self {
        let (mut order, lanes): (Vec<_>, Vec<_>) =
            (0..operand.dims.len()).partition(|&own| operand.dims[own] != lane_dim);
        let picks = order.iter().map(|&own| operand.dims[own]).map(|dim| dim - usize::from(dim > lane_dim)).collect();
        order.extend(&lanes);
        let vector = if order.is_empty() {
            broadcast(rw, operand.value, &[])
        } else {
            expander.transpose(rw, operand.value, &order)
        };
        Self { cells: expander.cells(rw, sweep, vector), order, picks, has_rows: !lanes.is_empty() }
    }

    fn own_position(&self, position: &[Mixed]) -> Vec<Mixed> {
        self.picks.iter().map(|&pick| position[pick]).collect()
    }

    fn read(&self, rw: &mut Rewriter<'_>, position: &[Mixed]) -> Value {
        self.cells.read(rw, &self.own_position(position))
    }
}

impl Combination {
    /// Gives the accumulator at the end.
    pub(super) fn create(&self, rw: &mut Rewriter<'_>, expander: &mut Expander) -> Value {
        let (mut sizes, lane_dim) = (self.space.clone(), self.lane_dim);
        let length = sizes.remove(lane_dim);
        let sweep = expander.sweep(&sizes, if self.mask.is_some() { length * GUARDED_COST } else { length });
        let factors: Vec<_> =
            self.factors.iter().map(|factor| Swept::new(rw, expander, sweep, factor, lane_dim)).collect();
        let mut acc = Swept::new(rw, expander, sweep, &self.acc, lane_dim);
        let order: Vec<_> = (0..self.space.len()).filter(|&dim| dim != lane_dim).chain([lane_dim]).collect();
        let guard = Guard::new(rw, expander, sweep, self.mask, &order);

        sweep.each(rw, &sizes, &mut |rw, position| {
            let mut rows = Vec::new();
            for factor in &factors {
                let part = factor.read(rw, position);
                rows.push(broadcast(rw, part, &[length]));
            }
            let (old, mask) = (acc.read(rw, position), guard.row(rw, position, length).mask(rw));
            let new = match self.kind.filter(|_| !acc.has_rows) {
                Some(kind) => {
                    let product = multiply(rw, &rows);
                    let row = mask.map_or(product, |mask| fill_with_neutral(rw, kind, product, mask));
                    value(rw, ReductionOp::build(kind, row, old.ty(rw)).acc(old))
                }
                None => {
                    let new = self.combine_rows(rw, &rows, old);
                    mask.map_or(new, |mask| value(rw, arith::SelectOp::build(mask, new, old)))
                }
            };
            let place = acc.own_position(position);
            acc.cells.write(rw, &place, new);
        });

        let result = acc.cells.finish(rw);
        if acc.order.is_empty() {
            vector::extract(rw, result, &[])
        } else {
            expander.transpose(rw, result, &inverse(&acc.order))
        }
    }

    fn combine_rows(&self, rw: &mut Rewriter<'_>, rows: &[Value], old: Value) -> Value {
        if let (Some(CombiningKind::Add), &[lhs, rhs]) = (self.kind, rows)
            && VectorOf::<AnyFloat>::accepts(old.ty(rw), rw)
        {
            return value(rw, vector::FmaOp::build(lhs, rhs, old));
        }
        let product = multiply(rw, rows);
        self.kind.map_or(product, |kind| kind.combine(rw, old, product, None))
    }
}

fn multiply(rw: &mut Rewriter<'_>, rows: &[Value]) -> Value {
    rows[1..].iter().fold(rows[0], |product, &row| CombiningKind::Mul.combine(rw, product, row, None))
}

/// A constant of the value that leaves any other as it is when the two are combined.
fn neutral(context: &Context, kind: CombiningKind, ty: Type) -> Option<Attribute> {
    use CombiningKind::*;
    let element = ty.element_or_self(context);
    if let Some(format) = element.float_format(context) {
        let number = match kind {
            // Only a negative zero changes no sum: 0 + -0 is 0.
            Add => -0.0,
            Mul => 1.0,
            Minimumf => f64::INFINITY,
            Maximumf => f64::NEG_INFINITY,
            _ => f64::NAN,
        };
        return splat(context, ty, Float::from_f64(format, number));
    }
    let width = element.int_width(context)?;
    let number = match kind {
        Mul => Int::from_u64(width, 1),
        And | Minui => Int::from_i64(width, -1),
        Minsi => Int::signed_max(width),
        Maxsi => Int::signed_min(width),
        _ => Int::from_u64(width, 0),
    };
    splat(context, ty, number)
}

fn fill_with_neutral(rw: &mut Rewriter<'_>, kind: CombiningKind, row: Value, mask: Value) -> Value {
    let neutral = neutral(rw, kind, row.ty(rw)).expect("the elements are numbers");
    let neutral = value(rw, arith::ConstantOp::build(neutral));
    value(rw, arith::SelectOp::build(mask, row, neutral))
}

pub(super) fn masked_reduction(rw: &mut Rewriter<'_>, op: ReductionOp, mask: Value) -> Expanded {
    let (kind, ty, mut acc) = (op.kind(rw), op.result(rw).ty(rw), op.acc(rw));
    check_kind(rw, kind, ty)?;
    let row = fill_with_neutral(rw, kind, op.vector(rw), mask);
    if let Some(format) = ty.float_format(rw).filter(|_| acc.is_none() && kind == CombiningKind::Add) {
        // The sum of no lanes is 0, not the negative zero that stands in for them.
        let zeros = [-0.0, 0.0].map(|zero| splat(rw, ty, Float::from_f64(format, zero)).expect("the type is a float"));
        let [negative, positive] = zeros.map(|zero| value(rw, arith::ConstantOp::build(zero)));
        let has_lanes = value(rw, ReductionOp::build(CombiningKind::Or, mask, mask.ty(rw).element_or_self(rw)));
        acc = Some(value(rw, arith::SelectOp::build(has_lanes, negative, positive)));
    }
    Ok(vec![value(rw, ReductionOp::build(kind, row, ty).acc(acc).fastmath(op.fastmath(rw)))])
}
