//! Which ops the dry run must look at. That run is sequential, so threads first sift each function for it.

use hashbrown::{HashMap, HashSet};

use crate::context::contains;
use crate::ir::unit::{NONE, Unit};
use crate::{Attribute, Ir, Op, Region, parallel};

#[derive(Default)]
pub(super) struct Outlines {
    /// For the body of a function with no other regions: its ops that hold something file-scoped, in order.
    pub(super) bodies: HashMap<Region, Vec<Op>>,
    /// The functions with nothing file-scoped at all.
    pub(super) blank: HashSet<Op>,
}

fn is_file_scoped(ir: &Ir, element: Attribute) -> bool {
    element.entry(ir).contains & contains::FILE_SCOPED != 0
}

/// The file-scoped attributes and types that an op has itself.
pub(super) fn file_scoped_elements(ir: &Ir, op: Op) -> impl Iterator<Item = Attribute> {
    let types = op.operands(ir).types().chain(op.results(ir).types()).map(|ty| Attribute(ty.0));
    op.held_attributes(ir).chain(types).filter(|&element| is_file_scoped(ir, element))
}

pub(super) fn outlines(ir: &Ir, root: Op) -> Outlines {
    let outline = |(): &mut (), function: Op| {
        let region = function.region_at(ir, 0);
        let unit = ir.region_record(region).0;
        if unit.regions.len() > 1 || unit.values.iter().any(|value| is_file_scoped(ir, Attribute(value.ty.0))) {
            return None;
        }
        let ops = unit.blocks_of(region.0.index()).flat_map(|block| unit.ops_of(block));
        let ops: Vec<_> = ops.filter(|&op| is_worth_a_look(ir, unit, op)).map(|op| unit.op(op)).collect();
        Some((function, region, ops.is_empty() && file_scoped_elements(ir, function).next().is_none(), ops))
    };
    let (mut outlines, functions) = (Outlines::default(), crate::pass::functions_in(ir, root));
    for (function, region, is_blank, ops) in parallel::map(ir, functions, || (), outline).into_iter().flatten() {
        if is_blank { _ = outlines.blank.insert(function) } else { _ = outlines.bodies.insert(region, ops) }
    }
    outlines
}

#[inline]
fn is_worth_a_look(ir: &Ir, unit: &Unit, op: u32) -> bool {
    unit.ops[op as usize].body != NONE || unit.op(op).held_attributes(ir).any(|held| is_file_scoped(ir, held))
}
