//! Visiting each position of a box, with one piece of code whether the visit is unrolled or a nest of loops.

use hashbrown::HashMap;
use stratir::builtin::{MemRefType, VectorType};
use stratir::prelude::*;

use super::{shape_of, value};
use crate::convert::rows::{count, positions};
use crate::convert::stack::own_entry;
use crate::memref::{self, Mixed};
use crate::vector::{self, part_type, vector_type};
use crate::{scf, ub};

/// The cost of the largest sweep that is unrolled. A plain operation on one lane costs 1.
const MOST_UNROLLED_COST: i64 = 2048;

/// The least cost of a step, which is that of moving one element.
pub(super) const STEP_COST: i64 = 8;

/// The most steps that are unrolled when no loops are wanted.
const MOST_UNROLLED_STEPS: i64 = 1 << 16;

/// How the positions of a box are visited.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sweep {
    /// Positions are numbers, and vectors stay values.
    Unrolled,
    /// Positions are counters, so vectors are kept in buffers.
    Looped,
}

type Step<'a> = dyn FnMut(&mut Rewriter<'_>, &[Mixed]) + 'a;

impl Sweep {
    /// Creates the step for each position, in row-major order.
    pub(super) fn each(self, rw: &mut Rewriter<'_>, sizes: &[i64], step: &mut Step<'_>) {
        if self == Self::Looped {
            return nest(rw, sizes, &[], step);
        }
        for position in positions(sizes) {
            step(rw, &position.into_iter().map(Mixed::Static).collect::<Vec<_>>());
        }
    }
}

fn nest(rw: &mut Rewriter<'_>, sizes: &[i64], outer: &[Mixed], step: &mut Step<'_>) {
    match sizes.split_first() {
        None => step(rw, outer),
        Some((1, inner)) => nest(rw, inner, &[outer, &[Mixed::Static(0)]].concat(), step),
        Some((&size, inner)) => {
            let bounds = [0, size, 1].map(|number| Mixed::Static(number).value(rw));
            scf::ForOp::create(rw, bounds, &[], |rw, counter, _| {
                nest(rw, inner, &[outer, &[Mixed::Dynamic(counter)]].concat(), step);
                []
            });
        }
    }
}

/// A vector whose elements, rows or larger parts are read and written at the positions of a sweep.
pub(super) struct Cells {
    ty: VectorType,
    /// The vector so far, or a memref of its shape.
    holder: Value,
}

impl Cells {
    fn is_buffer(&self, ir: &Ir) -> bool {
        self.holder.ty(ir) != self.ty.into()
    }

    /// The indices in the buffer at which a part starts.
    fn indices(&self, rw: &mut Rewriter<'_>, position: &[Mixed]) -> Vec<Value> {
        let all = position.iter().copied().chain(std::iter::repeat(Mixed::Static(0)));
        all.take(self.ty.shape(rw).len()).map(|index| index.value(rw)).collect()
    }

    pub(super) fn read(&self, rw: &mut Rewriter<'_>, position: &[Mixed]) -> Value {
        if !self.is_buffer(rw) {
            return vector::extract(rw, self.holder, position);
        }
        let (ty, indices) = (part_type(self.ty, rw, position.len()), self.indices(rw, position));
        if ty.is::<VectorType>(rw) {
            value(rw, vector::LoadOp::build(self.holder, indices, ty))
        } else {
            value(rw, memref::LoadOp::build(self.holder, indices))
        }
    }

    pub(super) fn write(&mut self, rw: &mut Rewriter<'_>, position: &[Mixed], part: Value) {
        if self.is_buffer(rw) {
            let indices = self.indices(rw, position);
            if part.ty(rw).is::<VectorType>(rw) {
                rw.create(vector::StoreOp::build(part, self.holder, indices));
            } else {
                rw.create(memref::StoreOp::build(part, self.holder, indices));
            }
        } else if part.ty(rw) == self.ty.into() {
            self.holder = part;
        } else {
            let (numbers, values) = Mixed::split(rw, position, 0);
            self.holder = value(rw, vector::InsertOp::build(part, self.holder, values, numbers));
        }
    }

    /// The whole vector, as it is now.
    pub(super) fn finish(self, rw: &mut Rewriter<'_>) -> Value {
        if !self.is_buffer(rw) {
            return self.holder;
        }
        let indices = self.indices(rw, &[]);
        value(rw, vector::LoadOp::build(self.holder, indices, self.ty))
    }
}

/// What the expansions of all ops share. No buffer outlives its op, so the ops of a function reuse the same few.
pub(super) struct Expander {
    unrolls_all: bool,
    /// The entry of the current op's function, if its buffers can be there.
    entry: Option<Block>,
    spare: HashMap<(Block, MemRefType), Vec<Value>>,
    in_use: Vec<(Block, Value)>,
}

impl Expander {
    pub(super) fn new(unrolls_all: bool) -> Self {
        Self { unrolls_all, entry: None, spare: HashMap::new(), in_use: Vec::new() }
    }

    /// Goes on to another op.
    pub(super) fn start(&mut self, ir: &Ir, op: Op) {
        for (entry, buffer) in self.in_use.drain(..) {
            self.spare.entry((entry, buffer.ty_as(ir))).or_default().push(buffer);
        }
        self.entry = own_entry(ir, op);
    }

    /// Whether a conditional may be added just for speed.
    pub(super) fn may_branch(&self) -> bool {
        !self.unrolls_all
    }

    /// The sweep over a box whose steps have this cost.
    pub(super) fn sweep(&self, sizes: &[i64], cost: i64) -> Sweep {
        let most =
            if self.unrolls_all { MOST_UNROLLED_STEPS } else { (MOST_UNROLLED_COST / cost.max(STEP_COST)).max(1) };
        if count(sizes).is_some_and(|steps| steps <= most) { Sweep::Unrolled } else { Sweep::Looped }
    }

    /// The cells of a vector that is yet to be written.
    pub(super) fn empty(&mut self, rw: &mut Rewriter<'_>, sweep: Sweep, ty: VectorType) -> Cells {
        let holder = match sweep {
            Sweep::Unrolled => value(rw, ub::PoisonOp::build(ty)),
            Sweep::Looped => self.buffer(rw, MemRefType::new(rw, ty.shape(rw), ty.element_type(rw))),
        };
        Cells { ty, holder }
    }

    pub(super) fn cells(&mut self, rw: &mut Rewriter<'_>, sweep: Sweep, vector: Value) -> Cells {
        let ty = vector_type(vector, rw);
        if sweep == Sweep::Unrolled {
            return Cells { ty, holder: vector };
        }
        let mut cells = self.empty(rw, sweep, ty);
        cells.write(rw, &[], vector);
        cells
    }

    fn buffer(&mut self, rw: &mut Rewriter<'_>, ty: MemRefType) -> Value {
        let allocate = |rw: &mut Rewriter<'_>| rw.create(memref::AllocaOp::build(ty));
        let Some(entry) = self.entry else { return allocate(rw).memref(rw) };
        let buffer = self.spare.get_mut(&(entry, ty)).and_then(Vec::pop).unwrap_or_else(|| {
            let alloca = allocate(rw);
            rw.move_op(alloca, InsertPoint::Start(entry));
            alloca.memref(rw)
        });
        self.in_use.push((entry, buffer));
        buffer
    }

    /// Whether a transposition would move too many single elements to be unrolled.
    pub(super) fn transposes_in_loops(&self, shape: &[i64], permutation: &[usize]) -> bool {
        let keeps_rows = permutation.last().is_none_or(|&last| last + 1 == permutation.len());
        !keeps_rows && self.sweep(shape, STEP_COST) == Sweep::Looped
    }

    /// A vector whose dimension `i` is the dimension `permutation[i]` of `vector`.
    pub(super) fn transpose(&mut self, rw: &mut Rewriter<'_>, vector: Value, permutation: &[usize]) -> Value {
        if permutation.is_sorted() {
            return vector;
        }
        let old = shape_of(rw, vector);
        let new: Vec<_> = permutation.iter().map(|&dim| old[dim]).collect();
        let ty = VectorType::fixed(rw, &new, vector.ty(rw).element_or_self(rw));
        if !self.transposes_in_loops(&old, permutation) {
            return value(
                rw,
                vector::TransposeOp::build(vector, permutation.iter().map(|&dim| dim as i64).collect(), ty),
            );
        }
        let (source, mut result) = (self.cells(rw, Sweep::Looped, vector), self.empty(rw, Sweep::Looped, ty));
        Sweep::Looped.each(rw, &old, &mut |rw, position| {
            let element = source.read(rw, position);
            result.write(rw, &permutation.iter().map(|&dim| position[dim]).collect::<Vec<_>>(), element);
        });
        result.finish(rw)
    }
}
