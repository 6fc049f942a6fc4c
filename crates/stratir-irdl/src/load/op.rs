//! An `irdl.operation`, as the definition of an op.

use std::sync::Arc;

use stratir::builtin::StringAttr;
use stratir::dynamic::{DynamicOp, DynamicValue};
use stratir::limits::MAX_FIELDS;
use stratir::prelude::*;
use stratir::{DialectId, Element, OpKind};

use super::extensions::Extensions;
use super::properties::properties;
use super::reader::{Body, Field, Reader, full_name};
use super::ties::Ties;
use crate::constraints::{Check, Constraints, Variable, unwrapped};
use crate::dialect::child;
use crate::{AttributesOp, OperandsOp, OperationOp, RegionOp, RegionsOp, ResultsOp, Variadicity, VariadicityArrayAttr};

/// All that the verifier of an op needs.
pub(super) struct Rules {
    pub(super) constraints: Constraints,
    pub(super) attributes: Vec<Field>,
    pub(super) operands: Vec<Field>,
    pub(super) results: Vec<Field>,
    regions: Vec<RegionRule>,
}

struct RegionRule {
    name: String,
    arguments: Option<Vec<Variable>>,
    block_count: Option<usize>,
}

/// An op that can stand for a constant that a fold has found.
pub(super) struct ConstantOp {
    name: String,
    rules: Arc<Rules>,
}

pub(super) fn define(
    reader: &Reader<'_>,
    definition: OperationOp,
    constants: &mut Vec<ConstantOp>,
) -> Result<DynamicOp> {
    let (ir, name) = (reader.ir, full_name(*definition, reader.ir));
    let rules = Arc::new(Rules::read(ir, definition, reader.body(*definition)?)?);
    let extensions = Extensions::read(definition, ir)?;
    let mut op = extensions.apply(DynamicOp::new(&name).location(definition.location(ir)));
    let (ties, check) = (Ties::new(&rules, &extensions, definition, ir)?, Check::new(ir, &rules.constraints));
    let value = |field: &Field, is_result| {
        let value =
            ties.tie(DynamicValue::new(&field.name), field, is_result).declared_as(check.describe(field.variable));
        match field.variadicity {
            Variadicity::Single => value,
            Variadicity::Optional => value.optional(),
            Variadicity::Variadic => value.list(),
        }
    };
    op = rules.operands.iter().fold(op, |op, field| op.operand(value(field, false)));
    op = rules.results.iter().fold(op, |op, field| op.result(value(field, true)));
    let properties = properties(ir, &rules.constraints, &rules.attributes, extensions.has_trait("Symbol"));
    for (property, field) in properties.into_iter().zip(&rules.attributes) {
        op = op.property(property.declared_as(check.describe(field.variable)));
    }
    op = rules.regions.iter().fold(op, |op, region| op.region(&region.name));
    if extensions.has_trait("ConstantLike") {
        let [Field { name: value, .. }] = &rules.attributes[..] else {
            return Err(definition.error(ir, "is `ConstantLike`, and so needs one attribute, which is its value"));
        };
        let value = value.clone();
        op = op.fold(move |op, ir| {
            Folded::to(op.attribute(ir, &value).filter(|&value| can_stand_for(ir, value, op.result_at(ir, 0).ty(ir)))?)
        });
        constants.push(ConstantOp { name, rules: Arc::clone(&rules) });
    }
    let (op, shared) = (op.with_trait::<PropertiesInDictionary>(), Arc::clone(&rules));
    Ok(if extensions.has_trait("Terminator") || extensions.has_trait("ReturnLike") {
        op.verify(move |op, ir| shared.verify(op, ir).and_then(|()| verify_place_of_terminator(op, ir)))
    } else {
        op.with_trait::<ContextFree>().verify(move |op, ir| shared.verify(op, ir))
    })
}

/// Functions and the ops of other dialects take a terminator that says no more for one that never passes control on.
fn verify_place_of_terminator(op: Op, ir: &Ir) -> Result<()> {
    let knows_nothing =
        |parent: &Op| !parent.kind(ir).is_registered(ir) || parent.dialect(ir).is_some_and(DialectId::is_dynamic);
    let Some(parent) = op.parent_op(ir).filter(|parent| !knows_nothing(parent)) else { return Ok(()) };
    match parent.interface::<AnyFunction>(ir) {
        Some(_) if !op.has_trait::<ReturnLike>(ir) => {
            Err(op.error(ir, "needs the trait `ReturnLike` to end a function"))
        }
        Some(function) if op.operands(ir).types().eq(function.result_types(ir).iter().copied()) => Ok(()),
        Some(_) => Err(op.error(ir, "needs operands of the types that its function returns")),
        None => Err(op.error(ir, format_args!("cannot end a block of '{}'", parent.name(ir)))),
    }
}

/// The folds of other dialects rely on a constant of a built-in type having that very type.
fn can_stand_for(context: &Context, value: Attribute, ty: Type) -> bool {
    value.ty(context) == Some(ty) || !ty.kind_name(context).starts_with("builtin.")
}

impl ConstantOp {
    pub(super) fn build(&self, context: &Context, value: Attribute, ty: Type) -> Option<OpState> {
        let (attribute, result) = (self.rules.attributes.first()?, self.rules.results.first()?);
        let mut check = Check::new(context, &self.rules.constraints);
        check.require(attribute.variable, unwrapped(context, value)).ok()?;
        check.require(result.variable, ty.into()).ok()?;
        let state = OpState::new(context, OpKind::lookup(context, &self.name)?).result_types([ty]);
        can_stand_for(context, value, ty).then(|| state.attribute(context, &attribute.name, value))
    }
}

impl Rules {
    fn read(ir: &Ir, definition: OperationOp, body: Body) -> Result<Self> {
        let values = |list: Option<(Op, Vec<StringAttr>, VariadicityArrayAttr)>| -> Result<Vec<Field>> {
            let Some((list, names, variadicities)) = list else { return Ok(Vec::new()) };
            let fields = body.fields(ir, list, names)?.into_iter().zip(variadicities.values(ir));
            Ok(fields.map(|(field, &variadicity)| Field { variadicity, ..field }).collect())
        };
        let operands =
            values(child(*definition, ir).map(|list: OperandsOp| (*list, list.names(ir), list.variadicity(ir))))?;
        let results =
            values(child(*definition, ir).map(|list: ResultsOp| (*list, list.names(ir), list.variadicity(ir))))?;
        let list = child::<AttributesOp>(*definition, ir);
        let listed =
            list.map(|list| body.fields(ir, *list, list.attribute_value_names(ir))).transpose()?.unwrap_or_default();
        let regions: Vec<RegionOp> = definition.body(ir).ops(ir).filter_map(|op| op.cast(ir)).collect();
        if operands.len() + results.len() + listed.len() + regions.len() > MAX_FIELDS {
            return Err(definition.error(ir, format_args!("has more than the limit of {MAX_FIELDS} fields")));
        }
        // As in MLIR, the last of several attributes of one name counts.
        let mut attributes: Vec<Field> = Vec::new();
        for field in listed {
            attributes.retain(|earlier| earlier.name != field.name);
            attributes.push(field);
        }
        // As in MLIR, the op has a region for each `irdl.region`, in their order. The list only names them.
        let list = child::<RegionsOp>(*definition, ir);
        let names: Vec<_> = list.into_iter().flat_map(|list| list.args(ir).zip(list.names(ir))).collect();
        let region = |(index, region): (usize, RegionOp)| {
            let name = names.iter().find(|(value, _)| *value == region.output(ir));
            Ok(RegionRule {
                name: name.map_or_else(|| format!("#{index}"), |(_, name)| name.as_str(ir).into()),
                arguments: region.constrained_arguments(ir).then(|| body.variables(ir, *region)).transpose()?,
                block_count: region.number_of_blocks(ir).map(|count| count as usize),
            })
        };
        let regions = regions.into_iter().enumerate().map(region).collect::<Result<_>>()?;
        Ok(Self { constraints: body.constraints, attributes, operands, results, regions })
    }

    /// The op is known to have each field, and as many values as that allows.
    fn verify(&self, op: Op, ir: &Ir) -> Result<()> {
        let mut check = Check::new(ir, &self.constraints);
        let mut require = |noun: &str, name: &str, variable, element: Element| {
            check
                .require(variable, element)
                .map_err(|problem| op.error(ir, format_args!("needs {noun} `{name}` {problem}")))
        };
        for Field { name, variable, .. } in &self.attributes {
            op.attribute(ir, name)
                .map_or(Ok(()), |value| require("the attribute", name, *variable, unwrapped(ir, value)))?;
        }
        let operands =
            self.operands.iter().enumerate().map(|(at, field)| ("the operand", field, op.operand_field(ir, at)));
        let results = self.results.iter().enumerate().map(|(at, field)| ("the result", field, op.result_field(ir, at)));
        for (noun, field, values) in operands.chain(results) {
            values
                .into_iter()
                .flat_map(|values| values.types())
                .try_for_each(|ty| require(noun, &field.name, field.variable, ty.into()))?;
        }
        for (RegionRule { name, arguments, block_count }, region) in self.regions.iter().zip(op.regions(ir)) {
            let miscount = |what, wanted, found| {
                op.error(
                    ir,
                    format_args!("needs the number of {what} of the region `{name}` to be {wanted}, but it is {found}"),
                )
            };
            if let Some(wanted) = block_count.filter(|&wanted| wanted != region.blocks(ir).count()) {
                return Err(miscount("blocks", wanted, region.blocks(ir).count()));
            }
            let Some(arguments) = arguments else { continue };
            let given: Vec<_> = region.entry(ir).into_iter().flat_map(|entry| entry.arguments(ir).types()).collect();
            if given.len() != arguments.len() {
                return Err(miscount("arguments", arguments.len(), given.len()));
            }
            for (&variable, ty) in arguments.iter().zip(given) {
                require("an argument of the region", name, variable, ty.into())?;
            }
        }
        Ok(())
    }
}
