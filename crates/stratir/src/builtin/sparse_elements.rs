//! Constant vectors and tensors whose elements are mostly zero.

use std::collections::BTreeMap;

use super::{DenseElementsAttr, DenseStringElementsAttr};
use crate::num::Int;
use crate::text::{BuiltinSyntax, Printer};
use crate::{Attribute, Context, Type, attribute};

/// `sparse<[[0, 0], [1, 2]], [1, 5]> : tensor<3x4xi32>`. The elements that it does not list are zero.
#[attribute("builtin.sparse_elements", format = builtin, verify = check_sparse)]
pub struct SparseElementsAttr {
    /// A vector, tensor or memref of known shape.
    #[self_type]
    ty: Type,
    /// A matrix of `i64` with the coordinates of one listed element in each row. For rank 1 it may be a plain list.
    indices: DenseElementsAttr,
    /// The listed elements: a [`DenseElementsAttr`] or [`DenseStringElementsAttr`] of rank 1.
    values: Attribute,
}

impl SparseElementsAttr {
    /// The bits of the listed elements by their row-major index, if they are integers or floats. Of two values for one
    /// place, the first counts.
    pub fn listed_bits(self, context: &Context) -> Option<BTreeMap<u64, Int>> {
        let (indices, values) = (self.indices(context), self.values(context).cast::<DenseElementsAttr>(context)?);
        let shape = self.ty(context).ranked_shape(context)?;
        values.element_type(context).scalar_width(context)?;
        // Either list may be a splat, which is stored once. Indices that are one name one place, however many they are.
        let count = values.count(context).min(indices.bits(context).len().max(1) as u64);
        let (mut coordinates, mut listed) = (indices.bits(context).cycle(), BTreeMap::new());
        for value in values.bits(context).cycle().take(count as usize) {
            let index =
                shape.iter().try_fold(0, |index, &size| Some(index * size as u64 + coordinates.next()?.to_u64()?));
            listed.entry(index?).or_insert(value);
        }
        Some(listed)
    }
}

fn check_sparse(sparse: SparseElementsAttr, context: &Context) -> Result<(), String> {
    let (ty, indices, values) = (sparse.ty(context), sparse.indices(context), sparse.values(context));
    let shape = ty.element_count(context).and(ty.ranked_shape(context));
    let shape = shape.ok_or("sparse elements need a vector, tensor or memref of known shape")?;
    let is_dense = values.is::<DenseElementsAttr>(context) || values.is::<DenseStringElementsAttr>(context);
    let values =
        values.ty(context).filter(|list| is_dense && list.shaped_element(context) == ty.shaped_element(context));
    let Some(&[count]) = values.and_then(|list| list.ranked_shape(context)) else {
        let element = ty.element_or_self(context).display(context);
        return Err(format!("the values of sparse elements must be one flat list of the element type, {element}"));
    };
    let fits = match indices.ty(context).ranked_shape(context) {
        Some(&[rows]) => rows == count && shape.len() == 1,
        rows => rows == Some(&[count, shape.len() as i64]),
    };
    if !fits || !indices.element_type(context).is_signless(context, 64) {
        return Err(format!("sparse elements need {} `i64` coordinates for each of their {count} values", shape.len()));
    }
    // The one number of a splat stands for the coordinate in every dimension.
    let stored = indices.bits(context);
    let checked = if count == 0 { 0 } else { stored.len().max(shape.len()) };
    for (coordinate, &size) in stored.cycle().zip(shape.iter().cycle()).take(checked) {
        if !coordinate.to_i64().is_some_and(|coordinate| (0..size).contains(&coordinate)) {
            return Err(format!("the coordinate {} is outside {}", coordinate.display_signed(), ty.display(context)));
        }
    }
    Ok(())
}

impl BuiltinSyntax for SparseElementsAttr {
    fn print(self, printer: &mut Printer<'_>) {
        let context = printer.context();
        let (indices, values) = (self.indices(context), self.values(context));
        if printer.elide_elements(self.ty(context)) {
            return;
        }
        printer.write("sparse<");
        // With rank 0 the indices have no elements, but a listed value must not be lost.
        if values.ty(context).and_then(|list| list.element_count(context)) != Some(0) {
            match indices.count(context) {
                0 => printer.write("0"),
                _ => printer.decimal_elements(indices),
            }
            printer.write(", ");
            values.cast(context).into_iter().for_each(|numbers| printer.dense_elements(numbers));
            values.cast(context).into_iter().for_each(|strings| printer.string_elements(strings));
        }
        printer.write(">");
    }
}
