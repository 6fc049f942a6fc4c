//! Removing attributes, and making large constants small.

use stratir::builtin::{DenseElementsAttr, NamedAttribute};
use stratir::prelude::*;

use super::Edit;
use super::stand_ins::number_of_type;

pub(crate) const ATTRIBUTES: Edit = Edit {
    name: "attributes",
    count: |ir, op| entries(ir, op).count(),
    change: |rewriter, _, op, index| {
        let name = entries(rewriter, op).nth(index)?.name().as_str(rewriter).to_owned();
        rewriter.remove_attribute(op, &name).map(drop)
    },
};

/// Makes every element of a constant zero.
pub(crate) const ELEMENTS: Edit = Edit {
    name: "constants",
    count: |ir, op| varied_constants(ir, op).count(),
    change: |rewriter, _, op, index| {
        let entry = varied_constants(rewriter, op).nth(index)?;
        let zeros = number_of_type(rewriter, entry.value().ty(rewriter)?, 0)?;
        let name = entry.name().as_str(rewriter).to_owned();
        rewriter.set_attribute(op, &name, zeros);
        Some(())
    },
};

fn entries(ir: &Ir, op: Op) -> impl Iterator<Item = NamedAttribute> {
    op.properties(ir).chain(op.discardable_attributes(ir).iter().copied())
}

fn varied_constants(ir: &Ir, op: Op) -> impl Iterator<Item = NamedAttribute> {
    entries(ir, op).filter(|entry| entry.value().cast::<DenseElementsAttr>(ir).is_some_and(|dense| !dense.is_splat(ir)))
}
