//! The ops for vectors whose length is a multiple that only the processor knows.

use stratir::builtin::VectorType;
use stratir::prelude::*;
use stratir::type_constraint;

use super::{vector_type, verify_by_check};
use crate::memref::{Checked, check_type, require};

type_constraint! {
    /// A vector with one dimension.
    pub Row = "a vector with one dimension", |ty, context| {
        ty.cast::<VectorType>(context).is_some_and(|vector| vector.shape(context).len() == 1)
    };
    /// A scalable vector with one dimension.
    pub ScalableRow = "a scalable vector with one dimension", |ty, context| {
        ty.cast::<VectorType>(context).is_some_and(|vector| vector.scalable(context) == [true])
    };
}

/// The number by which the size of each scalable dimension is multiplied.
#[op("vector.vscale", traits(Pure), implements(ValueNames), format = "attr-dict")]
pub struct VScaleOp {
    /// The number.
    result: OpResult<Index>,
}

impl ValueNames for VScaleOp {
    fn suggest_names(self, ir: &Ir, hints: &mut NameHints) {
        hints.name(self.result(ir), "vscale");
    }
}

/// A copy of a scalable vector, with a run of elements replaced.
#[op(
    "vector.scalable.insert",
    traits(Pure),
    implements(Verify),
    format = "$value `,` $dest `[` $pos `]` attr-dict `:` type($value) `into` type($dest)"
)]
pub struct ScalableInsertOp {
    /// The new run.
    value: Operand<Row>,
    /// The vector.
    dest: Operand<ScalableRow>,
    /// Where the run starts: a multiple of its length.
    pos: Property<u64>,
    /// The copy.
    #[same_type(dest)]
    result: OpResult<ScalableRow>,
}

/// A run of the elements of a scalable vector.
#[op(
    "vector.scalable.extract",
    traits(Pure),
    implements(Verify),
    format = "$source `[` $pos `]` attr-dict `:` type($result) `from` type($source)"
)]
pub struct ScalableExtractOp {
    /// The vector.
    source: Operand<ScalableRow>,
    /// Where the run starts: a multiple of its length.
    pos: Property<u64>,
    /// The run.
    result: OpResult<Row>,
}

fn check_run(ir: &Ir, whole: Value, run: Value, position: u64) -> Checked {
    let (whole, run) = (vector_type(whole, ir), vector_type(run, ir));
    check_type(ir, "one element type", whole.element_type(ir), run.element_type(ir))?;
    let length = run.shape(ir)[0] as u64;
    require!(position.is_multiple_of(length), "needs a position that is a multiple of {length}, not {position}")
}

impl ScalableInsertOp {
    fn check(self, ir: &Ir) -> Checked {
        check_run(ir, self.dest(ir), self.value(ir), self.pos(ir))
    }
}

impl ScalableExtractOp {
    fn check(self, ir: &Ir) -> Checked {
        check_run(ir, self.source(ir), self.result(ir), self.pos(ir))
    }
}

verify_by_check!(ScalableInsertOp, ScalableExtractOp);
