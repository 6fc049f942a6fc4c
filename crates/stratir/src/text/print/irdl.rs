//! What IRDL can say of a dialect, and so which of its ops, types and attributes a tool that loads that can check.

use crate::builtin::are_compatible;
use crate::context::Entry;
use crate::define::description::Description;
use crate::define::{Arity, ElementDefinition, ValueField};
use crate::ir::field::{operand_field, result_field};
use crate::traits::{SameOperandsAndResultType, flag};
use crate::{Context, DialectId, Ir, Op, OpKind, Type};

/// The unregistered dialect in which [`PrintOptions::for_irdl`](super::PrintOptions::for_irdl) puts all the rest.
pub(super) const UNCHECKED: &str = "unchecked";

/// The types of parameters whose text is that of an attribute.
const PLAIN_PARAMETERS: [&str; 12] =
    ["Type", "Attribute", "String", "bool", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64"];

/// MLIR's IRDL allows only snake case, after a prefix that is too.
fn has_irdl_name(name: &str) -> bool {
    let is_snake_case = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_lowercase())
            && !part.contains("__")
            && part.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_')
    };
    name.splitn(2, '.').all(is_snake_case)
}

/// MLIR has its own definitions of the dialects that mirror them.
fn is_unknown_to_mlir(context: &Context, dialect: Option<DialectId>) -> bool {
    dialect.is_some_and(|dialect| !dialect.info(context).bytecode.has_positional_properties)
}

impl OpKind {
    /// Why no IRDL that MLIR loads could accept valid ops of this kind, if none could.
    #[doc(hidden)]
    pub fn irdl_obstacle(self, context: &Context) -> Option<&'static str> {
        let (info, op) = (self.info(context), &self.info(context).definition);
        let lacks_sizes = |fields: &[ValueField], has_sizes: bool| {
            !has_sizes && fields.iter().filter(|field| field.arity != Arity::One).count() > 1
        };
        let obstacles = [
            (!has_irdl_name(&op.name), "its name is not in snake case"),
            (
                context.has_irdl_syntax(&op.name, true) || context.has_irdl_syntax(&op.name, false),
                "a type or attribute has its name",
            ),
            (info.has(flag::TERMINATOR) || op.successors.fixed > 0 || op.successors.more, "it is a terminator"),
            (info.has(flag::NO_TERMINATOR), "its blocks need no terminator"),
            (info.has(flag::GRAPH_REGIONS | flag::SYMBOL_TABLE), "its regions are graphs or tables of symbols"),
            (op.regions.more, "it has a list of regions"),
            (lacks_sizes(&op.operands, op.operand_segments), "its lists of operands have no stored sizes"),
            (lacks_sizes(&op.results, op.result_segments), "its lists of results have no stored sizes"),
        ];
        obstacles.into_iter().find_map(|(applies, obstacle)| applies.then_some(obstacle))
    }
}

impl Context {
    /// Whether IRDL can define the type or attribute of this full name, so that MLIR reads its text: a name in snake
    /// case, and then at most a list of attributes in angle brackets. Definitions share one table of names
    /// there, in which a type goes before an attribute.
    #[doc(hidden)]
    pub fn has_irdl_syntax(&self, name: &str, is_type: bool) -> bool {
        let is_loaded = || self.dynamic_element(name, is_type).is_some();
        has_irdl_name(name)
            && (is_type || !self.has_irdl_syntax(name, true))
            && self.element_names(is_type).get(name).map_or_else(is_loaded, |own| is_plain_list(own))
    }
}

fn is_plain_list(definition: &ElementDefinition) -> bool {
    let Description { format, fields, .. } = Description::read(definition.description);
    let format: String = format.split_whitespace().collect();
    let each: Vec<_> = fields.iter().map(|field| format!("${}", field.rust_name)).collect();
    let is_list = format.is_empty() || format == "`<`params`>`" || format == format!("`<`{}`>`", each.join("`,`"));
    is_list
        && definition.self_type.is_none()
        && fields.iter().all(|field| PLAIN_PARAMETERS.contains(&field.declared_as))
}

/// How an op is written for a tool that has its dialect as IRDL.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Treatment {
    AsUsual,
    Checked,
    Unchecked,
}

pub(super) fn treatment(op: Op, ir: &Ir) -> Treatment {
    let info = op.info(ir);
    if !is_unknown_to_mlir(ir, info.dialect) {
        return Treatment::AsUsual;
    }
    // One constraint stands for all the values of a list, and for one type at a time.
    let operands = (0..info.definition.operands.len()).map(|field| operand_field(op, ir, field));
    let mut lists = operands.chain((0..info.definition.results.len()).map(|field| result_field(op, ir, field)));
    let is_mixed = lists.any(|list| has_other_than_first(list.types(), |_, _| true));
    // This trait lets tensors differ in which of their sizes are known.
    let all_types = op.operands(ir).types().chain(op.results(ir).types());
    let is_inexact = op.has_trait::<SameOperandsAndResultType>(ir)
        && has_other_than_first(all_types, |first, other| are_compatible(first, other, ir));
    if is_mixed || is_inexact || op.kind(ir).irdl_obstacle(ir).is_some() {
        Treatment::Unchecked
    } else {
        Treatment::Checked
    }
}

fn has_other_than_first(mut types: impl Iterator<Item = Type>, counts: impl Fn(Type, Type) -> bool) -> bool {
    types.next().is_some_and(|first| types.any(|other| other != first && counts(first, other)))
}

pub(super) fn is_unchecked(context: &Context, entry: &Entry) -> bool {
    let name = entry.kind_name(context);
    is_unknown_to_mlir(context, DialectId::of_name(context, name))
        && !context.has_irdl_syntax(name, entry.definition.is_type)
}
