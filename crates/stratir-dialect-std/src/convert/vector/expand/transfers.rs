//! Transfers on memrefs.
//!
//! The sweep runs over the *box*: the dimensions that the map names, in the order of the memref. So memory is accessed in
//! its own order, by whole rows if those are contiguous, and the vector is transposed and broadcast apart from that.

use stratir::builtin::{DYNAMIC, MemRefType, VectorType};
use stratir::prelude::*;

use super::guard::{GUARDED_COST, Guard};
use super::sweep::{Expander, STEP_COST, Sweep};
use super::{Expanded, broadcast, shape_of, value};
use crate::memref::{self, Mixed};
use crate::vector::{self, Transfer, TransferReadOp, TransferWriteOp, check_buffer, moving_dimensions, part_type};
use crate::{arith, scf};

/// How a vector is made from its box.
pub(super) struct Arrangement {
    shape: Vec<i64>,
    /// For each dimension of the box, and then of the memref's elements, the dimension of the vector that it is.
    dims: Vec<usize>,
}

impl Arrangement {
    pub(super) fn of(ir: &Ir, transfer: &Transfer) -> Self {
        let (map, shape) = (transfer.map.value(ir), shape_of(ir, transfer.vector));
        let moving = moving_dimensions(map).into_iter().map(|(_, own)| own);
        Self { dims: moving.chain(map.results().len()..shape.len()).collect(), shape }
    }

    fn box_shape(&self) -> Vec<i64> {
        self.dims.iter().map(|&dim| self.shape[dim]).collect()
    }

    /// The vector, from its box.
    pub(super) fn spread(&self, rw: &mut Rewriter<'_>, expander: &mut Expander, boxed: Value) -> Value {
        let mut order: Vec<_> = (0..self.dims.len()).collect();
        order.sort_unstable_by_key(|&index| self.dims[index]);
        let mut vector = expander.transpose(rw, boxed, &order);
        let own_size = |(dim, &size): (usize, &i64)| if self.dims.contains(&dim) { size } else { 1 };
        let unrepeated: Vec<_> = self.shape.iter().enumerate().map(own_size).collect();
        if !unrepeated.ends_with(&shape_of(rw, vector)) {
            let ty = VectorType::fixed(rw, &unrepeated, vector.ty(rw).element_or_self(rw));
            vector = value(rw, vector::ShapeCastOp::build(vector, ty));
        }
        broadcast(rw, vector, &self.shape)
    }
}

/// What each step of the sweep accesses.
#[derive(Clone, Copy, PartialEq)]
enum Unit {
    /// The whole box, which needs no guard.
    Whole,
    /// A row of this length.
    Row(i64),
    Element,
}

struct Plan {
    transfer: Transfer,
    arrangement: Arrangement,
    box_type: VectorType,
    /// The dimension of the memref that each dimension of the box runs along.
    base_dims: Vec<usize>,
    unit: Unit,
    sweep: Sweep,
    /// The sizes that the sweep runs over.
    sizes: Vec<i64>,
    guard: Guard,
}

impl Plan {
    fn new(rw: &mut Rewriter<'_>, expander: &mut Expander, transfer: Transfer) -> Result<Self, NoMatch> {
        let memref = transfer.base.ty(rw).cast::<MemRefType>(rw).ok_or("its tensor has not been bufferized")?;
        let (arrangement, moving) = (Arrangement::of(rw, &transfer), moving_dimensions(transfer.map.value(rw)));
        let (shape, element) = (arrangement.box_shape(), memref.element_type(rw));
        let box_type = VectorType::fixed(rw, &shape, transfer.vector.ty(rw).element_or_self(rw));
        let has_same_elements = part_type(box_type, rw, moving.len()) == element;
        NoMatch::unless(has_same_elements, "its vector is not made of the elements of its memref")?;

        let (in_bounds, rank) = (transfer.known_in_bounds(&FoldContext::new(rw)), memref.shape(rw).len());
        let is_guarded = transfer.mask.is_some() || moving.iter().any(|&(_, own)| !in_bounds[own]);
        let base_dims: Vec<_> = moving.iter().map(|&(dim, _)| dim).collect();
        let ends_with_last = base_dims.last().is_some_and(|&last| last + 1 == rank);
        let has_rows = ends_with_last && !element.is::<VectorType>(rw) && check_buffer(rw, memref, box_type).is_ok();
        let (unit, depth, cost) = match shape.last() {
            _ if has_rows && !is_guarded && base_dims[0] + base_dims.len() == rank => (Unit::Whole, 0, 1),
            Some(&length) if has_rows => (Unit::Row(length), shape.len() - 1, length),
            _ => (Unit::Element, base_dims.len(), STEP_COST),
        };
        let sizes = shape[..depth].to_vec();
        let sweep = expander.sweep(&sizes, if is_guarded { cost * GUARDED_COST } else { cost });

        let mut guard = Guard::new(rw, expander, sweep, transfer.mask, &(0..moving.len()).collect::<Vec<_>>());
        for (box_dim, &(dim, _)) in moving.iter().enumerate().filter(|(_, (_, own))| !in_bounds[*own]) {
            let size = match memref.shape(rw)[dim] {
                DYNAMIC => {
                    let dim = Mixed::Static(dim as i64).value(rw);
                    value(rw, memref::DimOp::build(transfer.base, dim))
                }
                size => Mixed::Static(size).value(rw),
            };
            // Adding the position to a huge index could overflow, where this cannot.
            let left = value(rw, arith::SubIOp::build(size, transfer.indices[dim]));
            guard.limit(rw, box_dim, left);
        }
        Ok(Self { transfer, arrangement, box_type, base_dims, unit, sweep, sizes, guard })
    }

    /// The indices in the memref at which the unit at a position starts.
    fn indices(&self, rw: &mut Rewriter<'_>, position: &[Mixed]) -> Vec<Value> {
        let mut indices = self.transfer.indices.clone();
        for (&dim, &step) in self.base_dims.iter().zip(position) {
            indices[dim] = Mixed::Dynamic(indices[dim]).plus(rw, step).value(rw);
        }
        indices
    }

    /// Creates the access of a row. `access` is given the mask, if there is one, and returns what it has read.
    fn access_row(
        &self,
        rw: &mut Rewriter<'_>,
        may_branch: bool,
        (position, length): (&[Mixed], i64),
        access: impl Fn(&mut Rewriter<'_>, Option<Value>) -> Option<Value>,
    ) -> Option<Value> {
        let guard = self.guard.row(rw, position, length);
        let masked = |rw: &mut Rewriter<'_>| {
            let mask = guard.mask(rw);
            access(rw, mask)
        };
        // Most rows lie within the memref, and a plain access is many times faster than a masked one.
        match may_branch.then(|| guard.is_full(rw)).flatten() {
            Some(is_full) => scf::IfOp::create(rw, is_full, |rw| access(rw, None), masked).results(rw).get(0),
            None => masked(rw),
        }
    }
}

pub(super) fn read(rw: &mut Rewriter<'_>, expander: &mut Expander, op: TransferReadOp) -> Expanded {
    let (plan, base, padding) = (Plan::new(rw, expander, op.parts(rw))?, op.base(rw), op.padding(rw));
    if plan.unit == Unit::Whole {
        let boxed = value(rw, vector::LoadOp::build(base, plan.transfer.indices.clone(), plan.box_type));
        return Ok(vec![plan.arrangement.spread(rw, expander, boxed)]);
    }
    let (mut cells, may_branch) = (expander.empty(rw, plan.sweep, plan.box_type), expander.may_branch());
    let ty = part_type(plan.box_type, rw, plan.sizes.len());
    plan.sweep.each(rw, &plan.sizes, &mut |rw, position| {
        let indices = plan.indices(rw, position);
        let part = if let Unit::Row(length) = plan.unit {
            let load = |rw: &mut Rewriter<'_>, mask: Option<Value>| {
                let Some(mask) = mask else { return Some(value(rw, vector::LoadOp::build(base, indices.clone(), ty))) };
                let others = broadcast(rw, padding, &[length]);
                Some(value(rw, vector::MaskedLoadOp::build(base, indices.clone(), mask, others, ty)))
            };
            plan.access_row(rw, may_branch, (position, length), load).expect("each load gives a row")
        } else {
            let load = |rw: &mut Rewriter<'_>| [value(rw, memref::LoadOp::build(base, indices))];
            match plan.guard.element(rw, position) {
                Some(is_read) => scf::IfOp::create(rw, is_read, load, |_| [padding]).result_at(rw, 0),
                None => load(rw)[0],
            }
        };
        cells.write(rw, position, part);
    });
    let boxed = cells.finish(rw);
    Ok(vec![plan.arrangement.spread(rw, expander, boxed)])
}

pub(super) fn write(rw: &mut Rewriter<'_>, expander: &mut Expander, op: TransferWriteOp) -> Expanded {
    let (plan, base) = (Plan::new(rw, expander, op.parts(rw))?, op.base(rw));
    let boxed = expander.transpose(rw, op.vector(rw), &plan.arrangement.dims);
    if plan.unit == Unit::Whole {
        rw.create(vector::StoreOp::build(boxed, base, plan.transfer.indices));
        return Ok(Vec::new());
    }
    let (cells, may_branch) = (expander.cells(rw, plan.sweep, boxed), expander.may_branch());
    plan.sweep.each(rw, &plan.sizes, &mut |rw, position| {
        let (indices, part) = (plan.indices(rw, position), cells.read(rw, position));
        if let Unit::Row(length) = plan.unit {
            plan.access_row(rw, may_branch, (position, length), |rw, mask| {
                match mask {
                    Some(mask) => _ = rw.create(vector::MaskedStoreOp::build(base, indices.clone(), mask, part)),
                    None => _ = rw.create(vector::StoreOp::build(part, base, indices.clone())),
                }
                None
            });
        } else {
            let store = |rw: &mut Rewriter<'_>| _ = rw.create(memref::StoreOp::build(part, base, indices));
            match plan.guard.element(rw, position) {
                Some(is_written) => _ = scf::IfOp::create_then(rw, is_written, store),
                None => store(rw),
            }
        }
    });
    Ok(Vec::new())
}
