//! Which types of an op follow from which, so that its format and the patterns that create it can leave them out.

use std::sync::Arc;

use stratir::dynamic::DynamicValue;
use stratir::prelude::*;

use super::extensions::{Extensions, SAME_TYPE};
use super::op::Rules;
use super::reader::Field;
use crate::{OperationOp, Variadicity};

pub(super) struct Ties<'a> {
    rules: &'a Arc<Rules>,
    extensions: &'a Extensions<'a>,
    /// For each variable, whether it can be only one thing.
    is_fixed: Vec<bool>,
    /// Each field that always has one type, with the variables that follow from it.
    sources: Vec<(&'a Field, Vec<bool>)>,
}

impl<'a> Ties<'a> {
    pub(super) fn new(
        rules: &'a Arc<Rules>,
        extensions: &'a Extensions<'a>,
        definition: OperationOp,
        ir: &Ir,
    ) -> Result<Self> {
        let values = || rules.operands.iter().chain(&rules.results);
        let is_value = |name: &str| values().any(|value| value.name == name);
        if let Some((name, _)) = extensions.same_types.iter().find(|(name, _)| !is_value(name)) {
            return Err(
                definition.error(ir, format_args!("has no operand or result `{name}`, which `{SAME_TYPE}` names"))
            );
        }
        let singles = values().filter(|value| value.variadicity == Variadicity::Single);
        // A source is found by its name, which an attribute may share with a value.
        let attributes = rules.attributes.iter().filter(|attribute| !is_value(&attribute.name));
        let sources =
            singles.chain(attributes).map(|field| (field, rules.constraints.following_from(Some(field.variable))));
        Ok(Self { rules, extensions, is_fixed: rules.constraints.following_from(None), sources: sources.collect() })
    }

    pub(super) fn tie(&self, mut value: DynamicValue, field: &Field, is_result: bool) -> DynamicValue {
        let target = field.variable;
        for (_, source) in self.extensions.same_types.iter().filter(|(name, _)| *name == field.name) {
            value = value.same_type(*source);
        }
        // Without a format, nothing ever leaves out the type of an operand.
        if !is_result && !self.extensions.has_format() {
            return value;
        }
        if self.is_fixed[target] {
            let rules = Arc::clone(self.rules);
            return value.only(move |context| rules.constraints.derive(context, None, target));
        }
        for &(source, _) in
            self.sources.iter().filter(|(source, follow)| follow[target] && !std::ptr::eq(*source, field))
        {
            let (rules, variable) = (Arc::clone(self.rules), source.variable);
            value = if variable == target {
                value.same_type(&source.name)
            } else {
                value.type_from(&source.name, move |ty, context| {
                    rules.constraints.derive(context, Some((variable, ty)), target)
                })
            };
        }
        value
    }
}
