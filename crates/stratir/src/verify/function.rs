//! The rules for the signature of a function.

use super::rules::type_list;
use crate::builtin::{ArrayAttr, DictionaryAttr, NamedAttribute};
use crate::diagnostic::counted;
use crate::interfaces::AnyFunction;
use crate::{DialectId, Ir, Op, Result, Type};

pub(super) fn check_function(function: AnyFunction, ir: &Ir) -> Result<()> {
    let op = Op::from(function);
    check_signature_attributes(
        op,
        ir,
        "arg_attrs",
        "argument",
        &function.argument_types(ir),
        |dialect, index, ty, entry| (dialect.info(ir).verify_argument_attribute)(ir, op, index, ty, entry),
    )?;
    check_signature_attributes(
        op,
        ir,
        "res_attrs",
        "result",
        &function.result_types(ir),
        |dialect, index, ty, entry| (dialect.info(ir).verify_result_attribute)(ir, op, index, ty, entry),
    )?;
    let Some(entry) = function.body(ir).entry(ir) else { return Ok(()) };
    let (declared, actual) = (function.entry_types(ir), entry.arguments(ir).types());
    if !actual.clone().eq(declared.iter().copied()) {
        let (declared, actual) = (type_list(ir, declared), type_list(ir, actual));
        return Err(op.error(ir, format_args!("takes {declared}, but its entry block takes {actual}")));
    }
    Ok(())
}

fn check_signature_attributes(
    op: Op,
    ir: &Ir,
    name: &str,
    noun: &str,
    types: &[Type],
    check: impl Fn(DialectId, usize, Type, NamedAttribute) -> Result<()>,
) -> Result<()> {
    let Some(list) = op.attribute_as::<ArrayAttr>(ir, name) else { return Ok(()) };
    let count = types.len();
    if list.items(ir).len() != count {
        return Err(op.error(
            ir,
            format_args!(
                "needs `{name}` to have an entry for each of its {}, but it has {}",
                counted(count, noun),
                list.items(ir).len()
            ),
        ));
    }
    for (index, item) in list.items(ir).iter().enumerate() {
        let dictionary = item
            .cast::<DictionaryAttr>(ir)
            .ok_or_else(|| op.error(ir, format_args!("needs `{name}` to hold dictionaries")))?;
        for &entry in dictionary.entries(ir) {
            let key = entry.name().as_str(ir);
            if !entry.has_dialect_prefix(ir) {
                return Err(op.error(ir, format_args!("needs a dialect's prefix on the {noun} attribute `{key}`")));
            }
            DialectId::of_name(ir, key).map_or(Ok(()), |dialect| check(dialect, index, types[index], entry))?;
        }
    }
    Ok(())
}
