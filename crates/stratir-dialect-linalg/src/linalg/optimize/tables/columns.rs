//! Follows the columns of a tensor to where they are made.
//!
//! A *table* is a tensor whose last dimensions are short, such as many points in space. The dimensions before those number
//! its *rows*. A *column* has one element of each row.

use stratir::builtin::RankedTensorType;
use stratir::prelude::*;
use stratir_dialect_std::memref::Mixed;
use stratir_dialect_tensor::tensor::{CollapseShapeOp, ExpandShapeOp, ExtractSliceOp, InsertSliceOp, PadOp};

use super::super::scalars::{MAX_SIZE, indices_of};
use crate::linalg::structured::{is_tensor, shape_of};

const MAX_COLUMNS: i64 = 16;
/// How many ops one column is followed through.
const MAX_STEPS: usize = 64;

/// The sizes of a tensor, cut after the last that is long.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    pub(super) rows: &'a [i64],
    pub(super) columns: &'a [i64],
}

impl<'a> Table<'a> {
    pub(super) fn of(ir: &'a Ir, ty: Type) -> Option<Self> {
        let shape = ty.cast::<RankedTensorType>(ir).filter(|ty| ty.encoding(ir).is_none())?.shape(ir);
        let (rows, columns) =
            shape.split_at(shape.iter().rposition(|&size| size > MAX_SIZE).map_or(0, |last| last + 1));
        let count = columns.iter().try_fold(1, |count: i64, &size| count.checked_mul(size));
        (shape.iter().all(|&size| size > 0) && count? <= MAX_COLUMNS).then_some(Self { rows, columns })
    }

    /// The last indices of each column, in order.
    pub(super) fn places(self) -> Vec<Vec<i64>> {
        (0..self.columns.iter().product::<i64>() as usize).map(|number| indices_of(self.columns, number)).collect()
    }
}

/// The elements of `source` that have these last indices. A source that is no tensor is each of the elements.
#[derive(Clone, PartialEq)]
pub(super) struct Column {
    pub(super) source: Value,
    pub(super) place: Vec<i64>,
}

/// The offset, size and stride of a slice along one dimension.
type Span = [i64; 3];

/// The place in a shape of the element that has this place in another, which has as many.
fn reshaped(place: &[i64], from: &[i64], to: &[i64]) -> Vec<i64> {
    indices_of(to, place.iter().zip(from).fold(0, |outer, (index, size)| outer * size + index) as usize)
}

fn number(item: Mixed) -> Option<i64> {
    if let Mixed::Static(number) = item { Some(number) } else { None }
}

/// The spans of a slice along the last dimensions, if they are known and it takes all these rows.
fn spans_of([offsets, sizes, strides]: [Vec<Mixed>; 3], rows: &[i64]) -> Option<Vec<Span>> {
    let span = |at: usize| Some([number(offsets[at])?, number(sizes[at])?, number(strides[at]).filter(|&by| by > 0)?]);
    let mut spans = (0..sizes.len()).map(span).collect::<Option<Vec<_>>>()?;
    let takes_rows = spans.len() >= rows.len() && spans.iter().zip(rows).all(|(&span, &size)| span == [0, size, 1]);
    takes_rows.then(|| spans.split_off(rows.len()))
}

/// Where in a slice an element of the whole lies, if it does.
fn place_inside(place: &[i64], spans: &[Span]) -> Option<Vec<i64>> {
    let index = |(&index, &[offset, size, stride]): (&i64, &Span)| {
        let distance = index.checked_sub(offset)?;
        Some(distance / stride).filter(|index| distance % stride == 0 && (0..size).contains(index))
    };
    place.iter().zip(spans).map(index).collect()
}

impl Column {
    /// The same elements, as far back as they can be followed.
    pub(super) fn traced(mut self, ir: &Ir) -> Self {
        for _ in 0..MAX_STEPS {
            let Some(earlier) = self.earlier(ir) else { break };
            self = earlier;
        }
        self
    }

    /// The same elements in an operand of the op that makes the source, if that only moves whole columns.
    pub(super) fn earlier(&self, ir: &Ir) -> Option<Self> {
        let op = self.source.defining_op(ir).filter(|_| is_tensor(self.source, ir))?;
        let (shape, source) = (shape_of(self.source, ir), op.operands(ir).next()?);
        let (rows, own) = shape.split_at(shape.len() - self.place.len());
        let other = Table::of(ir, source.ty(ir)).filter(|table| table.rows == rows && !rows.is_empty())?.columns;
        let sizes = |spans: &[Span]| spans.iter().map(|span| span[1]).collect::<Vec<_>>();
        if op.is::<ExpandShapeOp>(ir) || op.is::<CollapseShapeOp>(ir) {
            return Some(Self { source, place: reshaped(&self.place, own, other) });
        } else if let Some(slice) = op.cast::<ExtractSliceOp>(ir) {
            let spans = spans_of(slice.lists(ir), rows)?;
            let inside = reshaped(&self.place, own, &sizes(&spans));
            let place = inside.iter().zip(&spans).map(|(index, span)| span[0].checked_add(index.checked_mul(span[2])?));
            let place: Vec<_> = place.collect::<Option<_>>()?;
            // Code that never runs may take a slice that is not inside.
            return place
                .iter()
                .zip(other)
                .all(|(index, &size)| (0..size).contains(index))
                .then_some(Self { source, place });
        }
        let (spans, outside) = match op.cast::<InsertSliceOp>(ir) {
            Some(insertion) => {
                (spans_of(insertion.lists(ir), rows)?, Self { source: insertion.dest(ir), place: self.place.clone() })
            }
            None => {
                let pad = op.cast::<PadOp>(ir)?;
                let (body, [low, _]) = (pad.body(ir).entry(ir)?, pad.amounts(ir));
                let value = Some(body.last_op(ir)?.operand(ir, 0)).filter(|value| value.block(ir) != Some(body))?;
                let sizes = shape_of(source, ir).iter().copied().map(Mixed::Static).collect();
                let lists = [low, sizes, vec![Mixed::Static(1); shape.len()]];
                (spans_of(lists, rows)?, Self { source: value, place: Vec::new() })
            }
        };
        let inside = place_inside(&self.place, &spans);
        Some(inside.map_or(outside, |inside| Self { source, place: reshaped(&inside, &sizes(&spans), other) }))
    }
}

/// Whether an op only moves whole columns.
pub(super) fn moves_columns(ir: &Ir, op: Op) -> bool {
    let first = |source: Value| Some(Column { source, place: vec![0; Table::of(ir, source.ty(ir))?.columns.len()] });
    op.results(ir).next().and_then(first).is_some_and(|column| column.earlier(ir).is_some())
}
