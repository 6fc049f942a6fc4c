//! A vector with several dimensions, which LLVM lacks, is nested arrays of *rows*: the vectors along its last dimension.

use stratir::builtin::{UnrealizedConversionCastOp, VectorType};
use stratir::convert::Converter;
use stratir::prelude::*;

use super::emit::Emit;
use crate::llvm;

/// The most rows in a vector, since code is written for each.
const MOST_ROWS: i64 = 1 << 16;

/// The most dimensions of a vector, since lowerings recurse over them.
pub(super) const MOST_DIMENSIONS: usize = 64;

/// The number of elements in a box of these sizes, if it can be counted.
pub(super) fn count(sizes: &[i64]) -> Option<i64> {
    sizes.iter().try_fold(1i64, |count, &size| count.checked_mul(size))
}

/// The indices of each element of a box, in row-major order.
pub(super) fn positions(sizes: &[i64]) -> impl Iterator<Item = Vec<i64>> + use<> {
    let sizes = sizes.to_vec();
    std::iter::successors(Some(vec![0; sizes.len()]), move |position| {
        let dim = (0..sizes.len()).rfind(|&dim| position[dim] + 1 < sizes[dim])?;
        let mut next = position.clone();
        next[dim] += 1;
        next[dim + 1..].fill(0);
        Some(next)
    })
}

/// The LLVM type of a vector whose elements become `element`. One with no dimensions becomes a row of one element.
pub(super) fn lowered_type(context: &Context, vector: VectorType, element: Type) -> Option<Type> {
    let (&length, leading) = vector.shape(context).split_last().unwrap_or((&1, &[]));
    let (&is_scalable, others) = vector.scalable(context).split_last().unwrap_or((&false, &[]));
    let fits = leading.len() < MOST_DIMENSIONS && count(leading).is_some_and(|rows| rows <= MOST_ROWS);
    (fits && !others.contains(&true)).then_some(())?;
    let row = VectorType::try_new(context, [length], [is_scalable], element).ok()?.into();
    leading
        .iter()
        .rev()
        .try_fold(row, |inner, &size| llvm::ArrayType::try_new(context, inner, size as u64).ok().map(Into::into))
}

/// The type of a lowered vector, taken apart.
pub(super) struct Rows {
    ty: Type,
    /// The sizes of all dimensions but the last.
    pub(super) leading: Vec<i64>,
    /// The type of each row.
    pub(super) row: Type,
}

impl Rows {
    pub(super) fn of(context: &Context, ty: Type) -> Self {
        let (mut leading, mut row) = (Vec::new(), ty);
        while let Some(array) = row.cast::<llvm::ArrayType>(context) {
            leading.push(array.length(context) as i64);
            row = array.element_type(context);
        }
        Self { ty, leading, row }
    }

    /// The vector type with all the dimensions, which a constant's attribute has.
    pub(super) fn as_vector(&self, context: &Context) -> Option<Type> {
        let row = self.row.cast::<VectorType>(context)?;
        let shape = self.leading.iter().chain(row.shape(context)).copied();
        let scalable = self.leading.iter().map(|_| false).chain(row.scalable(context).iter().copied());
        Some(VectorType::new(context, shape, scalable, row.element_type(context)).into())
    }

    pub(super) fn get(&self, rw: &mut Converter<'_>, vector: Value, position: &[i64]) -> Value {
        if position.is_empty() { vector } else { rw.extract(vector, position, self.row) }
    }

    /// A vector of this type, with the row that `make` gives for each position.
    pub(super) fn build(
        &self,
        rw: &mut Converter<'_>,
        mut make: impl FnMut(&mut Converter<'_>, &[i64]) -> Value,
    ) -> Value {
        if self.leading.is_empty() {
            return make(rw, &[]);
        }
        let mut whole = rw.emit::<llvm::PoisonOp>(&[], self.ty);
        for position in positions(&self.leading) {
            let row = make(rw, &position);
            whole = rw.insert(whole, &position, row);
        }
        whole
    }
}

/// The row of a lowered vector at a position.
pub(super) fn row_at(rw: &mut Converter<'_>, vector: Value, position: &[i64]) -> Value {
    Rows::of(rw, vector.ty(rw)).get(rw, vector, position)
}

/// The type of the rows of a vector that is not lowered yet, if it has several dimensions.
fn row_type(context: &Context, ty: Type) -> Option<Type> {
    let vector = ty.cast::<VectorType>(context)?;
    let last = vector.shape(context).len().checked_sub(1).filter(|&last| last > 0)?;
    let (length, is_scalable) = (vector.shape(context)[last], vector.scalable(context)[last]);
    Some(VectorType::new(context, [length], [is_scalable], vector.element_type(context)).into())
}

/// The same value as one of another type. The conversion cancels the cast.
fn cast(rw: &mut Converter<'_>, value: Value, ty: Type) -> Value {
    if value.ty(rw) == ty { value } else { rw.result(UnrealizedConversionCastOp::build([value], [ty])) }
}

/// If `op` treats the elements of vectors with several dimensions alike, gives its results as those of a copy for each
/// row. The copies are lowered in their turn, so no other rule needs to know of rows.
pub(super) fn unroll(rw: &mut Converter<'_>, op: Op, operands: &[Value], types: &[Type]) -> Option<Vec<Value>> {
    types.first().filter(|ty| ty.is::<llvm::ArrayType>(rw) && op.has_trait::<Elementwise>(rw))?;
    let results: Vec<_> = op.results(rw).types().map(|ty| row_type(rw, ty)).collect::<Option<_>>()?;
    let inputs: Vec<_> = op.operands(rw).map(|operand| (operand, row_type(rw, operand.ty(rw)))).collect();
    let layouts: Vec<_> = types.iter().map(|&ty| Rows::of(rw, ty)).collect();
    let mut wholes: Vec<_> = types.iter().map(|&ty| rw.emit::<llvm::PoisonOp>(&[], ty)).collect();
    for position in positions(&layouts[0].leading) {
        let mut rows = Vec::new();
        for (&(original, ty), &lowered) in inputs.iter().zip(operands) {
            rows.push(ty.map_or(original, |ty| {
                let row = row_at(rw, lowered, &position);
                cast(rw, row, ty)
            }));
        }
        let mut state = OpState::new(rw, op.kind(rw)).operands(rows).result_types(results.iter().copied());
        for property in op.properties(rw) {
            state = state.attribute(rw, property.name().as_str(rw), property.value());
        }
        let copy = rw.create(state);
        for (index, (whole, layout)) in wholes.iter_mut().zip(&layouts).enumerate() {
            let row = cast(rw, copy.result_at(rw, index), layout.row);
            *whole = rw.insert(*whole, &position, row);
        }
    }
    Some(wholes)
}
