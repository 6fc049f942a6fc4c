//! The names that IRDL allows.

use hashbrown::HashSet;
use stratir::builtin::{ArrayAttr, StringAttr};
use stratir::define::PropertyKind;
use stratir::prelude::*;

/// A property that is an array of strings.
#[derive(Debug)]
pub enum Names {}

impl PropertyKind for Names {
    type Value = Vec<StringAttr>;

    fn describe() -> String {
        ArrayOf::<StringAttr>::describe()
    }

    fn accepts(attribute: Attribute, context: &Context) -> bool {
        ArrayOf::<StringAttr>::accepts(attribute, context)
    }

    fn decode(attribute: Attribute, context: &Context) -> Vec<StringAttr> {
        ArrayAttr::decode(attribute, context).items(context).iter().map(|name| name.expect_cast(context)).collect()
    }

    fn encode(names: Vec<StringAttr>, context: &Context) -> Attribute {
        ArrayAttr::new(context, names.into_iter().map(Attribute::from)).into()
    }
}

/// Says what is wrong with a name that is not in snake case.
pub(crate) fn check_name(name: &[u8]) -> Result<(), &'static str> {
    if name.is_empty() {
        Err("cannot be empty")
    } else if !name.iter().all(|&byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_') {
        Err("can have only lowercase letters, digits and underscores")
    } else if name[0] == b'_' || name.windows(2).any(|pair| pair == b"__") {
        Err("cannot start with an underscore, or have two in a row")
    } else {
        Ok(())
    }
}

pub(super) fn verify_name(op: Op, ir: &Ir, name: &[u8]) -> Result<()> {
    let refusal = |problem| op.error(ir, format_args!("has the name `{}`, but names {problem}", name.escape_ascii()));
    check_name(name).map_err(refusal)
}

/// Checks that there is one name for each operand.
pub(super) fn verify_count(op: Op, ir: &Ir, count: usize, noun: &str) -> Result<()> {
    match op.operands(ir).len() {
        operands if operands == count => Ok(()),
        operands => {
            Err(op.error(ir, format_args!("needs as many {noun} as constraints, but has {count} for {operands}")))
        }
    }
}

pub(super) fn verify_field_names(op: Op, ir: &Ir, names: &[StringAttr]) -> Result<()> {
    verify_count(op, ir, names.len(), "names")?;
    names.iter().try_for_each(|name| verify_name(op, ir, name.bytes(ir)))?;
    verify_distinct(op, ir, names)
}

pub(super) fn verify_distinct(op: Op, ir: &Ir, names: &[StringAttr]) -> Result<()> {
    let mut seen = HashSet::new();
    match names.iter().find(|&&name| !seen.insert(name)) {
        Some(name) => Err(op.error(ir, format_args!("has two fields with the name `{}`", name.as_str(ir)))),
        None => Ok(()),
    }
}
