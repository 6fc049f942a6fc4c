//! All that verifies and is not lowered.

use hashbrown::HashMap;
use stratir::builtin::DenseElementsAttr;
use stratir::prelude::*;
use stratir_dialect_std::support::{Checked, require};

use super::boundary::signless;
use super::calls::combiner_around;
use super::is_ours;
use crate::node::Node;
use crate::sharding::MeshOp;
use crate::types::Element;
use crate::{ConstantOp, CustomCallOp};

/// The custom calls that only say where their operand is to lie.
const ANNOTATIONS: [&str; 3] = ["Sharding", "LayoutConstraint", "annotate_device_placement"];

/// Reads each op that is to be lowered, or fails at the first that cannot be.
pub(super) fn read_all(ir: &Ir, module: Op) -> Result<HashMap<Op, Node>> {
    let mut nodes = HashMap::new();
    for op in module.walk(ir).filter(|op| !op.is::<MeshOp>(ir)) {
        let refusal = |problem: String| op.error(ir, format_args!("cannot be lowered: it {problem}"));
        if is_ours(op, ir) {
            nodes.insert(op, read(op, ir).map_err(refusal)?);
        } else {
            check_other(op, ir).map_err(refusal)?;
        }
    }
    Ok(nodes)
}

fn check_other(op: Op, ir: &Ir) -> Checked {
    if let Some(combiner) = combiner_around(op, ir) {
        return Err(format!("is in a `{}`, and is not of `stablehlo` or `chlo`", combiner.name(ir)));
    }
    // Another op might mean something else on signless integers.
    let is_unsigned = op.operands(ir).types().chain(op.results(ir).types()).any(|ty| signless(ty, ir) != ty);
    require!(!is_unsigned || op.name(ir).starts_with("func."), "has tensors of unsigned integers beside `stablehlo`")
}

fn read(op: Op, ir: &Ir) -> Result<Node, String> {
    require!(op.kind(ir).is_registered(ir), "is not supported")?;
    for demand in ["algorithm", "result_accuracy"] {
        require!(op.attribute(ir, demand).is_none(), "has the attribute `{demand}`, which is not supported")?;
    }
    if let Some(call) = op.cast::<CustomCallOp>(ir) {
        let target = call.call_target_name(ir).as_str(ir);
        let is_annotation = ANNOTATIONS.contains(&target) && op.operands(ir).types().eq(op.results(ir).types());
        require!(is_annotation, "calls `{target}`, which is not supported")?;
    }
    if let Some(constant) = op.cast::<ConstantOp>(ir) {
        DenseElementsAttr::resolve(ir, constant.value(ir)).map_err(|why| format!("has no dense elements: {why}"))?;
    }
    let mut regions = std::iter::successors(op.parent_region(ir), |region| region.parent_op(ir).parent_region(ir));
    let is_ordered = op.parent_region(ir).is_some_and(|region| region.has_ssa_dominance(ir));
    require!(
        is_ordered && regions.all(|region| region.single_block(ir).is_some()),
        "is not in a function of one block"
    )?;

    let node = Node::of(op, ir)?;
    let types = || node.operands.iter().chain(&node.results);
    if let Some(combiner) = combiner_around(op, ir) {
        require!(
            types().all(|ty| ty.rank() == 0),
            "is in a `{}`, and has a tensor with dimensions",
            combiner.name(ir)
        )?;
    }
    match node.name() {
        "remainder" => require!(!node.results[0].element.is_complex(), "has complex operands")?,
        "rng_bit_generator" => require!(node.results[1].element.is_integer(), "makes floats, and not integers")?,
        "bitcast_convert" if node.operands != node.results => {
            let is_plain = types().all(|ty| ty.element != Element::Bool && !ty.element.is_complex());
            require!(is_plain, "regroups the bits of booleans or complex numbers")?;
        }
        _ => {}
    }
    Ok(node)
}
