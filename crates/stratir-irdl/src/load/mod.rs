//! From IRDL's ops to definitions in a context.

mod extensions;
mod op;
mod properties;
mod reader;
mod ties;

use std::sync::Arc;

use hashbrown::HashMap;
use stratir::dynamic::{DynamicDialect, DynamicElement};
use stratir::prelude::*;
use stratir::text::ParseOptions;

pub(crate) use self::extensions::TRAITS;
use self::op::ConstantOp;
use self::reader::{Reader, full_name};
use crate::constraints::{Check, unwrapped};
use crate::dialect::child;
use crate::{AttributeOp, DialectOp, Irdl, OperationOp, ParametersOp, TypeOp};

/// Loads each `irdl.dialect` of a text into a context that has [`Irdl`]. If it fails, nothing was loaded.
#[doc(alias = "loadDialects")]
pub fn load(context: &Arc<Context>, text: &str, file_name: &str) -> Result<()> {
    if context.dialect(Irdl::NAME).is_none() {
        return Err(Diagnostic::error(
            context,
            Location::UNKNOWN,
            "register `Irdl` in a context before loading into it",
        ));
    }
    let mut ir = Ir::new(Arc::clone(context));
    let module = ir.parse_with(text, &ParseOptions::new(file_name))?;
    load_from(&ir, module).map_err(|error| error.with_source(file_name, text))
}

/// As [`load`], for each `irdl.dialect` in `root`, into the context of `ir`. The ops are not needed afterwards.
pub fn load_from(ir: &Ir, root: impl Into<Op>) -> Result<()> {
    let root = root.into();
    root.ensure_valid(ir)?;
    extensions::refuse_unknown(ir, root)?;
    // Several modules may each have a part of one dialect.
    let (mut parts, mut places) = (Vec::<Vec<DialectOp>>::new(), HashMap::new());
    for dialect in root.walk_of::<DialectOp>(ir) {
        let place = *places.entry(dialect.sym_name(ir)).or_insert(parts.len());
        parts.resize_with(parts.len().max(place + 1), Vec::new);
        parts[place].push(dialect);
    }
    let reader = Reader::new(ir, places.into_keys().collect());
    ir.load_all(parts.iter().map(|parts| dialect(&reader, parts)).collect::<Result<_>>()?)
}

fn dialect(reader: &Reader<'_>, parts: &[DialectOp]) -> Result<DynamicDialect> {
    let (ir, mut constants) = (reader.ir, Vec::<ConstantOp>::new());
    let mut dialect = DynamicDialect::new(parts[0].sym_name(ir).as_str(ir)).location(parts[0].location(ir));
    for definition in parts.iter().flat_map(|part| part.body(ir).ops(ir)) {
        if let Some(definition) = definition.cast::<OperationOp>(ir) {
            dialect = dialect.op(op::define(reader, definition, &mut constants)?);
        } else if definition.is::<TypeOp>(ir) || definition.is::<AttributeOp>(ir) {
            dialect = dialect.element(element(reader, definition)?);
        }
    }
    if constants.is_empty() {
        return Ok(dialect);
    }
    Ok(dialect
        .materialize_constant(move |context, value, ty| constants.iter().find_map(|op| op.build(context, value, ty))))
}

fn element(reader: &Reader<'_>, definition: Op) -> Result<DynamicElement> {
    let (ir, body) = (reader.ir, reader.body(definition)?);
    let name = full_name(definition, ir);
    let element = if definition.is::<TypeOp>(ir) { DynamicElement::ty(name) } else { DynamicElement::attribute(name) };
    let mut element =
        element.location(definition.location(ir)).documentation(extensions::documentation(definition, ir)?);
    let list = child::<ParametersOp>(definition, ir);
    let parameters = list.map(|list| body.fields(ir, *list, list.names(ir))).transpose()?.unwrap_or_default();
    for parameter in &parameters {
        element = element.parameter(&parameter.name, Check::new(ir, &body.constraints).describe(parameter.variable));
    }
    let constraints = body.constraints;
    Ok(element.verify(move |context, given| {
        let mut check = Check::new(context, &constraints);
        parameters.iter().zip(given).try_for_each(|(parameter, &given)| {
            let checked = check.require(parameter.variable, unwrapped(context, given));
            checked.map_err(|problem| format!("needs the parameter `{}` {problem}", parameter.name))
        })
    }))
}
