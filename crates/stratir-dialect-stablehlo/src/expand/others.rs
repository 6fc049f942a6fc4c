//! The other ops that are rewritten as basic ones.

use stratir::builtin::{DictionaryAttr, IntegerAttr};
use stratir::prelude::*;
use stratir_dialect_std::support::require;

use super::recipe::{Body, Part, Recipe, Setting, Step, array, listed, text};
use super::{OpenRule, Parts};
use crate::node::{Node, numbers_in};
use crate::types::{ArrayType, Element};
use crate::{AccuracyMode, CustomCallOp, ResultAccuracyAttr};

/// The largest error of a function of `f64` that such an op may become, in units in the last place.
const MOST_ULPS: i64 = 3;

pub(super) fn index_select(recipe: &mut Recipe, node: &Node) -> Parts {
    let (input, index) = (&node.operands[0], &node.operands[1]);
    let counted = |name, rank: usize| {
        usize::try_from(node.number(name).saturating_add(if node.number(name) < 0 { rank as i64 } else { 0 }))
    };
    let (Ok(dimension), Ok(batch)) = (counted("dim", input.rank()), counted("batch_dims", index.rank())) else {
        return Err("needs dimensions that its operands have".into());
    };
    require!(batch <= dimension.min(index.rank()) && dimension < input.rank(), "needs a `dim` that follows its batch")?;
    let shape = [&input.shape[..dimension], &index.shape[batch..], &input.shape[dimension + 1..]].concat();
    let window = listed((batch..dimension).chain(dimension + index.rank() - batch..shape.len()));
    let numbers = text(format_args!(
        "#stablehlo.gather<offset_dims = [{window}], collapsed_slice_dims = [{dimension}], operand_batching_dims = [{0}], \
         start_indices_batching_dims = [{0}], start_index_map = [{dimension}], index_vector_dim = {1}>",
        listed(0..batch),
        index.rank(),
    ));
    let sizes = input
        .shape
        .iter()
        .enumerate()
        .map(|(at, &size)| if at < batch || at == dimension { size.min(1) } else { size });
    let settings = [("dimension_numbers", numbers), ("slice_sizes", array(sizes))];
    Ok(vec![recipe.op("gather", &[Part(0), Part(1)], settings, ArrayType::new(&shape, input.element))])
}

pub(super) fn dimension_size(recipe: &mut Recipe, node: &Node) -> Parts {
    let size =
        *node.operands[0].shape.get(node.dimension("dimension")).ok_or("needs a dimension that its operand has")?;
    require!(i32::try_from(size).is_ok(), "gives a size that does not fit i32")?;
    Ok(vec![recipe.integer(size, ArrayType::new(&[], Element::Signed(32)))])
}

pub(super) fn constant(recipe: &mut Recipe, node: &Node) -> Parts {
    let ty = node.results[0].clone();
    let Some(like) = node.operands.first() else {
        return Ok(vec![recipe.op("constant", &[], [("value", Setting::Own)], ty)]);
    };
    let scalar = recipe.op("constant", &[], [("value", Setting::OwnSplat)], ArrayType::new(&[], ty.element));
    Ok(vec![recipe.broadcast(scalar, &[], &like.shape)])
}

pub(super) fn is_infinity(recipe: &mut Recipe, node: &Node) -> Parts {
    let ty = node.operands[0].clone();
    require!(ty.element.is_float(), "is not defined on elements of {}", ty.element)?;
    let infinity = recipe.float(if node.name() == "is_neg_inf" { f64::NEG_INFINITY } else { f64::INFINITY }, ty);
    Ok(vec![recipe.compare("EQ", [Part(0), infinity])])
}

pub(super) fn device_number(recipe: &mut Recipe, node: &Node, ir: &Ir) -> Parts {
    let name = if node.name() == "replica_id" { "mhlo.num_replicas" } else { "mhlo.num_partitions" };
    let count = node.op.ancestors(ir).find_map(|holder| holder.attribute_as::<IntegerAttr>(ir, name));
    require!(count.is_none_or(|count| count.value(ir).is_one()), "needs several devices, which are not supported")?;
    Ok(vec![recipe.integer(0, ArrayType::new(&[], Element::Unsigned(32)))])
}

pub(super) fn regroups_complex(op: Op, ir: &Ir) -> bool {
    let [from, to] = [op.operand(ir, 0), op.result_at(ir, 0)].map(|value| value.ty(ir));
    from != to && ArrayType::of(from, ir).is_ok_and(|ty| ty.element.is_complex())
}

/// It regroups the bits of the parts, which get a last dimension for that.
pub(super) fn complex_bitcast(recipe: &mut Recipe, node: &Node, _: &Ir) -> Parts {
    let (from, to) = (&node.operands[0], &node.results[0]);
    let parts_of = |ty: &ArrayType, last: &[i64]| ArrayType::new(&[&ty.shape, last].concat(), ty.element.part());
    let halves = ["real", "imag"].map(|name| {
        let half = recipe.op(name, &[Part(0)], [], parts_of(from, &[]));
        recipe.reshape(half, &parts_of(from, &[1]).shape)
    });
    let joined = recipe.op("concatenate", &halves, [("dimension", text(from.rank()))], parts_of(from, &[2]));
    let regrouped = recipe.op("bitcast_convert", &[joined], [], parts_of(to, &[2]));
    let halves = [0, 1].map(|at| {
        let starts = [vec![0; to.rank()], vec![at]].concat();
        let half = recipe.slice(regrouped, &starts, &vec![1; starts.len()], &parts_of(to, &[1]).shape);
        recipe.reshape(half, &to.shape)
    });
    Ok(vec![recipe.op("complex", &halves, [], to.clone())])
}

pub(super) fn asks_for_accuracy(op: Op, ir: &Ir) -> bool {
    let accuracy = op.attribute_as::<ResultAccuracyAttr>(ir, "result_accuracy");
    accuracy.is_some_and(|accuracy| accuracy.mode(ir).value(ir) != AccuracyMode::Default)
        && op.operands(ir).len() == 1
        && op.results(ir).len() == 1
}

/// A narrower type is computed in double precision, and so is right to its last place.
pub(super) fn accurately(recipe: &mut Recipe, node: &Node, ir: &Ir) -> Parts {
    let element = node.results[0].element;
    let accuracy = node.op.attribute_as::<ResultAccuracyAttr>(ir, "result_accuracy").expect("it asks for that");
    let is_lenient =
        accuracy.ulps(ir) >= MOST_ULPS || accuracy.rtol(ir).value(ir).to_f64() >= MOST_ULPS as f64 * f64::EPSILON;
    let is_met = element.part() != Element::F64
        || accuracy.mode(ir).value(ir) == AccuracyMode::Highest
        || is_lenient
        || accuracy.atol(ir).value(ir).to_f64() > 0.0;
    require!(is_met, "asks for an error below {MOST_ULPS} units in the last place of f64, which is not supported")?;
    let wide = recipe.convert(Part(0), element.doubled());
    let result = recipe.apply(node.full_name(), &[wide]);
    Ok(vec![recipe.convert(result, element)])
}

pub(super) fn for_custom_call(op: Op, ir: &Ir) -> Option<OpenRule> {
    let call = op.cast::<CustomCallOp>(ir).filter(|&call| !crate::lower::is_from_host(call, ir))?;
    match call.call_target_name(ir).as_str(ir) {
        "ApproxTopK" => Some(approximate_top_k),
        "mhlo.topk" | "mhlo.erf" | "mhlo.tan" => Some(encoded_op),
        _ => None,
    }
}

/// As XLA does on a CPU, it gives the exact answer.
fn approximate_top_k(recipe: &mut Recipe, node: &Node, ir: &Ir) -> Parts {
    let config = node.op.attribute_as::<DictionaryAttr>(ir, "mhlo.backend_config");
    let dimension = config.and_then(|config| numbers_in(config.get(ir, "reduction_dim")?, ir)?.pop());
    let count = node.results.len();
    let dimension = dimension
        .filter(|_| node.operands.len() == 2 * count)
        .ok_or("calls `ApproxTopK` with other operands or settings than it takes")?;
    let (operands, results) = ((0..count).map(Part).collect(), node.operands[..count].to_vec());
    let sorted = recipe.push(Step {
        name: "sort".into(),
        operands,
        settings: vec![("dimension", text(dimension))],
        results,
        body: Some(Body::Calls),
    });
    let best = |(part, ty): (Part, &ArrayType)| recipe.slice(part, &vec![0; ty.rank()], &vec![1; ty.rank()], &ty.shape);
    Ok(sorted.into_iter().zip(&node.results).map(best).collect())
}

/// An op of CHLO, as `jax.export` stores it.
fn encoded_op(recipe: &mut Recipe, node: &Node, ir: &Ir) -> Parts {
    let target = CustomCallOp::from_unchecked(node.op).call_target_name(ir).as_str(ir);
    let (name, results) =
        if target == "mhlo.topk" { ("chlo.top_k".into(), 2) } else { (target.replace("mhlo", "chlo"), 1) };
    require!(
        node.operands.len() == 1 && node.results.len() == results,
        "calls `{target}` with other types than it takes"
    )?;
    let count = node.results[0].shape.last().filter(|_| results == 2);
    let settings = count.map(|count| ("k", text(count))).into_iter().collect();
    Ok(recipe.push(Step { name, operands: vec![Part(0)], settings, results: node.results.clone(), body: None }))
}
