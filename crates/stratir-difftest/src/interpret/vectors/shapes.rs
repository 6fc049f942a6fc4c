//! The elements of a vector are held in one list, in row-major order.

use stratir::builtin::{AffineMapAttr, ArrayAttr, IntegerAttr};
use stratir::{Attribute, Ir, Op, Value};

/// The sizes of a vector. A scalar has none.
pub(super) fn shape(value: Value, ir: &Ir) -> &[i64] {
    value.ty(ir).ranked_shape(ir).unwrap_or_default()
}

/// The indices of each element, in order.
pub(super) fn points(shape: &[i64]) -> Vec<Vec<i64>> {
    shape.iter().fold(vec![Vec::new()], |starts, &size| {
        starts.iter().flat_map(|start| (0..size).map(move |index| [&start[..], &[index]].concat())).collect()
    })
}

/// The place in the list of the element at these indices. Those that are missing at the end are 0.
pub(super) fn number(shape: &[i64], point: impl IntoIterator<Item = i64>) -> usize {
    let indices = point.into_iter().chain(std::iter::repeat(0));
    shape.iter().zip(indices).fold(0, |number, (size, index)| number * size + index) as usize
}

pub(super) fn items<'a>(op: Op, ir: &'a Ir, property: &str) -> &'a [Attribute] {
    op.attribute_as::<ArrayAttr>(ir, property).map_or(&[], |array| array.items(ir))
}

pub(super) fn integers(op: Op, ir: &Ir, property: &str) -> Vec<i64> {
    items(op, ir, property).iter().filter_map(|item| item.cast::<IntegerAttr>(ir)?.value(ir).to_i64()).collect()
}

/// The dimension that each result of a map is, if it is one.
pub(super) fn dims(map: Attribute, ir: &Ir) -> Vec<Option<usize>> {
    let results = map.expect_cast::<AffineMapAttr>(ir).value(ir).results();
    results.iter().map(|result| Some(result.as_dim()? as usize)).collect()
}
