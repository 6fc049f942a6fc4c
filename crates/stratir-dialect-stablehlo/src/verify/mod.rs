//! The verifiers. The lowering relies on all that they check.

pub(crate) mod algebra;
pub(crate) mod elementwise;
pub(crate) mod indexing;
pub(crate) mod movement;
pub(crate) mod regions;

use stratir::builtin::DenseArrayAttr;
use stratir::prelude::*;
use stratir_dialect_std::support::{Checked, require};

use crate::node::{Node, Window, padding_in};
use crate::types::{ArrayType, Element, is_within_limit};
use crate::{ReturnOp, WhileOp};

/// An op with a type that is not lowered is not checked further, so that a file that has one can still be read.
pub(crate) fn verify(op: Op, ir: &Ir, check: fn(&Node) -> Checked) -> Result<()> {
    let checked = check_structure(op, ir).and_then(|()| Node::of(op, ir).map_or(Ok(()), |node| check(&node)));
    checked.map_err(|problem| op.error(ir, problem))
}

/// What reading and printing the op rely on.
fn check_structure(op: Op, ir: &Ir) -> Checked {
    for region in op.regions(ir) {
        let block = region.single_block(ir).filter(|block| block.last_op(ir).is_some_and(|end| end.is::<ReturnOp>(ir)));
        let block = block.ok_or("needs one block in each region, which ends in `stablehlo.return`")?;
        if op.is::<WhileOp>(ir) {
            let carried = op.operands(ir).types();
            let agree = block.arguments(ir).types().eq(carried.clone()) && op.results(ir).types().eq(carried);
            require!(agree, "needs the types of its operands for its results, and for the arguments of its regions")?;
        }
    }
    crate::ops::tuples::check_members(op, ir)?;
    for property in op.properties(ir) {
        let value = property.value();
        match property.name().as_str(ir) {
            "padding" => require!(padding_in(value, ir).is_some(), "needs a `padding` of i64 with two columns")?,
            "window_reversal" => {
                let flags = value.cast::<DenseArrayAttr>(ir).filter(|flags| flags.element_type(ir).is_signless(ir, 1));
                require!(flags.is_some(), "needs a `window_reversal` of i1")?;
            }
            _ => {}
        }
    }
    Ok(())
}

pub(crate) fn same_types(what: &str, found: &[ArrayType], wanted: &[ArrayType]) -> Checked {
    let shown = |types: &[ArrayType]| types.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
    require!(found == wanted, "needs ({}) as {what}, but has ({})", shown(wanted), shown(found))
}

fn gives(node: &Node, shape: &[i64], element: Element) -> Checked {
    same_types("its result", &node.results, &[ArrayType::new(shape, element)])
}

pub(crate) fn distinct_dimensions(what: &str, dimensions: &[usize], rank: usize) -> Checked {
    let mut is_seen = vec![false; rank];
    let are_distinct = dimensions.iter().all(|&at| at < rank && !std::mem::replace(&mut is_seen[at], true));
    require!(are_distinct, "needs {what} that are distinct, and from 0 to below {rank}")
}

/// How many places the windows take in each dimension of a shape.
fn window_places(node: &Node, shape: &[i64], sizes: &[i64]) -> Result<Vec<i64>, String> {
    let windows = node.windows(sizes).filter(|windows| windows.len() == shape.len());
    let windows = windows.ok_or_else(|| format!("needs {} entries in each list about its windows", shape.len()))?;
    let is_positive = |window: &Window| window.stride > 0 && window.dilation > 0 && window.padding.interior >= 0;
    require!(windows.iter().all(is_positive), "needs strides and dilations that are positive")?;
    let padded = windows.iter().zip(shape).map(|(window, &size)| window.padding.padded(size));
    require!(is_within_limit(padded), "pads its input to over 2^48 elements")?;
    Ok(windows.iter().zip(shape).map(|(window, &size)| window.places(size)).collect())
}
