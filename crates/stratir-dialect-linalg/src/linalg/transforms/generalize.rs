//! `linalg-generalize-named-ops`

use stratir::prelude::*;
use stratir_dialect_tensor::interfaces::AnyStructured;

use super::payload::move_payload;
use super::rewrite_each;
use crate::linalg::named::MEMOIZED_MAPS;
use crate::linalg::structured::input_count;
use crate::linalg::{GenericOp, verify_structured};

/// Turns each [`Structured`](stratir_dialect_tensor::interfaces::Structured) op inside `root`, of any dialect, into a
/// `linalg.generic`.
pub fn generalize_named_ops(rewriter: &mut Rewriter<'_>, root: Op) -> Result<()> {
    let select = |op: Op, ir: &Ir| op.interface::<AnyStructured>(ir).filter(|_| !op.is::<GenericOp>(ir));
    rewrite_each(rewriter, root, select, generalize)
}

fn generalize(rewriter: &mut Rewriter<'_>, op: AnyStructured) -> Result<()> {
    verify_structured(rewriter, *op)?;
    let operands: Vec<_> = op.operands(rewriter).zip(op.operand_maps(rewriter)).collect();
    let (inputs, destinations) = operands.split_at(input_count(*op, rewriter));
    let generic = GenericOp::create(rewriter, inputs, destinations, &op.iterations(rewriter), |rewriter, elements| {
        move_payload(rewriter, op, |_, operand| elements[operand])
    });
    let attributes = op.dialect_attributes(rewriter).filter(|entry| entry.name().as_str(rewriter) != MEMOIZED_MAPS);
    let attributes: Vec<_> = attributes.collect();
    rewriter.set_discardable_attributes(generic, attributes);
    rewriter.replace(*op, generic.results(rewriter).to_vec());
    Ok(())
}
