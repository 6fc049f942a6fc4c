//! Printing a vector as its elements, with parentheses around each dimension.

use stratir::prelude::*;

use super::sweep::{Cells, Expander, Sweep};
use super::{Expanded, broadcast, shape_of, value};
use crate::arith::{self, CmpIPredicate};
use crate::memref::Mixed;
use crate::scf;
use crate::vector::{PrintOp, Punctuation};

/// The cost of printing an element, for which speed does not matter.
const PRINT_COST: i64 = 128;

pub(super) fn print(rw: &mut Rewriter<'_>, expander: &mut Expander, op: PrintOp) -> Expanded {
    let source = op.source(rw).ok_or("it prints no vector")?;
    NoMatch::unless(source.ty(rw).element_or_self(rw).scalar_width(rw).is_some(), "its elements are not numbers")?;
    // A vector with no dimensions is written as one of one element.
    let shape = Some(shape_of(rw, source)).filter(|shape| !shape.is_empty()).unwrap_or_else(|| vec![1]);
    let (sweep, source) = (expander.sweep(&shape, PRINT_COST), broadcast(rw, source, &shape));
    let cells = expander.cells(rw, sweep, source);
    print_part(rw, sweep, &cells, &shape, &[]);
    punctuate(rw, op.punctuation(rw));
    Ok(Vec::new())
}

fn punctuate(rw: &mut Rewriter<'_>, punctuation: Punctuation) {
    if punctuation != Punctuation::NoPunctuation {
        rw.create(PrintOp::build().punctuation(punctuation));
    }
}

fn print_part(rw: &mut Rewriter<'_>, sweep: Sweep, cells: &Cells, shape: &[i64], position: &[Mixed]) {
    let Some(&size) = shape.get(position.len()) else {
        let element = cells.read(rw, position);
        rw.create(PrintOp::build().source(element).punctuation(Punctuation::NoPunctuation));
        return;
    };
    punctuate(rw, Punctuation::Open);
    sweep.each(rw, &[size], &mut |rw, index| {
        match index[0] {
            Mixed::Static(0) => {}
            Mixed::Static(_) => punctuate(rw, Punctuation::Comma),
            Mixed::Dynamic(counter) => {
                let zero = Mixed::Static(0).value(rw);
                let is_later = value(rw, arith::CmpIOp::build(CmpIPredicate::Ne, counter, zero));
                scf::IfOp::create_then(rw, is_later, |rw| punctuate(rw, Punctuation::Comma));
            }
        }
        print_part(rw, sweep, cells, shape, &[position, index].concat());
    });
    punctuate(rw, Punctuation::Close);
}
