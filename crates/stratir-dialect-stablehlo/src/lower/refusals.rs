//! All that verifies and is not lowered.

use hashbrown::HashMap;
use stratir::builtin::DenseElementsAttr;
use stratir::prelude::*;
use stratir_dialect_std::support::{Checked, require};

use super::boundary::signless;
use super::calls::combiner_around;
use super::custom::Meaning;
use super::is_ours;
use crate::ConstantOp;
use crate::node::Node;
use crate::ops::unsupported::unsupported_need;
use crate::sharding::MeshOp;

/// Reads each op that is to be lowered, or fails at the first that cannot be.
pub(super) fn read_all(ir: &Ir, module: Op) -> Result<HashMap<Op, Node>> {
    let mut nodes = HashMap::new();
    for op in module.walk(ir).filter(|op| !op.is::<MeshOp>(ir)) {
        let refusal = |problem| refusal(op, ir, problem);
        if is_ours(op, ir) {
            nodes.insert(op, read(op, ir).map_err(refusal)?);
        } else {
            check_other(op, ir).map_err(refusal)?;
        }
    }
    Ok(nodes)
}

pub(super) fn refusal(op: Op, ir: &Ir, problem: String) -> Diagnostic {
    op.error(ir, format_args!("cannot be lowered: it {problem}"))
}

fn check_supported(op: Op, ir: &Ir) -> Checked {
    require!(op.kind(ir).is_registered(ir), "is not supported")?;
    unsupported_need(op.name(ir)).map_or(Ok(()), |need| Err(format!("needs {need}, which are not supported")))
}

fn check_place(op: Op, ir: &Ir) -> Checked {
    let mut regions = std::iter::successors(op.parent_region(ir), |region| region.parent_op(ir).parent_region(ir));
    let is_ordered = op.parent_region(ir).is_some_and(|region| region.has_ssa_dominance(ir));
    require!(is_ordered && regions.all(|region| region.single_block(ir).is_some()), "is not in a function of one block")
}

/// Checks an op that has tuples or tokens.
pub(super) fn check_carrier(op: Op, ir: &Ir) -> Result<()> {
    const CARRIERS: &str = "func.func func.call func.return stablehlo.after_all stablehlo.case stablehlo.composite stablehlo.create_token \
        stablehlo.custom_call stablehlo.get_tuple_element stablehlo.if stablehlo.optimization_barrier \
        stablehlo.return stablehlo.tuple stablehlo.while";
    let is_carrier = CARRIERS.split(' ').any(|name| name == op.name(ir));
    let checked = check_supported(op, ir).and(require!(is_carrier, "takes or gives a tuple or a token"));
    let placed = if op.name(ir) == "func.func" { Ok(()) } else { check_place(op, ir) };
    checked.and(placed).map_err(|problem| refusal(op, ir, problem))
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
    check_supported(op, ir)?;
    if let Some(constant) = op.cast::<ConstantOp>(ir) {
        DenseElementsAttr::resolve(ir, constant.value(ir)).map_err(|why| format!("has no dense elements: {why}"))?;
    }
    check_place(op, ir)?;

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
        "custom_call" => {
            let is_in_combiner = combiner_around(op, ir).is_some();
            let is_plain = matches!(Meaning::of(&node, ir)?, Meaning::Annotation);
            require!(is_plain || !is_in_combiner, "is in a region on single elements")?;
        }
        "remainder" => require!(!node.results[0].element.is_complex(), "has complex operands")?,
        "rng_bit_generator" => require!(node.results[1].element.is_integer(), "makes floats, and not integers")?,
        "rng" => require!(combiner_around(op, ir).is_none(), "is in a region on single elements")?,
        _ => {}
    }
    Ok(node)
}
