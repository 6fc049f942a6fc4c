//! A module's data layout, as LLVM's string.

use stratir::builtin::{DenseArrayAttr, DenseElementsAttr, IndexType, IntegerAttr, IntegerType, ModuleOp, StringAttr};
use stratir::prelude::*;
use stratir_dialect_llvm::dlti::{DataLayoutSpecAttr, FunctionPointerAlignmentAttr, Key};
use stratir_dialect_llvm::llvm::{PointerType, layout_of_triple};

/// Where the layout of a module with no known triple differs from LLVM's defaults.
const HOST_PARTS: &str = "i64:64-i128:128";

/// The string that LLVM's `target datalayout` takes, or the entry that it has no place for.
pub(super) fn data_layout(ir: &Ir, module: ModuleOp) -> std::result::Result<String, String> {
    if let Some(text) = module.attribute_as::<StringAttr>(ir, "llvm.data_layout")
        && !text.bytes(ir).is_empty()
    {
        return Ok(text.as_str(ir).into());
    }
    let spec = module.attribute_as::<DataLayoutSpecAttr>(ir, "dlti.dl_spec");
    let mut entries = spec.map_or(Vec::new(), |spec| spec.entries(ir).to_vec());
    entries.sort_by_key(|entry| matches!(entry.key(ir), Key::Type(_)));
    let parts = entries.iter().map(|entry| layout_part(ir, entry.key(ir), entry.value(ir)).ok_or(entry));
    let mut parts = parts.collect::<std::result::Result<Vec<_>, _>>().map_err(|entry| entry.display(ir).to_string())?;
    parts.retain(|part| !part.is_empty());
    if parts.is_empty() {
        return Ok(String::new());
    }
    // A string replaces the whole of the triple's layout, so it must also say what the entries leave to that.
    let base = triple_layout(ir, module).unwrap_or_else(|| HOST_PARTS.into());
    let unstated = base.split('-').filter(|part| parts.iter().all(|own| subject(own) != subject(part)));
    Ok(unstated.chain(parts.iter().map(String::as_str)).collect::<Vec<_>>().join("-"))
}

fn triple_layout(ir: &Ir, module: ModuleOp) -> Option<String> {
    layout_of_triple(module.attribute_as::<StringAttr>(ir, "llvm.target_triple")?.as_str(ir))
}

/// What a part of a layout is about.
fn subject(part: &str) -> &str {
    match part.split(':').next().unwrap_or(part) {
        "E" => "e",
        "p0" => "p",
        sized if sized.starts_with(['p', 'i', 'f', 'v']) => sized,
        other => other.get(..1).unwrap_or(other),
    }
}

/// It is empty for an entry that says nothing to LLVM.
fn layout_part(ir: &Ir, key: Key, value: Attribute) -> Option<String> {
    let text = || Some(value.cast::<StringAttr>(ir)?.as_str(ir));
    let unless_zero = |letter: char| {
        let number = value.cast::<IntegerAttr>(ir)?.value(ir).to_u64()?;
        Some(if number == 0 { String::new() } else { format!("{letter}{number}") })
    };
    let numbers = || {
        let dense = value.cast::<DenseElementsAttr>(ir)?;
        let numbers = dense.bits(ir).cycle().take(dense.count(ir).min(4) as usize);
        Some(numbers.map(|number| format!(":{}", number.display_unsigned())).collect::<String>())
    };
    match key {
        Key::Type(ty) if ty.is::<IndexType>(ir) => Some(String::new()),
        Key::Type(ty) => match ty.cast::<PointerType>(ir) {
            Some(pointer) => Some(format!("p{}{}", pointer.address_space(ir), numbers()?)),
            None => Some(format!(
                "{}{}{}",
                if ty.is::<IntegerType>(ir) { 'i' } else { 'f' },
                ty.scalar_width(ir)?,
                numbers()?
            )),
        },
        Key::Name(name) => match name.as_str(ir) {
            "dlti.endianness" => Some(if text()? == "big" { "E" } else { "e" }.into()),
            "dlti.mangling_mode" => Some(format!("m:{}", text()?)),
            "dlti.program_memory_space" => unless_zero('P'),
            "dlti.global_memory_space" => unless_zero('G'),
            "dlti.alloca_memory_space" => unless_zero('A'),
            "dlti.stack_alignment" => unless_zero('S'),
            "dlti.default_memory_space" => Some(String::new()),
            "dlti.legal_int_widths" => {
                let widths: Vec<_> =
                    value.cast::<DenseArrayAttr>(ir)?.integers(ir).map(|width| width.to_string()).collect();
                Some(if widths.is_empty() { String::new() } else { format!("n{}", widths.join(":")) })
            }
            "dlti.function_pointer_alignment" => {
                let rule = value.cast::<FunctionPointerAlignmentAttr>(ir)?;
                let (kind, bits) = (if rule.is_function_dependent(ir) { 'n' } else { 'i' }, rule.alignment(ir));
                Some(if bits == 0 { String::new() } else { format!("F{kind}{bits}") })
            }
            _ => None,
        },
    }
}

pub(super) fn program_space(ir: &Ir, module: ModuleOp) -> u32 {
    let stated = data_layout(ir, module).ok().filter(|layout| !layout.is_empty());
    crate::program_space(&stated.or_else(|| triple_layout(ir, module)).unwrap_or_default())
}
