//! `vector.scan`, as a sweep along its dimension once that has been made the first.

use stratir::prelude::*;

use super::combining::check_kind;
use super::sweep::Expander;
use super::{Expanded, broadcast, inverse, shape_of};
use crate::convert::rows::count;
use crate::memref::Mixed;
use crate::vector::{self, ScanOp, vector_type};

pub(super) fn scan(rw: &mut Rewriter<'_>, expander: &mut Expander, op: ScanOp) -> Expanded {
    let (source, initial, kind) = (op.source(rw), op.initial_value(rw), op.kind(rw));
    check_kind(rw, kind, source.ty(rw))?;
    let has_one_type = source.ty(rw).element_or_self(rw) == initial.ty(rw).element_or_self(rw);
    NoMatch::unless(has_one_type, "its initial value has another element type")?;
    let (dim, shape, others) = (op.reduction_dim(rw) as usize, shape_of(rw, source), shape_of(rw, initial));
    let order: Vec<_> = [dim].into_iter().chain((0..shape.len()).filter(|&other| other != dim)).collect();
    let (source, last) = (expander.transpose(rw, source, &order), shape[dim] - 1);

    let sweep = expander.sweep(&[last], count(&others).unwrap_or(i64::MAX));
    let (inputs, mut outputs) = (expander.cells(rw, sweep, source), expander.empty(rw, sweep, vector_type(source, rw)));
    let (start, is_inclusive) = ([Mixed::Static(0)], op.inclusive(rw));
    let first = if is_inclusive { inputs.read(rw, &start) } else { vector::extract(rw, initial, &[]) };
    outputs.write(rw, &start, first);
    if last > 0 {
        sweep.each(rw, &[last], &mut |rw, before| {
            let here = [before[0].plus(rw, Mixed::Static(1))];
            let (old, input) = (outputs.read(rw, before), inputs.read(rw, if is_inclusive { &here } else { before }));
            let new = kind.combine(rw, old, input, None);
            outputs.write(rw, &here, new);
        });
    }
    let (end, all) = (outputs.read(rw, &[Mixed::Static(last)]), outputs.finish(rw));
    Ok(vec![expander.transpose(rw, all, &inverse(&order)), broadcast(rw, end, &others)])
}
