//! Which ops the dry run must look at. That run is sequential, so threads first sift each function for it.

use hashbrown::HashMap;

use crate::context::contains;
use crate::ir::unit::{NONE, Unit};
use crate::{Attribute, Ir, Op, Region, parallel};

/// For the body of a function with no other regions: its ops that hold something file-scoped, in order.
pub(super) type Outlines = HashMap<Region, Vec<Op>>;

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
        Some((region, ops.filter(|&op| is_worth_a_look(ir, unit, op)).map(|op| unit.op(op)).collect()))
    };
    parallel::map(ir, crate::pass::functions_in(ir, root), || (), outline).into_iter().flatten().collect()
}

#[inline]
fn is_worth_a_look(ir: &Ir, unit: &Unit, op: u32) -> bool {
    unit.ops[op as usize].body != NONE || unit.op(op).held_attributes(ir).any(|held| is_file_scoped(ir, held))
}
