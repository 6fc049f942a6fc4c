//! The rules for attributes named `llvm.*` on ops, and on the arguments and results of functions.

use stratir::analysis::LayoutRules;
use stratir::builtin::{IntegerAttr, IntegerType, NamedAttribute, StringAttr, TypeAttr, UnitAttr};
use stratir::prelude::*;

use super::{PointerType, VoidType, is_compatible_type, layout_string};

pub(super) fn verify_on_op(ir: &Ir, op: Op, attribute: NamedAttribute) -> Result<()> {
    let name = attribute.name().as_str(ir);
    if name != layout_string::ATTRIBUTE {
        return Ok(());
    }
    let text = attribute.value().cast::<StringAttr>(ir);
    let text = text.ok_or_else(|| op.error(ir, format_args!("needs `{name}` to be a string")))?;
    layout_string::read_layout_string(ir, &String::from_utf8_lossy(text.bytes(ir)), &mut LayoutRules::default())
        .map_err(|problem| op.error(ir, format_args!("has a bad `{name}`: {problem}")))
}

/// What an attribute's value must be.
#[derive(Clone, Copy)]
enum Payload {
    Unit,
    Integer,
    Type,
}

/// What the type of the argument or result must be.
#[derive(Clone, Copy)]
enum Subject {
    Any,
    Integer,
    Pointer,
}

fn rule(name: &str) -> Option<(Payload, Subject)> {
    Some(match name.strip_prefix("llvm.")? {
        "noundef" | "inreg" | "returned" => (Payload::Unit, Subject::Any),
        "signext" | "zeroext" => (Payload::Unit, Subject::Integer),
        "noalias" | "nocapture" | "nofree" | "nonnull" | "nest" | "readnone" | "readonly" | "writeonly" => {
            (Payload::Unit, Subject::Pointer)
        }
        "align" | "dereferenceable" | "dereferenceable_or_null" => (Payload::Integer, Subject::Pointer),
        "alignstack" => (Payload::Integer, Subject::Any),
        "byref" | "byval" | "elementtype" | "inalloca" | "preallocated" | "sret" => (Payload::Type, Subject::Pointer),
        _ => return None,
    })
}

const ONLY_ON_ARGUMENTS: [&str; 15] = [
    "llvm.alignstack",
    "llvm.allocalign",
    "llvm.allocptr",
    "llvm.byref",
    "llvm.byval",
    "llvm.inalloca",
    "llvm.nest",
    "llvm.nocapture",
    "llvm.nofree",
    "llvm.preallocated",
    "llvm.readnone",
    "llvm.readonly",
    "llvm.returned",
    "llvm.sret",
    "llvm.writeonly",
];

/// Checks the rules that arguments and results share.
pub(super) fn verify_on_parameter(ir: &Ir, op: Op, ty: Type, attribute: NamedAttribute) -> Result<()> {
    let (name, value) = (attribute.name().as_str(ir), attribute.value());
    let Some((payload, subject)) = rule(name) else { return Ok(()) };
    let (is_valid, wanted) = match payload {
        Payload::Unit => (value.is::<UnitAttr>(ir), "no value"),
        Payload::Integer => (value.is::<IntegerAttr>(ir), "an integer as its value"),
        Payload::Type => (value.is::<TypeAttr>(ir), "a type as its value"),
    };
    if !is_valid {
        return Err(op.error(ir, format_args!("needs `{name}` to have {wanted}")));
    }
    // A type that is not yet lowered may still become the right one.
    if !attribute_suits(ir, name, ty) && is_compatible_type(ty, ir) {
        let wanted = if matches!(subject, Subject::Integer) { "an integer" } else { "a pointer" };
        return Err(op.error(ir, format_args!("has `{name}` on {}, which is not {wanted}", ty.display(ir))));
    }
    Ok(())
}

/// Whether an argument or a result of this type can have an attribute, such as `llvm.signext`.
pub fn attribute_suits(context: &Context, name: &str, ty: Type) -> bool {
    match rule(name) {
        Some((_, Subject::Integer)) => ty.is::<IntegerType>(context),
        Some((_, Subject::Pointer)) => ty.is::<PointerType>(context),
        _ => true,
    }
}

pub(super) fn verify_on_result(ir: &Ir, op: Op, ty: Type, attribute: NamedAttribute) -> Result<()> {
    let name = attribute.name().as_str(ir);
    if ty.is::<VoidType>(ir) {
        return Err(op.error(ir, format_args!("has `{name}` on a result that is void")));
    }
    if ONLY_ON_ARGUMENTS.contains(&name) {
        return Err(op.error(ir, format_args!("has `{name}` on a result, but it is only for arguments")));
    }
    verify_on_parameter(ir, op, ty, attribute)
}
