//! The ops that are rewritten as basic ones before the lowering. Each has a [`Recipe`], which is also its verifier: an op
//! is valid if it has one that gives its results' types.

mod broadcasting;
mod dynamic;
mod normalisation;
mod others;
mod products;
mod recipe;

use stratir::OpKind;
use stratir::builtin::{ArrayAttr, DenseElementsAttr, IntegerType, RankedTensorType, Signedness};
use stratir::prelude::*;
use stratir_dialect_std::complex::NumberAttr;
use stratir_dialect_std::func::CallOp;
use stratir_dialect_std::support::Checked;

use self::recipe::{Body, Part, Recipe, Setting, Step};
use crate::node::Node;
use crate::types::{ArrayType, Element};
use crate::verify::same_types;
use crate::{AddOp, ReturnOp};

type Parts = Result<Vec<Part>, String>;
type Rule = fn(&mut Recipe, &Node) -> Parts;
/// A rule that looks at more than its op's types and properties.
type OpenRule = fn(&mut Recipe, &Node, &Ir) -> Parts;

fn rule_for(name: &str) -> Option<Rule> {
    Some(match name {
        "stablehlo.broadcast" => broadcasting::prefixed,
        "stablehlo.dot" => products::dot,
        "stablehlo.einsum" | "stablehlo.unary_einsum" => products::einsum,
        "chlo.ragged_dot" => products::ragged_dot,
        "stablehlo.batch_norm_inference" => normalisation::inference,
        "stablehlo.batch_norm_training" => normalisation::training,
        "stablehlo.batch_norm_grad" => normalisation::gradient,
        "stablehlo.torch_index_select" => others::index_select,
        "stablehlo.get_dimension_size" => others::dimension_size,
        "chlo.constant" | "chlo.constant_like" => others::constant,
        "chlo.is_neg_inf" | "chlo.is_pos_inf" => others::is_infinity,
        _ if name.starts_with("chlo.broadcast_") => broadcasting::elementwise,
        _ => return None,
    })
}

fn open_rule_for(op: Op, ir: &Ir) -> Option<OpenRule> {
    Some(match op.name(ir).strip_prefix("stablehlo.")? {
        "dynamic_iota" | "dynamic_reshape" | "dynamic_broadcast_in_dim" | "dynamic_gather" => dynamic::by_result,
        "dynamic_pad" | "dynamic_conv" | "real_dynamic_slice" => dynamic::by_operands,
        "replica_id" | "partition_id" => others::device_number,
        "bitcast_convert" if others::regroups_complex(op, ir) => others::complex_bitcast,
        "custom_call" => return others::for_custom_call(op, ir),
        _ if others::asks_for_accuracy(op, ir) => others::accurately,
        _ => return None,
    })
}

fn recipe(node: &Node, rule: impl FnOnce(&mut Recipe) -> Parts) -> Result<(Recipe, Vec<Part>), String> {
    let mut recipe = Recipe::new(&node.operands);
    let results = rule(&mut recipe)?;
    same_types("its results", &node.results, &results.iter().map(|&part| recipe.ty(part)).collect::<Vec<_>>())?;
    Ok((recipe, results))
}

/// The verifier of an op that has a [`Rule`].
pub(crate) fn check(node: &Node) -> Checked {
    let rule = rule_for(node.full_name()).expect("the op has a rule");
    recipe(node, |recipe| rule(recipe, node)).map(drop)
}

/// Rewrites each op of a module that has a recipe. The error says which op has none that fits, and why.
pub(crate) fn expand_all(rewriter: &mut Rewriter<'_>, module: Op) -> Result<bool, (Op, String)> {
    let has_rule = |&op: &Op| rule_for(op.name(rewriter)).is_some() || open_rule_for(op, rewriter).is_some();
    let ops: Vec<_> = module.walk(rewriter).filter(has_rule).collect();
    for &op in &ops {
        let ir: &Ir = rewriter;
        let node = Node::of(op, ir).map_err(|problem| (op, problem))?;
        let found = recipe(&node, |recipe| match open_rule_for(op, ir) {
            Some(rule) => rule(recipe, &node, ir),
            None => rule_for(op.name(ir)).expect("it was found before")(recipe, &node),
        });
        let (recipe, results) = found.map_err(|problem| (op, problem))?;
        let mut values = op.operands(ir).to_vec();
        for step in &recipe.steps {
            let made = create(rewriter, op, step, &values).map_err(|problem| (op, problem))?;
            values.extend(made.results(rewriter));
        }
        rewriter.replace(op, results.iter().map(|part| values[part.0]));
    }
    Ok(!ops.is_empty())
}

fn tensor_type(ty: &ArrayType, context: &Context) -> Type {
    let element = match ty.element {
        Element::Unsigned(width) => IntegerType::new(context, width, Signedness::Unsigned).into(),
        other => other.lowered(context),
    };
    RankedTensorType::new(context, ty.shape.clone(), element, None).into()
}

fn splat(value: Attribute, ty: Type, context: &Context) -> Result<Attribute, String> {
    let dense = match value.cast::<NumberAttr>(context) {
        Some(number) => {
            let parts = [number.real(context), number.imag(context)].map(|part| part.value(context));
            let bytes = parts.map(|part| part.bits().to_le_bytes()[..part.format().width() as usize / 8].to_vec());
            DenseElementsAttr::from_bytes(context, ty, bytes.concat())
        }
        None => DenseElementsAttr::splat(context, ty, value),
    };
    dense.map(Into::into).map_err(|why| format!("has a value that does not suit its result: {why}"))
}

fn create(rewriter: &mut Rewriter<'_>, original: Op, step: &Step, values: &[Value]) -> Result<Op, String> {
    let ir: &Ir = rewriter;
    let name = if step.name.contains('.') { step.name.clone() } else { format!("stablehlo.{}", step.name) };
    let types: Vec<_> = step.results.iter().map(|ty| tensor_type(ty, ir)).collect();
    let mut state = OpState::new(ir, OpKind::lookup(ir, &name).expect("it is a basic op"));
    for (name, setting) in &step.settings {
        let value = match (setting, original.attribute(ir, name)) {
            (Setting::Text(text), _) => ir.parse_attribute(text).map_err(|error| error.message().to_owned())?,
            (_, None) => continue,
            (Setting::Own, Some(own)) => own,
            (Setting::OwnSplat, Some(own)) => splat(own, types[0], ir)?,
        };
        state = state.attribute(ir, name, value);
    }
    let state = state.operands(step.operands.iter().map(|part| values[part.0])).result_types(types);
    let op = rewriter.before(original).create(state.regions(step.body.iter().count()));
    if let Some(body) = step.body {
        fill_region(rewriter, original, op, body, &step.results)?;
    }
    Ok(op)
}

/// The region takes two elements for each result.
fn fill_region(rewriter: &mut Rewriter<'_>, original: Op, op: Op, body: Body, results: &[ArrayType]) -> Checked {
    let ir: &Ir = rewriter;
    let scalar = |element| tensor_type(&ArrayType::new(&[], element), ir);
    let arguments: Vec<_> = results.iter().flat_map(|ty| [scalar(ty.element); 2]).collect();
    let state = match body {
        Body::Adds => OpState::new(ir, OpKind::of::<AddOp>()).result_types([arguments[0]]),
        Body::Calls => {
            let callees = original.attribute_as::<ArrayAttr>(ir, "called_computations");
            let callee = callees.and_then(|list| list.items(ir).first().copied()).ok_or("needs a comparator")?;
            OpState::new(ir, OpKind::of::<CallOp>())
                .attribute(ir, "callee", callee)
                .result_types([scalar(Element::Bool)])
        }
    };
    let block = rewriter.create_block(op.region_at(rewriter, 0), arguments);
    let state = state.operands(block.arguments(rewriter));
    let result = rewriter.set_insertion_point(InsertPoint::End(block)).create(state).result_at(rewriter, 0);
    rewriter.create(ReturnOp::build([result]));
    Ok(())
}
