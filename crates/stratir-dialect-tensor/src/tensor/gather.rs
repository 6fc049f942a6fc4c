//! Reading and replacing slices at coordinates that a tensor lists.

use stratir::builtin::RankedTensorType;
use stratir::prelude::*;
use stratir::type_constraint;
use stratir_dialect_std::support::{Checked, check_same_element, require, result_names, shown, shown_numbers};

use super::{checked, shape_of};

checked!(GatherOp, ScatterOp);
result_names!(GatherOp: "gather", ScatterOp: "scatter");

type_constraint! {
    /// A tensor that lists coordinates along its last dimension.
    pub Coordinates = "a ranked tensor of signless integers or indices", |ty, context| {
        ty.is::<RankedTensorType>(context) && Either::<SignlessInteger, Index>::accepts(ty.element_or_self(context), context)
    };
}

/// Checks that `slices` has a slice of `whole` for each coordinate in `indices`, which name the dimensions `dims`.
fn check_slices(ir: &Ir, whole: Value, indices: Value, dims: &[i64], slices: Value) -> Checked {
    let (shape, listed) = (shape_of(whole, ir), shown_numbers(dims));
    let exist = dims.iter().all(|dim| (0..shape.len() as i64).contains(dim));
    let is_valid = !dims.is_empty() && exist && dims.is_sorted_by(|a, b| a < b);
    require!(is_valid, "needs some of the {} dimensions, in rising order, not {listed}", shape.len())?;
    let batch = shape_of(indices, ir).strip_suffix(&[dims.len() as i64]);
    let batch = batch.ok_or_else(|| format!("needs indices whose last size is the length of {listed}"))?;
    check_same_element(whole.ty(ir), slices.ty(ir), ir)?;
    let sizes = |named: Option<i64>| -> Vec<i64> {
        let own = (0..)
            .zip(shape)
            .filter_map(|(dim, &size)| if dims.binary_search(&dim).is_ok() { named } else { Some(size) });
        batch.iter().copied().chain(own).collect()
    };
    let (kept, dropped) = (sizes(Some(1)), sizes(None));
    require!(
        [&kept, &dropped].iter().any(|sizes| shape_of(slices, ir) == &sizes[..]),
        "needs slices with the sizes {} or {}, not {}",
        shown_numbers(&kept),
        shown_numbers(&dropped),
        shown(ir, slices.ty(ir))
    )
}

/// Collects the slice at each of a list of coordinates. The dimensions that those name have the size 1, or are left out.
#[op(
    "tensor.gather",
    traits(NoMemoryEffect, ContextFree),
    implements(Verify, ValueNames),
    format = "$source `[` $indices `]` `gather_dims` `(` $gather_dims `)` (`unique` $unique^)? attr-dict \
              `:` functional-type(operands, results)"
)]
pub struct GatherOp {
    /// The whole.
    source: Operand<RankedTensorType>,
    /// The coordinates.
    indices: Operand<Coordinates>,
    /// The dimensions of the whole that a coordinate names.
    gather_dims: Property<Vec<i64>>,
    /// Promises that no coordinate is repeated.
    unique: Property<Flag>,
    /// The slices.
    result: OpResult<RankedTensorType>,
}

impl GatherOp {
    fn check(self, ir: &Ir) -> Checked {
        check_slices(ir, self.source(ir), self.indices(ir), &self.gather_dims(ir), self.result(ir))
    }
}

/// Gives a tensor with the slice at each of a list of coordinates replaced.
#[op(
    "tensor.scatter",
    traits(NoMemoryEffect, ContextFree),
    implements(Verify, ValueNames),
    format = "$source `into` $dest `[` $indices `]` `scatter_dims` `(` $scatter_dims `)` (`unique` $unique^)? attr-dict \
              `:` functional-type(operands, results)"
)]
pub struct ScatterOp {
    /// The slices.
    source: Operand<RankedTensorType>,
    /// The whole as it was.
    dest: Operand<RankedTensorType>,
    /// The coordinates.
    indices: Operand<Coordinates>,
    /// The dimensions of the whole that a coordinate names.
    scatter_dims: Property<Vec<i64>>,
    /// Promises that no coordinate is repeated. It is required.
    unique: Property<Flag>,
    /// The whole with those slices.
    result: OpResult<RankedTensorType>,
}

impl ScatterOp {
    fn check(self, ir: &Ir) -> Checked {
        require!(self.unique(ir), "needs `unique`")?;
        check_slices(ir, self.dest(ir), self.indices(ir), &self.scatter_dims(ir), self.source(ir))
    }
}
